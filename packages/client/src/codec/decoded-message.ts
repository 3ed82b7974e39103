import type { MessageKind, PropertyValue } from '../message/body';
import { type AddressKind, contentOf, type MessageContent } from '../message/content';
import type { BodyFormat } from '../message/destination';
import { MessageFormatError } from '../message/errors';
import type { AmqpTypeName } from '../message/typed';
import type { Conventions, Reading } from './conventions';
import { Envelope } from './envelope';
import { Code, typeOfCode } from './format-codes';
import { type Forwarded, forwardedOf } from './forwarded';
import { IncomingBody } from './incoming-body';
import {
  addressKinds,
  DELIVERY_TIME,
  isClientAnnotation,
  JmsType,
  LEGACY_REPLY_TO_KIND,
  LEGACY_TO_KIND,
  legacyAddressKind,
  MESSAGE_TYPE,
  REPLY_TO_KIND,
  SENDERS_DELIVERY_TIME,
  SENDERS_EXPIRATION,
  TO_KIND,
} from './jms-annotations';
import { MAX_FIELD_BYTES } from './limits';
import { readId } from './message-id';
import { ABSENT, findEntries, isBinary, isText, SectionReader } from './section-reader';
import { Section } from './sections';
import type { Longs } from './value-reader';

const noProperties: Readonly<Record<string, PropertyValue>> = Object.freeze({});

/**
 * A decoded and fully validated message. Most listeners never read ids and addresses, so only their positions are kept,
 * and they become strings on first use.
 */
export class DecodedMessage extends Envelope implements MessageContent {
  properties = noProperties;
  absoluteExpiryTime: number | undefined = undefined;
  timestamp: number | undefined = undefined;
  deliveryTime: number | undefined = undefined;
  toKind: AddressKind | undefined = undefined;
  replyToKind: AddressKind | undefined = undefined;
  groupSequence: number | undefined = undefined;
  contentType: string | undefined = undefined;
  contentEncoding: string | undefined = undefined;

  private jmsType: JmsType | undefined = undefined;
  private messageIdAt = ABSENT;
  private userIdAt = ABSENT;
  private toAt = ABSENT;
  private subjectAt = ABSENT;
  private replyToAt = ABSENT;
  private correlationIdAt = ABSENT;
  private groupIdAt = ABSENT;
  private replyToGroupIdAt = ABSENT;
  private propertiesAt = ABSENT;
  private propertyTypes: Map<string, AmqpTypeName | undefined> | undefined = undefined;
  private movedProperties: Map<string, Buffer> | undefined = undefined;
  private allAnnotations: Readonly<Record<string, PropertyValue>> | undefined = undefined;
  readonly format: BodyFormat | undefined;
  private readonly conventions: Conventions;
  private readonly incoming: IncomingBody;

  /** With `asBytes`, the body's content type and JMS type are ignored, and a malformed section starts the body. */
  constructor(encoded: Buffer, longs: Longs, reading: Reading, asBytes = false) {
    super(encoded);
    this.conventions = reading.conventions;
    this.format = reading.format;
    this.incoming = new IncomingBody(encoded);
    const reader = new SectionReader(encoded, 0, longs);
    let start = 0;
    try {
      for (let seen = 0; start < reader.end; start = reader.position) {
        const section = reader.section();
        if (section >= Section.Data && section <= Section.Value) {
          this.incoming.add(reader, section, start);
          continue;
        }
        const bit = 1 << (section - Section.Header);
        if (seen & bit) reader.fail('a section comes twice');
        seen |= bit;
        this.readSection(reader, section);
      }
    } catch (error) {
      if (!asBytes) throw error;
      if (this.deliveryAnnotationsAt > start) this.deliveryAnnotationsAt = ABSENT;
      if (this.messageAnnotationsAt > start) this.messageAnnotationsAt = ABSENT;
      if (this.propertiesAt > start) this.propertiesAt = ABSENT;
      this.incoming.takeRest(encoded, start);
      return;
    }
    if (this.toAt === ABSENT) this.readMovedProperties(longs);
    if (asBytes) {
      this.incoming.classify(reader, JmsType.Bytes, undefined, undefined);
      return;
    }
    const { incoming, contentType, contentEncoding } = this;
    // With a format, the content type and JMS type are ignored, so that a wrong one cannot make the body unreadable.
    if (reading.format === undefined) incoming.classify(reader, this.jmsType, contentType, contentEncoding);
    else incoming.classify(reader, JmsType.Bytes, undefined, undefined);
    const fault = this.conventions.faultInBody?.(this);
    if (fault !== undefined) throw new MessageFormatError(`Cannot decode the body: ${fault}`);
    if (reading.format !== undefined) incoming.readAs(reader, reading, contentType, contentEncoding);
  }

