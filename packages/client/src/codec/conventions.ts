import type { MessageContent } from '../message/content';
import type { BodyFormat } from '../message/destination';

/** How a broker maps messages from other protocols to AMQP 1.0, and what it adds to them. */
export interface Conventions {
  /** Stored with a prepared forward, so that the message is later read with the same conventions. */
  readonly name?: string;
  /** The highest priority that can be sent. A higher one is read as this. */
  readonly maxPriority: number;
  /** The annotation that holds the type of a message from another protocol. */
  readonly typeAnnotation?: string;
  /** Whether a type may be written to that annotation. */
  fitsTypeAnnotation?(type: string): boolean;
  /** What the broker makes of an empty reply address. */
  readonly emptyAddress?: string;
  /** Whether this annotation was a header on the sender's protocol. It is asked only for a message with no `to`. */
  isMovedProperty?(key: string): boolean;
  /** Whether the broker set this property for one delivery or encoding, so that a copy must not carry it. */
  isBrokerProperty?(name: string): boolean;
  /** Why the body is not the one that was sent, if the broker shows that. */
  faultInBody?(content: MessageContent): string | undefined;
  /** Finds a field that the broker would accept, and then fail to convert for a consumer on another protocol. */
  faultInFields?(fields: SentFields): string | undefined;
}

export interface SentFields {
  readonly contentType?: string | undefined;
  readonly contentEncoding?: string | undefined;
  readonly properties?: object | undefined;
  readonly annotations?: object | undefined;
}

/** What decoding needs to know besides the message itself. */
export interface Reading {
  readonly conventions: Conventions;
  readonly format?: BodyFormat | undefined;
  /** How large a compressed body may become. */
  readonly maxBodyBytes: number;
}

export const MAX_JMS_PRIORITY = 9;
export const MAX_AMQP_PRIORITY = 255;

export const plainReading: Reading = { conventions: { maxPriority: MAX_JMS_PRIORITY }, maxBodyBytes: 0 };
