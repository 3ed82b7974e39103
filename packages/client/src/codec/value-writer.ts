import { isDate, isMap, isUint8Array } from 'node:util/types';
import { type AmqpArray, type AmqpTypeName, Described, type Descriptor, Typed } from '../message/typed';
import { ByteWriter } from './byte-writer';
import { Code, codesOfType } from './format-codes';
import { SAME_NUMBER_TWICE } from './limits';
import { checkWellFormed, sortOf, under } from './unencodable';

/** Writes AMQP values, each in its shortest encoding. Failures are thrown as `Unencodable`. */
export class ValueWriter extends ByteWriter {
  value(value: unknown): void {
    if (typeof value === 'string') this.text(Code.String8, value);
    else if (typeof value === 'number') this.number(value);
    else if (typeof value === 'boolean') this.uint8(value ? Code.True : Code.False);
    else if (typeof value === 'bigint') this.bigint(value);
    else if (value === null) this.uint8(Code.Null);
    else this.object(value);
  }

  uint(value: number): void {
    this.unsigned('uint', value, Code.Uint0, Code.SmallUint);
  }

  long(value: number | bigint): void {
    if (value >= -0x80 && value <= 0x7f) {
      this.pair(Code.SmallLong, Number(value));
    } else {
      this.uint8(Code.Long);
      this.int64(value);
    }
  }

  timestamp(ms: number): void {
    this.uint8(Code.Timestamp);
    this.int64(ms);
  }

  list(items: readonly unknown[]): void {
    const at = this.open(Code.List8);
    this.items(items, undefined);
    if (items.length > 0) {
      this.close(at, items.length);
    } else {
      this.position = at;
      this.uint8(Code.List0);
    }
  }

  private number(value: number): void {
    if (!Number.isSafeInteger(value) || Object.is(value, -0)) {
      this.uint8(Code.Double);
      this.float64(value);
    } else if (value >= -0x80 && value <= 0x7f) {
      this.pair(Code.SmallInt, value);
    } else if (value === (value | 0)) {
      this.uint8(Code.Int);
      this.int32(value);
    } else {
      this.long(value);
    }
  }

  private bigint(value: bigint): void {
    if (BigInt.asIntN(64, value) === value) this.long(value);
    // Another sender's ulong is read as a bigint, and can be sent again.
    else if (BigInt.asUintN(64, value) === value) this.widest('ulong', value);
    else this.fail(`${value} does not fit a 64-bit long`);
  }

  private object(value: unknown): void {
    if (value instanceof Typed) {
      this.typed(value);
    } else if (Array.isArray(value)) {
      this.list(value);
    } else if (isUint8Array(value)) {
      this.binary(value);
    } else if (value instanceof Described) {
      this.enter(1);
      this.descriptor(value.descriptor);
      this.value(value.value);
      this.leave();
    } else if (isMap(value)) {
      const at = this.open(Code.Map8);
      this.close(at, this.entries(value));
    } else if (isDate(value)) {
      if (Number.isNaN(value.getTime())) this.fail('the Date is invalid');
      this.timestamp(value.getTime());
    } else {
      this.fail(`AMQP has no type for ${sortOf(value)}; use a primitive, Uint8Array, Date, array or Map`);
    }
  }

  private typed({ type, value }: Typed): void {
    if (type === 'int') this.number(value as number);
    else if (type === 'long') this.long(value as number | bigint);
    else if (type === 'symbol') this.text(Code.Symbol8, value as string);
    else if (type === 'uint') this.uint(value as number);
    else if (type === 'ulong') this.unsigned(type, value as number | bigint, Code.Ulong0, Code.SmallUlong);
    else this.widest(type, value);
  }

  private unsigned(type: 'uint' | 'ulong', value: number | bigint, zero: Code, small: Code): void {
    if (value === 0) this.uint8(zero);
    else if (value <= 0xff) this.pair(small, Number(value));
    else this.widest(type, value);
  }

