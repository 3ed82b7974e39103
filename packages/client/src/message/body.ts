import { checkArguments } from './check-arguments';
import { MessageFormatError } from './errors';
import type { AmqpValue } from './typed';

/** What sort of body a message has. `value` is any AMQP value that is none of the others. */
export type MessageKind = 'text' | 'bytes' | 'json' | 'map' | 'stream' | 'empty' | 'value';

/**
 * A property of a received message. JMS senders give only strings, numbers, bigints, booleans and null. Other AMQP
 * senders may also give binary, a timestamp, a decimal (as a `Typed`) or, against the standard, a list or map.
 */
export type PropertyValue = AmqpValue;

/**
 * A property to send: any that can be received. One that is `undefined` is left out. JMS readers know only strings,
 * numbers, bigints, booleans and null.
 */
export type PropertyInput = PropertyValue | undefined;

// A program can load the ESM and the CJS build at once; the brand lets `instanceof` hold across the two.
const streamBrand = Symbol.for('rhea-jms.stream-body');

/** A body that Java reads as a `StreamMessage`. Make one with `streamBody`. */
export class StreamBody {
  /** @internal */
  constructor(
    /** The values, in order. */
    readonly items: readonly AmqpValue[],
  ) {}

  /** A brand that distinguishes it from a plain object of the same shape. */
  get [streamBrand](): true {
    return true;
  }

  /** @internal */
  static [Symbol.hasInstance](value: unknown): boolean {
    return typeof value === 'object' && value !== null && streamBrand in value;
  }
}

/** Sends the items as a JMS `StreamMessage`, where a bare array would go as JSON. They arrive as an array. */
export function streamBody(items: readonly AmqpValue[]): StreamBody {
  if (!Array.isArray(items)) throw new MessageFormatError('streamBody takes one array, as in streamBody([1, "two"])');
  checkArguments('streamBody()', arguments, 1);
  return new StreamBody(items);
}
