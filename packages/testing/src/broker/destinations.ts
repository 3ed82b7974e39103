import { randomUUID } from 'node:crypto';
import { QUALIFIER } from '@rhea-jms/client/brokers/generic/dialect';
import { Refusal } from '../wire/refusal';
import { type DeadLetterHandler, deadLetterFrom } from './death';
import { Queue } from './queue';
import { type SubscriptionRoute, Topic } from './topic';

/** The capabilities that give a destination's kind. The annotation `x-opt-jms-dest` is an index of this list. */
export const destinationKinds = ['queue', 'topic', 'temporary-queue', 'temporary-topic'] as const;
export type DestinationKind = (typeof destinationKinds)[number];

const DEAD_LETTER_PREFIX = 'DLQ.';
const EXPIRY_QUEUE = 'ExpiryQueue';
const TEMPORARY_NAME = /^temporary-(queue|topic)-[0-9a-f-]{36}$/;

/** The broker's queues and topics. A queue and a topic may have the same name. */
export class Destinations {
  readonly #autoCreates: (queue: string) => boolean;
  readonly #queues = new Map<string, Queue>();
  readonly #topics = new Map<string, Topic>();

  constructor(autoCreates: (queue: string) => boolean) {
    this.#autoCreates = autoCreates;
  }

  /** Finds or creates the destination at an address. Throws a `Refusal` if it is missing and may not be created. */
  resolve(name: string | undefined, kind: DestinationKind = 'queue'): Queue | Topic {
    if (!name) throw new Refusal('amqp:invalid-field', 'An address is missing.');
    if (kind.startsWith('temporary') || TEMPORARY_NAME.test(name)) {
      const temporary = this.#queues.get(name) ?? this.#topics.get(name);
      if (temporary?.owner) return temporary;
      throw new Refusal('amqp:not-found', `There is no temporary destination ${JSON.stringify(name)}.`);
    }
    if (kind === 'topic') return this.#topics.get(name) ?? this.#createTopic(name);
    const queue = this.inspect(name);
    if (queue) return queue;
    if (this.#autoCreates(name)) return this.createQueue(name);
    throw new Refusal('amqp:not-found', `There is no queue ${JSON.stringify(name)}.`);
  }

  /** The subscription that a sender means by `topic::queue`, if there is one. */
  subscriptionAt(address: string): SubscriptionRoute | undefined {
    if (!address.includes(QUALIFIER)) return undefined;
    for (const [name, topic] of this.#topics) {
      const route =
        address.startsWith(name + QUALIFIER) && topic.routeTo(address.slice(name.length + QUALIFIER.length));
      if (route) return route;
    }
    return undefined;
  }

  /** Finds a queue. Each destination has a dead-letter queue, which is made when it is first wanted. */
  inspect(name: string): Queue | undefined {
    const origin = name.slice(DEAD_LETTER_PREFIX.length);
    const takesDeadLetters =
      name.startsWith(DEAD_LETTER_PREFIX) && (this.#queues.has(origin) || this.#topics.has(origin));
    return takesDeadLetters || name === EXPIRY_QUEUE ? this.createQueue(name) : this.#queues.get(name);
  }

  /** The queue or subscription that an operator means. As on Artemis, a subscription's queue needs no topic. */
  managed(name: string): Queue | undefined {
    const subscription = () => [...this.#topics.values()].map((topic) => topic.routeTo(name)).find(Boolean);
    return this.subscriptionAt(name)?.queue ?? this.inspect(name) ?? subscription()?.queue;
  }

  createQueue(name: string, owner?: object): Queue {
    const queue = this.#queues.get(name) ?? new Queue(name, this.#deadLetterFor(name, 'queue'), owner);
    this.#queues.set(name, queue);
    return queue;
  }

  createTemporary(kind: DestinationKind | undefined, owner: object): Queue | Topic {
    return kind?.endsWith('topic')
      ? this.#createTopic(`temporary-topic-${randomUUID()}`, owner)
      : this.createQueue(`temporary-queue-${randomUUID()}`, owner);
  }

  deleteQueue(name: string): void {
    const queue = this.#queues.get(name);
    if (queue) this.delete(queue);
  }

  delete(destination: Queue | Topic): void {
    if (destination.deleted) return;
    (destination instanceof Queue ? this.#queues : this.#topics).delete(destination.name);
    destination.delete();
  }

  deleteAll(): void {
    for (const destination of [...this.#queues.values(), ...this.#topics.values()]) this.delete(destination);
  }

  #createTopic(name: string, owner?: object): Topic {
    const topic = new Topic(name, this.#deadLetterFor(name, 'topic'), owner);
    this.#topics.set(name, topic);
    return topic;
  }

  #deadLetterFor(name: string, kind: 'queue' | 'topic'): DeadLetterHandler {
    return (message, death) =>
      this.createQueue(death.reason === 'expired' ? EXPIRY_QUEUE : DEAD_LETTER_PREFIX + name).put(
        deadLetterFrom(message, death, name, kind),
      );
  }
}
