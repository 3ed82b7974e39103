import type { MessageKind, PropertyValue } from './body';
import type { BodyFormat } from './destination';
import type { AmqpTypeName, AmqpValue } from './typed';

/** What sort of node an address names. */
export type AddressKind = 'queue' | 'topic' | 'temporary-queue' | 'temporary-topic';

/** The key under which a received message exposes its `MessageContent`, so that sending it forwards that. */
export const contentOf = Symbol.for('rhea-jms.content');

/**
 * What a message says, with nothing of how it was delivered. A field that is absent on the wire is `undefined`, times
 * are milliseconds since 1970, and ids are in Qpid JMS's forms. No getter throws.
 */
export interface MessageContent {
  readonly kind: MessageKind;
  /** Set if the body was decoded by its destination's `format` instead of by its content type. */
  readonly format: BodyFormat | undefined;
  /** By kind: a string (or null), a Buffer, parsed JSON, a Map, an array, null, or any AMQP value. */
  readonly body: unknown;
  /** A text, JSON or bytes body as a string; '' if there is none. Throws `MessageFormatError` for other kinds. */
  text(): string;
  /** A bytes, text or JSON body as bytes; empty if there is none. Throws `MessageFormatError` for other kinds. */
  bytes(): Buffer;
  /** Frozen; empty when there are none. */
  readonly properties: Readonly<Record<string, PropertyValue>>;
  property(name: string): PropertyValue | undefined;
  /** The wire type of a property. */
  propertyType(name: string): AmqpTypeName | undefined;

  readonly durable: boolean | undefined;
  /** A priority above the broker's maximum is read as that maximum. */
  readonly priority: number | undefined;
  readonly timeToLiveMs: number | undefined;
  /** Zero, which some senders give for "never", reads as `undefined`. */
  readonly absoluteExpiryTime: number | undefined;
  readonly timestamp: number | undefined;
  readonly deliveryTime: number | undefined;
  /** The header's delivery-count. */
  readonly failedDeliveries: number | undefined;
  readonly firstAcquirer: boolean | undefined;

  readonly messageId: string | undefined;
  readonly correlationId: string | undefined;
  readonly to: string | undefined;
  readonly toKind: AddressKind | undefined;
  readonly replyTo: string | undefined;
  readonly replyToKind: AddressKind | undefined;
  readonly subject: string | undefined;
  readonly groupId: string | undefined;
  /** A signed 32-bit integer, as in JMS, where -1 closes a group. */
  readonly groupSequence: number | undefined;
  readonly replyToGroupId: string | undefined;
  readonly userId: string | undefined;
  readonly contentType: string | undefined;
  readonly contentEncoding: string | undefined;

  /** The message annotations, except those that this client writes for itself. The object is frozen. */
  readonly annotations: Readonly<Record<string, PropertyValue>>;
  /** A message annotation or, failing that, a delivery annotation. A long is a number where that is exact. */
  annotation(key: string): AmqpValue | undefined;
}