  get kind(): MessageKind {
    return this.incoming.kind;
  }

  get body(): unknown {
    return this.incoming.body;
  }

  text(): string {
    return this.incoming.text();
  }

  bytes(): Buffer {
    return this.incoming.bytes();
  }

  get messageId(): string | undefined {
    return this.messageIdAt === ABSENT ? undefined : readId(this.readerAt(this.messageIdAt), 'message');
  }

  get correlationId(): string | undefined {
    return this.correlationIdAt === ABSENT ? undefined : readId(this.readerAt(this.correlationIdAt), 'correlation');
  }

  get userId(): string | undefined {
    return this.textAt(this.userIdAt);
  }

  get to(): string | undefined {
    return this.textAt(this.toAt);
  }

  get subject(): string | undefined {
    const { typeAnnotation } = this.conventions;
    const type = this.textAt(this.subjectAt) ?? (typeAnnotation && this.annotation(typeAnnotation));
    return typeof type === 'string' ? type : undefined;
  }

  get replyTo(): string | undefined {
    const address = this.textAt(this.replyToAt);
    return address === this.conventions.emptyAddress ? undefined : address;
  }

  get groupId(): string | undefined {
    return this.textAt(this.groupIdAt);
  }

  get replyToGroupId(): string | undefined {
    return this.textAt(this.replyToGroupIdAt);
  }

  get annotations(): Readonly<Record<string, PropertyValue>> {
    const isShown = (key: string) => !isClientAnnotation(key);
    this.allAnnotations ??= this.recordOf(findEntries(this.encoded, this.messageAnnotationsAt, isShown), 'auto');
    return this.allAnnotations;
  }

  property(name: string): PropertyValue | undefined {
    return Object.hasOwn(this.properties, name) ? this.properties[name] : undefined;
  }

  propertyType(name: string): AmqpTypeName | undefined {
    this.propertyTypes ??= this.readPropertyTypes();
    return this.propertyTypes.get(name);
  }

  get [contentOf](): MessageContent {
    return this;
  }

  get [forwardedOf](): Forwarded {
    const { encoded, propertiesAt, conventions, movedProperties, jmsType, contentType, contentEncoding } = this;
    const { start: bodyStart, end: bodyEnd, isData } = this.incoming;
    const properties = { propertiesAt, conventions, movedProperties };
    return {
      encoded,
      ...properties,
      format: this.format,
      isData,
      bodyStart,
      bodyEnd,
      jmsType,
      contentType,
      contentEncoding,
    };
  }

  private readerAt(position: number): SectionReader {
    return new SectionReader(this.encoded, position);
  }

  private textAt(position: number): string | undefined {
    if (position === ABSENT) return undefined;
    const reader = this.readerAt(position);
    return reader.text(reader.size(reader.uint8()));
  }

  private readSection(reader: SectionReader, section: Section): void {
    if (section === Section.Header) {
      reader.header(this, this.conventions.maxPriority);
    } else if (section === Section.MessageAnnotations) {
      this.readAnnotations(reader);
    } else if (section === Section.Properties) {
      this.readFields(reader);
    } else if (section === Section.ApplicationProperties) {
      this.readProperties(reader);
    } else {
      if (section === Section.DeliveryAnnotations) this.deliveryAnnotationsAt = reader.position;
      reader.begin(Code.Map8);
      reader.finish();
    }
  }

  private readAnnotations(reader: SectionReader): void {
    this.messageAnnotationsAt = reader.position;
    this.keyLengths = 0;
    reader.begin(Code.Map8);
    while (reader.left > 0) {
      const key = reader.annotationKey();
      if (key !== undefined) this.keyLengths |= 1 << key.length;
      const code = reader.next();
      if (key === MESSAGE_TYPE) {
        const type = integer(reader, code);
        this.jmsType = type >= JmsType.Message && type <= JmsType.Text ? type : undefined;
      } else if (key === TO_KIND) {
        this.toKind = addressKinds[integer(reader, code)];
      } else if (key === REPLY_TO_KIND) {
        this.replyToKind = addressKinds[integer(reader, code)];
      } else if (key === DELIVERY_TIME) {
        this.deliveryTime = integer(reader, code) || undefined;
      } else if (key === SENDERS_DELIVERY_TIME) {
        const time = integer(reader, code) || undefined;
        this.deliveryTime ??= time;
      } else if (key === SENDERS_EXPIRATION && this.timeToLiveMs) {
        this.absoluteExpiryTime = integer(reader, code) || undefined;
      } else if (key === LEGACY_TO_KIND) {
        const kind = legacyAddressKind(reader.bare(code));
        this.toKind ??= kind;
      } else if (key === LEGACY_REPLY_TO_KIND) {
        const kind = legacyAddressKind(reader.bare(code));
        this.replyToKind ??= kind;
      } else {
        reader.skip(code);
      }
    }
    reader.finish();
  }

