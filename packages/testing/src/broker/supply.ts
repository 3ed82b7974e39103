import { notModelled, Refusal } from '../wire/refusal';
import type { Composite } from '../wire/schema';
import type { ConnectionScope, Ending } from './link';
import { type Consumer, type MessageSource, Queue } from './queue';
import type { Subscription } from './subscriptions';
import { type Filters, filtersOf, kindOf, noFilters } from './terminus';
import type { Topic } from './topic';

/** Where a consumer's messages come from. */
export interface Supply {
  readonly queue: MessageSource;
  /** What to answer the attach with. */
  readonly source: Composite<'source'>;
  readonly browses: boolean;
  readonly filters: Filters;
  readonly offeredCapabilities?: string[] | undefined;
  /** Whether messages that are unsettled when the session ends count as failed deliveries. */
  readonly failsWithSession?: boolean;
  join(consumer: Consumer): void;
  /** Called once the consumer has left the queue. Returns why a close did not delete a durable subscription. */
  leave(ending: Ending): Refusal | undefined;
}

/** Finds or makes what a receiver's attach asks for, or throws a `Refusal`. */
export function openSupply({ name, source }: Composite<'attach'>, scope: ConnectionScope): Supply {
  const { containerId, destinations, subscriptions } = scope;
  const subscriber = { containerId, linkName: name };
  if (!source) return subscriptionSupply(subscriptions.lookUp(subscriber));

  const kind = kindOf(source);
  const filters = filtersOf(source, containerId);
  const destination = source.dynamic
    ? destinations.createTemporary(kind, scope)
    : destinations.resolve(source.address, kind);
  const deleteIfDynamic = () => source.dynamic && destinations.delete(destination);
  try {
    checkUse(destination, source, filters, scope);
    const named = { ...source, address: destination.name };
    const supply: Supply =
      destination instanceof Queue
        ? {
            queue: destination,
            source: named,
            browses: source.distributionMode === 'copy',
            filters,
            join: (consumer) => destination.addConsumer(consumer),
            leave: () => undefined,
          }
        : subscriptionSupply(subscriptions.join(subscriber, destination, named, filters));
    return {
      ...supply,
      source: named,
      leave(ending) {
        deleteIfDynamic();
        return supply.leave(ending);
      },
    };
  } catch (thrown) {
    deleteIfDynamic();
    throw thrown;
  }
}

function checkUse(destination: Queue | Topic, source: Composite<'source'>, filters: Filters, scope: object): void {
  if (destination.owner && destination.owner !== scope) {
    throw new Refusal('amqp:unauthorized-access', `${JSON.stringify(destination.name)} belongs to another connection.`);
  }
  const { distributionMode = 'copy', capabilities = [] } = source;
  const isQueue = destination instanceof Queue;
  const shared = capabilities.includes('shared');
  if (distributionMode !== 'copy' && !(isQueue && distributionMode === 'move')) {
    throw notModelled(`the distribution mode ${JSON.stringify(distributionMode)} on a ${isQueue ? 'queue' : 'topic'}`);
  }
  if (isQueue && shared) throw notModelled('shared subscriptions to a queue');
  if (filters.noLocal && (isQueue || shared)) throw notModelled('no-local on a queue or a shared subscription');
}

function subscriptionSupply({ queue, source, durable }: Subscription): Supply {
  return {
    queue,
    source,
    browses: false,
    // The topic has already applied the filters.
    filters: noFilters,
    join: (consumer) => queue.addConsumer(consumer),
    leave(ending) {
      if (queue.deleted || (durable && ending !== 'closed')) return undefined;
      if (queue.consumerCount === 0) queue.delete();
      else if (durable) return new Refusal('amqp:resource-locked', 'The subscription stays: it has other consumers.');
      return undefined;
    },
  };
}
