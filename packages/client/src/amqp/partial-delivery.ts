import { announcedSize } from '../codec/announced-size';
import { copyOf } from '../codec/byte-reader';

/** How much is kept of a message that is too large. It is enough to read its id and its delivery count. */
const HEAD_BYTES = 4096;

/**
 * Joins the frames of one message. If its first frame shows its size, as it usually does, the bytes are copied only
 * once.
 */
export class PartialDelivery {
  readonly id: number;
  settled = false;
  /** False once the message is over the size limit. Only its first bytes are then kept. */
  whole = true;
  readonly #maxBytes: number;
  #bytes: Buffer = Buffer.alloc(0);
  #size = 0;

  constructor(id: number, maxBytes: number) {
    this.id = id;
    this.#maxBytes = maxBytes;
  }

  add(payload: Buffer): void {
    if (!this.whole) return;
    const size = this.#size + payload.length;
    if (size > this.#maxBytes) {
      this.#size = Math.min(size, HEAD_BYTES);
      this.#bytes = Buffer.concat([this.#bytes.subarray(0, size - payload.length), payload], this.#size);
      this.whole = false;
      return;
    }
    if (size > this.#bytes.length) this.#grow(size, this.#size === 0 ? payload : this.#bytes.subarray(0, this.#size));
    this.#bytes.set(payload, this.#size);
    this.#size = size;
  }

  /** Trims unused space, which would otherwise stay in memory for as long as the message does. */
  bytes(): Buffer {
    return this.#size === this.#bytes.length ? this.#bytes : copyOf(this.#bytes, 0, this.#size);
  }

  #grow(needed: number, beginning: Buffer): void {
    const announced = announcedSize(beginning);
    const larger = Buffer.allocUnsafe(Math.min(announced >= needed ? announced : 2 * needed, this.#maxBytes));
    this.#bytes.copy(larger, 0, 0, this.#size);
    this.#bytes = larger;
  }
}
