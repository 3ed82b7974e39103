import { types } from 'node:util';
import { refusal } from '../async/refusal';
import { onlyWaited } from '../brokers/broker-marks';
import { noteSend } from '../connection/running-listeners';
import type { Runtime } from '../connection/runtime';
import type { MessageKind, PropertyValue } from '../message/body';
import { checkArguments } from '../message/check-arguments';
import { contentOf, type MessageContent } from '../message/content';
import type { DeadLetter } from '../message/dead-letter';
import type { Destination } from '../message/destination';
import { ConfigurationError, IllegalStateError, type JmsError, StaleDeliveryError } from '../message/errors';
import { asJsonValue } from '../message/json-value';
import { checkOptions, milliseconds } from '../options/check';
import { deadLetterOf } from '../send/dead-letters';
import type { Failure } from './policy';

/** The options of `message.retry` and `message.release`. */
export interface RetryOptions {
  /** How long the message waits: on the broker with `redelivery.delaysMs`, and otherwise in place. */
  readonly delayMs?: number | undefined;
}

export type Verb = 'acknowledge' | 'retry' | 'release' | 'reject';

/** How a message came to the application. */
export interface Receipt {
  readonly runtime: Runtime;
  /** What it was read from. */
  readonly source: Destination;
  readonly subscription?: string | undefined;
  readonly content: MessageContent;
  /** What a schema made of the body. */
  readonly checked?: { readonly value: unknown } | undefined;
  readonly arrivedAt: number;
  /** Of its attempt, from 1. */
  readonly number: number;
  readonly redelivered: boolean;
  readonly declined?: boolean;
  readonly holder?: string | undefined;
}

/** Who hears what the application says of a message. */
export interface MessageOwner<Own extends Receipt = Receipt> {
  say(receipt: Own, verb: Verb, failure: Failure | undefined): Promise<void> | undefined;
}

const DEFAULT_PRIORITY = 4;
const done = Promise.resolve();

/** A DOMException is not a native error, and one from another realm is not an instance. */
const isError = (value: unknown) => value instanceof Error || types.isNativeError(value);

/** A received message. It cannot be changed; sending it as a body forwards its body and properties as they came. */
export class Message<Body = unknown> {
  readonly #receipt: Receipt;
  readonly #content: MessageContent;
  readonly #owner: MessageOwner | undefined;
  #answered = false;

  /** With no owner it can only be looked at. @internal */
  constructor(receipt: Receipt, owner?: MessageOwner) {
    this.#receipt = receipt;
    this.#content = receipt.content;
    this.#owner = owner;
  }

