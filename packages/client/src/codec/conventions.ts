import type { MessageContent } from '../message/content';
import type { BodyFormat } from '../message/destination';

/** Where a broker puts what a sender on another protocol wrote, and what it adds of its own. */
export interface Conventions {
  /** Stored with a prepared forward, so that it is read again as it was. */
  readonly name?: string;
  /** A higher priority reads as this one, and cannot be sent. */
  readonly maxPriority: number;
  /** The annotation that is the message's type on another protocol. */
  readonly typeAnnotation?: string;
  /** Whether a type may be written to that annotation. */
  fitsTypeAnnotation?(type: string): boolean;
  /** What the broker makes of an empty reply address. */
  readonly emptyAddress?: string;
  /** Whether an annotation of a message with no `to` was a header to its sender. */
  isMovedProperty?(key: string): boolean;
  /** Whether a property describes one delivery or encoding, and would be untrue of another message. */
  isBrokerProperty?(name: string): boolean;
  /** Why the body is not the one that was sent, if the broker shows that. */
  faultInBody?(content: MessageContent): string | undefined;
  /** What of these the broker would take, and then fail to convert for a reader on another protocol. */
  faultInFields?(fields: SentFields): string | undefined;
}

export interface SentFields {
  readonly contentType?: string | undefined;
  readonly contentEncoding?: string | undefined;
  readonly properties?: object | undefined;
  readonly annotations?: object | undefined;
}

/** What a reader knows of its messages that they do not say themselves. */
export interface Reading {
  readonly conventions: Conventions;
  readonly format?: BodyFormat | undefined;
  /** How large a compressed body may become. */
  readonly maxBodyBytes: number;
}

export const MAX_JMS_PRIORITY = 9;
export const MAX_AMQP_PRIORITY = 255;

export const plainReading: Reading = { conventions: { maxPriority: MAX_JMS_PRIORITY }, maxBodyBytes: 0 };
