import { FRAME_HEADER_BYTES, MAX_FRAME_BYTES, protocolError } from './performatives';

const FIRST_BUFFER_BYTES = 64 * 1024;
/** Unread bytes are moved to the front of the buffer when less than this is free after them. */
const MIN_ROOM_BYTES = 16 * 1024;

/** Splits a byte stream into frames, in one buffer that is reused. A frame's bytes are valid only during `onFrame`. */
export class FrameSplitter {
  readonly #onFrame: (bytes: Buffer, start: number, end: number) => void;
  #bytes = Buffer.allocUnsafeSlow(FIRST_BUFFER_BYTES);
  /** The bytes between these two are the beginning of a frame. */
  #start = 0;
  #end = 0;

  constructor(onFrame: (bytes: Buffer, start: number, end: number) => void) {
    this.#onFrame = onFrame;
  }

  /** The free part of the buffer, for the next read. It is never empty. */
  room(): Buffer {
    return this.#end === 0 ? this.#bytes : this.#bytes.subarray(this.#end);
  }

  /** Takes bytes that were read somewhere else. */
  push(chunk: Buffer): void {
    for (let at = 0; at < chunk.length; ) {
      const count = chunk.copy(this.#bytes, this.#end, at);
      at += count;
      this.filled(count);
    }
  }

  /** Call this after reading `count` bytes into `room()`. */
  filled(count: number): void {
    const bytes = this.#bytes;
    this.#end += count;
    let size = 0;
    while (this.#end - this.#start >= 4) {
      const start = this.#start;
      size = bytes.readUInt32BE(start);
      if (size < FRAME_HEADER_BYTES || size > MAX_FRAME_BYTES) {
        throw protocolError(
          `a frame claims ${size} bytes, and the limits are ${FRAME_HEADER_BYTES} and ${MAX_FRAME_BYTES}`,
        );
      }
      if (size > this.#end - start) break;
      this.#start += size;
      this.#onFrame(bytes, start, start + size);
    }
    if (this.#start === this.#end) this.#start = this.#end = 0;
    else if (this.#start + size + MIN_ROOM_BYTES > bytes.length) this.#moveToFront(size);
  }

  /** The buffer is made large enough for two frames, so that these moves are rare. */
  #moveToFront(frameBytes: number): void {
    const old = this.#bytes;
    const wanted = Math.max(2 * frameBytes, frameBytes + MIN_ROOM_BYTES);
    if (wanted > old.length) this.#bytes = Buffer.allocUnsafeSlow(wanted + MIN_ROOM_BYTES);
    this.#end = old.copy(this.#bytes, 0, this.#start, this.#end);
    this.#start = 0;
  }
}
