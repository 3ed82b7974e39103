import type { SourceRequest } from '../brokers/dialect';
import type { Runtime } from '../connection/runtime';
import type { SubscriptionChoice } from '../connection/subscriptions';
import { type Destination, describeDestination } from '../message/destination';
import { ConfigurationError, InvalidDestinationError } from '../message/errors';
import { checkDestination } from '../options/destinations';
import { compileSelector, selectorKey } from '../selector';

export interface SourceChoice {
  readonly destination: Destination;
  readonly selector?: string | null | undefined;
  readonly noLocal?: boolean | undefined;
  readonly consumerPriority?: number | undefined;
  readonly subscription?: SubscriptionChoice | undefined;
  readonly browse?: boolean;
  /** Goes through a queue once, on one link. It ends if that is lost, since a new one would begin again at the head. */
  readonly onePass?: boolean;
  /** Whether messages over the size limit are kept whole, to be copied. By default only those near a delivery limit are. */
  readonly keepsOversize?: boolean;
  readonly presettled?: boolean;
  readonly retries?: boolean;
  readonly partitions?: number | undefined;
  readonly partition?: number | undefined;
}

/** Checks what the application asked for, and claims the names in it until `releaseSource`. */
export function claimSource(runtime: Runtime, choice: SourceChoice): SourceRequest {
  const { destination, subscription, noLocal = false, browse = false, presettled = false } = choice;
  checkDestination(destination);
  const label = describeDestination(destination);
  const text = choice.selector?.trim();
  const selector = text ? { text, matches: compileSelector(choice.selector as string) } : undefined;
  if (subscription && (destination.kind !== 'topic' || (destination.temporary && subscription.durable))) {
    throw new InvalidDestinationError(
      `A ${subscription.durable ? 'durable' : 'shared'} subscription needs a lasting topic, not ${label}.`,
    );
  }
  if (browse && destination.kind === 'topic')
    throw new InvalidDestinationError(`Only a queue can be browsed, not ${label}.`);
  if (noLocal && (destination.kind !== 'topic' || subscription?.shared)) {
    throw new ConfigurationError('The option "noLocal" is only for a subscription to a topic that is not shared.');
  }
  const own = destination.temporary ? runtime.temporaries.addConsumer(destination) : destination;
  try {
    return {
      linkName: `rhea-jms:receiver:${runtime.failover.nextId()}`,
      destination: own,
      selector,
      noLocal,
      subscription:
        subscription &&
        runtime.subscriptions.join(
          subscription,
          JSON.stringify([runtime.failover.dialect.routeTo(own).address, selectorKey(text), noLocal]),
        ),
      browse,
      presettled,
      consumerPriority: choice.consumerPriority,
      retries: choice.retries,
      partitions: choice.partitions,
      partition: choice.partition,
    };
  } catch (error) {
    runtime.temporaries.removeConsumer(own);
    throw error;
  }
}

export function releaseSource(runtime: Runtime, { destination, subscription }: SourceRequest): void {
  runtime.temporaries.removeConsumer(destination);
  if (subscription) runtime.subscriptions.leave(subscription);
}
