import { isUint8Array } from 'node:util/types';
import { MessageFormatError } from '../message/errors';
import { Described, Typed } from '../message/typed';
import {
  CHARACTER_HEAP_BYTES,
  MAX_JSON_CONTAINERS,
  MAX_JSON_DEPTH,
  MAX_JSON_ITEMS,
  MAX_KEY_LENGTH,
  TOO_COSTLY,
} from './limits';
import { sortOf, Unencodable, under } from './unencodable';

/** Whether `JSON.stringify` shows what an object holds, as it does not for a Map, Set, Error or Promise. */
export function isRecord(value: object): boolean {
  if (Object.getPrototypeOf(value) === Object.prototype) return true;
  if (value instanceof Typed || value instanceof Described) return false;
  return Object.prototype.toString.call(value) === '[object Object]';
}

const LONG_KEY = `a key is longer than ${MAX_KEY_LENGTH} characters`;

/** The limit is on the key as it is written, where an escape makes up to six characters of one. */
function isLongKey(key: string): boolean {
  return key.length * 6 > MAX_KEY_LENGTH && JSON.stringify(key).length - 2 > MAX_KEY_LENGTH;
}

function pastLimit(depth: number, items: number, containers: number): string | undefined {
  if (depth > MAX_JSON_DEPTH) return `it is nested more than ${MAX_JSON_DEPTH} deep`;
  if (items > MAX_JSON_ITEMS) return `it has more than ${MAX_JSON_ITEMS} keys and values`;
  return containers > MAX_JSON_CONTAINERS ? `it has more than ${MAX_JSON_CONTAINERS} arrays and objects` : undefined;
}

/** Finds what `JSON.stringify` would silently turn into something else. */
class JsonCheck {
  private items = 0;
  private containers = 0;

  value(value: unknown, depth: number): void {
    if (typeof value === 'object') {
      if (value !== null) this.object(value, depth + 1);
    } else if (typeof value === 'number') {
      if (!Number.isFinite(value)) throw new Unencodable(`JSON has no ${value}`);
    } else if (typeof value === 'bigint' && !('toJSON' in BigInt.prototype)) {
      throw new Unencodable('JSON has no bigint; send it as a string, or send the body as a Map');
    }
  }

  private object(value: object, depth: number): void {
    if (Array.isArray(value)) {
      this.children(value, undefined, depth);
    } else if (typeof (value as { toJSON?: unknown }).toJSON === 'function' && !isUint8Array(value)) {
      return;
    } else if (isRecord(value)) {
      this.children(value, Object.keys(value), depth);
    } else {
      throw new Unencodable(`JSON cannot hold ${sortOf(value)}; convert it first`);
    }
  }

  private children(parent: object, keys: string[] | undefined, depth: number): void {
    const { length } = keys ?? (parent as unknown[]);
    this.items += keys === undefined ? length : length * 2;
    const reason = pastLimit(depth, this.items, ++this.containers);
    if (reason !== undefined) throw new Unencodable(depth > MAX_JSON_DEPTH ? `${reason}, or contains itself` : reason);
    if (keys?.some(isLongKey)) throw new Unencodable(LONG_KEY);
    let index = 0;
    try {
      if (keys === undefined) for (; index < length; index++) this.value((parent as unknown[])[index], depth);
      else for (; index < length; index++) this.value(parent[keys[index] as never], depth);
    } catch (error) {
      throw under(keys === undefined ? index : keys[index], error);
    }
  }
}

/** The JSON text of a body. Failures are thrown as `Unencodable`, or as whatever `toJSON` throws. */
export function stringifyJson(body: unknown): string {
  new JsonCheck().value(body, 0);
  const text: string | undefined = JSON.stringify(body);
  if (text === undefined)
    throw new Unencodable(
      typeof body === 'object' ? 'its toJSON returned nothing' : `JSON cannot hold ${sortOf(body)}`,
    );
  return text;
}

/** Parses a body that is within the limits. The error does not quote it, since errors reach logs. */
export function parseJson(text: string, heapLeft: number, saidBy = 'its content type'): unknown {
  // Each level of nesting takes two characters, and the other limits take more.
  const reason = text.length > MAX_JSON_DEPTH * 2 ? measure(text, heapLeft) : undefined;
  if (reason !== undefined) throw new MessageFormatError(`Cannot decode the JSON body: ${reason}`);
  try {
    return JSON.parse(text.charCodeAt(0) === BYTE_ORDER_MARK ? text.slice(1) : text);
  } catch (error) {
    const where = / at position \d+/.exec((error as Error).message)?.[0] ?? '';
    throw new MessageFormatError(`Cannot decode the body: ${saidBy} says JSON, but it is not valid JSON${where}`);
  }
}

const BYTE_ORDER_MARK = 0xfeff;
const QUOTE = 0x22;
const COMMA = 0x2c;
const ZERO = 0x30;
const NINE = 0x39;
const COLON = 0x3a;
const OPEN_BRACKET = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_BRACKET = 0x5d;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;

/** The most heap that V8 takes for each. A key such as "34" can give its object an array of that length. */
const HEAP_BYTES = { character: CHARACTER_HEAP_BYTES, item: 64, container: 80, indexKey: 224 };

/** Says which limit the text is past, without building any of it. */
function measure(text: string, heapLeft: number): string | undefined {
  let depth = 0;
  let separators = 0;
  let containers = 0;
  let indexKeys = 0;
  let stringAt = 0;
  let stringLength = 0;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    if (unit === QUOTE) {
      stringAt = at + 1;
      at = closingQuote(text, at);
      stringLength = at - stringAt;
    } else if (unit === COMMA) {
      separators++;
    } else if (unit === COLON) {
      if (stringLength > MAX_KEY_LENGTH) return LONG_KEY;
      const first = text.charCodeAt(stringAt);
      if ((first >= ZERO && first <= NINE) || first === BACKSLASH) indexKeys++;
      separators++;
    } else if (unit === OPEN_BRACKET || unit === OPEN_BRACE) {
      containers++;
      if (++depth > MAX_JSON_DEPTH) break;
    } else if (unit === CLOSE_BRACKET || unit === CLOSE_BRACE) {
      depth--;
    }
  }
  const { character, item, container, indexKey } = HEAP_BYTES;
  const heapBytes = text.length * character + separators * item + containers * container + indexKeys * indexKey;
  return pastLimit(depth, separators + 1, containers) ?? (heapBytes > heapLeft ? TOO_COSTLY : undefined);
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}
