import type { BrokerTraits } from '@rhea-jms/flow';
import type { Conventions } from '../codec/conventions';
import type { MessageParts } from '../codec/message-parts';
import type { Payload } from '../codec/payload';
import type { AddressKind, MessageContent } from '../message/content';
import type { Destination, QueueDeclaration, StreamOffset, Topic } from '../message/destination';
import type { JmsError } from '../message/errors';
import type { AmqpValue } from '../message/typed';
import type { DeliveryMarks, History } from './history';
import type { AttachReply, LinkSpec, PeerInfo } from './link-spec';
import type { Prober } from './probe';

/** A request and reply link to the broker's own management node. */
export interface LinkPair {
  /** Takes an encoded message, and gives the encoded reply. */
  request(message: Buffer): Promise<Buffer>;
  /** Keeps a receiving link with no credit on the pair's session, for as long as the broker allows. */
  keepAttached(spec: LinkSpec): void;
  /** Follows `work`, but resolves early if the broker takes no requests, as during a memory alarm. */
  unlessBlocked(work: Promise<unknown>): Promise<void>;
}

/** What a dialect knows of the connection that it serves. */
export interface DialectContext {
  readonly peer: PeerInfo;
  readonly traits: BrokerTraits;
  readonly containerId: string;
  readonly clientId: string | undefined;
  /** What the URL says to put before names. */
  readonly prefixes: Readonly<Record<'queue' | 'topic', string | undefined>>;
  /** The pair attaches at its first request. */
  linkPair(spec: LinkSpec): LinkPair;
  readonly prober: Prober;
}

export interface Subscription {
  readonly name: string;
  readonly durable: boolean;
  readonly shared: boolean;
  /** Tells apart the consumers that one connection has on it; from 1. */
  readonly ordinal: number;
  readonly declare?: boolean | QueueDeclaration | undefined;
}

/** A shared durable subscription that another is to replace, as it was when the broker was asked. */
export interface Predecessor {
  readonly topic: Topic;
  /** Empty for none. */
  readonly selector: string;
  /** Set where it has a queue for each partition: what a pool must say of those. */
  readonly partitioned?: { readonly partitions: number; readonly declare: QueueDeclaration } | undefined;
  readonly consumers: number;
  /** All that it has. With an `inflow`, those that are out with a consumer do not count. */
  readonly messages: number;
  /** Those that a consumer could get now. */
  readonly due: number;
  readonly delayed: number;
  /** Set where it can be parted from its topic. */
  readonly inflow?: { cut(): Promise<void>; restore(): Promise<void> };
  /** Set where its delayed retries wait outside it: leads them to the subscription of this name. */
  redirectDelayed?(successor: string): Promise<void>;
}

/** What a consumer or browser wants to read. */
export interface SourceRequest {
  readonly linkName: string;
  readonly destination: Destination;
  readonly selector: { readonly text: string; matches(content: MessageContent): boolean } | undefined;
  readonly noLocal: boolean;
  readonly subscription: Subscription | undefined;
  readonly browse: boolean;
  readonly presettled: boolean;
  readonly consumerPriority?: number | undefined;
  /** Copies of its messages will be sent back to it, so even a plain subscriber needs a queue that can be named. */
  readonly retries?: boolean | undefined;
  /** Set by a pool that reads a source with this many partitions. */
  readonly partitions?: number | undefined;
  /** Which of them, where each is a queue. With none it reads what has not yet been put in one. */
  readonly partition?: number | undefined;
  /** How long the reader's own settings let a listener run, and a failed message wait for its next attempt. */
  readonly holding?: { readonly listenerMs: number | undefined; readonly backOffMs: number };
}

/** What is known from a consumer's earlier attachments. */
export interface Resumption {
  readonly streamOffset: StreamOffset | undefined;
}

/** Encoded outcomes that give messages back with a short delay, in place of their queue's long one. */
export interface TimedReturn {
  readonly released: Buffer;
  readonly failed: Buffer;
  /** How long until the messages are surely in the queue. */
  readonly takesMs: number;
}

/** What a broker tells of a queue when it is asked. */
export interface QueueFacts {
  /** Absent where the queue does not show one. */
  readonly deliveryLimit: number | undefined;
  /** Whether the broker moves rejected messages elsewhere, and whether that depends on their routing key. */
  readonly deadLetterRoute: 'fixed' | 'byKey' | undefined;
  /** Set where the queue delays what it gets back. */
  readonly timedReturn?: (() => TimedReturn) | undefined;
  /** Makes a queue, if it is missing, that is as safe as this one and never drops a message. */
  ensureDeadLetterQueue(name: string): Promise<void>;
}

