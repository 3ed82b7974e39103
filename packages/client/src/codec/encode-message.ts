import type { PropertyInput } from '../message/body';
import type { AddressKind } from '../message/content';
import type { BodyFormat } from '../message/destination';
import type { AmqpValue } from '../message/typed';
import { MAX_AMQP_PRIORITY } from './conventions';
import { Code } from './format-codes';
import { addressKinds, DELIVERY_TIME, MESSAGE_TYPE, REPLY_TO_KIND, TO_KIND } from './jms-annotations';
import { MAX_FIELD_BYTES, MAX_KEY_LENGTH } from './limits';
import { type IdInput, wireId } from './message-id';
import { checkJsonLabels, formattedBody, type OutgoingBody, outgoingBody, writeBody } from './outgoing-body';
import { keysOf, writeProperties } from './outgoing-properties';
import { joined, type Payload, SplitPayload } from './payload';
import { SectionWriter } from './section-writer';
import { Section } from './sections';
import { formatError, sortOf, Unencodable, under } from './unencodable';

/** Everything that is sent with a body. Times are whole milliseconds, and points in time count from 1970. */
export interface OutgoingHeaders {
  readonly durable?: boolean | undefined;
  readonly priority?: number | undefined;
  /** Counts from `timestamp`, or from now if there is none. 0 and `Infinity` mean for ever. */
  readonly timeToLiveMs?: number | undefined;
  readonly timestamp?: number | undefined;
  readonly deliveryTime?: number | undefined;
  readonly messageId?: IdInput | undefined;
  readonly correlationId?: IdInput | undefined;
  readonly userId?: string | undefined;
  readonly to?: string | undefined;
  readonly toKind?: AddressKind | undefined;
  readonly replyTo?: string | undefined;
  readonly replyToKind?: AddressKind | undefined;
  readonly subject?: string | undefined;
  readonly groupId?: string | undefined;
  /** 32 bits, signed or not. */
  readonly groupSequence?: number | undefined;
  readonly replyToGroupId?: string | undefined;
  readonly contentType?: string | undefined;
  readonly contentEncoding?: string | undefined;
  readonly format?: BodyFormat | undefined;
  /** On a forwarded message, these replace the properties of the same names, and `undefined` removes one. */
  readonly properties?: Readonly<Record<string, PropertyInput>> | undefined;
  /** Message annotations, by symbol. One replaces the JMS annotation of the same name. */
  readonly annotations?: Readonly<Record<string, AmqpValue | undefined>> | undefined;
}

const MAX_UINT = 2 ** 32 - 1;
const MAX_TIME = Number.MAX_SAFE_INTEGER;

/** Room for the usual sections before the body. */
const HEAD_BYTES = 320;
/** More room for a request or a reply. */
const CORRELATION_BYTES = 192;

/** A longer body is allocated only once the exact size of the sections before it is known. */
const MAX_ESTIMATED_BODY_BYTES = 2048;

/** A binary body this large is written separately, and not copied in after the other sections. */
const MIN_SPLIT_BYTES = 16 * 1024;

/** Encodes a message as Qpid JMS would. Throws `MessageFormatError`, which names what cannot be encoded. */
export function encodeMessage(body: unknown, headers: OutgoingHeaders): Buffer {
  return joined(encodePayload(body, headers));
}

/**
 * Like `encodeMessage`, but does not copy a large binary body. It throws early if the message is far over `maxBytes`.
 */
export function encodePayload(body: unknown, headers: OutgoingHeaders, maxBytes = Number.POSITIVE_INFINITY): Payload {
  return new MessageEncoder(headers).encode(body, maxBytes);
}

class MessageEncoder {
  /** What is being written, for the error. */
  private part = 'body';

  constructor(private readonly headers: OutgoingHeaders) {}

  encode(value: unknown, maxBytes: number): Payload {
    try {
      const { format, correlationId } = this.headers;
      const body =
        format === undefined ? outgoingBody(value, maxBytes) : formattedBody(value, format, this.headers, maxBytes);
      const writer = new SectionWriter(HEAD_BYTES + (correlationId ? CORRELATION_BYTES : 0) + estimate(body), maxBytes);
      const timeToLiveMs = this.timeToLiveMs();
      this.header(writer, timeToLiveMs);
      this.annotations(writer, body);
      this.fields(writer, body, timeToLiveMs);
      this.part = 'properties';
      writeProperties(writer, this.headers.properties, body.forwarded);
      this.part = 'body';
      if (body.form === 'bytes' && body.value.length >= MIN_SPLIT_BYTES) {
        writer.section(Section.Data);
        writer.sized(Code.Binary8, body.value.length);
        return new SplitPayload(writer.finish(), body.value);
      }
      writeBody(writer, body);
      return writer.finish();
    } catch (error) {
      throw formatError(this.part, error);
    }
  }

  private timeToLiveMs(): number | undefined {
    const { timeToLiveMs } = this.headers;
    if (timeToLiveMs === Number.POSITIVE_INFINITY) return undefined;
    return this.whole('timeToLiveMs', timeToLiveMs, 0, MAX_TIME) || undefined;
  }

  private header(writer: SectionWriter, timeToLiveMs: number | undefined): void {
    const priority = this.whole('priority', this.headers.priority, 0, MAX_AMQP_PRIORITY);
    const ttl = timeToLiveMs !== undefined && timeToLiveMs < MAX_UINT ? timeToLiveMs : undefined;
    writer.begin(Section.Header, Code.List8);
    // Write false too, because RabbitMQ 4.1 treats a message as durable unless it says otherwise.
    if (writer.field(this.headers.durable)) writer.uint8(this.headers.durable ? Code.True : Code.False);
    if (writer.field(priority)) writer.pair(Code.Ubyte, priority);
    if (writer.field(ttl)) writer.uint(ttl);
    writer.end();
  }

