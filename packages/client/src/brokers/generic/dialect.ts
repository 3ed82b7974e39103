import { randomUUID } from 'node:crypto';
import type { BrokerTraits } from '@rhea-jms/flow';
import type { Conventions } from '../../codec/conventions';
import type { MessageParts } from '../../codec/message-parts';
import type { Payload } from '../../codec/payload';
import { withRelativeTimes } from '../../codec/relative-times';
import type { AddressKind } from '../../message/content';
import { type Destination, describeDestination } from '../../message/destination';
import { type JmsError, UnsupportedFeatureError } from '../../message/errors';
import { int } from '../../message/typed';
import { DelayOrder } from '../delay-order';
import type {
  Dialect,
  DialectContext,
  Feature,
  Predecessor,
  Resumption,
  Route,
  SourcePlan,
  SourceRequest,
  Subscription,
  Timing,
} from '../dialect';
import { type DeliveryMarks, firstDelivery, type History } from '../history';
import type { AttachReply, LinkSpec } from '../link-spec';
import { addressKindOf, brokerName, destinationNamed, subscriptionQueueName } from '../naming';
import { plainConventions, strictConventions } from './conventions';
import { type Census, type Inspector, openDurable, topicAt } from './durable';
import { filtersFor } from './filters';
import { inMemoryCensus, inMemoryInspector, TEST_BROKER_MANAGEMENT } from './in-memory';
import { QueueMarkers } from './markers';

export { TEST_BROKER_MANAGEMENT };

const DELAY = 'DELAYED_DELIVERY';

/** Stands between an address and one of its queues. */
export const QUALIFIER = '::';
/** Offered by a broker that, like Artemis, takes messages for one subscription at `topic::queue`. */
export const QUALIFIED_SUBSCRIPTIONS = 'rhea-jms:qualified-subscriptions';

/** JMS on AMQP 1.0 as Qpid JMS maps it, so that Java and Node programs share queues and subscriptions. */
export class GenericDialect implements Dialect {
  readonly broker: string;
  readonly traits: BrokerTraits;
  readonly conventions: Conventions;
  readonly markers: QueueMarkers;
  readonly relaysAnonymously: boolean;
  readonly duplicateIdProperty: string | undefined = undefined;
  readonly rejectionIsFinal: boolean;
  readonly delayLadder = undefined;
  readonly desiredOfSenders: readonly string[] | undefined;
  readonly #context: DialectContext;
  readonly #order = new DelayOrder();
  /** Whether it is known to give each group to one consumer. */
  readonly #keepsGroups: boolean;

