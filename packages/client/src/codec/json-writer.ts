import { isDate, isUint8Array } from 'node:util/types';
import { StreamBody } from '../message/body';
import { Described, Typed } from '../message/typed';
import {
  jsonPastLimit,
  LONG_JSON_KEY,
  LONG_JSON_NUMBER,
  MAX_JSON_DEPTH,
  MAX_JSON_DIGITS,
  MAX_KEY_LENGTH,
} from './limits';
import { sortOf, TooLarge, Unencodable, under } from './unencodable';

/** Whether `JSON.stringify` shows the object's contents. It does not for a Map, Set, Error or Promise. */
export function isRecord(value: object): boolean {
  if (Object.getPrototypeOf(value) === Object.prototype) return true;
  if (value instanceof Typed || value instanceof Described || value instanceof StreamBody) return false;
  return Object.prototype.toString.call(value) === '[object Object]';
}

/** A body that is JSON text already, and has been checked. */
export class WrittenJson {
  constructor(readonly text: string) {}
}

/** The JSON text of a body. Failures are thrown as `Unencodable`, or as whatever `toJSON` throws. */
export function stringifyJson(body: unknown, maxBytes: number): string {
  if (body instanceof WrittenJson) return body.text;
  const text = new JsonWriter(maxBytes).value(body, '', 0) ?? JSON.stringify(body);
  if (text !== NOTHING) return text;
  throw new Unencodable(typeof body === 'object' ? 'its toJSON returned nothing' : `JSON cannot hold ${sortOf(body)}`);
}

/** V8 needs no call for this inside a `for…in`, as it does for `Object.hasOwn`. */
const isOwn = Object.prototype.hasOwnProperty;

/** The text of a member that is left out. */
const NOTHING = '';

/** A long string is measured in pieces, since its text may not fit the heap. */
const PIECE_CHARS = 2 ** 16;

/** A value's text, or undefined if `JSON.stringify` gets it right, which is several times faster. */
type OwnText = string | undefined;

type Key = string | number;

/** The own text of each child that needs one. */
type Texts = Map<Key, string>;

/** Refuses what `JSON.stringify` would silently change, and writes what it cannot. */
class JsonWriter {
  private items = 0;
  private containers = 0;
  /** A lower bound on the size of the text. */
  private bytes = 0;

  constructor(private readonly maxBytes: number) {}

  value(value: unknown, key: Key, depth: number): OwnText {
    if (typeof value === 'string') return this.string(value);
    return typeof value === 'number' ? numberText(value) : this.convertible(value, key, depth);
  }

  private convertible(value: unknown, key: Key, depth: number): OwnText {
    const mayConvert = typeof value === 'object' ? value !== null : typeof value === 'bigint';
    if (!mayConvert || !hasToJson(value) || isUint8Array(value)) return this.converted(value, depth);
    if (isDate(value)) {
      if (Number.isNaN(value.getTime())) throw new Unencodable('the Date is invalid');
      if (value.toJSON === Date.prototype.toJSON) return undefined;
    }
    const converted = value.toJSON(String(key));
    if (typeof converted === 'string' || typeof converted === 'number')
      return this.value(converted, key, depth) ?? JSON.stringify(converted);
    // `JSON.stringify` calls `toJSON` once for each value, so write this result here or it would be converted twice.
    if (typeof converted === 'object' && converted !== null && hasToJson(converted))
      return this.object(converted, depth + 1, new Map());
    return this.converted(converted, depth) ?? JSON.stringify(converted);
  }

  private converted(value: unknown, depth: number): OwnText {
    if (typeof value === 'object') return value === null ? undefined : this.object(value, depth + 1, undefined);
    if (typeof value === 'boolean') return undefined;
    if (typeof value === 'symbol') throw new Unencodable('JSON has no symbol');
    if (typeof value !== 'bigint') return NOTHING;
    const digits = String(value);
    if (digits.length > MAX_JSON_DIGITS) throw new Unencodable(LONG_JSON_NUMBER);
    this.count(digits.length);
    return digits;
  }

