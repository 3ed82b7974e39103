import type { Counter, Histogram, Meter } from '@opentelemetry/api';

export interface Meters {
  readonly sent: Counter;
  readonly consumed: Counter;
  readonly operationDuration: Histogram;
  readonly processDuration: Histogram;
  readonly retried: Counter;
  readonly deadLettered: Counter;
  readonly connectionEvents: Counter;
}

/** The buckets that the conventions recommend. The SDK's defaults are meant for milliseconds. */
const inSeconds = {
  unit: 's',
  advice: { explicitBucketBoundaries: [0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10] },
};

export function createMeters(meter: Meter): Meters {
  return {
    sent: meter.createCounter('messaging.client.sent.messages', {
      unit: '{message}',
      description: 'Sends, confirmed or failed.',
    }),
    consumed: meter.createCounter('messaging.client.consumed.messages', {
      unit: '{message}',
      description: 'Messages handed to the application.',
    }),
    operationDuration: meter.createHistogram('messaging.client.operation.duration', {
      ...inSeconds,
      description: 'Time from a send to its outcome, or from a receive to its message.',
    }),
    processDuration: meter.createHistogram('messaging.process.duration', {
      ...inSeconds,
      description: 'Time that a listener ran for.',
    }),
    retried: meter.createCounter('rhea_jms.messages.retried', {
      unit: '{message}',
      description: 'Failed messages that were sent back to wait on the broker.',
    }),
    deadLettered: meter.createCounter('rhea_jms.messages.dead_lettered', {
      unit: '{message}',
      description: 'Messages that were moved to a dead-letter queue.',
    }),
    connectionEvents: meter.createCounter('rhea_jms.connection.events', {
      unit: '{event}',
      description: 'Changes in the state of connections.',
    }),
  };
}
