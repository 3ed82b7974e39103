import type { Channel } from 'node:diagnostics_channel';
import { diag } from '@opentelemetry/api';
import {
  type ConnectionDiagnostic,
  channels,
  type DeadLetterDiagnostic,
  type PrepareDiagnostic,
  type ProcessDiagnostic,
  type ReceiveDiagnostic,
  type RetryDiagnostic,
  type SendDiagnostic,
} from '../connection/diagnostics';
import { checkArguments } from '../message/check-arguments';
import { IllegalStateError } from '../message/errors';
import { checkOptions, type Rule, type Rules } from '../options/check';
import { type InstrumentationOptions, Recorder } from './recorder';

export type { InstrumentationOptions };

/** What `instrument` has turned on. */
export interface Instrumentation extends Disposable {
  /** Turns it off. Spans of sends and listeners that are under way still end. It can be called again. */
  disable(): void;
}

function having(method: string, expected: string): Rule {
  return { expected, accepts: (value) => typeof Object(value)[method] === 'function' };
}

const rules: Rules<InstrumentationOptions> = {
  tracerProvider: having('getTracer', 'a TracerProvider'),
  meterProvider: having('getMeter', 'a MeterProvider'),
  propagator: having('inject', 'a TextMapPropagator'),
};

// The channels belong to the process, so the ESM and the CJS build must know of each other's instrumentation.
const active = Symbol.for('rhea-jms.opentelemetry');
const registry = globalThis as { [active]?: Instrumentation };

/**
 * Reports the sends, receives, listeners and connections of this process to OpenTelemetry, and carries the trace
 * context in messages. Throws `IllegalStateError` if an instrumentation is on already.
 *
 * @example
 * import { instrument } from 'rhea-jms/opentelemetry';
 * instrument();
 */
export function instrument(options: InstrumentationOptions = {}): Instrumentation {
  checkArguments('instrument()', arguments, 1);
  checkOptions('instrument()', options, rules);
  if (registry[active] !== undefined)
    throw new IllegalStateError(
      'instrument() was called already. Call disable() on its result before calling it again.',
    );

  const recorder = new Recorder(options);
  const starts = [
    subscribe<PrepareDiagnostic>(channels.prepare, (event) => recorder.prepared(event)),
    subscribe<SendDiagnostic>(channels.sendStart, (event) => recorder.sendStarted(event)),
    subscribe<ProcessDiagnostic>(channels.processStart, (event) => recorder.processStarted(event)),
    subscribe<ReceiveDiagnostic>(channels.receive, (event) => recorder.received(event)),
    subscribe<RetryDiagnostic>(channels.retry, (event) => recorder.retried(event)),
    subscribe<DeadLetterDiagnostic>(channels.deadLetter, (event) => recorder.deadLettered(event)),
    subscribe<ConnectionDiagnostic>(channels.connection, (event) => recorder.connectionChanged(event)),
  ];
  const ends = [
    subscribe<SendDiagnostic>(channels.sendEnd, (event) => recorder.sendEnded(event), leaveAfterLastEnd),
    subscribe<ProcessDiagnostic>(channels.processEnd, (event) => recorder.processEnded(event), leaveAfterLastEnd),
  ];

  function leaveIfIdle(): void {
    if (recorder.idle) for (const unsubscribe of ends.splice(0)) unsubscribe();
  }

  function leaveAfterLastEnd(): void {
    // Unsubscribe later. Doing so while a channel is publishing makes it skip its next subscriber.
    if (starts.length === 0) queueMicrotask(leaveIfIdle);
  }

  function disable(): void {
    checkArguments('disable()', arguments, 0);
    if (registry[active] === instrumentation) delete registry[active];
    for (const unsubscribe of starts.splice(0)) unsubscribe();
    recorder.stopGauges();
    leaveIfIdle();
  }

  const instrumentation = { disable, [Symbol.dispose]: disable };
  registry[active] = instrumentation;
  return instrumentation;
}

/** Node makes a subscriber's error an uncaught exception, and a fault in telemetry must not end the process. */
function subscribe<Event>(channel: Channel, record: (event: Event) => void, afterwards?: () => void): () => void {
  const subscriber = (event: unknown) => {
    try {
      record(event as Event);
    } catch (error) {
      diag.error(`Could not record an event of ${String(channel.name)}.`, error);
    }
    afterwards?.();
  };
  channel.subscribe(subscriber);
  return () => channel.unsubscribe(subscriber);
}
