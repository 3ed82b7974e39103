import type { DeadLetter, DeadLetterReason } from '../../message/dead-letter';
import { type Annotated, type BrokerMarks, numberOf } from '../marks';
import { destinationNamed } from '../naming';
import { isLadderQueue, MARK_PREFIX } from './delay-format';

const DEATHS = 'x-opt-deaths';
const reasons = new Map<unknown, DeadLetterReason>([
  ['rejected', 'rejected'],
  ['delivery_limit', 'attempts'],
  ['expired', 'expired'],
  ['maxlen', 'overflow'],
]);

export const rabbitMqMarks: BrokerMarks = {
  journeyAnnotations: [
    DEATHS,
    'x-death',
    'x-exchange',
    'x-routing-key',
    'x-cc',
    'x-delivery-count',
    'x-acquired-count',
    'x-stream-offset',
    'x-opt-rabbitmq-received-time',
  ],
  journeyPrefixes: [MARK_PREFIX, 'x-first-death-', 'x-last-death-'],
  leavesStaleExpiry: true,
  deathOf: rabbitMqDeathOf,
  onlyWaited,
};

/** The latest death comes first. Those in the delay ladder are only how a message waits. */
export function rabbitMqDeathOf(message: Annotated, notBy?: 'expired'): DeadLetter | undefined {
  const deaths = message.annotation(DEATHS);
  for (const death of Array.isArray(deaths) ? deaths : []) {
    const queue = death instanceof Map ? death.get('queue') : undefined;
    if (typeof queue !== 'string' || isLadderQueue(queue) || (notBy && death.get('reason') === notBy)) continue;
    return {
      reason: reasons.get(death.get('reason')) ?? 'unknown',
      error: undefined,
      source: destinationNamed(queue, 'queue'),
      attempts: undefined,
      time: numberOf(death.get('last-time')),
    };
  }
  return undefined;
}

function onlyWaited(message: Annotated): boolean {
  const deaths = message.annotation(DEATHS);
  const latest =
    Array.isArray(deaths) && deaths.find((each) => each instanceof Map && !isLadderQueue(String(each.get('queue'))));
  // RabbitMQ notes the lifetime of a message that had one of its own.
  return latest instanceof Map && latest.get('reason') === 'expired' && !latest.has('ttl');
}
