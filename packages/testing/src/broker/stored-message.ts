import { decodeOrBytes } from '@rhea-jms/client/codec/decode-as-bytes';
import { decodeValue, encodeValue } from '@rhea-jms/client/codec/value';
import type { MessageContent } from '@rhea-jms/client/message/content';
import { type AmqpValue, type Described, Typed } from '@rhea-jms/client/message/typed';
import { readComposite, readFields, writeComposite } from '../wire/composites';
import { Refusal } from '../wire/refusal';
import type { Composite, Fields } from '../wire/schema';

export const MAX_PRIORITY = 9;
const DEFAULT_PRIORITY = 4;
const LAST_OF_GROUP = 0xffff_ffff;

const sections = {
  header: [0x70, 'amqp:header:list'],
  deliveryAnnotations: [0x71, 'amqp:delivery-annotations:map'],
  messageAnnotations: [0x72, 'amqp:message-annotations:map'],
  properties: [0x73, 'amqp:properties:list'],
} satisfies Record<string, AmqpValue[]>;

/** A message as it was sent. Only what routing needs is read, so a body that no one can decode passes through. */
export class StoredMessage {
  /** The container id of the connection that sent it. */
  readonly origin: string;
  readonly priority: number;
  expiresAt: number;
  readonly deliverAt: number;
  readonly groupId: string | undefined;
  readonly endsGroup: boolean;
  readonly to: string | undefined;
  /** The annotation `x-opt-jms-dest`. */
  readonly destinationCode: number | undefined;
  readonly #header: Composite<'header'> | undefined;
  /** Everything from the message annotations on. */
  readonly #forwarded: Buffer;
  #content: MessageContent | undefined;

  /** Throws a `Refusal` if the sections before the application's own cannot be read. */
  constructor(bytes: Buffer, origin: string) {
    const cursor = new SectionCursor(bytes);
    const header = cursor.take(sections.header);
    cursor.take(sections.deliveryAnnotations);
    this.#forwarded = bytes.subarray(cursor.offset);
    const annotations = readFields(cursor.take(sections.messageAnnotations)?.value ?? null) ?? {};
    const section = cursor.take(sections.properties);
    const properties = section && readComposite(section, ['properties']);
    this.#header = header && readComposite(header, ['header']);

    const now = Date.now();
    this.origin = origin;
    this.priority = Math.min(this.#header?.priority ?? DEFAULT_PRIORITY, MAX_PRIORITY);
    this.expiresAt = properties?.absoluteExpiryTime || now + (this.#header?.ttl || Infinity);
    this.deliverAt =
      numberIn(annotations, 'x-opt-delivery-time') ?? now + (numberIn(annotations, 'x-opt-delivery-delay') ?? 0);
    this.groupId = properties?.groupId;
    this.endsGroup = properties?.groupSequence === LAST_OF_GROUP;
    this.to = properties?.to;
    this.destinationCode = numberIn(annotations, 'x-opt-jms-dest');
  }

  /** The bytes to deliver after so many failed attempts. */
  encode(failures: number): Buffer {
    if (!this.#header && failures === 0) return this.#forwarded;
    const header = writeComposite({
      type: 'header',
      ...this.#header,
      firstAcquirer: undefined,
      deliveryCount: failures || undefined,
    });
    return Buffer.concat([encodeValue(header), this.#forwarded]);
  }

  withoutExpiry(): StoredMessage {
    const copy = new StoredMessage(this.encode(0), this.origin);
    copy.expiresAt = Infinity;
    return copy;
  }

  /** What a selector sees. As on a real broker, this works even if the body cannot be decoded. */
  content(failures: number): MessageContent {
    if (failures > 0) return decodeOrBytes(this.encode(failures), 'auto');
    this.#content ??= decodeOrBytes(this.encode(0), 'auto');
    return this.#content;
  }
}

class SectionCursor {
  offset = 0;
  readonly #bytes: Buffer;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  /** Reads the next section if it has one of the descriptors. */
  take(descriptors: readonly AmqpValue[]): Described | undefined {
    const bytes = this.#bytes;
    if (this.offset === bytes.length) return undefined;
    try {
      if (bytes[this.offset] !== 0) throw new Error(`No message section begins at byte ${this.offset}.`);
      if (!descriptors.includes(decodeValue(bytes, this.offset + 1).value)) return undefined;
      const { value, end } = decodeValue(bytes, this.offset, bytes.length, { typed: true });
      this.offset = end;
      return value as Described;
    } catch (thrown) {
      throw Refusal.from(thrown, 'amqp:decode-error');
    }
  }
}

function numberIn(annotations: Fields, key: string): number | undefined {
  const annotation = annotations[key] ?? null;
  if (annotation === null) return undefined;
  const value = annotation instanceof Typed ? annotation.value : undefined;
  if (typeof value === 'bigint' || Number.isFinite(value)) return Number(value);
  throw new Refusal('amqp:invalid-field', `The annotation ${key} must be a number.`);
}
