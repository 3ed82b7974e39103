import { MessageFormatError } from '../message/errors';
import { JsonFault, parseExactly } from './exact-json';
import {
  CHARACTER_HEAP_BYTES,
  jsonPastLimit,
  LONG_JSON_KEY,
  MAX_JSON_CONTAINERS,
  MAX_JSON_DEPTH,
  MAX_KEY_LENGTH,
  TOO_COSTLY,
} from './limits';

/** Parses a body that is within the limits. The error does not quote it, since errors reach logs. */
export function parseJson(body: string, heapLeft: number, saidBy = 'its content type'): unknown {
  const text = body.charCodeAt(0) === BYTE_ORDER_MARK ? body.slice(1) : body;
  // Measuring takes half as long as parsing, so a text that is too short to do harm is judged by its value.
  const isShort = body.length <= Math.min(MAX_JSON_CONTAINERS, heapLeft / MOST_HEAP_BYTES_A_CHARACTER);
  if (!isShort) checkLimits(body, heapLeft);
  const value = parseQuickly(text);
  if (value !== undefined) return value;
  if (isShort) checkLimits(body, heapLeft);
  try {
    return parseExactly(text);
  } catch (error) {
    if (!(error instanceof JsonFault)) throw error;
    const fault = error.reason ?? `${saidBy} says JSON, but it is not valid JSON`;
    throw new MessageFormatError(`Cannot decode the body: ${fault} at position ${error.position}`);
  }
}

function checkLimits(text: string, heapLeft: number): void {
  const reason = measure(text, heapLeft);
  if (reason !== undefined) throw new MessageFormatError(`Cannot decode the JSON body: ${reason}`);
}

/** Gives undefined if the text is not JSON, or needs a closer look. */
function parseQuickly(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return isDoubtful(value, 1) ? undefined : value;
  } catch {
    return undefined;
  }
}

/** Whether a number in it may have been rounded, or it may be past a limit. */
function isDoubtful(value: unknown, depth: number): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (typeof value !== 'object' || value === null) return false;
  if (depth > MAX_JSON_DEPTH) return true;
  if (Array.isArray(value)) {
    for (const item of value) if (typeof item !== 'string' && isDoubtful(item, depth + 1)) return true;
  } else {
    for (const key in value) {
      const member: unknown = value[key as never];
      if (key.length > MAX_PLAIN_KEY_LENGTH || (typeof member !== 'string' && isDoubtful(member, depth + 1)))
        return true;
    }
  }
  return false;
}

/** The limit applies to the escaped key, in which one character can become six. */
const MAX_PLAIN_KEY_LENGTH = Math.floor(MAX_KEY_LENGTH / 6);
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

/** The most heap that V8 uses for each of these. A key such as "34" can make it allocate an array of that length. */
const HEAP_BYTES = { character: CHARACTER_HEAP_BYTES, item: 64, container: 80, indexKey: 224 };
/** The dearest texts are made of `[` or of `{"0":`. */
const MOST_HEAP_BYTES_A_CHARACTER = 128;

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
      if (stringLength > MAX_KEY_LENGTH) return LONG_JSON_KEY;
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
  return jsonPastLimit(depth, separators + 1, containers) ?? (heapBytes > heapLeft ? TOO_COSTLY : undefined);
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}
