import { checkArguments } from './check-arguments';
import { MessageFormatError } from './errors';

/** The name of an AMQP 1.0 type. */
export type AmqpTypeName =
  | 'null'
  | 'boolean'
  | 'ubyte'
  | 'ushort'
  | 'uint'
  | 'ulong'
  | 'byte'
  | 'short'
  | 'int'
  | 'long'
  | 'float'
  | 'double'
  | 'decimal32'
  | 'decimal64'
  | 'decimal128'
  | 'char'
  | 'timestamp'
  | 'uuid'
  | 'binary'
  | 'string'
  | 'symbol'
  | 'list'
  | 'map'
  | 'array';

/** Anything that AMQP can carry. An array is a list, and a `Typed` is whichever type it names. */
export type AmqpValue =
  | null
  | boolean
  | string
  | number
  | bigint
  | Uint8Array
  | Date
  | readonly AmqpValue[]
  | ReadonlyMap<AmqpValue, AmqpValue>
  | Typed
  | Described;

/** What a described value is tagged with: a number is an AMQP ulong, and a string is a symbol. */
export type Descriptor = number | bigint | string;

/** The value of a `Typed` array. The items are bare, since their type and descriptor are given once. */
export interface AmqpArray {
  /** The type of every item. */
  readonly elementType: AmqpTypeName;
  /** The items, in order. */
  readonly items: readonly AmqpValue[];
  /** Present if the items are described values. */
  readonly descriptor?: Descriptor | undefined;
}

/** What a `Typed` of each type holds. A 64-bit integer is a number where that is exact. */
export type TypedValue<Type extends AmqpTypeName> = Type extends 'array'
  ? AmqpArray
  : Type extends 'long' | 'ulong' | 'timestamp'
    ? number | bigint
    : Type extends 'char' | 'uuid' | 'symbol'
      ? string
      : Type extends 'ubyte' | 'ushort' | 'uint' | 'byte' | 'short' | 'int' | 'float' | 'double'
        ? number
        : AmqpValue;

// A program can load the ESM and the CJS build at once; the brands let `instanceof` hold across the two.
const typedBrand = Symbol.for('rhea-jms.typed');
const describedBrand = Symbol.for('rhea-jms.described');

/** A value with the AMQP type that it is to have on the wire. Make one with `int`, `long`, `double` and the like. */
export class Typed<Type extends AmqpTypeName = AmqpTypeName> {
  /** @internal */
  constructor(
    /** Its AMQP type. */
    readonly type: Type,
    /** The value itself. */
    readonly value: TypedValue<Type>,
  ) {}

  /** A brand that distinguishes it from a plain object of the same shape. */
  get [typedBrand](): true {
    return true;
  }

  /** @internal */
  static [Symbol.hasInstance](value: unknown): boolean {
    return typeof value === 'object' && value !== null && typedBrand in value;
  }
}

/** An AMQP described value: a value, and a descriptor that says what it stands for. */
export class Described {
  /** @internal */
  constructor(
    /** A code or a symbol that says what the value means. */
    readonly descriptor: Descriptor,
    /** The value itself. */
    readonly value: AmqpValue,
  ) {}

  /** A brand that distinguishes it from a plain object of the same shape. */
  get [describedBrand](): true {
    return true;
  }

  /** @internal */
  static [Symbol.hasInstance](value: unknown): boolean {
    return typeof value === 'object' && value !== null && describedBrand in value;
  }
}

function refuse(type: AmqpTypeName, wanted: string, value: unknown): never {
  let shown: string = value === null ? 'null' : typeof value;
  if (typeof value === 'number' || typeof value === 'bigint') shown = String(value);
  if (typeof value === 'string') shown = JSON.stringify(value.slice(0, 60));
  throw new MessageFormatError(`An AMQP ${type} must be ${wanted}, not ${shown}`);
}

function whole(type: AmqpTypeName, value: number, min: number, max: number): number {
  if (!Number.isInteger(value) || value < min || value > max)
    refuse(type, `a whole number from ${min} to ${max}`, value);
  // Adding zero turns -0, which no integer type has, into 0.
  return value + 0;
}

function whole64(type: AmqpTypeName, value: number | bigint, min: bigint, max: bigint): number | bigint {
  if (typeof value !== 'bigint' && !Number.isSafeInteger(value)) refuse(type, 'a safe integer or a bigint', value);
  if (value < min || value > max) refuse(type, `from ${min} to ${max}`, value);
  return Number.isSafeInteger(Number(value)) ? Number(value) + 0 : value;
}

const MIN_LONG = -(2n ** 63n);
const MAX_LONG = 2n ** 63n - 1n;
const MAX_ULONG = 2n ** 64n - 1n;

