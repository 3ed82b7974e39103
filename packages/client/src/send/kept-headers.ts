/** The send option `keepHeaders`. */

import { FIRST_ADDRESS, ORIGIN } from '../brokers/broker-marks';
import { type Forwarded, forwardedOf } from '../codec/forwarded';
import { REPLY_TO_KIND, SENDERS_EXPIRATION, TO_KIND } from '../codec/jms-annotations';
import { Field, HeaderField, MessageParts } from '../codec/message-parts';
import { contentOf, type MessageContent } from '../message/content';
import { ConfigurationError } from '../message/errors';
import { DEFAULT_PRIORITY, isForwarded } from './compose';
import { deadLetterProperties } from './dead-letters';
import { expirationOf, partsToResend, type ResendingDialect, setExpiration } from './resending';
import type { MessageOptions, SendResult } from './send-options';

/** The fields that an option of the send replaces. */
const fieldOfOption = [
  ['messageId', Field.MessageId],
  ['type', Field.Subject],
  ['replyTo', Field.ReplyTo],
  ['correlationId', Field.CorrelationId],
  ['groupId', Field.GroupId],
  ['groupSequence', Field.GroupSequence],
] as const;

/** The headers of a forwarded message. They override the producer's defaults, and the send's options override them. */
export class KeptHeaders {
  /** The id and times that a consumer will read. */
  readonly result: SendResult;
  readonly priority: number;
  readonly groupId: string | undefined;
  readonly #parts: MessageParts;
  readonly #options: MessageOptions;
  /** When the broker is to drop it, by this machine's clock. */
  readonly #endsAt: number;

  /** `fresh` is the id and times that the send would have without `keepHeaders`. */
  constructor(body: unknown, options: MessageOptions, fresh: SendResult, dialect: ResendingDialect) {
    if (!isForwarded(body))
      throw new ConfigurationError('The option "keepHeaders" is only for a body that is a received message.');
    const content = body[contentOf] as MessageContent & { [forwardedOf]: Forwarded };
    this.#parts = partsToResend(content[forwardedOf].encoded, dialect);
    this.#options = options;
    // Drop these annotations, since the forward carries their values as properties and as its type.
    for (const key of content[forwardedOf].movedProperties?.keys() ?? []) this.#parts.annotations.delete(key);
    const { typeAnnotation } = content[forwardedOf].conventions;
    if (typeAnnotation && options.type !== undefined) this.#parts.annotations.delete(typeAnnotation);
    this.#parts.fields.write(Field.Subject, content.subject);
    this.groupId = content.groupId;
    this.priority = options.priority ?? content.priority ?? DEFAULT_PRIORITY;
    if (options.timeToLiveMs !== undefined) this.#parts.annotations.delete(SENDERS_EXPIRATION);
    this.#endsAt = options.timeToLiveMs === undefined ? expirationOf(this.#parts, fresh.timestamp) : fresh.expiration;
    this.result = {
      ...fresh,
      messageId: (options.messageId === undefined && content.messageId) || fresh.messageId,
      timestamp: content.timestamp ?? fresh.timestamp,
      expiration: this.#endsAt && (this.#parts.annotations.readNumber(SENDERS_EXPIRATION) ?? this.#endsAt),
    };
  }

  /** Puts them on a message that was composed as an ordinary forward. */
  applyTo(composed: Buffer): Buffer {
    const [parts, kept, options] = [new MessageParts(composed, true), this.#parts, this.#options];
    if (options.persistent === undefined) parts.header.takeFrom(kept.header, HeaderField.Durable);
    if (options.priority === undefined) parts.header.takeFrom(kept.header, HeaderField.Priority);
    const replaced = new Set<Field>([Field.To, Field.ContentType, Field.ContentEncoding]);
    for (const [option, field] of fieldOfOption) if (options[option] !== undefined) replaced.add(field);
    if (parts.fields.has(Field.UserId)) replaced.add(Field.UserId);
    for (const [field, item] of kept.fields) if (!replaced.has(field)) parts.fields.set(field, item);
    setExpiration(parts, this.#endsAt);
    if (kept.annotations.has(SENDERS_EXPIRATION)) parts.fields.delete(Field.AbsoluteExpiryTime);

    const ofThisSend = [
      TO_KIND,
      ORIGIN,
      FIRST_ADDRESS,
      ...Object.keys(options.annotations ?? {}),
      ...(options.replyTo === undefined ? [] : [REPLY_TO_KIND]),
    ];
    for (const [key, item] of kept.annotations)
      if (!parts.annotations.has(key) && !ofThisSend.includes(key)) parts.annotations.set(key, item);
    // The broker's dead-letter annotations are not forwarded, so keep the properties that hold the same details.
    for (const name of Object.values(deadLetterProperties))
      if (!Object.hasOwn(options.properties ?? {}, name)) parts.properties.takeFrom(kept.properties, name);
    return parts.encode();
  }
}
