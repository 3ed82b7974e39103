import { randomUUID } from 'node:crypto';
import type { BrokerTraits } from '@rhea-jms/flow';
import { MESSAGE_TYPE } from '../../codec/jms-annotations';
import { Field, type MessageParts } from '../../codec/message-parts';
import type { AddressKind, MessageContent } from '../../message/content';
import {
  type Destination,
  describeDestination,
  type QueueDeclaration,
  type StreamOffset,
} from '../../message/destination';
import { InvalidDestinationError, UnsupportedFeatureError } from '../../message/errors';
import { type AmqpValue, described, int, uint, ulong } from '../../message/typed';
import { FIRST_ADDRESS, ORIGIN } from '../broker-marks';
import type {
  Dialect,
  DialectContext,
  Feature,
  Predecessor,
  Resumption,
  Route,
  SourcePlan,
  SourceRequest,
} from '../dialect';
import { type DeliveryMarks, firstDelivery, type History } from '../history';
import type { LinkSpec } from '../link-spec';
import { addressKindOf, brokerName, destinationNamed } from '../naming';
import { consumerTimeoutFor } from './consumer-timeout';
import { rabbitMqConventions } from './conventions';
import { RabbitMqDelayLadder } from './delay';
import { isLadderQueue, QUEUE_MARK } from './delay-format';
import { earlyByMs } from './early';
import { historyOf } from './history';
import { RabbitMqManagement } from './management';
import { RabbitMqMarkers } from './markers';
import { rabbitMqDeathOf } from './marks';
import { addressOf, destinationAt, nodeAt, publishedAddressOf, queuePath, subscriptionQueueName } from './names';
import { entranceDeclaration, partitionFor, partitionName, partitionQueue } from './partitions';
import { declarationOf } from './subscription-record';
import { checkExists, checkRabbitMq, isBefore } from './support';
import { deliveryLimitOf, RabbitMqTopology } from './topology';

/** Keeps the user-id of a message that is sent again. RabbitMQ has not checked it. */
const FIRST_USER_ID = 'x-opt-rhea-jms-user-id';
export const OFFSET_FILTER = 'rabbitmq:stream-offset-spec';
export const STREAM_CAPABILITY = 'AMQP_FILTEX_PROP_V1_0';
/** Offered by the in-memory broker when it is like RabbitMQ. */
export const IN_MEMORY = 'rhea-jms:in-memory';

const waysOut = {
  transactions:
    "Use acknowledge: 'individual', and acknowledge a message after the sends that it causes are confirmed.",
  'duplicate detection':
    'Leave out duplicateDetection and deduplicationId, and let consumers skip message ids that they know.',
  'selectors on queues': 'Select on a topic subscription, or send each kind of message to a queue of its own.',
  'retries on a stream': 'Every reader would get the copy. Send what fails to a queue, and retry it from there.',
  'consumerPriority on a stream': 'Every reader of a stream gets every message, so leave it out.',
  'consumers of partitions': 'Read it with createListenerPool(), which may have maxSession: 1.',
  'queue browsers': 'Use admin.peek(), or a stream, which can be read without consuming.',
} as const;

export class RabbitMqDialect implements Dialect {
  readonly broker: string;
  readonly traits: BrokerTraits;
  readonly conventions = rabbitMqConventions;
  readonly relaysAnonymously = true;
  readonly duplicateIdProperty = undefined;
  readonly rejectionIsFinal = true;
  readonly delayLadder: RabbitMqDelayLadder;
  readonly markers: RabbitMqMarkers;
  readonly #context: DialectContext;
  readonly #management: RabbitMqManagement;
  readonly #topology: RabbitMqTopology;
  readonly #origin: Route['annotations'];

