import type { MessageKind } from '../message/body';
import { MessageFormatError } from '../message/errors';
import type { AmqpValue } from '../message/typed';
import { copyOf } from './byte-reader';
import { compressionIn, decompress } from './compression';
import { charsetOf, formatOf } from './content-type';
import type { Reading } from './conventions';
import { Code, WIDE } from './format-codes';
import { JmsType } from './jms-annotations';
import { parseJson } from './json-reader';
import { CHARACTER_HEAP_BYTES, MAX_DECODED_BYTES } from './limits';
import { isBinary, SectionReader } from './section-reader';
import { Section } from './sections';
import { decodeText, hadInvalidUtf8 } from './text';

/** Gathers a message's body sections, and then decides what kind of body they make. */
export class IncomingBody {
  kind: MessageKind = 'empty';
  /** The sections, descriptors included. */
  start = 0;
  end = 0;
  private value: unknown = null;
  /** The application's own copy of the data, made when it is first read. */
  private copy: Buffer | undefined = undefined;
  private section: Section | undefined = undefined;
  /** The content of the data sections, or of a binary value, is `length` bytes of `source` from `offset`. */
  private offset = 0;
  private length = 0;
  private isSplit = false;
  private charset: string | undefined = 'utf-8';

  constructor(private source: Buffer) {}

  get body(): unknown {
    return this.kind === 'bytes' ? this.bytes() : this.value;
  }

  get isData(): boolean {
    return this.section === Section.Data;
  }

  /** Reads the section whose descriptor began at `start`. */
  add(reader: SectionReader, section: Section, start: number): void {
    const isFirst = this.section === undefined;
    if (isFirst) this.start = start;
    else if (section !== this.section || section === Section.Value || start !== this.end)
      reader.fail('the message has more than one body');
    this.section = section;
    const code = reader.uint8();
    if (section === Section.Data || (section === Section.Value && isBinary(code))) {
      const length = dataLength(reader, code);
      this.offset = reader.take(length);
      this.length += length;
      this.isSplit = !isFirst;
      this.kind = 'bytes';
    } else if (section === Section.Value) {
      const textAt = reader.position + (code & WIDE ? 4 : 1);
      this.value = reader.valueAfter(code);
      this.kind = kindOfValue(code);
      if (this.kind === 'text' && hadInvalidUtf8(this.value as string, this.source, textAt, reader.position))
        reader.fail('the text is not UTF-8');
    } else {
      const items = reader.valueAfter(code) ?? [];
      if (!Array.isArray(items)) reader.fail('an amqp-sequence section is not a list');
      if (isFirst) this.value = items;
      else for (const item of items) (this.value as AmqpValue[]).push(item);
      this.kind = 'stream';
    }
    this.end = reader.position;
  }

  /** The JMS type is used only where the sections are ambiguous, so a wrong type never hides a body. */
  classify(
    reader: SectionReader,
    type: JmsType | undefined,
    contentType: string | undefined,
    contentEncoding: string | undefined,
  ): void {
    if (this.kind === 'bytes') {
      if (this.isSplit) this.join();
      if (this.section === Section.Data && type !== JmsType.Bytes)
        this.readData(reader, type, contentType, contentEncoding);
    } else if (this.kind === 'empty') {
      this.fillEmpty(type);
    } else if (type === JmsType.Stream && Array.isArray(this.value)) {
      this.kind = 'stream';
    }
  }

  /** Reads the body as its destination's `format` says. It must have been classified as that of a bytes message. */
  readAs(reader: SectionReader, reading: Reading, contentType: string | undefined, encoding: string | undefined): void {
    const { format, maxBodyBytes } = reading;
    if (this.kind === 'text') this.replaceData(Buffer.from(this.value as string));
    else if (this.kind !== 'bytes')
      throw new MessageFormatError(`Cannot decode the body: it is an AMQP ${this.kind}, and the format is '${format}'`);
    else if (format !== 'bytes') {
      const { method, rest } = compressionIn(encoding);
      if (method !== undefined && this.length > 0) this.replaceData(decompress(this.data(), method, maxBodyBytes));
      this.charset = charsetOf(contentType, rest) ?? charsetOf(contentType, undefined) ?? 'utf-8';
    }
    if (format === 'bytes') this.kind = 'bytes';
    else if (format === 'json' && this.length === 0) [this.kind, this.value] = ['empty', null];
    else this.readText(reader, format === 'json', encoding);
  }

