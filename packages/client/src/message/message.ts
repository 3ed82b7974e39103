import { types } from 'node:util';
import { refusal } from '../async/refusal';
import type { Acknowledger } from '../receive/acknowledge/acknowledger';
import type { Choice, Incoming } from '../receive/ledger';
import { deadLetterOf } from '../send/dead-letters';
import type { MessageKind, PropertyValue } from './body';
import { contentOf, type MessageContent } from './content';
import type { DeadLetter } from './dead-letter';
import type { Destination } from './destination';
import { ConfigurationError, IllegalStateError, type JmsError, StaleDeliveryError } from './errors';
import { asJsonValue } from './json-value';

/** What a message needs of the session that handed it over. @internal */
export interface MessageOwner {
  readonly acknowledger: Acknowledger;
  readonly closed: boolean;
}

const DEFAULT_PRIORITY = 4;
const done = Promise.resolve();

/** A DOMException is not a native error, and one from another realm is not an instance. */
const isError = (value: unknown) => value instanceof Error || types.isNativeError(value);

/** A received message. It cannot be changed; sending it as a body forwards its body and properties as they came. */
export class Message<Body = unknown> {
  readonly #incoming: Incoming;
  readonly #content: MessageContent;
  readonly #owner: MessageOwner;

  /** @internal */
  constructor(incoming: Incoming, owner: MessageOwner) {
    this.#incoming = incoming;
    this.#content = incoming.content;
    this.#owner = owner;
  }

