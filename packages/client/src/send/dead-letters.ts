import { type Annotated, brokerDeathOf, REPLAY_MARK, recordedDeath } from '../brokers/broker-marks';
import type { MessageParts } from '../codec/message-parts';
import type { MessageContent } from '../message/content';
import type { DeadLetter } from '../message/dead-letter';
import { exchangeName } from '../message/destination';
import { int, long } from '../message/typed';

/** The application properties of a dead letter. They are a stored format, and each is an identifier to a selector. */
export const deadLetterProperties = {
  reason: 'deadLetterReason',
  error: 'deadLetterError',
  source: 'deadLetterSource',
  sourceKind: 'deadLetterSourceKind',
  sourceExchange: 'deadLetterSourceExchange',
  subscription: 'deadLetterSubscription',
  subscriptionQueue: 'deadLetterSubscriptionQueue',
  attempts: 'deadLetterAttempts',
  time: 'deadLetterTime',
} as const;

/** On a retry: how many attempts the message had before it. An annotation, so that a forward does not carry it. */
export const EARLIER_ATTEMPTS = 'x-opt-rhea-jms-attempts';

/** On a retry: the error of the last of those attempts, for operators. */
export const LAST_ERROR = 'x-opt-rhea-jms-error';

/**
 * Reads a message's dead-letter details. The broker's record wins: our copies drop it, so if it is there, it is the
 * newer.
 */
export function deadLetterOf(content: Pick<MessageContent, 'annotation' | 'properties'>): DeadLetter | undefined {
  return brokerDeathOf(content) ?? recordedDeath((key) => content.properties[deadLetterProperties[key]]);
}

/**
 * Whether a consumer or a broker has given the message up. Expiry does not count, since queues also use it to delay
 * messages.
 */
export function hasDied(content: Pick<MessageContent, 'annotation' | 'properties'>): boolean {
  return (deadLetterOf(content)?.reason ?? 'expired') !== 'expired';
}

/**
 * Whether this client retried or replayed the message. Such a copy goes straight to its queue, without its routing key.
 */
export function isCopy(message: Annotated): boolean {
  return (message.annotation(EARLIER_ATTEMPTS) ?? message.annotation(REPLAY_MARK)) !== undefined;
}

/**
 * The attempts that a message had before it was sent back for a retry. The count restarts when a broker dead-letters
 * it.
 */
export function earlierAttempts(message: Annotated): number {
  const attempts = message.annotation(EARLIER_ATTEMPTS);
  const isCount = typeof attempts === 'number' && Number.isSafeInteger(attempts) && attempts > 0;
  return isCount && brokerDeathOf(message) === undefined ? attempts : 0;
}

/** The subscription that a dead letter was taken from. */
export interface DeadSubscription {
  readonly name?: string | undefined;
  /** What `queue()` takes to reach that subscription alone. */
  readonly queue: string | undefined;
}

/** Replaces the record of any earlier death. */
export function writeDeadLetter({ properties }: MessageParts, death: DeadLetter, subscription: DeadSubscription): void {
  const names = deadLetterProperties;
  properties.write(names.reason, death.reason);
  properties.write(names.error, death.error);
  properties.write(names.source, death.source.name);
  properties.write(names.sourceKind, death.source.kind);
  const exchange = death.source.kind === 'topic' ? death.source.exchange : undefined;
  properties.write(names.sourceExchange, exchange && exchangeName(exchange));
  properties.write(names.subscription, subscription.name);
  properties.write(names.subscriptionQueue, subscription.queue);
  properties.write(names.attempts, death.attempts === undefined ? undefined : attemptCount(death.attempts));
  properties.write(names.time, death.time === undefined ? undefined : long(death.time));
}

export function eraseDeadLetter({ properties }: MessageParts): void {
  for (const name of Object.values(deadLetterProperties)) properties.delete(name);
}

export function attemptCount(attempts: number) {
  return int(Math.min(attempts, 2 ** 31 - 1));
}
