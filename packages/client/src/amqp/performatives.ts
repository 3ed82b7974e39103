import { decodeValue } from '../codec/value';
import { ConnectionError } from '../message/errors';
import { type AmqpValue, Described } from '../message/typed';

/** The descriptor codes of the composite types that this client reads or writes. */
export const Type = {
  open: 0x10,
  begin: 0x11,
  attach: 0x12,
  flow: 0x13,
  transfer: 0x14,
  disposition: 0x15,
  detach: 0x16,
  end: 0x17,
  close: 0x18,
  error: 0x1d,
  received: 0x23,
  accepted: 0x24,
  rejected: 0x25,
  released: 0x26,
  modified: 0x27,
  source: 0x28,
  target: 0x29,
  'delete-on-close': 0x2b,
  coordinator: 0x30,
  declare: 0x31,
  discharge: 0x32,
  declared: 0x33,
  'transactional-state': 0x34,
  'sasl-mechanisms': 0x40,
  'sasl-init': 0x41,
  'sasl-challenge': 0x42,
  'sasl-response': 0x43,
  'sasl-outcome': 0x44,
} as const;

const codeOfSymbol = new Map<unknown, number>(Object.entries(Type).map(([name, code]) => [`amqp:${name}:list`, code]));

export const FRAME_HEADER_BYTES = 8;
/** The largest frame that a broker may send us. */
export const MAX_FRAME_BYTES = 2 ** 20;

export function protocolError(problem: string, cause?: unknown): ConnectionError {
  return new ConnectionError(`The broker broke the AMQP protocol: ${problem}.`, { code: 'PROTOCOL_ERROR', cause });
}

export interface Composite {
  readonly type: number;
  readonly fields: readonly AmqpValue[];
}

export function compositeOf(value: AmqpValue | undefined): Composite | undefined {
  if (!(value instanceof Described) || !Array.isArray(value.value)) return undefined;
  const { descriptor } = value;
  return { type: codeOfSymbol.get(descriptor) ?? Number(descriptor), fields: value.value };
}

export function textOf(value: AmqpValue | undefined): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

/** A field that may hold one symbol or an array of them. */
export function symbolsOf(value: AmqpValue | undefined): string[] {
  return (Array.isArray(value) ? value : [value]).filter((item) => typeof item === 'string');
}

export function mapOf(value: AmqpValue | undefined): ReadonlyMap<AmqpValue, AmqpValue> {
  return value instanceof Map ? value : new Map();
}

/** Reads a performative one field at a time, so that the frames of every message cost no allocation. */
export class PerformativeReader {
  bytes: Buffer = Buffer.alloc(0);
  /** Where the performative ends and the payload begins. */
  end = 0;
  #at = 0;
  #fieldsLeft = 0;

  /** Moves to the first field of the performative at `start`, and gives its type. */
  open(bytes: Buffer, start: number, frameEnd: number): number {
    this.bytes = bytes;
    this.end = frameEnd;
    this.#at = start;
    if (this.#byte() !== 0x00) throw protocolError('a frame holds no performative');
    this.#fieldsLeft = 1;
    const descriptor = bytes[this.#at] === 0x53 ? bytes[this.#take(2) + 1] : this.value();
    const list = this.#byte();
    if (list !== 0x45 && list !== 0xc0 && list !== 0xd0) throw protocolError('a performative is not a list');
    const size = list === 0x45 ? 0 : list === 0xc0 ? this.#byte() : this.#uint32();
    if (size > frameEnd - this.#at) throw protocolError('a performative is longer than its frame');
    this.end = this.#at + size;
    this.#fieldsLeft = list === 0x45 ? 0 : list === 0xc0 ? this.#byte() : this.#uint32();
    return typeof descriptor === 'number' ? descriptor : (codeOfSymbol.get(descriptor) ?? -1);
  }

  /** Gives `absent` for a null or missing field. */
  uint(absent: number): number {
    const code = this.#nextCode();
    if (code === 0x40) return absent;
    if (code === 0x43) return 0;
    if (code === 0x52 || code === 0x50) return this.#byte();
    if (code === 0x70) return this.#uint32();
    if (code === 0x60) return this.bytes.readUInt16BE(this.#take(2));
    throw protocolError('a field is not an unsigned number');
  }

  flag(): boolean {
    const code = this.#nextCode();
    if (code === 0x41) return true;
    if (code === 0x42 || code === 0x40) return false;
    if (code === 0x56) return this.#byte() !== 0;
    throw protocolError('a field is not a boolean');
  }

  skip(): void {
    if (this.#fieldsLeft === 0) return;
    const code = this.bytes[this.#at];
    if (code !== 0x40 && code !== 0x43 && code !== 0xa0) return void this.value();
    this.#nextCode();
    if (code === 0xa0) this.#take(this.#byte());
  }

  value(): AmqpValue {
    if (this.#fieldsLeft === 0) return null;
    this.#fieldsLeft--;
    const { value, end } = decodeValue(this.bytes, this.#at, this.end);
    this.#at = end;
    return value;
  }

  /** Whether the next field is the accepted outcome in its usual four bytes. */
  atAccepted(): boolean {
    return this.#fieldsLeft > 0 && this.#at + 4 <= this.end && this.bytes.readInt32BE(this.#at) === 0x00532445;
  }

  #nextCode(): number {
    if (this.#fieldsLeft === 0) return 0x40;
    this.#fieldsLeft--;
    return this.#byte();
  }

  #byte(): number {
    return this.bytes[this.#take(1)] as number;
  }

  #uint32(): number {
    return this.bytes.readUInt32BE(this.#take(4));
  }

  #take(count: number): number {
    const at = this.#at;
    if (count > this.end - at) throw protocolError('a performative is cut short');
    this.#at = at + count;
    return at;
  }
}