  /** What was sent; with a schema, what the schema made of it. */
  get body(): Body {
    const { checked } = this.#incoming;
    return (checked === undefined ? this.#content.body : (checked as { value: unknown }).value) as Body;
  }

  /** What sort of body it has. */
  get kind(): MessageKind {
    return this.#content.kind;
  }

  /** A text, JSON or bytes body as a string. Throws `MessageFormatError` for other kinds. */
  text(): string {
    return this.#content.text();
  }

  /** A bytes, text or JSON body as bytes. Throws `MessageFormatError` for other kinds. */
  bytes(): Buffer {
    return this.#content.bytes();
  }

  /** The application's properties. A broker's own, such as `_AMQ_DUPL_ID`, can be read by name but are not listed. */
  get properties(): Readonly<Record<string, PropertyValue>> {
    return this.#content.properties;
  }

  /** Begins with `ID:`, as in JMS. */
  get messageId(): string | undefined {
    return this.#content.messageId;
  }

  /** Ties a reply to its request. */
  get correlationId(): string | undefined {
    return this.#content.correlationId;
  }

  /** Where the sender wants a reply. */
  get replyTo(): Destination | undefined {
    const { replyTo, replyToKind } = this.#content;
    return replyTo ? this.#destinationAt(replyTo, replyToKind) : undefined;
  }

  /** Where it was sent; if neither the sender nor the broker says, where it was received from. */
  get destination(): Destination {
    const content = this.#content;
    const { origin } = this.#incoming;
    if (content.to) return this.#destinationAt(content.to, content.toKind);
    return origin.dialect.publishedTo?.(content, origin.request.destination) ?? origin.request.destination;
  }

  /** JMSType, which is AMQP's subject. */
  get type(): string | undefined {
    return this.#content.subject;
  }

  /** The message group. */
  get groupId(): string | undefined {
    return this.#content.groupId;
  }

  /** Its place in the group, if the sender gave one. */
  get groupSequence(): number | undefined {
    return this.#content.groupSequence;
  }

  /** The MIME type of the body, if it has one. */
  get contentType(): string | undefined {
    return this.#content.contentType;
  }

  /** How the body was encoded when it was sent, such as `gzip`. */
  get contentEncoding(): string | undefined {
    return this.#content.contentEncoding;
  }

  /** Who the sender says it is. RabbitMQ has checked that. */
  get userId(): string | undefined {
    return this.#content.userId;
  }

  /** Whether the broker was asked to store it. */
  get persistent(): boolean {
    return this.#content.durable ?? false;
  }

  /** 0 to 9, or on RabbitMQ to 255. */
  get priority(): number {
    return this.#content.priority ?? DEFAULT_PRIORITY;
  }

  /** When it was sent, in milliseconds since 1970; 0 if the sender did not say. */
  get timestamp(): number {
    return this.#content.timestamp ?? 0;
  }

  /** When it expires, in milliseconds since 1970; 0 for never. */
  get expiration(): number {
    const { origin, arrivedAt } = this.#incoming;
    const { absoluteExpiryTime, timeToLiveMs } = this.#content;
    if (absoluteExpiryTime && origin.dialect.hasShedExpiry(this.#content)) return 0;
    return absoluteExpiryTime ?? (timeToLiveMs ? arrivedAt + timeToLiveMs : 0);
  }

  /** The earliest time of its delivery, in milliseconds since 1970. */
  get deliveryTime(): number {
    return this.#content.deliveryTime ?? this.timestamp;
  }

  /** Whether it may have been handed to an application before. */
  get redelivered(): boolean {
    return this.#incoming.redelivered;
  }

  /** 1 for the first delivery, and at least 2 when `redelivered`. */
  get deliveryCount(): number {
    const { attempt, redelivered } = this.#incoming;
    return redelivered ? Math.max(2, attempt) : attempt;
  }

  /** Whether `retry()`, `release()` or `reject()` has been called, so that work done for it can be undone. */
  get declined(): boolean {
    return this.#incoming.choice !== undefined;
  }

  /** Why and where it became a dead letter, by a consumer's doing or the broker's. Otherwise `undefined`. */
  get deadLetter(): DeadLetter | undefined {
    return deadLetterOf(this.#content);
  }

  /** The AMQP message annotations, the broker's included, but for those that this client writes for itself. */
  get annotations(): Readonly<Record<string, PropertyValue>> {
    return this.#content.annotations;
  }

  /** An AMQP message annotation, such as RabbitMQ's `x-stream-offset`. */
  annotation(key: string): PropertyValue | undefined {
    return this.#content.annotation(key);
  }

  /**
   * In client mode, acknowledges all that the session has handed over; in individual mode, and in an auto-mode
   * `messages()` loop, this message. Elsewhere it does nothing. Rejects with `StaleDeliveryError` if the link was lost.
   */
  acknowledge(): Promise<void> {
    return this.#say('acknowledge', undefined);
  }

  /** In a listener, or in individual mode: gives it back as failed, which counts as a delivery attempt. */
  retry(): Promise<void> {
    return this.#say('retry', undefined);
  }

  /** In a listener, or in individual mode: gives it back with no failure counted. */
  release(): Promise<void> {
    return this.#say('release', undefined);
  }

  /** In a listener, or in individual mode: gives it up. It goes to `deadLetter`, or else the broker decides. */
  reject(reason?: string | Error): Promise<void> {
    return this.#say('reject', reason);
  }

  /** Its body, properties and headers, for `JSON.stringify` and logs. A Map becomes an object, and a bigint a string. */
  toJSON(): Record<string, unknown> {
    const shown = this.#shown();
    return asJsonValue({ ...shown, destination: { ...shown.destination, schema: undefined } }) as Record<
      string,
      unknown
    >;
  }

  #shown() {
    const { kind, body, properties, messageId, correlationId, destination, replyTo, type, groupId } = this;
    const { priority, timestamp, expiration, redelivered, deliveryCount } = this;
    return {
      kind,
      body,
      properties,
      messageId,
      correlationId,
      destination,
      replyTo,
      type,
      groupId,
      priority,
      timestamp,
      expiration,
      redelivered,
      deliveryCount,
    };
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): object {
    return this.#shown();
  }

  /** @internal */
  get [contentOf](): MessageContent {
    return this.#content;
  }

  #destinationAt(address: string, kind: MessageContent['toKind']): Destination {
    const { dialect, request } = this.#incoming.origin;
    return dialect.destinationAt(address, kind, request.destination);
  }

  #say(call: 'acknowledge' | Choice, reason: string | Error | undefined): Promise<void> {
    const { acknowledger, closed } = this.#owner;
    const incoming = this.#incoming;
    try {
      if (reason !== undefined && typeof reason !== 'string' && !isError(reason))
        throw new ConfigurationError('The reason must be a string or an Error.');
      if (closed && acknowledger.explicit)
        throw new IllegalStateError('The session is closed, and its messages have gone back.');
      if (incoming.timedOut) {
        const problem = `message.${call}() comes too late: its listener has run past listenerTimeoutMs.`;
        throw new IllegalStateError(problem, incoming.identity);
      }
      if (call !== 'acknowledge') return acknowledger.choose(incoming, call, reason) ?? done;
      acknowledger.acknowledge(incoming);
      return done;
    } catch (error) {
      // The loss of a link or the end of a listener's time has been reported already.
      const known = error instanceof StaleDeliveryError || incoming.timedOut;
      return refusal(error, () => known || incoming.origin.report(error as JmsError));
    }
  }
}
