import { randomUUID } from 'node:crypto';
import { JmsType, MESSAGE_TYPE, TO_KIND } from '../../codec/jms-annotations';
import type { MessageParts } from '../../codec/message-parts';
import type { Payload } from '../../codec/payload';
import type { AddressKind } from '../../message/content';
import { type Destination, describeDestination } from '../../message/destination';
import { ConfigurationError, IllegalStateError, InvalidDestinationError, type JmsError } from '../../message/errors';
import { byte } from '../../message/typed';
import type { DialectContext, Resumption, Route, SourcePlan, SourceRequest, Timing } from '../dialect';
import { GenericDialect, QUALIFIER } from '../generic/dialect';
import { type Census, type Inspector, lookUp } from '../generic/durable';
import { NOTHING, withSelector } from '../generic/filters';
import type { LinkSpec, Terminus } from '../link-spec';
import { subscriptionQueueName } from '../naming';
import { ArtemisClock } from './clock';
import { artemisConventions, LARGE_COMPRESSED, LARGE_SIZE } from './conventions';
import { ArtemisInspector } from './inspector';
import { ArtemisManagement } from './management';
import { ANYCAST, ROUTING_TYPE } from './marks';
import { openPassing } from './passing';
import { censusOf } from './predecessor';
import { selectorForTopic } from './selector';

/** Its default `max-delivery-attempts`. Only a user who may manage the broker can see the real one. */
const DELIVERY_LIMIT = 10;
/** Its default `amqpMinLargeMessageSize`. */
const LARGE_MESSAGE_BYTES = 100 * 1024;
const QUEUE_KIND = 0;

export class ArtemisDialect extends GenericDialect {
  override readonly conventions = artemisConventions;
  override readonly duplicateIdProperty = '_AMQ_DUPL_ID';
  readonly blocksRelayWhenFull = true;
  readonly mayIgnoreUnsubscribe = true;
  readonly mayMisreportDeletion = true;
  readonly skipsOnRequest = true;
  readonly misdeliversAfterCrash = true;
  readonly #context: DialectContext;
  readonly #clock: ArtemisClock;
  readonly #management: ArtemisManagement;

  constructor(context: DialectContext) {
    super(context, 'Artemis');
    this.#context = context;
    this.#clock = new ArtemisClock(context.prober);
    this.#management = new ArtemisManagement(context.prober);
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

  checkTimes(): Promise<unknown> | undefined {
    return this.#clock.check();
  }

  withOwnTimes(message: Payload, timing: Timing): Payload {
    // Qpid JMS reads the exact times only where the broker heeds them too. But a delivery time that has passed would
    // put the message at the head of its queue, ahead of its group.
    return this.#clock.agrees && !timing.overdue ? message : this.withRelativeTimes(message, timing);
  }

  /** With its old duplicate id the copy would be dropped. But a bytes body is still compressed, and must still say so. */
  override fitForResending(parts: MessageParts): void {
    const { annotations, properties } = parts;
    const isCompressed = properties.read(LARGE_COMPRESSED) === true && annotations.read(MESSAGE_TYPE) === JmsType.Bytes;
    super.fitForResending(parts, isCompressed ? [LARGE_COMPRESSED, LARGE_SIZE] : []);
  }

  /** Older versions route by the kind of the original's address, and so drop a topic's message that is sent to a queue. */
  steerCopy({ annotations }: MessageParts, { kind }: Route): void {
    if (kind === 'queue' && annotations.read(TO_KIND) !== QUEUE_KIND) annotations.write(ROUTING_TYPE, byte(ANYCAST));
  }

  hidesCountOf({ head }: { readonly head: Buffer }): boolean {
    return head.length >= LARGE_MESSAGE_BYTES;
  }

  override async planSource(request: SourceRequest, resumption: Resumption | undefined): Promise<SourcePlan> {
    const { subscription, selector } = request;
    if (subscription) this.#checkSubscriptionName(subscription.name);
    const planned = await super.planSource({ ...request, selector: this.#selectorFor(request) }, resumption);
    const plan = { ...planned, deliveryLimit: DELIVERY_LIMIT };
    if (plan.detachable) return { ...plan, standIn: () => this.#standInFor(plan.link, request) };
    if (subscription === undefined) return plan;
    const lookupOf = (name: string) => this.lookupOf(name);
    return {
      ...plan,
      ...(await openPassing(this.#context.prober, subscription.name, plan.link, selector?.text, lookupOf)),
      refusalIn: (loss) => clashIn(loss, subscription.name),
    };
  }

  protected override censusOf(name: string): Promise<Census | undefined> {
    this.#checkSubscriptionName(name);
    const exists = () => this.#context.prober(async (probe) => Boolean(await lookUp(probe, this.lookupOf(name))));
    return censusOf(this.#management, subscriptionQueueName(name, this.#context.clientId, true), exists);
  }

  protected override get inspector(): Inspector {
    return new ArtemisInspector(this.#management);
  }

  /** Its link has a name of its own, since it is attached beside a consumer's. */
  protected override lookupOf(name: string): LinkSpec {
    const lookup = super.lookupOf(name);
    return { ...lookup, name: `${lookup.name}|${randomUUID()}` };
  }

  protected override isPattern(address: string): boolean {
    return /[*#]/.test(address);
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

  /** A queue with purge-on-no-consumers drops its messages, and all later ones, when its last consumer detaches. */
  async #standInFor(link: LinkSpec, { subscription }: SourceRequest): Promise<LinkSpec | undefined> {
    const queue = subscription
      ? subscriptionQueueName(subscription.name, this.#context.clientId, true)
      : ((link.node as Terminus).address as string);
    if ((await this.#management.attributeOf(queue, 'purgeOnNoConsumers')) === false) return undefined;
    // On a subscription a selector would be another definition.
    if (subscription) return this.lookupOf(subscription.name);
    return { ...withSelector(link, NOTHING), name: `${link.name}:stand-in` };
  }

  #checkSubscriptionName(name: string): void {
    // Both go into the name of the subscription's queue, where a colon may follow.
    if (!`${this.#context.clientId ?? ''}.${name}:`.includes(QUALIFIER)) return;
    throw new ConfigurationError(
      `Artemis would misread the subscription ${JSON.stringify(name)}: neither its name nor the clientId may hold "::", and its name may not end in ":".`,
    );
  }

  #selectorFor({ destination, selector, noLocal, subscription }: SourceRequest): SourceRequest['selector'] {
    if (selector === undefined || destination.kind !== 'topic') return selector;
    const text = selectorForTopic(selector.text, noLocal);
    if (text === selector.text || subscription === undefined) return { ...selector, text };
    // To the broker it would be another selector than a Java consumer's, and so another subscription.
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
