import type { ReceivingLink } from '../../amqp/receiving-link';
import type { AmqpSession } from '../../amqp/session';
import type { Dialect, Resumption, SourcePlan, SourceRequest } from '../../dialect/dialect';
import { type Destination, describeDestination } from '../../message/destination';
import { ConfigurationError, InvalidDestinationError, InvalidSelectorError, type JmsError } from '../../message/errors';
import { checkDestination } from '../../options/destinations';
import { compileSelector } from '../../selector';
import type { Runtime } from '../runtime';
import type { SubscriptionChoice } from '../subscriptions';

const VANISHED_SOURCE_ATTEMPTS = 3;

/** Refusals that came as the loss of a connection. They are thrown on the next one, where they count as final. */
const lateRefusals = new WeakMap<SourceRequest, JmsError>();

export interface SourceChoice {
  readonly destination: Destination;
  readonly selector?: string | null | undefined;
  readonly noLocal?: boolean | undefined;
  readonly subscription?: SubscriptionChoice | undefined;
  readonly browse?: boolean;
  readonly presettled?: boolean;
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
        subscription && runtime.subscriptions.join(subscription, JSON.stringify([own.name, text || '', noLocal])),
      browse,
      presettled,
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

export async function attachSource(
  dialect: Dialect,
  session: AmqpSession,
  request: SourceRequest,
  resumption: Resumption | undefined,
): Promise<{ link: ReceivingLink; plan: SourcePlan }> {
  if (lateRefusals.has(request)) throw lateRefusals.get(request);
  for (let attempt = 1; ; attempt++) {
    const plan = await dialect.planSource(request, resumption);
    let link: ReceivingLink | undefined;
    try {
      link = await session.attachReceiver(plan.link);
      plan.confirm?.(link.reply);
      return { link, plan };
    } catch (error) {
      void link?.detach();
      const refusal = plan.refusalIn?.(error as JmsError);
      if (refusal) lateRefusals.set(request, refusal);
      const { condition, message } = error as JmsError;
      if (request.selector && condition === 'amqp:invalid-field')
        throw new InvalidSelectorError(message, { condition });
      if (!(plan.mayVanish && condition === 'amqp:not-found' && attempt < VANISHED_SOURCE_ATTEMPTS)) throw error;
    }
  }
}