/** A Java `byte`: -128 to 127. */
export function byte(value: number): Typed<'byte'> {
  checkArguments('byte()', arguments, 1);
  return new Typed('byte', whole('byte', value, -0x80, 0x7f));
}

/** A Java `short`: -32768 to 32767. */
export function short(value: number): Typed<'short'> {
  checkArguments('short()', arguments, 1);
  return new Typed('short', whole('short', value, -0x8000, 0x7fff));
}

/** A Java `int`: a signed 32-bit integer. */
export function int(value: number): Typed<'int'> {
  checkArguments('int()', arguments, 1);
  return new Typed('int', whole('int', value, -0x8000_0000, 0x7fff_ffff));
}

/** A Java `long`: a signed 64-bit integer. Past `Number.MAX_SAFE_INTEGER`, pass a bigint. */
export function long(value: number | bigint): Typed<'long'> {
  checkArguments('long()', arguments, 1);
  return new Typed('long', whole64('long', value, MIN_LONG, MAX_LONG));
}

/** A Java `float`. The number is rounded to 32 bits; one that is too large for them is refused. */
export function float(value: number): Typed<'float'> {
  checkArguments('float()', arguments, 1);
  if (typeof value !== 'number' || Number.isFinite(value) !== Number.isFinite(Math.fround(value))) {
    refuse('float', 'a number that fits 32 bits', value);
  }
  return new Typed('float', Math.fround(value));
}

/** A Java `double`, also when the number is whole. */
export function double(value: number): Typed<'double'> {
  checkArguments('double()', arguments, 1);
  if (typeof value !== 'number') refuse('double', 'a number', value);
  return new Typed('double', value);
}

/** A Java `char`: a string of length 1. JMS allows it in map and stream bodies, but not as a property. */
export function char(value: string): Typed<'char'> {
  checkArguments('char()', arguments, 1);
  if (typeof value !== 'string' || value.length !== 1) refuse('char', 'a string of length 1', value);
  return new Typed('char', value);
}

/** An AMQP uuid, from its usual text form, for a message id or a correlation id. */
export function uuid(value: string): Typed<'uuid'> {
  if (typeof value !== 'string' || !/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(value)) {
    refuse('uuid', 'hexadecimal digits in groups of 8-4-4-4-12', value);
  }
  return new Typed('uuid', value.toLowerCase());
}

/** An unsigned 8-bit integer. */
export function ubyte(value: number): Typed<'ubyte'> {
  return new Typed('ubyte', whole('ubyte', value, 0, 0xff));
}

/** An unsigned 16-bit integer. */
export function ushort(value: number): Typed<'ushort'> {
  return new Typed('ushort', whole('ushort', value, 0, 0xffff));
}

/** An unsigned 32-bit integer. */
export function uint(value: number): Typed<'uint'> {
  return new Typed('uint', whole('uint', value, 0, 0xffff_ffff));
}

/** An unsigned 64-bit integer. */
export function ulong(value: number | bigint): Typed<'ulong'> {
  return new Typed('ulong', whole64('ulong', value, 0n, MAX_ULONG));
}

/** An AMQP symbol. */
export function symbol(value: string): Typed<'symbol'> {
  if (typeof value !== 'string') refuse('symbol', 'a string', value);
  return new Typed('symbol', value);
}

/** An AMQP timestamp, from a date or from milliseconds since 1970. */
export function timestamp(value: number | bigint | Date): Typed<'timestamp'> {
  const ms = typeof value === 'object' ? Number(value) : value;
  return new Typed('timestamp', whole64('timestamp', ms, MIN_LONG, MAX_LONG));
}

const wrappers: Readonly<Partial<Record<AmqpTypeName, (value: never) => Typed>>> = {
  byte,
  short,
  int,
  long,
  float,
  double,
  char,
  uuid,
  ubyte,
  ushort,
  uint,
  ulong,
  symbol,
  timestamp,
};

/** An AMQP array, whose items share one type. They may be bare (`'a'`) or wrapped (`symbol('a')`). */
export function amqpArray(elementType: AmqpTypeName, items: readonly AmqpValue[]): Typed<'array'> {
  const wrap = wrappers[elementType];
  if (wrap === undefined) return new Typed('array', { elementType, items });
  const bare = (item: AmqpValue) =>
    (item instanceof Typed && item.type === elementType ? item : wrap(item as never)).value;
  return new Typed('array', { elementType, items: items.map(bare) as AmqpValue[] });
}

/** Tags a value with a descriptor. */
export function described(descriptor: Descriptor, value: AmqpValue): Described {
  return new Described(typeof descriptor === 'string' ? descriptor : ulong(descriptor).value, value);
}