  private object(value: object, depth: number, texts: Texts | undefined): OwnText {
    this.containers++;
    return Array.isArray(value) ? this.array(value, depth, texts) : this.record(value, depth, texts);
  }

  private array(items: unknown[], depth: number, texts: Texts | undefined): OwnText {
    this.countItems(items.length, depth);
    let index = 0;
    try {
      for (; index < items.length; index++) {
        const text = this.value(items[index], index, depth);
        if (text === NOTHING) throw new Unencodable(`a JSON array cannot hold ${sortOf(items[index])}; use null`);
        if (text !== undefined) texts = (texts ?? new Map()).set(index, text);
      }
    } catch (error) {
      throw under(index, error);
    }
    return texts && arrayText(items, texts);
  }

  private record(value: object, depth: number, texts: Texts | undefined): OwnText {
    if (!isRecord(value)) throw new Unencodable(`JSON cannot hold ${sortOf(value)}; convert it first`);
    this.countItems(0, depth);
    let members = 0;
    // In this form of loop V8 reads each member by its offset, where after `Object.keys` it would look it up by name.
    for (const key in value) {
      if (!isOwn.call(value, key)) continue;
      if (isLongKey(key)) throw new Unencodable(LONG_JSON_KEY);
      this.string(key);
      members++;
      try {
        const child: unknown = value[key as never];
        // `JSON.stringify` leaves such a member out by itself.
        const text = child === undefined ? undefined : this.value(child, key, depth);
        if (text !== undefined) texts = (texts ?? new Map()).set(key, text);
      } catch (error) {
        throw under(key, error);
      }
    }
    this.countItems(2 * members, depth);
    return texts && recordText(value, texts);
  }

  private countItems(count: number, depth: number): void {
    this.items += count;
    const reason = jsonPastLimit(depth, this.items, this.containers);
    if (reason !== undefined) throw new Unencodable(depth > MAX_JSON_DEPTH ? `${reason}, or contains itself` : reason);
  }

  /**
   * Escaping can turn one character into six bytes. Searching for escapes is slow, so it is done only near the limit.
   */
  private string(text: string): undefined {
    const isNearLimit = (this.bytes + text.length) * 6 > this.maxBytes;
    return this.count(isNearLimit ? writtenBytes(text) : text.length);
  }

  /** Records can share one string, so a body that takes little memory can have a text that exhausts the heap. */
  private count(bytes: number): undefined {
    this.bytes += bytes;
    if (this.bytes > this.maxBytes) throw new TooLarge(this.maxBytes);
  }
}

function hasToJson(value: unknown): value is { toJSON(key: string): unknown } {
  return typeof (value as { toJSON?: unknown }).toJSON === 'function';
}

function numberText(value: number): OwnText {
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return Object.is(value, -0) ? '-0' : undefined;
  if (!Number.isFinite(value)) throw new Unencodable(`JSON has no ${value}`);
  // Written as plain digits, it would be read back as a bigint.
  return value.toExponential();
}

/** The limit applies to the escaped key, in which one character can become six. */
function isLongKey(key: string): boolean {
  return key.length * 6 > MAX_KEY_LENGTH && JSON.stringify(key).length - 2 > MAX_KEY_LENGTH;
}

function writtenBytes(text: string): number {
  let bytes = Buffer.byteLength(text);
  for (let at = 0; at < text.length; at += PIECE_CHARS) {
    const piece = text.slice(at, at + PIECE_CHARS).toWellFormed();
    bytes += JSON.stringify(piece).length - piece.length - 2;
  }
  return bytes;
}

function arrayText(items: unknown[], texts: Texts): string {
  return `[${Array.from(items, (item, at) => texts.get(at) ?? JSON.stringify(item))}]`;
}

function recordText(record: object, texts: Texts): string {
  const members = Object.keys(record).flatMap((key) => {
    const text: OwnText = texts.get(key) ?? JSON.stringify(record[key as never]);
    return text ? `${JSON.stringify(key)}:${text}` : [];
  });
  return `{${members}}`;
}
