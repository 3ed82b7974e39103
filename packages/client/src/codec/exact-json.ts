import { LONG_JSON_NUMBER, MAX_JSON_DIGITS } from './limits';

const SPACE = /[ \t\n\r]*/y;
const NUMBER = /-?(?:0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?/y;
const WORD = /true|false|null/y;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a JSON string may not hold them
const PLAIN_CHARACTERS = /[^"\\\x00-\x1f]*/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/y;

/** Why a text cannot be read. With no `reason`, it is not JSON. */
export class JsonFault extends Error {
  constructor(
    readonly position: number,
    readonly reason?: string,
  ) {
    super(reason);
  }
}

/**
 * A slow JSON parser for what `JSON.parse` cannot do on Node 20: it keeps integers past 2^53 as bigints, and gives the
 * position of every error. The text must be within the limit on nesting. Throws `JsonFault`.
 */
export function parseExactly(text: string): unknown {
  return new ExactParser(text).document();
}

class ExactParser {
  private at = 0;

  constructor(private readonly text: string) {}

  document(): unknown {
    const value = this.value();
    if (this.peek() !== undefined) this.fail();
    return value;
  }

  private value(): unknown {
    const first = this.peek();
    if (first === '"') return this.string();
    if (this.take('[')) return this.items(']', () => this.value());
    // Unlike an assignment, this keeps "__proto__" an ordinary key.
    if (this.take('{')) return Object.fromEntries(this.items('}', () => this.member()));
    const start = this.at;
    return this.skip(WORD) ? JSON.parse(this.text.slice(start, this.at)) : this.number();
  }

  private items<Item>(closer: string, read: () => Item): Item[] {
    const items: Item[] = [];
    if (this.take(closer)) return items;
    do items.push(read());
    while (this.take(','));
    return this.take(closer) ? items : this.fail();
  }

  private member(): [string, unknown] {
    const key = this.peek() === '"' ? this.string() : this.fail();
    return this.take(':') ? [key, this.value()] : this.fail();
  }

  private string(): string {
    const start = this.at++;
    do this.skip(PLAIN_CHARACTERS);
    while (this.skip(ESCAPE));
    if (this.text[this.at] !== '"') this.fail();
    // This also makes a copy, where a slice would keep the whole text in memory.
    return JSON.parse(this.text.slice(start, ++this.at));
  }

  private number(): number | bigint {
    NUMBER.lastIndex = this.at;
    const [digits, fraction, exponent] = NUMBER.exec(this.text) ?? this.fail();
    const value = Number(digits);
    const isBig = fraction === undefined && exponent === undefined && !Number.isSafeInteger(value);
    if (isBig && digits.length > MAX_JSON_DIGITS) this.fail(LONG_JSON_NUMBER);
    if (!isBig && !Number.isFinite(value)) this.fail('a number is too large for a double');
    this.at += digits.length;
    return isBig ? BigInt(digits) : value;
  }

  private peek(): string | undefined {
    if (this.text.charCodeAt(this.at) <= 0x20) this.skip(SPACE);
    return this.text[this.at];
  }

  private take(character: string): boolean {
    if (this.peek() !== character) return false;
    this.at++;
    return true;
  }

  private skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.text)) return false;
    this.at = pattern.lastIndex;
    return true;
  }

  private fail(reason?: string): never {
    throw new JsonFault(this.at, reason);
  }
}