/** How to attach for a `SourceRequest`, and what the source is like. */
export interface SourcePlan {
  readonly link: LinkSpec;
  /** Another consumer can get what this one gives back. */
  readonly mayHaveCompetitors: boolean;
  /** The source and its messages are still there after the link has gone. */
  readonly outlivesLink: boolean;
  /** It is a stream, which keeps its messages and never redelivers. Known once the attach is confirmed. */
  readonly isStream?: boolean;
  /** The name of the queue alone, where the destination's has more in it. */
  readonly queueName?: string | undefined;
  /** After how many deliveries the source drops a message, as far as is known without asking. */
  readonly deliveryLimit?: number | undefined;
  /**
   * Set if it may deliver returned messages in the order of their return, and not in their first order. It says whether
   * such messages can be told from new ones.
   */
  readonly requeuesInOrderOfReturn?: 'marked' | 'unmarked' | undefined;
  /** It may delay what it gets back, which only `inspect` can tell. */
  readonly mayDelayReturns?: boolean;
  inspect?(): Promise<QueueFacts>;
  /** The link may detach during a hold. */
  readonly detachable: boolean;
  /** The source can vanish between this plan and the attach, so a new plan is worth trying. */
  readonly mayVanish?: boolean;
  /** Says whether the source has outlasted the attach. If not, a new plan is worth trying. */
  verify?(): Promise<boolean>;
  /** Set if the attach is to replace an empty subscription: the error to give if the broker says that it is in use. */
  readonly inUseError?: JmsError;
  /**
   * Set where a source may lose its messages when its last consumer detaches. Gives a link that counts as a consumer
   * and takes nothing, unless the broker says that none is needed.
   */
  standIn?(): Promise<LinkSpec | undefined>;
  /** Set where a broker's settings can cut a delay short: by how much they have for this message, or 0. */
  readonly earlyByMs?: ((content: MessageContent) => number) | undefined;
  /** Set where the broker cannot filter: messages that fail it are dropped here. */
  readonly wanted?: ((content: MessageContent) => boolean) | undefined;
  /** Throws if the broker's attach shows that it will ignore part of the request. */
  confirm?(reply: AttachReply): void;
  /** Where a broker refuses an attach by closing the connection: the error to give in place of trying again. */
  refusalIn?(loss: JmsError): JmsError | undefined;
  /** For an orderly close, before the link detaches or its session ends. The close can do without it. */
  readonly leave?: (() => Promise<void>) | undefined;
  /** How a message reaches this source and no other. Throws `UnsupportedFeatureError` if none can. */
  retryRoute(): Route;
}

/** How messages reach a destination. */
export interface Route {
  readonly address: string;
  readonly kind: AddressKind | undefined;
  readonly capabilities: readonly string[] | undefined;
  /** The broker releases what no queue takes, which for a topic is no failure. */
  readonly mayReachNobody: boolean;
  readonly annotations: Readonly<Record<string, AmqpValue>> | undefined;
  /** On a link that it shared with other destinations, the broker would confuse them. */
  readonly needsOwnLink?: boolean;
  /** It leads to one partition, which a link to the destination does not. */
  readonly toPartition?: boolean;
}

/** A message that is to wait on the broker. */
export interface Delay {
  /** Where it goes when it is due. */
  readonly route: Route;
  readonly delayMs: number;
  readonly priority: number;
}

/** When a send was made, by this machine's clock. */
export interface Timing {
  readonly route: Route;
  /** From `calledAt`; 0 for none. */
  readonly delayMs: number;
  /** It had a delay, which passed while it was stored. */
  readonly overdue: boolean;
  readonly calledAt: number;
  /** The moment from which the lifetime in the message's header counts. */
  readonly encodedAt: number;
}

/** The annotations that lead a due message to its destination. */
export type Exit = Readonly<Record<string, string>>;

/** Queues in which messages wait, on a broker that takes no notice of a delivery time. */
export interface DelayLadder {
  /** Throws UnsupportedFeatureError for what it cannot honour. */
  check(delayMs: number, expires: boolean): void;
  /** The address to send to in place of the route's. */
  entranceFor(route: Route): string;
  /** Declares what is missing, and makes sure that the destination is there now. */
  prepare(delay: Delay): Promise<Exit>;
  /** The message as it must be written when `elapsedMs` of its delay have passed. */
  mark(message: Buffer, delay: Delay, exit: Exit, elapsedMs: number): Buffer;
  /** For when a part of it may have gone. */
  forget(): void;
  /** Goes on keeping in use the queues that the ladder of a lost connection kept. */
  takeOver(previous: DelayLadder): void;
}

/** Named flags that the broker keeps, and that any number of clients can read at once. */
export interface Markers {
  /** What a user needs for a marker's queue, in the broker's words. */
  readonly permissions: Readonly<Record<'read' | 'write', string>>;
  isSet(name: string): Promise<boolean>;
  set(name: string): Promise<void>;
  clear(name: string): Promise<void>;
}

export type Feature = 'transactions' | 'delivery delay' | 'duplicate detection' | 'virtual hosts' | 'partitions';