  constructor(context: DialectContext, name?: string) {
    this.#context = context;
    this.broker = name === undefined ? 'This broker' : brokerName(name, context.peer);
    this.traits = context.traits;
    this.markers = new QueueMarkers(context.prober, (name) => this.#prefixOf('queue') + name);
    this.conventions = this.#offers(TEST_BROKER_MANAGEMENT) ? plainConventions : strictConventions;
    this.rejectionIsFinal = name !== undefined || this.#offers(TEST_BROKER_MANAGEMENT);
    this.#keepsGroups = name !== undefined || this.#offers(TEST_BROKER_MANAGEMENT);
    this.relaysAnonymously = this.#offers('ANONYMOUS-RELAY');
    this.desiredOfSenders = this.#offers(DELAY) ? undefined : [DELAY];
  }

  require(feature: Feature): void {
    if (feature === 'duplicate detection' && this.duplicateIdProperty === undefined) {
      throw this.unsupported(
        feature,
        'Leave out duplicateDetection and deduplicationId, and let consumers skip message ids that they know.',
      );
    }
    if (feature === 'partitions' && !this.#keepsGroups)
      throw this.unsupported(feature, "Leave them out, and set up message groups in the broker's configuration.");
    if (feature === 'virtual hosts') {
      throw this.unsupported(
        feature,
        "Leave out the vhost and the URL's path. To send the name as the AMQP hostname, set dialect: 'generic'.",
      );
    }
  }

  delayRefusalIn({ offeredCapabilities }: AttachReply): JmsError | undefined {
    if (this.#offers(DELAY) || offeredCapabilities.includes(DELAY)) return undefined;
    return this.unsupported('delivery delay', 'Leave out deliveryDelayMs, and wait before sending.');
  }

  /** The broker does it, since our open asks to be the only connection of its container. */
  async claimClientId(): Promise<void> {}

  async unlessBlocked(work: Promise<unknown>): Promise<void> {
    await work;
  }

  routeTo(destination: Destination): Route {
    const kind = addressKindOf(destination);
    return {
      address: this.#addressOf(destination),
      kind,
      capabilities: [kind],
      mayReachNobody: false,
      annotations: undefined,
    };
  }

  destinationAt(address: string, given: AddressKind | undefined, usual: Destination): Destination {
    for (const kind of ['queue', 'topic'] as const) {
      const prefix = this.#prefixOf(kind);
      if (prefix !== '' && address.startsWith(prefix)) return destinationNamed(address.slice(prefix.length), kind);
    }
    return destinationNamed(address, given ?? (usual.kind === 'topic' ? 'topic' : 'queue'));
  }

  hasShedExpiry(): boolean {
    return false;
  }

  history({ failedDeliveries: failures }: DeliveryMarks): History {
    return failures ? { returned: true, failures, counted: failures, requeued: false } : firstDelivery;
  }

  /** The broker would act again on the properties that it has set, as by not delaying what it has delayed once. */
  fitForResending({ properties }: MessageParts, kept: readonly string[] = []): void {
    for (const name of properties.keys())
      if (this.conventions.isBrokerProperty?.(name) && !kept.includes(name)) properties.delete(name);
  }

  /** These brokers create a queue when a link names it, if their settings let them. */
  async declare(): Promise<void> {}

  async planSource(request: SourceRequest, resumption: Resumption | undefined): Promise<SourcePlan> {
    const { destination, subscription, selector, noLocal } = request;
    this.#checkDeclarable(subscription?.declare);
    const plan = this.#planAttach(request);
    const { inspector } = this;
    if (!subscription?.durable || inspector === undefined) return plan;
    const { name } = subscription;
    const asked = { topic: topicAt(this.#addressOf(destination)), selector: selector?.text ?? '', noLocal };
    const opening = { name, link: plan.link, lookup: this.lookupOf(name), asked, resuming: resumption !== undefined };
    return { ...plan, ...(await openDurable(this.#context.prober, inspector, opening)) };
  }

  #planAttach(request: SourceRequest): SourcePlan {
    const { destination, selector, browse, presettled } = request;
    const subscription = request.subscription ?? this.#privateSubscriptionFor(request);
    const shared = subscription?.shared ?? false;
    const durable = subscription?.durable ?? false;
    const mustAskForSharing = shared && !this.#offers('SHARED-SUBS');
    const lastingQueue = destination.kind === 'queue' && !destination.temporary && !browse;
    return {
      link: {
        name: subscription ? this.#linkNameOf(subscription) : request.linkName,
        label: describeDestination(destination),
        node: {
          address: this.#addressOf(destination),
          capabilities: [addressKindOf(destination), ...(shared ? this.#sharing() : [])],
          durable,
          copy: durable || browse,
          filters: filtersFor(selector?.text, request.noLocal),
        },
        presettled,
        properties: this.#priorityProperties(request),
        desiredCapabilities: mustAskForSharing ? ['SHARED-SUBS'] : undefined,
      },
      mayHaveCompetitors: lastingQueue || (request.subscription?.shared ?? false),
      outlivesLink: lastingQueue || durable,
      detachable: lastingQueue || durable,
      queueName: destination.name.split(QUALIFIER).at(-1),
      confirm: (reply) => this.#confirm(request, reply, mustAskForSharing),
      retryRoute: () => this.#retryRoute(request, subscription),
    };
  }

  async predecessor(name: string): Promise<Predecessor | undefined> {
    const census = await this.censusOf(name);
    if (census === undefined) return undefined;
    const { address, ...rest } = census;
    const named = this.destinationAt(address, 'topic', destinationNamed(address, 'topic'));
    return { ...rest, topic: { ...named, kind: 'topic', wildcard: this.isPattern(address) } };
  }

  protected censusOf(name: string): Promise<Census | undefined> {
    if (!this.#offers(TEST_BROKER_MANAGEMENT))
      throw this.unsupported(
        '"replaces"',
        'Consume from both subscriptions until the old one is empty, and unsubscribe it.',
      );
    return this.#context.prober((probe) =>
      inMemoryCensus(probe, this.lookupOf(name), (topic) => this.#qualifiedNameOf(topic, name)),
    );
  }

  async unsubscribe(name: string): Promise<LinkSpec> {
    return this.lookupOf(name);
  }

  /** The link that finds a durable subscription by its name alone. */
  protected lookupOf(name: string): LinkSpec {
    const global = this.#context.clientId === undefined;
    return {
      name: global ? `${name}|global` : name,
      label: `the subscription ${JSON.stringify(name)}`,
      node: null,
      desiredCapabilities: global ? this.#sharing() : undefined,
    };
  }

  temporary(kind: 'queue' | 'topic', linkName: string): LinkSpec {
    return {
      name: linkName,
      label: `a temporary ${kind}`,
      node: { dynamic: true, capabilities: [`temporary-${kind}`] },
    };
  }

  explainStall(obstacle: 'credit' | 'window' | 'socket'): string {
    if (obstacle === 'socket') return 'The network is not taking what is written.';
    return `The broker gives no ${obstacle === 'credit' ? 'credit' : 'session window'}, as when the address or its disk is full.`;
  }

  /** With a lifetime and a delay in place of times, which the broker would compare with its own clock. */
  protected withRelativeTimes(
    message: Payload,
    { route, delayMs, overdue, calledAt, encodedAt }: Timing,
    uncountedMs = 0,
  ): Payload {
    const now = Date.now();
    const leftMs =
      delayMs > 0
        ? delayMs - this.#order.overMs(`${delayMs} ${route.address}`, now - calledAt)
        : overdue
          ? 0
          : undefined;
    // In whole seconds, so that a message which went out at once shows the lifetime that it was given.
    return withRelativeTimes(message, uncountedMs + Math.floor(Math.max(0, now - encodedAt) / 1000) * 1000, leftMs);
  }

  /** The broker's own spelling of the name. Throws where the broker would misread it. */
  protected nodeNameOf(destination: Destination): string {
    if (destination.kind !== 'topic' || !destination.wildcard) return destination.name;
    throw this.unsupported('wildcard topics', "If it has patterns of its own, write one as a plain topic's name.");
  }

  /** Absent where a look-up may itself replace the subscription, as ActiveMQ Classic's does one with a selector. */
  protected get inspector(): Inspector | undefined {
    if (!this.#offers(TEST_BROKER_MANAGEMENT)) return undefined;
    return inMemoryInspector((topic, name) => this.#qualifiedNameOf(topic, name));
  }

  protected isPattern(_address: string): boolean {
    return false;
  }

  protected get qualifiesSubscriptions(): boolean {
    return this.#offers(QUALIFIED_SUBSCRIPTIONS);
  }

  /** Whether the broker reads the link property `priority`. One that does not gives no sign of it. */
  protected get ranksConsumers(): boolean {
    return false;
  }

  protected unsupported(feature: string, wayOut: string): UnsupportedFeatureError {
    return new UnsupportedFeatureError(feature, this.broker, wayOut);
  }

  /** The broker names a plain subscriber's queue and does not tell. One that is shared with nobody has a known name. */
  #privateSubscriptionFor({ destination, retries, noLocal }: SourceRequest): Subscription | undefined {
    if (!retries || noLocal || destination.kind !== 'topic' || !this.qualifiesSubscriptions) return undefined;
    return { name: `rhea-jms-subscriber-${randomUUID()}`, durable: false, shared: true, ordinal: 1 };
  }

  #qualifiedNameOf(topic: string, subscription: string): string {
    return topic + QUALIFIER + subscriptionQueueName(subscription, this.#context.clientId, true);
  }

  #priorityProperties({ consumerPriority }: SourceRequest): LinkSpec['properties'] {
    if (consumerPriority === undefined) return undefined;
    if (this.ranksConsumers) return { priority: int(consumerPriority) };
    throw this.unsupported('consumerPriority', 'Leave it out, and start the standby consumer only when it is needed.');
  }

  #retryRoute({ destination, noLocal }: SourceRequest, subscription: Subscription | undefined): Route {
    if (destination.kind !== 'topic') return this.routeTo(destination);
    // The subscription's filter would drop the copy, since it comes from this connection.
    if (noLocal)
      throw this.unsupported('retries with noLocal', 'Mark your own messages with a property, and use a selector.');
    if (subscription === undefined || !this.qualifiesSubscriptions)
      throw this.unsupported('retries on a topic', 'Send what fails to a queue, and retry it from there.');
    const queue = subscriptionQueueName(subscription.name, this.#context.clientId, subscription.durable);
    // Nothing can be sent to a pattern, but a name that it matches leads to the same queue.
    const address = this.#addressOf(destination);
    const topic = destination.wildcard ? address.replace(/[*#]/g, 'retry') : address;
    return {
      address: topic + QUALIFIER + queue,
      kind: undefined,
      capabilities: undefined,
      mayReachNobody: false,
      annotations: undefined,
    };
  }

  #addressOf(destination: Destination): string {
    const { kind, name } = destination;
    if (kind === 'exchange' || kind === 'stream') throw this.unsupported(`${kind}s`, 'Use queue() or topic().');
    if (kind === 'topic' && destination.exchange !== undefined)
      throw this.unsupported('exchanges', 'Leave out the option "exchange" of topic().');
    if (destination.temporary) return name;
    if (kind === 'queue') this.#checkDeclarable(destination.declare);
    return this.#prefixOf(kind) + this.nodeNameOf(destination);
  }

  #checkDeclarable(declare: Subscription['declare']): void {
    const [option] = Object.entries(declare ?? {}).filter(([, value]) => value !== undefined);
    if (option === undefined) return;
    throw this.unsupported(
      `declare.${option[0]}`,
      "Use declare: true, and set up the queue in the broker's configuration.",
    );
  }

  #confirm({ selector, noLocal, browse }: SourceRequest, reply: AttachReply, askedForSharing: boolean): void {
    if (selector && !reply.filters.has('jms-selector')) {
      throw this.unsupported(
        'selectors',
        'Leave out the selector, and send each kind of message to a destination of its own.',
      );
    }
    if (noLocal && !reply.filters.has('no-local')) {
      throw this.unsupported('noLocal', 'Mark your own messages with a property, and skip them.');
    }
    if (browse && !reply.copies) throw this.unsupported('queue browsers', "Use the broker's management tools.");
    if (askedForSharing && !reply.offeredCapabilities.includes('SHARED-SUBS')) {
      throw this.unsupported('shared subscriptions', 'Share a queue instead.');
    }
  }

  #linkNameOf({ name, durable, shared, ordinal }: Subscription): string {
    if (!shared) return name;
    const global = this.#context.clientId === undefined;
    if (!durable) return `${name}|${global ? 'global-' : ''}volatile${ordinal}`;
    const suffix = `${global ? 'global' : ''}${ordinal > 1 ? ordinal : ''}`;
    return suffix === '' ? name : `${name}|${suffix}`;
  }

  #sharing(): string[] {
    return this.#context.clientId === undefined ? ['shared', 'global'] : ['shared'];
  }

  #prefixOf(kind: 'queue' | 'topic'): string {
    const prefix = this.#context.peer.properties.get(`${kind}-prefix`);
    return typeof prefix === 'string' ? prefix : (this.#context.prefixes[kind] ?? '');
  }

  #offers(capability: string): boolean {
    return this.#context.peer.offeredCapabilities.includes(capability);
  }
}