  private annotations(writer: SectionWriter, { jmsType }: OutgoingBody): void {
    const { toKind, replyToKind, annotations } = this.headers;
    const deliveryTime = this.whole('deliveryTime', this.headers.deliveryTime, 0, MAX_TIME);
    writer.begin(Section.MessageAnnotations, Code.Map8);
    if (jmsType !== undefined && this.annotate(writer, MESSAGE_TYPE)) writer.pair(Code.Byte, jmsType);
    if (toKind !== undefined && this.annotate(writer, TO_KIND)) writer.pair(Code.Byte, this.kind('toKind', toKind));
    if (replyToKind !== undefined && this.annotate(writer, REPLY_TO_KIND))
      writer.pair(Code.Byte, this.kind('replyToKind', replyToKind));
    // A long, since Artemis ignores a timestamp here.
    if (deliveryTime !== undefined && this.annotate(writer, DELIVERY_TIME)) writer.long(deliveryTime);
    this.part = 'annotations';
    if (annotations !== undefined) writeAnnotations(writer, annotations);
    writer.end();
  }

  /** Writes the key of a JMS annotation, unless the caller gives that annotation itself. */
  private annotate(writer: SectionWriter, key: string): boolean {
    if (this.headers.annotations?.[key] !== undefined) return false;
    writer.key(Code.Symbol8, key);
    return true;
  }

  private fields(writer: SectionWriter, body: OutgoingBody, timeToLiveMs: number | undefined): void {
    const { headers } = this;
    const timestamp = this.whole('timestamp', headers.timestamp, 0, MAX_TIME);
    const expiry = timeToLiveMs && Math.min((timestamp ?? Date.now()) + timeToLiveMs, MAX_TIME);
    const sequence = this.whole('groupSequence', headers.groupSequence, -(2 ** 31), MAX_UINT);
    const contentType = headers.contentType ?? body.contentType;
    const encoding = headers.contentEncoding ?? body.forwarded?.contentEncoding;
    writer.begin(Section.Properties, Code.List8);
    this.id(writer, 'messageId', headers.messageId);
    this.text(writer, 'userId', headers.userId, Code.Binary8);
    this.text(writer, 'to', headers.to, Code.String8);
    this.text(writer, 'subject', headers.subject, Code.String8);
    this.text(writer, 'replyTo', headers.replyTo, Code.String8);
    this.id(writer, 'correlationId', headers.correlationId);
    this.text(writer, 'contentType', contentType, Code.Symbol8);
    this.text(writer, 'contentEncoding', encoding, Code.Symbol8);
    if (writer.field(expiry)) writer.timestamp(expiry);
    if (writer.field(timestamp)) writer.timestamp(timestamp);
    this.text(writer, 'groupId', headers.groupId, Code.String8);
    if (writer.field(sequence)) writer.uint(sequence >>> 0);
    this.text(writer, 'replyToGroupId', headers.replyToGroupId, Code.String8);
    if (writer.end() > MAX_FIELD_BYTES)
      this.refuse('the message', `ids, addresses and other fields take more than ${MAX_FIELD_BYTES} bytes`);
    this.checkAscii('contentType', headers.contentType);
    this.checkAscii('contentEncoding', headers.contentEncoding);
    this.part = 'body';
    if (body.form === 'json') checkJsonLabels(contentType, encoding);
  }

  private id(writer: SectionWriter, part: string, id: IdInput | undefined): void {
    this.part = part;
    if (writer.field(id)) writer.value(wireId(id));
  }

  private text(writer: SectionWriter, part: string, value: string | undefined, code: Code): void {
    if (!writer.field(value)) return;
    if (typeof value !== 'string') this.refuse(part, `it must be a string, not ${sortOf(value)}`);
    writer.text(code, value);
  }

  private checkAscii(part: string, value: string | undefined): void {
    if (value !== undefined && (value.length > MAX_KEY_LENGTH || /[^\t -~]/.test(value)))
      this.refuse(part, `it must be printable ASCII, of at most ${MAX_KEY_LENGTH} characters`);
  }

  private whole(part: string, value: number | undefined, min: number, max: number): number | undefined {
    if (value === undefined || (Number.isInteger(value) && value >= min && value <= max)) return value;
    const shown = typeof value === 'number' ? value : sortOf(value);
    return this.refuse(part, `it must be a whole number from ${min} to ${max}, not ${shown}`);
  }

  private kind(part: string, kind: AddressKind): number {
    const index = addressKinds.indexOf(kind);
    return index >= 0 ? index : this.refuse(part, `it must be one of ${addressKinds.join(', ')}`);
  }

  private refuse(part: string, reason: string): never {
    this.part = part;
    throw new Unencodable(reason);
  }
}

function estimate(body: OutgoingBody): number {
  const isSized = body.form === 'bytes' || body.form === 'text' || body.form === 'json' || body.form === 'utf-8';
  return isSized && body.value.length <= MAX_ESTIMATED_BODY_BYTES ? body.value.length : 0;
}

function writeAnnotations(writer: SectionWriter, annotations: Readonly<Record<string, unknown>>): void {
  for (const key of keysOf(annotations)) {
    try {
      const value = annotations[key];
      if (value === undefined) continue;
      writer.key(Code.Symbol8, key);
      writer.value(value);
    } catch (error) {
      throw under(key, error);
    }
  }
}
