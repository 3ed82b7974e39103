import { Code, WIDE } from './format-codes';
import { Limited } from './limits';
import { checkWellFormed, TooLarge, Unencodable } from './unencodable';

/** Up to this length, copying a string in JavaScript is faster than a native call. */
const MAX_LOOPED_CHARS = 48;

/** Appends to a buffer that grows. Small ones come from Node's pool, and none is filled with zeros. */
export class ByteWriter extends Limited {
  private bytes: Buffer;
  position = 0;

  constructor(
    capacity: number,
    private readonly maxBytes = Number.POSITIVE_INFINITY,
  ) {
    super();
    this.bytes = Buffer.allocUnsafe(capacity);
  }

  fail(reason: string): never {
    throw new Unencodable(reason);
  }

  finish(): Buffer {
    return this.bytes.subarray(0, this.position);
  }

  uint8(value: number): void {
    const at = this.claim(1);
    this.bytes[at] = value;
  }

  /** A format code and the one byte that follows it. */
  pair(code: Code, value: number): void {
    const at = this.claim(2);
    this.bytes[at] = code;
    this.bytes[at + 1] = value;
  }

  /** Signed or unsigned: the low 32 bits are the same. */
  int32(value: number): void {
    this.patch32(this.claim(4), value);
  }

  /** Signed or unsigned; the caller has checked the range. */
  int64(value: number | bigint): void {
    const at = this.claim(8);
    if (typeof value === 'bigint') {
      this.bytes.writeBigUInt64BE(BigInt.asUintN(64, value), at);
    } else {
      this.patch32(at, Math.floor(value / 2 ** 32));
      this.patch32(at + 4, value);
    }
  }

  float32(value: number): void {
    const at = this.claim(4);
    this.bytes.writeFloatBE(value, at);
  }

  float64(value: number): void {
    const at = this.claim(8);
    this.bytes.writeDoubleBE(value, at);
  }

  raw(source: Uint8Array): void {
    const at = this.claim(source.length);
    this.bytes.set(source, at);
  }

  /** Copies part of a buffer. */
  range(source: Buffer, start: number, end: number): void {
    const at = this.claim(end - start);
    source.copy(this.bytes, at, start, end);
  }

  binary(value: Uint8Array): void {
    this.sized(Code.Binary8, value.length);
    this.raw(value);
  }

  /** Writes UTF-8 as a string, symbol or binary; `code` is the one for a one-byte size. */
  text(code: Code, value: string): void {
    if (value.length <= MAX_LOOPED_CHARS && this.ascii(code, value)) return;
    const length = Buffer.byteLength(value);
    if (length !== value.length) checkWellFormed(value);
    this.sized(code, length);
    const at = this.claim(length);
    this.bytes.write(value, at, length, length === value.length ? 'latin1' : 'utf8');
  }

  /** Begins a list or map with a one-byte size, and gives the position to pass to `close`. */
  open(code: Code.List8 | Code.Map8): number {
    const at = this.claim(3);
    this.bytes[at] = code;
    return at;
  }

  /** Ends a list or map, moving its items along if it needs the four-byte size after all. */
  close(at: number, count: number): void {
    const end = this.position;
    const length = end - at - 3;
    if (length < 0xff) {
      this.bytes[at + 1] = length + 1;
      this.bytes[at + 2] = count;
      return;
    }
    this.claim(6);
    this.bytes.copyWithin(at + 9, at + 3, end);
    this.bytes[at] = (this.bytes[at] as number) | WIDE;
    this.patch32(at + 1, length + 4);
    this.patch32(at + 5, count);
  }

  protected patch32(at: number, value: number): void {
    const { bytes } = this;
    bytes[at] = value >>> 24;
    bytes[at + 1] = value >>> 16;
    bytes[at + 2] = value >>> 8;
    bytes[at + 3] = value;
  }

  /** Makes room for `length` bytes and gives the position of the first. It may replace `this.bytes`. */
  protected claim(length: number): number {
    const at = this.position;
    if (at + length > this.bytes.length) this.grow(at + length);
    this.position = at + length;
    return at;
  }

  private grow(needed: number): void {
    if (needed > this.maxBytes) throw new TooLarge(this.maxBytes);
    // The spare bytes save a second copy of a large value when its container's size field is widened.
    const larger = Buffer.allocUnsafe(Math.max(needed + 64, this.bytes.length * 2));
    this.bytes.copy(larger, 0, 0, this.position);
    this.bytes = larger;
  }

  /** The code and size of a string, symbol or binary. */
  sized(code: Code, length: number): void {
    if (length <= 0xff) {
      this.pair(code, length);
    } else {
      this.uint8(code | WIDE);
      this.int32(length);
    }
  }

  private ascii(code: Code, value: string): boolean {
    const { length } = value;
    const at = this.claim(length + 2);
    const { bytes } = this;
    let bits = 0;
    for (let i = 0; i < length; i++) {
      const unit = value.charCodeAt(i);
      bits |= unit;
      bytes[at + 2 + i] = unit;
    }
    bytes[at] = code;
    bytes[at + 1] = length;
    if (bits >= 0x80) this.position = at;
    return bits < 0x80;
  }
}