  /** What was sent; with a schema, what the schema made of it. */
  get body(): Body {
    const { checked } = this.#receipt;
    return (checked === undefined ? this.#content.body : checked.value) as Body;
  }

  /** What sort of body it has. */
  get kind(): MessageKind {
    return this.#content.kind;
  }

  /** A text, JSON or bytes body as a string. Throws `MessageFormatError` for other kinds. */
  text(): string {
    checkArguments('text()', arguments, 0);
    return this.#content.text();
  }

  /** A bytes, text or JSON body as bytes. Throws `MessageFormatError` for other kinds. */
  bytes(): Buffer {
    checkArguments('bytes()', arguments, 0);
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
    const { runtime, source } = this.#receipt;
    if (content.to) return this.#destinationAt(content.to, content.toKind);
    return runtime.failover.dialect.publishedTo?.(content, source) ?? source;
  }

  /** What it was received from: the destination of its consumer or pool. */
  get source(): Destination {
    return this.#receipt.source;
  }

  /** The name of the subscription that it was received by, if that has one. */
  get subscription(): string | undefined {
    return this.#receipt.subscription;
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
    const { runtime, arrivedAt } = this.#receipt;
    const { absoluteExpiryTime, timeToLiveMs } = this.#content;
    if (absoluteExpiryTime && runtime.failover.dialect.hasShedExpiry(this.#content)) return 0;
    return absoluteExpiryTime ?? (timeToLiveMs ? arrivedAt + timeToLiveMs : 0);
  }

  /** The earliest time of its delivery, in milliseconds since 1970. */
  get deliveryTime(): number {
    return this.#content.deliveryTime ?? this.timestamp;
  }

  /** Whether it may have been handed to an application before. */
  get redelivered(): boolean {
    return this.#receipt.redelivered;
  }

  /** 1 for the first delivery, and at least 2 when `redelivered`. */
  get deliveryCount(): number {
    const { number, redelivered } = this.#receipt;
    return redelivered ? Math.max(2, number) : number;
  }

  /** Whether `retry()`, `release()` or `reject()` has been called, so that work done for it can be undone. */
  get declined(): boolean {
    return this.#receipt.declined ?? false;
  }

  /** Whether it was given to `session.reply`, or its listener has sent to its `replyTo` or has passed that on. */
  get answered(): boolean {
    return this.#answered;
  }

  /** Why and where it became a dead letter, by a consumer's doing or the broker's. Otherwise `undefined`. */
  get deadLetter(): DeadLetter | undefined {
    // An operator who looks at a queue sees every record, since the queue may be one of expired messages.
    return this.#owner && onlyWaited(this.#content, this.#receipt.source) ? undefined : deadLetterOf(this.#content);
  }

  /** The AMQP message annotations, the broker's included, but for those that this client writes for itself. */
  get annotations(): Readonly<Record<string, PropertyValue>> {
    return this.#content.annotations;
  }

  /** An AMQP message annotation, such as RabbitMQ's `x-stream-offset`. */
  annotation(key: string): PropertyValue | undefined {
    checkArguments('annotation()', arguments, 1);
    if (typeof key !== 'string') throw new ConfigurationError('annotation() takes the name of an annotation.');
    return this.#content.annotation(key);
  }

  /**
   * In client mode, acknowledges all that the session has handed over; in individual mode, and in an auto-mode
   * `messages()` loop, this message. Elsewhere it does nothing. Rejects with `StaleDeliveryError` if the link was lost.
   */
  acknowledge(): Promise<void> {
    return this.#say('acknowledge', arguments);
  }

  /** In a listener, or in individual mode: counts a failed attempt, as a throw does, and has it come again. */
  retry(options?: RetryOptions): Promise<void> {
    return this.#say('retry', arguments, options);
  }

  /** In a listener, or in individual mode: has it come again with no attempt counted. */
  release(options?: RetryOptions): Promise<void> {
    return this.#say('release', arguments, options);
  }

  /** Gives it up: it goes to `deadLetter`, or else to `<queue>.dead`. In auto mode, only in a listener or a loop. */
  reject(reason?: string | Error): Promise<void> {
    return this.#say('reject', arguments, reason);
  }

  /** Like `session.addHealthCheck`, for code that is given only the message. It lasts until the connection closes. */
  addHealthCheck(check: () => string | undefined): void {
    checkArguments('addHealthCheck()', arguments, 1);
    if (typeof check !== 'function') throw new ConfigurationError('The health check must be a function.');
    this.#receipt.runtime.healthChecks.add(check);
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

  /** @internal */
  [noteSend](to: Destination, passedOn?: Destination, correlationId?: string): void {
    const name = this.replyTo?.name;
    if (name === undefined) return;
    // A request of the listener's own may share the reply queue, but has another correlation id.
    const isSameRequest = [undefined, this.correlationId, this.messageId].includes(correlationId);
    this.#answered ||= to.name === name || (passedOn?.name === name && isSameRequest);
  }

  #destinationAt(address: string, kind: MessageContent['toKind']): Destination {
    const { runtime, source } = this.#receipt;
    return runtime.failover.dialect.destinationAt(address, kind, source);
  }

  #say(verb: Verb, given: IArguments, argument?: unknown): Promise<void> {
    const receipt = this.#receipt;
    try {
      checkArguments(`message.${verb}()`, given, verb === 'acknowledge' ? 0 : 1);
      const failure = failureOf(verb, argument);
      if (this.#owner) return this.#owner.say(receipt, verb, failure) ?? done;
      const identity = { messageId: this.messageId, destination: receipt.source };
      throw new IllegalStateError(`message.${verb}() is refused: this message is only being looked at.`, identity);
    } catch (error) {
      // The loss of a link or the end of a listener's time has been reported already.
      const known = error instanceof StaleDeliveryError || receipt.holder === 'timedOut';
      return refusal(error, () => known || receipt.runtime.report(error as JmsError));
    }
  }
}

function failureOf(verb: Verb, argument: unknown): Failure | undefined {
  if (verb === 'acknowledge') return undefined;
  if (verb === 'reject') {
    if (argument === undefined || typeof argument === 'string' || isError(argument))
      return { cause: verb, error: argument };
    throw new ConfigurationError('The reason must be a string or an Error.');
  }
  const options = argument as RetryOptions | undefined;
  checkOptions(`message.${verb}()`, options, { delayMs: milliseconds });
  return { cause: verb, error: `${verb}() was called.`, delayMs: options?.delayMs };
}
