import { MessageFormatError } from '../message/errors';
import { WIDE } from './format-codes';
import { CHARACTER_HEAP_BYTES, Limited, MAX_DECODED_BYTES, TOO_COSTLY } from './limits';

export function copyOf(source: Buffer, start: number, end: number): Buffer {
  const copy = Buffer.allocUnsafe(end - start);
  if (copy.length === source.length) copy.set(source);
  else source.copy(copy, 0, start, end);
  return copy;
}

/** Up to this length, building a string in JavaScript is faster than a native call. V8 stores longer joins as ropes. */
const MAX_JOINED_CHARS = 12;

/** Decodes UTF-8. */
export function textOf(bytes: Buffer, start: number, end: number): string {
  if (end - start > MAX_JOINED_CHARS) return bytes.toString(undefined, start, end);
  let text = '';
  let bits = 0;
  let at = start;
  for (; at + 4 <= end; at += 4) {
    const a = bytes[at] as number;
    const b = bytes[at + 1] as number;
    const c = bytes[at + 2] as number;
    const d = bytes[at + 3] as number;
    bits |= a | b | c | d;
    text += String.fromCharCode(a, b, c, d);
  }
  for (; at < end; at++) {
    const a = bytes[at] as number;
    bits |= a;
    text += String.fromCharCode(a);
  }
  return bits < 0x80 ? text : bytes.toString(undefined, start, end);
}

/** A cursor over untrusted bytes that never reads past `end`. */
export class ByteReader extends Limited {
  /** An upper bound on the heap taken by what has been read so far. */
  heapBytes = 0;

  constructor(
    readonly bytes: Buffer,
    public position: number,
    public end: number,
  ) {
    super();
  }

  fail(reason: string): never {
    throw new MessageFormatError(`Cannot decode AMQP data at byte ${this.position}: ${reason}`);
  }

  /** Counts heap memory against the limit, before it is allocated. */
  spend(bytes: number): void {
    this.heapBytes += bytes;
    if (this.heapBytes > MAX_DECODED_BYTES) this.fail(TOO_COSTLY);
  }

  /** Moves past `length` bytes and gives the position of the first. */
  take(length: number): number {
    const start = this.position;
    if (length > this.end - start) this.fail('a value is cut short');
    this.position = start + length;
    return start;
  }

  uint8(): number {
    return this.bytes[this.take(1)] as number;
  }

  int32(): number {
    const { bytes } = this;
    const at = this.take(4);
    return (
      ((bytes[at] as number) << 24) |
      ((bytes[at + 1] as number) << 16) |
      ((bytes[at + 2] as number) << 8) |
      (bytes[at + 3] as number)
    );
  }

  /** A size or count, in the width that `code` gives it. */
  size(code: number): number {
    return code & WIDE ? this.int32() >>> 0 : this.uint8();
  }

  /** Reads a 64-bit integer, as a number if that is exact and otherwise as a bigint. */
  int64(signed: boolean): number | bigint {
    const high = this.int32();
    const value = (signed ? high : high >>> 0) * 2 ** 32 + (this.int32() >>> 0);
    if (Number.isSafeInteger(value)) return value;
    const at = this.position - 8;
    return signed ? this.bytes.readBigInt64BE(at) : this.bytes.readBigUInt64BE(at);
  }

  text(length: number): string {
    const start = this.take(length);
    this.spend(length * CHARACTER_HEAP_BYTES);
    return textOf(this.bytes, start, this.position);
  }

  binary(length: number): Buffer {
    const start = this.take(length);
    return copyOf(this.bytes, start, this.position);
  }

  uuid(): string {
    const start = this.take(16);
    const hex = this.bytes.toString('hex', start, this.position);
    return [hex.slice(0, 8), hex.slice(8, 12), hex.slice(12, 16), hex.slice(16, 20), hex.slice(20)].join('-');
  }
}
