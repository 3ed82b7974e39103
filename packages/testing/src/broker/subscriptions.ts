import { subscriptionQueueName } from '@rhea-jms/client/brokers/naming';
import { selectorKey } from '@rhea-jms/client/selector';
import { Refusal } from '../wire/refusal';
import type { Composite } from '../wire/schema';
import type { Queue } from './queue';
import type { Filters } from './terminus';
import type { Topic } from './topic';

export interface Subscription {
  readonly queue: Queue;
  readonly topic: Topic;
  readonly source: Composite<'source'>;
  readonly filters: Filters;
  readonly durable: boolean;
  readonly shared: boolean;
}

/** Who asks for a subscription. */
export interface Subscriber {
  readonly containerId: string;
  readonly linkName: string;
}

/** The subscriptions that have names: durable ones, shared ones, and those that are both. */
export class NamedSubscriptions {
  readonly #named = new Map<string, Subscription>();

  /** Finds or makes the subscription that a source asks for. */
  join(subscriber: Subscriber, topic: Topic, source: Composite<'source'>, filters: Filters): Subscription {
    const { capabilities = [] } = source;
    const durable = Boolean(source.durable);
    const shared = capabilities.includes('shared');
    const create = (): Subscription => {
      const clientId = capabilities.includes('global') ? undefined : subscriber.containerId;
      const name = durable || shared ? subscriptionQueueName(nameOf(subscriber) ?? '', clientId, durable) : undefined;
      const queue = topic.subscribe((message) => filters.matches(message, 0), name);
      return { queue, topic, source, filters, durable, shared };
    };
    if (!durable && !shared) return create();

    const key = keyOf(subscriber, durable, capabilities.includes('global'));
    const existing = this.#named.get(key);
    if (existing) {
      const inUse = existing.queue.consumerCount > 0;
      const { selector, noLocal } = existing.filters;
      if (existing.shared !== shared) {
        throw refuse('amqp:illegal-state', subscriber, `exists and is ${shared ? 'not ' : ''}shared`);
      }
      if (inUse && !shared) throw refuse('amqp:resource-locked', subscriber, 'already has a consumer');
      if (
        existing.topic === topic &&
        selectorKey(selector) === selectorKey(filters.selector) &&
        noLocal === filters.noLocal
      )
        return existing;
      if (inUse) throw refuse('amqp:illegal-state', subscriber, 'is in use with another topic or selector');
      existing.queue.delete();
    }
    const subscription = create();
    this.#named.set(key, subscription);
    subscription.queue.dependents.add({ close: () => this.#named.delete(key) });
    return subscription;
  }

  /** Finds the durable subscription that a link with no source means. Closing that link is how clients unsubscribe. */
  lookUp(subscriber: Subscriber): Subscription {
    const subscription = this.#named.get(keyOf(subscriber, true, /\|global\d*$/.test(subscriber.linkName)));
    if (!subscription) throw refuse('amqp:not-found', subscriber, 'does not exist');
    if (subscription.queue.consumerCount > 0 && !subscription.shared)
      throw refuse('amqp:resource-locked', subscriber, 'is in use');
    return subscription;
  }
}

/** The text after a "|" only distinguishes the links of one subscription. */
function nameOf({ linkName }: Subscriber): string | undefined {
  return linkName.split('|', 1)[0];
}

function keyOf(subscriber: Subscriber, durable: boolean, global: boolean): string {
  return JSON.stringify([durable, global ? null : subscriber.containerId, nameOf(subscriber)]);
}

function refuse(condition: string, subscriber: Subscriber, reason: string): Refusal {
  return new Refusal(condition, `The subscription ${JSON.stringify(nameOf(subscriber))} ${reason}.`);
}