  private readFields(reader: SectionReader): void {
    reader.begin(Code.List8);
    if (reader.left > 0 && reader.end - reader.position > MAX_FIELD_BYTES)
      reader.fail(`ids, addresses and other fields take more than ${MAX_FIELD_BYTES} bytes`);
    this.messageIdAt = locate(reader, isId, 'message-id');
    this.userIdAt = locate(reader, isTextOrBinary, 'user-id');
    this.toAt = locate(reader, isText, 'to');
    this.subjectAt = locate(reader, isText, 'subject');
    this.replyToAt = locate(reader, isText, 'reply-to');
    this.correlationIdAt = locate(reader, isId, 'correlation-id');
    this.contentType = nameField(reader, 'content-type');
    this.contentEncoding = nameField(reader, 'content-encoding');
    this.absoluteExpiryTime = reader.numberField('absolute-expiry-time') || this.absoluteExpiryTime;
    this.timestamp = reader.numberField('creation-time');
    this.groupIdAt = locate(reader, isText, 'group-id');
    const sequence = reader.numberField('group-sequence');
    this.groupSequence = sequence === undefined ? undefined : sequence | 0;
    this.replyToGroupIdAt = locate(reader, isText, 'reply-to-group-id');
    reader.finish();
  }

  private readProperties(reader: SectionReader): void {
    this.propertiesAt = reader.position;
    const properties: Record<string, PropertyValue> = {};
    reader.begin(Code.Map8);
    while (reader.left > 0) {
      const name = reader.name(reader.next(), 'a property name');
      const value = reader.valueAfter(reader.next());
      // Assigning to this one name would set the prototype.
      if (name === '__proto__') Object.defineProperty(properties, name, { value, enumerable: true, writable: true });
      // Not enumerable, so that it can be read by name but is left out when the properties are copied.
      else if (this.conventions.isBrokerProperty?.(name))
        Object.defineProperty(properties, name, { value, writable: true });
      else properties[name] = value;
    }
    reader.finish();
    this.properties = Object.freeze(properties);
  }

  private readMovedProperties(longs: Longs): void {
    const { isMovedProperty } = this.conventions;
    if (isMovedProperty === undefined) return;
    const wanted = (key: string) => isMovedProperty(key) && !Object.hasOwn(this.properties, key);
    const moved = findEntries(this.encoded, this.messageAnnotationsAt, wanted);
    if (moved.size === 0) return;
    this.movedProperties = moved;
    const own = Object.getOwnPropertyDescriptors(this.properties);
    this.properties = Object.freeze(Object.defineProperties({ ...this.recordOf(moved, longs) }, own));
  }

  private readPropertyTypes(): Map<string, AmqpTypeName | undefined> {
    const entries = [...findEntries(this.encoded, this.propertiesAt, () => true), ...(this.movedProperties ?? [])];
    return new Map(entries.map(([name, [code]]) => [name, typeOfCode.get(code as number)]));
  }

  /** This cannot fail, because it reads the same message under the same limits as the first pass did. */
  private recordOf(entries: ReadonlyMap<string, Buffer>, longs: Longs): Readonly<Record<string, PropertyValue>> {
    const reader = new SectionReader(this.encoded, 0, longs);
    const read = ({ byteOffset }: Buffer) => {
      reader.position = byteOffset - this.encoded.byteOffset;
      return reader.value();
    };
    return Object.freeze(Object.fromEntries([...entries].map(([key, encoded]) => [key, read(encoded)])));
  }
}

/** Reads an annotation that should be a whole number, of any type; NaN if it is not one. */
function integer(reader: SectionReader, code: number): number {
  const value = reader.bare(code);
  return typeof value === 'bigint' || Number.isInteger(value) ? Number(value) : Number.NaN;
}

/** Checks the type of the next field, and gives its position. */
function locate(reader: SectionReader, fits: (code: number) => boolean, field: string): number {
  const at = reader.position;
  const code = reader.next();
  if (code === Code.Null) return ABSENT;
  if (!fits(code)) reader.fail(`${field} has a type that AMQP does not allow there`);
  reader.skip(code);
  return at;
}

function nameField(reader: SectionReader, field: string): string | undefined {
  const code = reader.next();
  return code === Code.Null ? undefined : reader.name(code, field);
}

function isTextOrBinary(code: number): boolean {
  return isText(code) || isBinary(code);
}

function isId(code: number): boolean {
  return isTextOrBinary(code) || code === Code.Uuid || typeOfCode.get(code) === 'ulong';
}
