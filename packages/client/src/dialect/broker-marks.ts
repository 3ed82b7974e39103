/** What brokers write on a message. A message may have passed through several, so none of this asks which one is there. */
import type { MessageContent } from '../message/content';
import { type DeadLetter, type DeadLetterReason, deadLetterReasons } from '../message/dead-letter';
import { destinationNamed } from './naming';
import { isLadderQueue, MARK_PREFIX } from './rabbitmq-delay-format';

export type Annotated = Pick<MessageContent, 'annotation'>;

/** Names the connection that published to a topic on RabbitMQ, for `noLocal`. */
export const ORIGIN = 'x-opt-rhea-jms-origin';

/** Names the replay that sent a message, which so knows one that has failed and come straight back. */
export const REPLAY_MARK = 'x-opt-rhea-jms-replay';

/** The in-memory broker's record of a dead letter: a map with the keys of `DeadLetter`, `sourceKind` and `subscriptionQueue`. */
export const TEST_BROKER_DEATH = 'x-opt-rhea-jms-test-broker-death';

const RABBITMQ_DEATHS = 'x-opt-deaths';
const rabbitMqReasons = new Map<unknown, DeadLetterReason>([
  ['rejected', 'rejected'],
  ['delivery_limit', 'attempts'],
  ['expired', 'expired'],
  ['maxlen', 'overflow'],
]);

const journeyAnnotations: ReadonlySet<string> = new Set([
  'x-opt-delivery-time',
  'x-opt-delivery-delay',
  TEST_BROKER_DEATH,
  // RabbitMQ
  RABBITMQ_DEATHS,
  'x-death',
  'x-exchange',
  'x-routing-key',
  'x-cc',
  'x-delivery-count',
  'x-acquired-count',
  'x-stream-offset',
  'x-opt-rabbitmq-received-time',
  // Artemis
  'x-opt-ACTUAL-EXPIRY',
  'x-opt-ingress-time',
  'x-opt-routing-type',
]);
const journeyPrefixes = [MARK_PREFIX, 'x-first-death-', 'x-last-death-', 'x-opt-ORIG-'];

/** Whether an annotation steered or records the way that a message came, and would mislead on another. */
export function isAboutJourney(key: string): boolean {
  return journeyAnnotations.has(key) || journeyPrefixes.some((prefix) => key.startsWith(prefix));
}

/** What a broker recorded when it last dead-lettered the message itself. */
export function brokerDeathOf(message: Annotated): DeadLetter | undefined {
  return rabbitMqDeathOf(message) ?? artemisDeathOf(message) ?? testBrokerDeathOf(message);
}

/** The queue of the subscription that a broker dead-lettered the message from. RabbitMQ gives that as the source. */
export function deadSubscriptionQueueOf(message: Annotated): string | undefined {
  const death = brokerDeathOf(message);
  if (death?.source.kind !== 'topic') return undefined;
  const record = message.annotation(TEST_BROKER_DEATH);
  const queue = record instanceof Map ? record.get('subscriptionQueue') : message.annotation('x-opt-ORIG-QUEUE');
  return typeof queue === 'string' ? `${death.source.name}::${queue}` : undefined;
}

/** Artemis writes the address of the dead letters over the message's own. */
export function isReaddressed(message: Annotated): boolean {
  return artemisDeathOf(message) !== undefined;
}

/** The latest death comes first. Those in the delay ladder are only how a message waits. */
export function rabbitMqDeathOf(message: Annotated): DeadLetter | undefined {
  const deaths = message.annotation(RABBITMQ_DEATHS);
  for (const death of Array.isArray(deaths) ? deaths : []) {
    const queue = death instanceof Map ? death.get('queue') : undefined;
    if (typeof queue !== 'string' || isLadderQueue(queue)) continue;
    return {
      reason: rabbitMqReasons.get(death.get('reason')) ?? 'unknown',
      error: undefined,
      source: destinationNamed(queue, 'queue'),
      attempts: undefined,
      time: numberOf(death.get('last-time')),
    };
  }
  return undefined;
}

/** Artemis records nothing that tells a rejection from spent attempts. */
function artemisDeathOf(message: Annotated): DeadLetter | undefined {
  const [sentTo, queue] = [message.annotation('x-opt-ORIG-ADDRESS'), message.annotation('x-opt-ORIG-QUEUE')];
  // A divert notes the address too, but no queue.
  if (typeof sentTo !== 'string' || typeof queue !== 'string') return undefined;
  const [address = sentTo] = sentTo.split('::');
  const time = numberOf(message.annotation('x-opt-ACTUAL-EXPIRY'));
  const fromTopic = queue !== address && message.annotation('x-opt-jms-dest') === 1;
  const name = fromTopic || queue === address ? address : `${address}::${queue}`;
  return {
    reason: time === undefined ? 'unknown' : 'expired',
    error: undefined,
    source: destinationNamed(name, fromTopic ? 'topic' : 'queue'),
    attempts: undefined,
    time,
  };
}

function testBrokerDeathOf(message: Annotated): DeadLetter | undefined {
  const death = message.annotation(TEST_BROKER_DEATH);
  return death instanceof Map ? recordedDeath((key) => death.get(key)) : undefined;
}

/** Reads a record that anyone may have written, so an item of the wrong type counts as absent. */
export function recordedDeath(item: (key: keyof DeadLetter | 'sourceKind') => unknown): DeadLetter | undefined {
  const [reason, error, name, kind] = [item('reason'), item('error'), item('source'), item('sourceKind')];
  if (typeof reason !== 'string' || typeof name !== 'string') return undefined;
  return {
    reason: deadLetterReasons.find((known) => known === reason) ?? 'unknown',
    error: typeof error === 'string' ? error : undefined,
    source:
      kind === 'stream'
        ? Object.freeze({ kind, name, offset: 'next', temporary: false })
        : destinationNamed(name, kind === 'topic' ? kind : 'queue'),
    attempts: numberOf(item('attempts')),
    time: numberOf(item('time')),
  };
}

function numberOf(value: unknown): number | undefined {
  return typeof value === 'number' || typeof value === 'bigint' || value instanceof Date ? Number(value) : undefined;
}