  /** Makes everything from the malformed section at `start` to the end of the message part of the body. */
  takeRest(encoded: Buffer, start: number): void {
    if (this.section === undefined) this.start = start;
    this.source = encoded;
    this.end = encoded.length;
    this.offset = this.start;
    this.length = this.end - this.start;
    this.kind = 'bytes';
  }

  text(): string {
    if (this.kind === 'text' || this.kind === 'empty') return (this.value as string | null) ?? '';
    if (this.kind !== 'bytes' && this.kind !== 'json') this.refuse('text');
    const text = this.decode();
    if (text === undefined) throw new MessageFormatError('The body is not text in a known charset; use bytes()');
    return text;
  }

  bytes(): Buffer {
    if (this.kind === 'bytes' || this.kind === 'json' || this.isData) {
      this.copy ??= copyOf(this.source, this.offset, this.offset + this.length);
      return this.copy;
    }
    if (this.kind !== 'text' && this.kind !== 'empty') this.refuse('bytes');
    return Buffer.from(this.text());
  }

  private refuse(method: string): never {
    throw new MessageFormatError(`${method}() cannot read a ${this.kind} message; use its body`);
  }

  private data(): Buffer {
    return this.source.subarray(this.offset, this.offset + this.length);
  }

  private replaceData(data: Buffer): void {
    [this.source, this.offset, this.length, this.copy] = [data, 0, data.length, undefined];
  }

  private readText(reader: SectionReader, asJson: boolean, encoding: string | undefined): void {
    reader.spend(this.length * CHARACTER_HEAP_BYTES);
    const text = this.decode();
    if (text === undefined) {
      const labelled = encoding ? `, and its content encoding is ${JSON.stringify(encoding.slice(0, 100))}` : '';
      throw new MessageFormatError(`Cannot decode the body: it is not text in ${this.charset}${labelled}`);
    }
    this.value = asJson ? parseJson(text, MAX_DECODED_BYTES - reader.heapBytes, "its destination's format") : text;
    this.kind = asJson ? 'json' : 'text';
  }

  private decode(): string | undefined {
    return this.charset && decodeText(this.source, this.offset, this.offset + this.length, this.charset);
  }

  private readData(
    reader: SectionReader,
    type: JmsType | undefined,
    contentType: string | undefined,
    encoding: string | undefined,
  ): void {
    const format = formatOf(contentType);
    if (this.length === 0 && (format === 'json' || type === JmsType.Message)) {
      this.kind = 'empty';
      return;
    }
    if (format === 'bytes' && type !== JmsType.Text) return;
    this.charset = charsetOf(contentType, encoding);
    if (this.charset === undefined) return;
    reader.spend(this.length * CHARACTER_HEAP_BYTES);
    const text = this.decode();
    if (format === 'json') {
      if (text === undefined) throw new MessageFormatError(`Cannot decode the JSON body: it is not ${this.charset}`);
      this.value = parseJson(text, MAX_DECODED_BYTES - reader.heapBytes);
      this.kind = 'json';
    } else if (text !== undefined) {
      this.value = text;
      this.kind = 'text';
    }
  }

  private fillEmpty(type: JmsType | undefined): void {
    if (type === JmsType.Text) this.kind = 'text';
    else if (type === JmsType.Bytes) this.kind = 'bytes';
    else if (type === JmsType.Map) [this.kind, this.value] = ['map', new Map()];
    else if (type === JmsType.Stream) [this.kind, this.value] = ['stream', []];
  }

  // A second pass, so that a message of many tiny sections costs no memory for each.
  private join(): void {
    const joined = Buffer.allocUnsafe(this.length);
    const reader = new SectionReader(this.source, this.start);
    for (let filled = 0; filled < joined.length; ) {
      reader.section();
      const start = reader.take(dataLength(reader, reader.uint8()));
      filled += this.source.copy(joined, filled, start, reader.position);
    }
    this.source = joined;
    this.offset = 0;
  }
}

function dataLength(reader: SectionReader, code: number): number {
  if (isBinary(code)) return reader.size(code);
  return code === Code.Null ? 0 : reader.fail('a data section is not binary');
}

function kindOfValue(code: number): MessageKind {
  if (code === Code.Null) return 'empty';
  if ((code & ~WIDE) === Code.String8) return 'text';
  return (code & ~WIDE) === Code.Map8 ? 'map' : 'value';
}
