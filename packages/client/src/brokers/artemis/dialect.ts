import { JmsType, MESSAGE_TYPE } from '../../codec/jms-annotations';
import type { MessageParts } from '../../codec/message-parts';
import type { AddressKind } from '../../message/content';
import { type Destination, describeDestination } from '../../message/destination';
import { ConfigurationError, IllegalStateError, InvalidDestinationError, type JmsError } from '../../message/errors';
import type { DialectContext, Route, SourcePlan, SourceRequest } from '../dialect';
import { GenericDialect, QUALIFIER } from '../generic/dialect';
import { artemisConventions, LARGE_COMPRESSED, LARGE_SIZE } from './conventions';
import { selectorForTopic } from './selector';

/** Its default `max-delivery-attempts`. Only a user who may manage the broker can see the real one. */
const DELIVERY_LIMIT = 10;
/** Its default `amqpMinLargeMessageSize`. */
const LARGE_MESSAGE_BYTES = 100 * 1024;

export class ArtemisDialect extends GenericDialect {
  override readonly conventions = artemisConventions;
  override readonly duplicateIdProperty = '_AMQ_DUPL_ID';
  readonly blocksRelayWhenFull = true;
  readonly mayIgnoreUnsubscribe = true;
  readonly mayMisreportDeletion = true;
  readonly skipsOnRequest = true;
  readonly #clientId: string | undefined;

  constructor(context: DialectContext) {
    super(context, 'Artemis');
    this.#clientId = context.clientId;
  }

  override routeTo(destination: Destination): Route {
    const route = super.routeTo(destination);
    if (!route.address.includes(QUALIFIER)) return route;
    // Called a queue, it would be sent anycast, which a multicast queue accepts and drops. And a link remembers the
    // queues of its last address, so a shared one would take it to them all.
    return { ...route, kind: undefined, capabilities: undefined, needsOwnLink: true };
  }

  override destinationAt(address: string, kind: AddressKind | undefined, usual: Destination): Destination {
    return super.destinationAt(address, address.includes(QUALIFIER) ? 'queue' : kind, usual);
  }

  /** With its old duplicate id the copy would be dropped. But a bytes body is still compressed, and must still say so. */
  override fitForResending({ annotations, properties }: MessageParts): void {
    const isCompressed = properties.read(LARGE_COMPRESSED) === true && annotations.read(MESSAGE_TYPE) === JmsType.Bytes;
    const kept = isCompressed ? [LARGE_COMPRESSED, LARGE_SIZE] : [];
    for (const name of properties.keys())
      if (this.conventions.isBrokerProperty?.(name) && !kept.includes(name)) properties.delete(name);
  }

  hidesCountOf({ head }: { readonly head: Buffer }): boolean {
    return head.length >= LARGE_MESSAGE_BYTES;
  }

  override async planSource(request: SourceRequest): Promise<SourcePlan> {
    const { subscription } = request;
    if (subscription) this.#checkSubscriptionName(subscription.name);
    const selector = this.#selectorFor(request);
    const plan = { ...(await super.planSource({ ...request, selector })), deliveryLimit: DELIVERY_LIMIT };
    if (subscription === undefined || subscription.durable) return plan;
    return { ...plan, refusalIn: (loss) => clashIn(loss, subscription.name) };
  }

  protected override get qualifiesSubscriptions(): boolean {
    return true;
  }

  protected override get ranksConsumers(): boolean {
    return true;
  }

  protected override nodeNameOf(destination: Destination): string {
    const problem = problemWith(destination);
    if (problem === undefined) return destination.name;
    throw new InvalidDestinationError(`Artemis would misread ${describeDestination(destination)}: ${problem}`);
  }

  #checkSubscriptionName(name: string): void {
    // Both go into the name of the subscription's queue, where a colon may follow.
    if (!`${this.#clientId ?? ''}.${name}:`.includes(QUALIFIER)) return;
    throw new ConfigurationError(
      `Artemis would misread the subscription ${JSON.stringify(name)}: neither its name nor the clientId may hold "::", and its name may not end in ":".`,
    );
  }

  #selectorFor({ destination, selector, noLocal, subscription }: SourceRequest): SourceRequest['selector'] {
    if (selector === undefined || destination.kind !== 'topic') return selector;
    const text = selectorForTopic(selector.text, noLocal);
    if (text === selector.text || subscription === undefined) return { ...selector, text };
    // To the broker it would be another selector than a Java consumer's, which starts the subscription afresh.
    throw this.unsupported('this selector on a named subscription', `Write it as ${JSON.stringify(text)}.`);
  }
}

/** Artemis closes the connection of a consumer that joins a passing subscription with another topic or selector. */
function clashIn(loss: JmsError, name: string): JmsError | undefined {
  if (!/AMQ22908[23]/.test(loss.message)) return undefined;
  // Other subscriptions may have been attaching too. Only a short, plain name is sure to be quoted as it is.
  if (/^[\w.-]{1,100}$/.test(name) && !loss.message.includes(`${name}:shared-volatile`)) return undefined;
  return new IllegalStateError(`The subscription ${JSON.stringify(name)} is in use with another topic or selector.`, {
    cause: loss,
  });
}

function problemWith(destination: Destination): string | undefined {
  const { name, kind } = destination;
  if (name.includes('?')) return 'it takes what follows "?" for options.';
  if (kind === 'topic' && name.includes(QUALIFIER))
    return 'it takes "::" for address::queue, which only queue() may name.';
  if (/[*#]/.test(name) && !(kind === 'topic' && destination.wildcard)) {
    return 'it takes "*" and "#" for wildcards. If they are meant so, use topic(name, { wildcard: true }).';
  }
  return undefined;
}
