/** What brokers write on a message. A message may have passed through several, so none of this asks which one is there. */
import type { MessageContent } from '../message/content';
import { type DeadLetter, type DeadLetterReason, deadLetterReasons } from '../message/dead-letter';
import type { Destination } from '../message/destination';
import { destinationNamed } from './naming';
import { isLadderQueue, MARK_PREFIX } from './rabbitmq/delay-format';

export type Annotated = Pick<MessageContent, 'annotation'> & Partial<Pick<MessageContent, 'property'>>;

/** Names the connection that published to a topic on RabbitMQ, for `noLocal`. */
export const ORIGIN = 'x-opt-rhea-jms-origin';

/** Names the replay that sent a message, which so knows one that has failed and come straight back. */
export const REPLAY_MARK = 'x-opt-rhea-jms-replay';

/** On a copy of a message that had no `to`: the address that RabbitMQ said it was published to. */
export const FIRST_ADDRESS = 'x-opt-rhea-jms-to';

/** The in-memory broker's record of a dead letter: a map with the keys of `DeadLetter`, `sourceKind` and `subscriptionQueue`. */
export const TEST_BROKER_DEATH = 'x-opt-rhea-jms-test-broker-death';

const MULTICAST = 0;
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
  const queue = record instanceof Map ? record.get('subscriptionQueue') : artemisQueueOf(message);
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

/** RabbitMQ cancels the expiry of what it dead-letters, but cannot take the time out of the message. */
export function hasShedExpiry(message: Annotated): boolean {
  return rabbitMqDeathOf(message) !== undefined;
}

/** Whether the message's latest record is that of a queue which holds every message for a time, as a way to delay it. */
export function onlyWaited(message: Annotated): boolean {
  const deaths = message.annotation(RABBITMQ_DEATHS);
  const latest =
    Array.isArray(deaths) && deaths.find((each) => each instanceof Map && !isLadderQueue(String(each.get('queue'))));
  // RabbitMQ notes the lifetime of a message that had one of its own.
  return latest instanceof Map && latest.get('reason') === 'expired' && !latest.has('ttl');
}

function artemisQueueOf(message: Annotated): unknown {
  return message.annotation('x-opt-ORIG-QUEUE') ?? message.property?.('_AMQ_ORIG_QUEUE');
}

/** Artemis records nothing that tells a rejection from spent attempts. On a CORE message it writes properties. */
function artemisDeathOf(message: Annotated): DeadLetter | undefined {
  const queue = artemisQueueOf(message);
  // A divert notes the address too, but no queue.
  if (typeof queue !== 'string') return undefined;
  const sentTo = message.annotation('x-opt-ORIG-ADDRESS') ?? message.property?.('_AMQ_ORIG_ADDRESS');
  if (typeof sentTo !== 'string') return undefined;
  const [address = sentTo] = sentTo.split('::');
  const time = numberOf(message.annotation('x-opt-ACTUAL-EXPIRY') ?? message.property?.('_AMQ_ACTUAL_EXPIRY'));
  const wasPublished =
    message.annotation('x-opt-jms-dest') === 1 || message.property?.('_AMQ_ORIG_ROUTING_TYPE') === MULTICAST;
  const fromTopic = queue !== address && wasPublished;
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
export function recordedDeath(
  item: (key: keyof DeadLetter | 'sourceKind' | 'sourceExchange') => unknown,
): DeadLetter | undefined {
  const [reason, error, name, kind] = [item('reason'), item('error'), item('source'), item('sourceKind')];
  if (typeof reason !== 'string' || typeof name !== 'string') return undefined;
  return {
    reason: deadLetterReasons.find((known) => known === reason) ?? 'unknown',
    error: typeof error === 'string' ? error : undefined,
    source: recordedSource(name, kind, item('sourceExchange')),
    attempts: numberOf(item('attempts')),
    time: numberOf(item('time')),
  };
}

function recordedSource(name: string, kind: unknown, exchange: unknown): Destination {
  if (kind === 'stream') return Object.freeze({ kind, name, offset: 'next', temporary: false });
  if (kind === 'topic' && typeof exchange === 'string')
    return Object.freeze({ kind, name, exchange, temporary: false });
  return destinationNamed(name, kind === 'topic' ? kind : 'queue');
}

function numberOf(value: unknown): number | undefined {
  return typeof value === 'number' || typeof value === 'bigint' || value instanceof Date ? Number(value) : undefined;
}
