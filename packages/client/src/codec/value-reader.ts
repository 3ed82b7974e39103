import { type AmqpTypeName, type AmqpValue, Described, type Descriptor, Typed } from '../message/typed';
import { ByteReader } from './byte-reader';
import { Code, typeOfCode } from './format-codes';
import { MAX_ZERO_WIDTH_ITEMS, SAME_NUMBER_TWICE } from './limits';

/** How 64-bit integers are read: as a number where that is exact, or always as a bigint. */
export type Longs = 'auto' | 'bigint';

const MAX_DATE_MS = 8.64e15;
/** Roughly the most heap that one item takes, as for a Buffer or a Date. A container takes twice this. */
const ITEM_HEAP_BYTES = 128;

/** The types that a plain JavaScript value goes out as, with no wrapper. */
const unambiguous: ReadonlySet<AmqpTypeName> = new Set(['null', 'boolean', 'string', 'binary', 'list', 'map', 'array']);

/** Reads AMQP values. With `typed`, they keep their wire types. */
export class ValueReader extends ByteReader {
  private zeroWidthLeft: number;

  constructor(
    bytes: Buffer,
    position: number,
    end: number,
    private readonly longs: Longs,
    private readonly typed: boolean,
  ) {
    super(bytes, position, end);
    this.zeroWidthLeft = Math.max(MAX_ZERO_WIDTH_ITEMS, end - position);
  }

  value(): AmqpValue {
    return this.valueAfter(this.uint8());
  }

  /** Reads a value whose format code has been read. */
  valueAfter(code: number): AmqpValue {
    const value = this.bare(code);
    if (code === Code.Described) return value;
    if (this.typed) return unambiguous.has(this.typeOf(code)) ? value : this.wrap(code, value);
    if (code < Code.Ulong0 || code > Code.Decimal128) return value;
    return this.plain(code, value);
  }

  /** Reads the descriptor that follows the code of a described value. */
  descriptor(): Descriptor {
    const code = this.uint8();
    if (code === Code.SmallUlong) return this.uint8();
    const type = typeOfCode.get(code);
    if (type !== 'ulong' && type !== 'symbol' && type !== 'string')
      this.fail('a descriptor is not a ulong or a symbol');
    return this.bare(code) as Descriptor;
  }

  /** Confines reading to the list, map or array that begins here, and gives the `end` to pass to `close`. */
  open(code: number): number {
    const outerEnd = this.end;
    const start = this.take(this.size(code));
    this.end = this.position;
    this.position = start;
    return outerEnd;
  }

  /** Reads the number of items in an open list or map. */
  count(code: number): number {
    const count = this.size(code);
    if (count > this.end - this.position) this.fail(`${count} items cannot fit in the bytes that are left`);
    if (count % 2 === 1 && (code === Code.Map8 || code === Code.Map32)) this.fail('a map has a key with no value');
    this.enter(count);
    this.spend((count + 1) * ITEM_HEAP_BYTES);
    return count;
  }

  close(outerEnd: number): void {
    if (this.position !== this.end) this.fail('a list, map or array is longer than its items');
    this.end = outerEnd;
    this.leave();
  }

  /** Reads a value with no wrapper, and with longs and timestamps as integers. */
  bare(code: number): AmqpValue {
    switch (code) {
      case Code.String8:
      case Code.Symbol8:
      case Code.String32:
      case Code.Symbol32:
        return this.text(this.size(code));
      case Code.Null:
        return null;
      case Code.True:
        return true;
      case Code.False:
        return false;
      case Code.Uint0:
      case Code.Ulong0:
        return 0;
      case Code.Ubyte:
      case Code.SmallUint:
      case Code.SmallUlong:
        return this.uint8();
      case Code.Byte:
      case Code.SmallInt:
      case Code.SmallLong:
        return (this.uint8() << 24) >> 24;
      case Code.Int:
        return this.int32();
      case Code.Uint:
        return this.int32() >>> 0;
      case Code.Long:
      case Code.Timestamp:
        return this.int64(true);
      case Code.Double:
        return this.bytes.readDoubleBE(this.take(8));
      default:
        return this.uncommon(code);
    }
  }

