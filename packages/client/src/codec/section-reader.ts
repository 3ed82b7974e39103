import type { AmqpValue } from '../message/typed';
import { MAX_JMS_PRIORITY } from './conventions';
import { Code, WIDE } from './format-codes';
import { CHARACTER_HEAP_BYTES } from './limits';
import { nameOf } from './recent-names';
import { Section, sectionOfSymbol } from './sections';
import { type Longs, ValueReader } from './value-reader';

/** Stands for a position when the section or field is not there. */
export const ABSENT = -1;

/** The fields of the header section. */
export interface Header {
  durable: boolean | undefined;
  priority: number | undefined;
  timeToLiveMs: number | undefined;
  firstAcquirer: boolean | undefined;
  failedDeliveries: number | undefined;
}

/** Whether a code is that of a string or a symbol. Senders mix the two up, and nothing is lost by allowing it. */
export function isText(code: number): boolean {
  const narrow = code & ~WIDE;
  return narrow === Code.String8 || narrow === Code.Symbol8;
}

export function isBinary(code: number): boolean {
  return (code & ~WIDE) === Code.Binary8;
}

/** Reads the sections of a message, whose lists and maps it walks in place. */
export class SectionReader extends ValueReader {
  /** How many items of the open section are still to be read. */
  left = 0;
  private messageEnd = ABSENT;

  constructor(bytes: Buffer, position: number, longs: Longs = 'auto') {
    super(bytes, position, bytes.length, longs, false);
  }

  /** Reads the descriptor that begins a section. */
  section(): Section {
    if (this.uint8() !== Code.Described) this.fail('a message section has no descriptor');
    const descriptor = this.descriptor();
    const section = typeof descriptor === 'string' ? (sectionOfSymbol.get(descriptor) ?? 0) : Number(descriptor);
    if (section < Section.Header || section > Section.Footer)
      this.fail('a descriptor is not that of a message section');
    return section;
  }

  /** Begins a section's list or map, and sets `left`. Null counts as empty. */
  begin(type: Code.List8 | Code.Map8): void {
    const code = this.uint8();
    if ((code & ~WIDE) === type) {
      this.messageEnd = this.open(code);
      this.left = this.count(code);
    } else if (code !== Code.Null && code !== Code.List0) {
      this.fail(`a section is not the ${type === Code.List8 ? 'list' : 'map'} that it should be`);
    }
  }

  /** Passes over what is left of a section's list or map. */
  finish(): void {
    for (; this.left > 0; this.left--) this.skip(this.uint8());
    if (this.messageEnd !== ABSENT) this.close(this.messageEnd);
    this.messageEnd = ABSENT;
  }

  /** The format code of the next item. Past the end of a list it is null's, since trailing nulls are left out. */
  next(): number {
    if (this.left === 0) return Code.Null;
    this.left--;
    return this.uint8();
  }

  /** Passes over a value, and fails wherever reading it would. */
  skip(code: number): void {
    if (isText(code) || isBinary(code)) this.take(this.size(code));
    else this.valueAfter(code);
  }

  /** Passes over a value without looking inside it. */
  skipUnchecked(code: number): void {
    let bare = code;
    for (; bare === Code.Described; bare = this.uint8()) this.descriptor();
    // The values of all the codes from here on begin with their size.
    if (bare >= Code.Binary8) this.take(this.size(bare));
    else this.valueAfter(bare);
  }

  /** Reads an annotation's key, however long, and says whether it is this one. */
  isKey(key: string): boolean {
    const code = this.next();
    if (isText(code)) return nameOf(this.bytes, this.take(this.size(code)), this.position) === key;
    this.skipUnchecked(code);
    return false;
  }

  /** Reads a string or symbol that is likely to come again. */
  name(code: number, what: string): string {
    if (!isText(code)) this.fail(`${what} is not a string or a symbol`);
    const start = this.take(this.size(code));
    this.spend((this.position - start) * CHARACTER_HEAP_BYTES);
    const name = nameOf(this.bytes, start, this.position);
    this.checkKey(name);
    return name;
  }

  /** Reads an annotation's key. A numeric one is reserved for later standards, and reads as `undefined`. */
  annotationKey(): string | undefined {
    const code = this.next();
    if (isText(code)) return this.name(code, 'a key');
    this.skip(code);
    return undefined;
  }

  booleanField(what: string): boolean | undefined {
    const value = this.bare(this.next());
    if (value === null) return undefined;
    return typeof value === 'boolean' ? value : this.fail(`${what} is not a boolean`);
  }

  /** Reads any numeric type. A time past 2^53 ms stands for "never", so it may round. */
  numberField(what: string): number | undefined {
    const value = this.bare(this.next());
    if (value === null) return undefined;
    if (typeof value === 'bigint') return Number(value);
    return Number.isInteger(value) ? (value as number) : this.fail(`${what} is not a whole number`);
  }

  header(into: Header, maxPriority = MAX_JMS_PRIORITY): void {
    this.begin(Code.List8);
    into.durable = this.booleanField('durable');
    const priority = this.numberField('priority');
    into.priority = priority === undefined ? undefined : Math.max(0, Math.min(priority, maxPriority));
    into.timeToLiveMs = this.numberField('ttl');
    into.firstAcquirer = this.booleanField('first-acquirer');
    into.failedDeliveries = this.numberField('delivery-count');
    this.finish();
  }
}

/** Looks a key up in the annotations that begin at `at`. It never throws, since it also runs while frames are read. */
export function findAnnotation(bytes: Buffer, at: number, key: string): AmqpValue | undefined {
  if (at === ABSENT) return undefined;
  const reader = new SectionReader(bytes, at);
  let found: AmqpValue | undefined;
  try {
    reader.begin(Code.Map8);
    while (reader.left > 0) {
      if (reader.isKey(key)) found = reader.valueAfter(reader.next());
      else reader.skipUnchecked(reader.next());
    }
  } catch {
    // A value that is past the limits counts as absent.
  }
  return found;
}

/** The encoded value of each wanted key, from a map that has been read once without failure. */
export function findEntries(bytes: Buffer, at: number, wanted: (key: string) => boolean): Map<string, Buffer> {
  const found = new Map<string, Buffer>();
  if (at === ABSENT) return found;
  // Start at 0 and then seek, because a reader's limits depend on where it starts.
  const reader = new SectionReader(bytes, 0);
  reader.position = at;
  reader.begin(Code.Map8);
  while (reader.left > 0) {
    const key = reader.annotationKey();
    const start = reader.position;
    reader.skip(reader.next());
    if (key !== undefined && wanted(key)) found.set(key, bytes.subarray(start, reader.position));
  }
  return found;
}