  /** Writes the widest encoding of the type, so that a list or map never has to be moved to widen its size field. */
  widest(type: AmqpTypeName, value: unknown): void {
    this.uint8(codesOfType[type][0]);
    this.payload(type, value);
  }

  private descriptor(descriptor: Descriptor): void {
    this.uint8(Code.Described);
    if (typeof descriptor === 'string') this.text(Code.Symbol8, descriptor);
    else this.unsigned('ulong', descriptor, Code.Ulong0, Code.SmallUlong);
  }

  /** Writes the items of a list, or with `type` those of an array. */
  private items(items: readonly unknown[], type: AmqpTypeName | undefined): void {
    this.enter(items.length);
    let index = 0;
    try {
      for (; index < items.length; index++) {
        if (type === undefined) this.value(items[index]);
        else this.payload(type, items[index]);
      }
    } catch (error) {
      throw under(index, error);
    }
    this.leave();
  }

  private entries(entries: ReadonlyMap<unknown, unknown>): number {
    this.enter(entries.size * 2);
    let numbers: Set<string> | undefined;
    for (const [key, value] of entries) {
      try {
        const bare = key instanceof Typed ? key.value : key;
        this.checkKey(bare);
        if (typeof bare === 'number' || typeof bare === 'bigint') {
          numbers ??= new Set();
          if (numbers.has(String(bare))) this.fail(SAME_NUMBER_TWICE);
          numbers.add(String(bare));
        }
        this.value(key);
        this.value(value);
      } catch (error) {
        throw under(key, error);
      }
    }
    this.leave();
    return entries.size * 2;
  }

  /** Writes what follows the code of the type's widest encoding. The wrappers have checked numbers and their ranges. */
  private payload(type: AmqpTypeName, value: unknown): void {
    switch (type) {
      case 'ubyte':
      case 'byte':
        this.uint8(value as number);
        break;
      case 'ushort':
      case 'short':
        this.uint8((value as number) >> 8);
        this.uint8(value as number);
        break;
      case 'uint':
      case 'int':
        this.int32(value as number);
        break;
      case 'ulong':
      case 'long':
      case 'timestamp':
        this.int64(value as number | bigint);
        break;
      case 'float':
        this.float32(value as number);
        break;
      case 'double':
        this.float64(value as number);
        break;
      case 'char':
        this.int32((value as string).codePointAt(0) as number);
        break;
      case 'uuid':
        this.raw(Buffer.from((value as string).replaceAll('-', ''), 'hex'));
        break;
      default:
        this.checkedPayload(type, value);
    }
  }

  private checkedPayload(type: AmqpTypeName, value: unknown): void {
    if (type === 'null' && value === null) return;
    if (type === 'boolean' && typeof value === 'boolean') {
      this.uint8(Number(value));
    } else if (isUint8Array(value) && type === `decimal${value.length * 8}`) {
      this.raw(value);
    } else {
      const at = this.claim(4);
      this.variablePayload(type, value);
      this.patch32(at, this.position - at - 4);
    }
  }

  private variablePayload(type: AmqpTypeName, value: unknown): void {
    if ((type === 'string' || type === 'symbol') && typeof value === 'string') {
      checkWellFormed(value);
      this.raw(Buffer.from(value));
    } else if (type === 'binary' && isUint8Array(value)) {
      this.raw(value);
    } else if (type === 'list' && Array.isArray(value)) {
      this.int32(value.length);
      this.items(value, undefined);
    } else if (type === 'map' && isMap(value)) {
      this.int32((value as ReadonlyMap<unknown, unknown>).size * 2);
      this.entries(value);
    } else if (type === 'array') {
      this.array((value instanceof Typed ? value.value : value) as AmqpArray);
    } else {
      this.fail(`${sortOf(value)} is not an AMQP ${type}`);
    }
  }

  private array({ elementType, items, descriptor }: AmqpArray): void {
    this.int32(items.length);
    if (descriptor !== undefined) this.descriptor(descriptor);
    this.uint8(codesOfType[elementType][0]);
    this.items(items, elementType);
  }
}
