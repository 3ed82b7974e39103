import type { AmqpValue } from '../message/typed';
import { Code } from './format-codes';
import { MESSAGE_TYPE } from './jms-annotations';
import { SectionReader } from './section-reader';
import { SectionWriter } from './section-writer';
import { Section } from './sections';
import { decodeValue, encodeValue } from './value';

/** The positions of the fields in the header section. */
export enum HeaderField {
  Durable,
  Priority,
  TimeToLive,
  FirstAcquirer,
  DeliveryCount,
}

/** The positions of the fields in the properties section. */
export enum Field {
  MessageId,
  UserId,
  To,
  Subject,
  ReplyTo,
  CorrelationId,
  ContentType,
  ContentEncoding,
  AbsoluteExpiryTime,
  CreationTime,
  GroupId,
  GroupSequence,
  ReplyToGroupId,
}

/** The items of one section. They stay encoded, so that each keeps its exact type. */
class EncodedItems<Key> extends Map<Key, Buffer> {
  read(key: Key): AmqpValue | undefined {
    const encoded = this.get(key);
    return encoded && decodeValue(encoded).value;
  }

  /** A number or a timestamp, as a number. */
  readNumber(key: Key): number | undefined {
    const value = this.read(key);
    return typeof value === 'number' || typeof value === 'bigint' || value instanceof Date ? Number(value) : undefined;
  }

  /** `undefined` removes the item. */
  write(key: Key, value: AmqpValue | undefined): void {
    if (value === undefined) this.delete(key);
    else this.set(key, encodeValue(value));
  }

  /** Copies the item from `other`, or removes it if `other` lacks it. */
  takeFrom(other: EncodedItems<Key>, key: Key): void {
    const encoded = other.get(key);
    if (encoded === undefined) this.delete(key);
    else this.set(key, encoded);
  }
}

const HEAD_BYTES = 256;

/** An encoded message, taken apart so that single items can be changed while all else goes on byte for byte. */
export class MessageParts {
  readonly header = new EncodedItems<HeaderField>();
  readonly annotations = new EncodedItems<string>();
  readonly fields = new EncodedItems<Field>();
  readonly properties = new EncodedItems<string>();
  /** Set if a section before the body was malformed. The body is then the whole message as it came, as bytes. */
  wrapped = false;
  /** The body and footer sections. */
  #tail: Buffer[] = [];
  #hasBody = false;
  readonly #length: number;

  /** Never throws. Pass `inOrder` if no other section follows the body, which then need not be read. */
  constructor(bytes: Buffer, inOrder = false) {
    this.#length = bytes.length;
    const reader = new SectionReader(bytes, 0);
    let start = 0;
    try {
      for (; start < bytes.length; start = reader.position) {
        const section = reader.section();
        if (section < Section.Data) {
          this.#readItems(bytes, reader, section);
          continue;
        }
        this.#hasBody ||= section !== Section.Footer;
        if (inOrder) break;
        reader.skip(reader.uint8());
        this.#tail.push(bytes.subarray(start, reader.position));
      }
    } catch {
      this.wrapped = !this.#hasBody;
    }
    if (this.wrapped) this.wrap(bytes);
    else this.#tail.push(bytes.subarray(start));
  }

  annotation(key: string): AmqpValue | undefined {
    return this.annotations.read(key);
  }

  property(name: string): AmqpValue | undefined {
    return this.properties.read(name);
  }

  encode(): Buffer {
    const writer = new SectionWriter(HEAD_BYTES + this.#length);
    writeList(writer, Section.Header, this.header);
    writeMap(writer, Section.MessageAnnotations, Code.Symbol8, this.annotations);
    writeList(writer, Section.Properties, this.fields);
    writeMap(writer, Section.ApplicationProperties, Code.String8, this.properties);
    if (!this.#hasBody) {
      // RabbitMQ refuses a message with no body section.
      writer.section(Section.Value);
      writer.value(null);
    }
    for (const section of this.#tail) writer.raw(section);
    return writer.finish();
  }

  #readItems(bytes: Buffer, reader: SectionReader, section: Section): void {
    const nextItem = () => {
      const start = reader.position;
      reader.skip(reader.next());
      return bytes.subarray(start, reader.position);
    };
    if (section === Section.Header || section === Section.Properties) {
      const items: EncodedItems<number> = section === Section.Header ? this.header : this.fields;
      reader.begin(Code.List8);
      for (let place = 0; reader.left > 0; place++) {
        const item = nextItem();
        if (item[0] !== Code.Null) items.set(place, item);
      }
    } else {
      const items = section === Section.ApplicationProperties ? this.properties : this.annotations;
      reader.begin(Code.Map8);
      // Delivery annotations are for one hop only.
      while (reader.left > 0 && section !== Section.DeliveryAnnotations) {
        const [key, item] = [reader.annotationKey(), nextItem()];
        if (key !== undefined) items.set(key, item);
      }
    }
    reader.finish();
  }

  /** Replaces the body sections, and nothing that describes them. */
  takeBodyFrom(other: MessageParts): void {
    this.#tail = other.#tail;
    this.#hasBody = other.#hasBody;
  }

  /** Makes `bytes` the body. */
  wrap(bytes: Buffer): void {
    const writer = new SectionWriter(HEAD_BYTES + bytes.length);
    writer.section(Section.Data);
    writer.binary(bytes);
    this.#tail = [writer.finish()];
    this.#hasBody = true;
    this.header.write(HeaderField.Durable, true);
    this.annotations.delete(MESSAGE_TYPE);
    this.fields.delete(Field.ContentType);
    this.fields.delete(Field.ContentEncoding);
  }
}

function writeList(writer: SectionWriter, section: Section, items: EncodedItems<number>): void {
  writer.begin(section, Code.List8);
  for (let place = 0, left = items.size; left > 0; place++) {
    const item = items.get(place);
    if (!writer.field(item)) continue;
    writer.raw(item);
    left--;
  }
  writer.end();
}

function writeMap(
  writer: SectionWriter,
  section: Section,
  keyCode: Code.Symbol8 | Code.String8,
  items: EncodedItems<string>,
): void {
  writer.begin(section, Code.Map8);
  for (const [key, item] of items) {
    writer.key(keyCode, key);
    writer.raw(item);
  }
  writer.end();
}
