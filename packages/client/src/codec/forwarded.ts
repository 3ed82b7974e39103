import type { BodyFormat } from '../message/destination';
import type { Conventions } from './conventions';
import type { JmsType } from './jms-annotations';

/**
 * The key of a decoded message's `Forwarded`. It is a global symbol, since the ESM build may send what the CJS build
 * received.
 */
export const forwardedOf = Symbol.for('rhea-jms.forwarded');

/** The parts of a received message that are sent on byte for byte. */
export interface Forwarded {
  readonly encoded: Buffer;
  /** Where the map of application properties begins, or `ABSENT`. */
  readonly propertiesAt: number;
  /** Says which properties are not forwarded. */
  readonly conventions: Conventions;
  /** The encoded values of the properties that came as annotations. */
  readonly movedProperties: ReadonlyMap<string, Buffer> | undefined;
  /** The format of the destination that the message was read from. */
  readonly format: BodyFormat | undefined;
  /** Whether the body is in data sections, which every protocol can carry. */
  readonly isData: boolean;
  /** The body sections, descriptors included. The two are equal if there are none. */
  readonly bodyStart: number;
  readonly bodyEnd: number;
  readonly jmsType: JmsType | undefined;
  readonly contentType: string | undefined;
  readonly contentEncoding: string | undefined;
}