/** Everything that differs from one broker to another. */
export interface Dialect {
  /** The broker's name and version, for errors. */
  readonly broker: string;
  readonly traits: BrokerTraits;
  readonly conventions: Conventions;
  readonly markers: Markers;
  /** One link can carry messages for any destination. */
  readonly relaysAnonymously: boolean;
  /** One full destination stops such a link for all the others. */
  readonly blocksRelayWhenFull?: boolean;
  /** The property by which the broker recognises a message that it already has. */
  readonly duplicateIdProperty: string | undefined;
  /** A rejected message does not come again. */
  readonly rejectionIsFinal: boolean;
  /** A link can refuse a message, which then stays in its queue, uncounted, for other links. */
  readonly skipsOnRequest?: boolean;
  /** When a consumer crashes, the broker may garble or drop a delivery to the one that takes over its messages. */
  readonly misdeliversAfterCrash?: boolean;
  /** Absent where the broker delays messages itself, or not at all. */
  readonly delayLadder: DelayLadder | undefined;
  /** What to ask for in the attach of a sending link. */
  readonly desiredOfSenders?: readonly string[] | undefined;
  /** The broker may keep a subscription that is in use, and not say so. */
  readonly mayIgnoreUnsubscribe?: boolean;
  /** Before it ends a session for an operator, the broker may tell its consumers that their queues are deleted. */
  readonly mayMisreportDeletion?: boolean;

  /** Throws UnsupportedFeatureError if the broker lacks it. */
  require(feature: Feature): void;
  /** For a broker that does not say in its open whether it can delay: the error, if it cannot. */
  delayRefusalIn?(reply: AttachReply): JmsError | undefined;
  /** The error, if it would deliver this message at once whatever its delay. */
  delayRefusalFor?(message: Payload): JmsError | undefined;
  /** Adds what a copy needs to take this route, although its `to` is that of the original. */
  steerCopy?(parts: MessageParts, route: Route): void;
  /** Makes sure that no other connection has the client id. */
  claimClientId(): Promise<void>;
  /** Replaces the token of the login, where the broker can. */
  renewToken?(token: string): Promise<void>;
  /** Follows `work`, but resolves early if the broker takes no management requests, as during a memory alarm. */
  unlessBlocked(work: Promise<unknown>): Promise<void>;
  routeTo(destination: Destination): Route;
  /** Set where partitions are queues of their own: the way to a group's, from the way to their queue or subscription. */
  routeToPartition?(route: Route, partitions: number, groupId: string | undefined): Route;
  /** What to wait for, if a crash of the broker could still lose a message for this address that it has confirmed. */
  untilSaved?(address: string): Promise<void> | undefined;
  /** Set where only a trial shows how the broker treats times: what `withOwnTimes` and `delayRefusalIn` must wait for. */
  checkTimes?(delayed: boolean): Promise<unknown> | undefined;
  /** A message with a lifetime or a delay, as it must be written now. */
  withOwnTimes?(message: Payload, timing: Timing): Payload;
  /** Set where a relayed message that the user may not send ends the session: what the permission is given for. */
  permissionToSendTo?(destination: Destination): string;
  /** What the `info` of a rejection means, where the broker gives one. */
  explainRejection?(info: ReadonlyMap<AmqpValue, AmqpValue>): { readonly retryable: boolean } | undefined;
  destinationAt(address: string, kind: AddressKind | undefined, usual: Destination): Destination;
  /** Where a message with no `to` was sent, if the broker notes that. */
  publishedTo?(content: MessageContent, usual: Destination): Destination | undefined;
  /** Whether the broker has cancelled the message's expiry, though it could not take the time out of the message. */
  hasShedExpiry(content: MessageContent): boolean;
  history(marks: DeliveryMarks, fromStream: boolean): History;
  /** Whether the broker counts the deliveries of this message and does not write the count on it. */
  hidesCountOf?(delivery: { readonly head: Buffer }): boolean;
  /** Set where the broker makes a `groupId` of something that promises no order: says so, if that may be the case here. */
  doubtAboutGroup?(marks: DeliveryMarks): string | undefined;
  /** Takes out of a received message what the broker would not accept from this connection, or would overwrite. */
  fitForResending(parts: MessageParts): void;
  /** Creates the destination, with its exchanges and bindings, as far as they ask to be declared. */
  declare(destination: Destination): Promise<void>;
  planSource(request: SourceRequest, resumption: Resumption | undefined): Promise<SourcePlan>;
  /** Absent if there is no durable subscription of this name. */
  predecessor(name: string): Promise<Predecessor | undefined>;
  /** Deletes a durable subscription, or gives the link whose closing does. */
  unsubscribe(name: string): Promise<LinkSpec | undefined>;
  /** The link that makes and holds a temporary destination, or the name of one that needs none. */
  temporary(kind: 'queue' | 'topic', linkName: string): LinkSpec | string;
  /** Why this broker holds sends back in this way, as a sentence. */
  explainStall(obstacle: 'credit' | 'window' | 'socket'): string;
}