  // Kept out of `bare`, so that V8 can inline that method.
  private uncommon(code: number): AmqpValue {
    switch (code) {
      case Code.Boolean:
        return this.uint8() !== 0;
      case Code.Ushort:
        return this.bytes.readUInt16BE(this.take(2));
      case Code.Short:
        return this.bytes.readInt16BE(this.take(2));
      case Code.Ulong:
        return this.int64(false);
      case Code.Float:
        return this.bytes.readFloatBE(this.take(4));
      case Code.Char: {
        const point = this.int32() >>> 0;
        return point <= 0x10ffff ? String.fromCodePoint(point) : this.fail('a char is not a Unicode code point');
      }
      case Code.Decimal32:
        return this.binary(4);
      case Code.Decimal64:
        return this.binary(8);
      case Code.Decimal128:
        return this.binary(16);
      case Code.Uuid:
        return this.uuid();
      case Code.Binary8:
      case Code.Binary32:
        return this.binary(this.size(code));
      case Code.List0:
        this.enter(0);
        this.leave();
        return [];
      case Code.List8:
      case Code.List32:
        return this.list(code);
      case Code.Map8:
      case Code.Map32:
        return this.map(code);
      case Code.Array8:
      case Code.Array32:
        return this.array(code);
      case Code.Described:
        return this.described(this.descriptor(), undefined);
      default:
        return this.unknown(code);
    }
  }

  private plain(code: number, value: AmqpValue): AmqpValue {
    switch (code) {
      case Code.Ulong0:
      case Code.SmallUlong:
      case Code.SmallLong:
      case Code.Ulong:
      case Code.Long:
        return this.longs === 'bigint' ? BigInt(value as number) : value;
      case Code.Timestamp:
        // Java's Long.MAX_VALUE is a common "never", and no Date can hold it.
        return typeof value === 'number' && Math.abs(value) <= MAX_DATE_MS ? new Date(value) : value;
      case Code.Decimal32:
      case Code.Decimal64:
      case Code.Decimal128:
        return this.wrap(code, value);
      default:
        return value;
    }
  }

  private wrap(code: number, value: AmqpValue): Typed {
    return new Typed(this.typeOf(code), value);
  }

  private typeOf(code: number): AmqpTypeName {
    return typeOfCode.get(code) ?? this.unknown(code);
  }

  private unknown(code: number): never {
    return this.fail(`0x${code.toString(16)} is not the code of a type`);
  }

  private described(descriptor: Descriptor, code: number | undefined): Described {
    this.enter(1);
    const value = this.valueAfter(code ?? this.uint8());
    this.leave();
    return new Described(descriptor, value);
  }

  private list(code: number): AmqpValue[] {
    const outerEnd = this.open(code);
    const items: AmqpValue[] = [];
    for (let left = this.count(code); left > 0; left--) items.push(this.value());
    this.close(outerEnd);
    return items;
  }

  private map(code: number): Map<AmqpValue, AmqpValue> {
    const outerEnd = this.open(code);
    const entries = new Map<AmqpValue, AmqpValue>();
    let isAmbiguous = false;
    for (let left = this.count(code); left > 0; left -= 2) {
      const key = this.value();
      this.checkKey(key);
      isAmbiguous ||= (typeof key === 'number' || typeof key === 'bigint') && entries.has(key);
      entries.set(key, this.value());
    }
    if (isAmbiguous) this.fail(SAME_NUMBER_TWICE);
    this.close(outerEnd);
    return entries;
  }

  private array(code: number): AmqpValue {
    const outerEnd = this.open(code);
    const count = this.size(code);
    // Some encoders give an empty array no element type.
    let itemCode = count === 0 && this.position === this.end ? Code.Null : this.uint8();
    let descriptor: Descriptor | undefined;
    if (itemCode === Code.Described) {
      descriptor = this.descriptor();
      itemCode = this.uint8();
    }
    const elementType = this.typeOf(itemCode);
    if (itemCode <= Code.List0) {
      this.zeroWidthLeft -= count;
      if (this.zeroWidthLeft < 0) this.fail(`an array claims ${count} items that take no bytes`);
    } else if (count > this.end - this.position) {
      this.fail(`${count} items cannot fit in the bytes that are left`);
    }
    this.enter(count);
    this.spend((count + 1) * ITEM_HEAP_BYTES);
    const items: AmqpValue[] = [];
    for (let left = count; left > 0; left--) {
      if (this.typed) items.push(this.bare(itemCode));
      else items.push(descriptor === undefined ? this.valueAfter(itemCode) : this.described(descriptor, itemCode));
    }
    this.close(outerEnd);
    if (!this.typed) return items;
    return new Typed('array', descriptor === undefined ? { elementType, items } : { elementType, items, descriptor });
  }
}
