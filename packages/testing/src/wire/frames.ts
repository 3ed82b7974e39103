import { decodeValue, encodeValue } from '@rhea-jms/client/codec/value';
import { readComposite, writeComposite } from './composites';
import { Refusal } from './refusal';
import { amqpPerformatives, type Performative, saslPerformatives } from './schema';

/** The eight bytes that begin each layer of a connection. */
export interface ProtocolHeader {
  type: 'protocol-header';
  protocol: 'amqp' | 'sasl' | 'unknown';
}

/** What was read from a socket. Only a transfer has anything in its payload. */
export type Frame = (Performative | ProtocolHeader | { type: 'heartbeat' }) & { channel: number; payload: Buffer };
export type FrameOf<Type extends Frame['type']> = Extract<Frame, { type: Type }>;

const HEADER_BYTES = 8;
const AMQP_FRAME = 0;
const SASL_FRAME = 1;
const MAGIC = Buffer.from('AMQP').readUInt32BE();

export const noBytes = Buffer.alloc(0);
export const heartbeat = Buffer.from([0, 0, 0, HEADER_BYTES, 2, AMQP_FRAME, 0, 0]);
export const protocolHeaders = {
  amqp: Buffer.from('AMQP\x00\x01\x00\x00', 'latin1'),
  sasl: Buffer.from('AMQP\x03\x01\x00\x00', 'latin1'),
};

export function encodeFrame(performative: Performative, channel = 0, payload: Uint8Array = noBytes): Buffer {
  const body = encodeValue(writeComposite(performative));
  const frame = Buffer.allocUnsafe(HEADER_BYTES + body.length + payload.length);
  frame.writeUInt32BE(frame.length, 0);
  frame[4] = HEADER_BYTES / 4;
  frame[5] = performative.type.startsWith('sasl-') ? SASL_FRAME : AMQP_FRAME;
  frame.writeUInt16BE(channel, 6);
  frame.set(body, HEADER_BYTES);
  frame.set(payload, HEADER_BYTES + body.length);
  return frame;
}

/** Finds the frames in one direction of a connection. */
export class FrameReader {
  readonly #maxFrameBytes: number;
  #chunks: Buffer[] = [];
  #buffered = 0;
  #needed = HEADER_BYTES;
  #begun = false;

  constructor(maxFrameBytes: number) {
    this.#maxFrameBytes = maxFrameBytes;
  }

  /**
   * Yields each frame that the chunk completes. On bad bytes it throws a `Refusal`, and the reader cannot be used
   * again.
   */
  *read(chunk: Buffer): Generator<Frame> {
    this.#chunks.push(chunk);
    this.#buffered += chunk.length;
    if (this.#buffered < this.#needed) return;
    const bytes = this.#chunks.length === 1 ? chunk : Buffer.concat(this.#chunks);
    let offset = 0;
    while (bytes.length - offset >= HEADER_BYTES) {
      const isHeader = !this.#begun || bytes.readUInt32BE(offset) === MAGIC;
      this.#needed = isHeader ? HEADER_BYTES : this.#frameSize(bytes, offset);
      if (bytes.length - offset < this.#needed) break;
      const whole = bytes.subarray(offset, offset + this.#needed);
      offset += this.#needed;
      this.#needed = HEADER_BYTES;
      this.#begun = true;
      yield isHeader ? decodeProtocolHeader(whole) : decodeFrame(whole);
    }
    this.#buffered = bytes.length - offset;
    this.#chunks = this.#buffered > 0 ? [bytes.subarray(offset)] : [];
  }

  #frameSize(bytes: Buffer, offset: number): number {
    const size = bytes.readUInt32BE(offset);
    if (size >= HEADER_BYTES && size <= this.#maxFrameBytes) return size;
    throw framingError(`A frame of ${size} bytes is outside ${HEADER_BYTES} to ${this.#maxFrameBytes}.`);
  }
}

function decodeProtocolHeader(bytes: Buffer): Frame {
  const protocol = (['amqp', 'sasl'] as const).find((name) => protocolHeaders[name].equals(bytes)) ?? 'unknown';
  return { type: 'protocol-header', protocol, channel: 0, payload: noBytes };
}

function decodeFrame(bytes: Buffer): Frame {
  const start = bytes.readUInt8(4) * 4;
  const layer = bytes.readUInt8(5);
  const channel = bytes.readUInt16BE(6);
  if (start < HEADER_BYTES || start > bytes.length) throw framingError(`A frame's body cannot start at byte ${start}.`);
  if (layer !== AMQP_FRAME && layer !== SASL_FRAME) throw framingError(`Frame type ${layer} is unknown.`);
  if (start === bytes.length) return { type: 'heartbeat', channel, payload: noBytes };
  try {
    const { value, end } = decodeValue(bytes, start, bytes.length, { typed: true });
    const performative = readComposite(value, layer === SASL_FRAME ? saslPerformatives : amqpPerformatives);
    return Object.assign(performative, { channel, payload: end < bytes.length ? bytes.subarray(end) : noBytes });
  } catch (thrown) {
    throw Refusal.from(thrown, 'amqp:decode-error');
  }
}

function framingError(description: string): Refusal {
  return new Refusal('amqp:connection:framing-error', description);
}
