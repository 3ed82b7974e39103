/** What brokers write on a message. A message may have passed through several, so none of this asks which one is there. */
import type { DeadLetter } from '../message/dead-letter';
import type { Destination } from '../message/destination';
import { artemisMarks } from './artemis/marks';
import { genericMarks } from './generic/marks';
import type { Annotated } from './marks';
import { rabbitMqMarks } from './rabbitmq/marks';

export { TEST_BROKER_DEATH } from './generic/marks';
export { type Annotated, recordedDeath } from './marks';

/** Names the connection that published to a topic on RabbitMQ, for `noLocal`. */
export const ORIGIN = 'x-opt-rhea-jms-origin';

/** Names the replay that sent a message, which so knows one that has failed and come straight back. */
export const REPLAY_MARK = 'x-opt-rhea-jms-replay';

/** On a copy of a message that had no `to`: the address that RabbitMQ said it was published to. */
export const FIRST_ADDRESS = 'x-opt-rhea-jms-to';

const brokers = [rabbitMqMarks, artemisMarks, genericMarks];
const journeyAnnotations: ReadonlySet<string> = new Set(brokers.flatMap((broker) => broker.journeyAnnotations));
const journeyPrefixes = brokers.flatMap((broker) => broker.journeyPrefixes);

/** Whether an annotation steered or records the way that a message came, and would mislead on another. */
export function isAboutJourney(key: string): boolean {
  return journeyAnnotations.has(key) || journeyPrefixes.some((prefix) => key.startsWith(prefix));
}

/** What a broker recorded when it last dead-lettered the message itself. */
export function brokerDeathOf(message: Annotated): DeadLetter | undefined {
  for (const broker of brokers) {
    const death = broker.deathOf(message);
    if (death !== undefined) return death;
  }
  return undefined;
}

/** The queue of the subscription that a broker dead-lettered the message from. RabbitMQ gives that as the source. */
export function deadSubscriptionQueueOf(message: Annotated): string | undefined {
  const death = brokerDeathOf(message);
  if (death?.source.kind !== 'topic') return undefined;
  const queue = brokers.find((broker) => broker.deathOf(message))?.subscriptionQueueOf?.(message);
  return typeof queue === 'string' ? `${death.source.name}::${queue}` : undefined;
}

/** Whether a broker has written the address of its dead letters over the message's own. */
export function isReaddressed(message: Annotated): boolean {
  return brokers.some((broker) => broker.readdressesDeadLetters && broker.deathOf(message));
}

/** Whether a broker has cancelled the message's expiry by dead-lettering it, and left the time in it. */
export function hasShedExpiry(message: Annotated): boolean {
  return brokers.some((broker) => broker.leavesStaleExpiry && broker.deathOf(message));
}

/**
 * Whether the message came to `queue` through one that holds every message for a time, as a way to delay it. The broker
 * writes the same record on a message that nobody took in time, so only the name of `queue` can tell the two apart.
 */
export function onlyWaited(message: Annotated, queue: Destination): boolean {
  return !/(dead|dlq|expired)$/i.test(queue.name) && brokers.some((broker) => broker.onlyWaited?.(message));
}