  constructor(context: DialectContext) {
    this.#context = context;
    this.broker = brokerName('RabbitMQ', context.peer);
    checkRabbitMq(this.broker, context);
    this.traits = context.traits;
    this.#management = new RabbitMqManagement(context, !context.peer.offeredCapabilities.includes(IN_MEMORY));
    this.#topology = new RabbitMqTopology(this.#management, context.clientId);
    this.delayLadder = new RabbitMqDelayLadder(this.#management, this.broker);
    this.markers = new RabbitMqMarkers(this.#management);
    this.#origin = { [ORIGIN]: context.containerId };
  }

  get management(): RabbitMqManagement {
    return this.#management;
  }

  require(feature: Feature): void {
    if (feature !== 'virtual hosts' && feature !== 'delivery delay' && feature !== 'partitions')
      throw this.#unsupported(feature);
  }

  async claimClientId(): Promise<void> {
    const { clientId } = this.#context;
    if (clientId !== undefined) await this.#topology.claimClientId(clientId);
  }

  renewToken(token: string): Promise<void> {
    return this.#management.renewToken(token);
  }

  unlessBlocked(work: Promise<unknown>): Promise<void> {
    return this.#management.unlessBlocked(work);
  }

  routeTo(destination: Destination): Route {
    const toTopic = destination.kind === 'topic';
    return {
      address: addressOf(destination),
      kind: destination.kind === 'exchange' ? undefined : addressKindOf(destination),
      capabilities: undefined,
      mayReachNobody: toTopic,
      annotations: toTopic ? this.#origin : undefined,
    };
  }

  routeToPartition(route: Route, partitions: number, groupId: string | undefined): Route {
    const name = partitionName(nodeAt(route.address).name, partitionFor(groupId, partitions));
    return { ...route, address: queuePath(name), toPartition: true };
  }

  untilSaved(address: string): Promise<void> | undefined {
    return this.#management.newQueues?.untilSaved(address);
  }

  /** Permission to write is given by exchange, and queues are reached through the nameless one. */
  permissionToSendTo(destination: Destination): string {
    if (destination.kind === 'queue' || destination.kind === 'stream') return '';
    return addressOf(destination).split('/', 3)[2] as string;
  }

  /** From 4.3 on, a queue's rejection names the queue and a reason. Other queues may have taken the message. */
  explainRejection(info: ReadonlyMap<AmqpValue, AmqpValue>): { readonly retryable: boolean } | undefined {
    if (!info.has('queue')) return undefined;
    const reason = info.get('reason');
    return { retryable: reason === 'maxlen' || reason === 'unavailable' };
  }

  destinationAt(address: string, kind: AddressKind | undefined, usual: Destination): Destination {
    const destination = destinationAt(address, kind, usual);
    const isPartition =
      usual.kind === 'queue' &&
      usual.partitions &&
      destination.name.replace(/\d+$/, '0') === partitionName(usual.name, 0);
    return isPartition ? destinationNamed(usual.name, 'queue') : destination;
  }

  publishedTo(content: MessageContent, usual: Destination): Destination | undefined {
    const address = publishedAddressOf(content);
    return address === undefined ? undefined : destinationAt(address, undefined, usual);
  }

  /** Otherwise a message that was dead-lettered for expiring would expire again in the consumer of the dead letters. */
  hasShedExpiry(content: MessageContent): boolean {
    return rabbitMqDeathOf(content) !== undefined;
  }

  history(marks: DeliveryMarks, fromStream: boolean): History {
    return fromStream ? firstDelivery : historyOf(marks, this.traits);
  }

  doubtAboutGroup(marks: DeliveryMarks): string | undefined {
    return marks.annotation(MESSAGE_TYPE) === undefined ? 'RabbitMQ makes that of an AMQP 0-9-1 appId.' : undefined;
  }

  /** RabbitMQ ends the link over another user's id, and the session over an annotation that does not begin `x-`. */
  fitForResending(parts: MessageParts): void {
    const { fields, annotations } = parts;
    if (!fields.has(Field.To)) annotations.write(FIRST_ADDRESS, publishedAddressOf(parts) ?? '');
    const userId = fields.get(Field.UserId);
    if (userId !== undefined) annotations.set(FIRST_USER_ID, userId);
    fields.delete(Field.UserId);
    for (const key of annotations.keys()) if (!key.startsWith('x-')) annotations.delete(key);
  }

  async declare(destination: Destination): Promise<void> {
    await checkExists(destination, this.#context.peer, this.#management);
    await this.#topology.declare(destination);
  }

  async planSource(request: SourceRequest, resumption: Resumption | undefined): Promise<SourcePlan> {
    const { destination, selector, subscription } = request;
    const label = describeDestination(destination);
    if (request.browse) throw this.#unsupported('queue browsers');
    if (destination.kind === 'exchange')
      throw new InvalidDestinationError(`The ${label} can only be sent to. Consume from a queue that is bound to it.`);
    if (destination.kind === 'queue' && selector) throw this.#unsupported('selectors on queues');
    const { consumerPriority } = request;
    if (destination.kind === 'stream' && consumerPriority !== undefined)
      throw this.#unsupported('consumerPriority on a stream');
    const properties = this.#attachPropertiesFor(request);
    const link = { name: request.linkName, label, presettled: request.presettled, properties };

    if (request.partitions !== undefined) return this.#planPartitioned(request, request.partitions, link, resumption);
    if (destination.kind === 'queue' && destination.partitions) throw this.#unsupported('consumers of partitions');

    if (destination.kind === 'topic') {
      const { name, leave } = await this.#topology.subscribe(destination, request, resumption !== undefined);
      return {
        link: { ...link, node: { address: queuePath(name) } },
        mayHaveCompetitors: subscription?.shared ?? false,
        outlivesLink: subscription?.durable ?? false,
        // With no consumer, the subscription could be deleted or replaced by someone else.
        detachable: false,
        earlyByMs,
        mayVanish: subscription?.durable === false,
        leave,
        ...this.#limitsOf(name, subscription?.durable ? declarationOf(subscription) : { type: 'classic' }),
        retryRoute: () => this.routeTo(destinationNamed(name, subscription?.durable ? 'queue' : 'temporary-queue')),
        wanted: this.#filterFor(request, name),
      };
    }

    const address = addressOf(destination);
    // An alarm holds up management requests, and only consumers can end it.
    await this.unlessBlocked(this.declare(destination));
    if (destination.declare) this.#topology.checkNotPartitioned(destination.name);
    if (destination.kind === 'stream' && (selector || !resumption))
      await this.#topology.checkIsStream(destination.name);
    const offset = resumption?.streamOffset ?? (destination.kind === 'stream' ? destination.offset : undefined);
    const filters =
      offset === undefined ? undefined : { [OFFSET_FILTER]: described(OFFSET_FILTER, offsetValue(offset)) };
    let isStream = offset !== undefined;
    return {
      link: { ...link, node: { address, filters } },
      // A stream that was named with queue() shows itself only in the attach.
      confirm: ({ offeredCapabilities }) => {
        isStream ||= offeredCapabilities.includes(STREAM_CAPABILITY);
      },
      get isStream() {
        return isStream;
      },
      get mayHaveCompetitors() {
        return !isStream && !destination.temporary;
      },
      get detachable() {
        return !isStream && !destination.temporary;
      },
      outlivesLink: !destination.temporary,
      earlyByMs: isLadderQueue(destination.name) ? undefined : earlyByMs,
      ...this.#limitsOf(destination.name, destination.kind === 'queue' ? destination.declare : { type: 'classic' }),
      retryRoute: () => {
        if (isStream) throw this.#unsupported('retries on a stream');
        return this.routeTo(destination);
      },
      wanted: this.#filterFor(request),
    };
  }

  predecessor(name: string): Promise<Predecessor | undefined> {
    return this.#topology.predecessor(name);
  }

  async unsubscribe(name: string): Promise<undefined> {
    await this.#topology.unsubscribe(name);
  }

  temporary(kind: 'queue' | 'topic', linkName: string): LinkSpec | string {
    if (kind === 'topic') return `rhea-jms.temporary.${randomUUID()}`;
    return { name: linkName, label: 'a temporary queue', node: { dynamic: true, capabilities: ['temporary-queue'] } };
  }

  explainStall(obstacle: 'credit' | 'window' | 'socket'): string {
    if (obstacle === 'window') return 'RabbitMQ has shut the session window, as it does during a memory or disk alarm.';
    return obstacle === 'credit'
      ? 'RabbitMQ gives no credit, as when the queue is overloaded or has no leader.'
      : 'The network is not taking what is written.';
  }

  /** For one partition, or for the entrance. The selector is applied there, so a new one drops nothing that has passed. */
  async #planPartitioned(
    request: SourceRequest,
    partitions: number,
    link: Omit<LinkSpec, 'node'>,
    resumption: Resumption | undefined,
  ): Promise<SourcePlan> {
    const { destination, subscription, partition } = request;
    const name = subscription ? subscriptionQueueName(subscription, this.#context.clientId) : destination.name;
    const declare = destination.kind === 'queue' ? destination.declare : (declarationOf(subscription) ?? {});
    const own = partition === undefined ? undefined : partitionQueue(name, declare, partition);
    if (own) await this.unlessBlocked(this.#topology.declare(own));
    else if (destination.kind === 'topic')
      await this.#topology.subscribe(destination, request, resumption !== undefined);
    else await this.unlessBlocked(this.declare(destination));
    return {
      link: { ...link, node: { address: queuePath(own?.name ?? name) } },
      mayHaveCompetitors: true,
      outlivesLink: true,
      detachable: true,
      earlyByMs,
      ...this.#limitsOf(own?.name ?? name, declare && entranceDeclaration(declare, partitions)),
      retryRoute: () => this.routeTo(destinationNamed(own?.name ?? name, 'queue')),
      wanted: own ? undefined : this.#filterFor(request, name),
    };
  }

  /** RabbitMQ ignores numbers of any other types. */
  #attachPropertiesFor(request: SourceRequest): LinkSpec['properties'] {
    const { destination, subscription, consumerPriority } = request;
    const declared = destination.kind === 'queue' ? destination.declare : declarationOf(subscription);
    const timeoutMs = consumerTimeoutFor(request, declared?.arguments?.['x-consumer-timeout']);
    if (consumerPriority === undefined && timeoutMs === undefined) return undefined;
    return {
      ...(consumerPriority !== undefined && { 'rabbitmq:priority': int(consumerPriority) }),
      ...(timeoutMs !== undefined && { 'rabbitmq:consumer-timeout': uint(timeoutMs) }),
    };
  }

  #limitsOf(name: string, declared: QueueDeclaration | undefined) {
    const { type, arguments: given } = declared ?? {};
    return {
      deliveryLimit: deliveryLimitOf(type, given?.['x-delivery-limit']),
      requeuesInOrderOfReturn: type === 'classic' ? undefined : ('marked' as const),
      mayDelayReturns: type !== 'classic' && !isBefore(4, 3, this.#context.peer),
      inspect: () => this.#topology.inspect(name),
    };
  }

  /** Safe only where dropping a message takes it from nobody else: a subscription's own queue, or a stream. */
  #filterFor({ selector, noLocal }: SourceRequest, queue?: string): SourcePlan['wanted'] {
    if (!selector && !noLocal) return undefined;
    const { containerId } = this.#context;
    return (content: MessageContent) =>
      (!(noLocal && content.annotation(ORIGIN) === containerId) && (selector?.matches(content) ?? true)) ||
      (queue !== undefined && isInherited(content, queue));
  }

  #unsupported(feature: keyof typeof waysOut): UnsupportedFeatureError {
    return new UnsupportedFeatureError(feature, this.broker, waysOut[feature]);
  }
}

/** Whether it is the delayed retry of a subscription that this one has replaced, whose selector it has passed. */
function isInherited(content: MessageContent, queue: string): boolean {
  const meantFor = content.annotation(QUEUE_MARK);
  return typeof meantFor === 'string' && meantFor !== queue && meantFor.startsWith('rhea-jms.durable:');
}

function offsetValue(offset: StreamOffset) {
  // As a symbol, RabbitMQ 4.1 would ignore the name and read from the end.
  if (typeof offset === 'string') return offset;
  return offset instanceof Date ? offset : ulong(offset);
}
