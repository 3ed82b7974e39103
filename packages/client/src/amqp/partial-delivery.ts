import { announcedSize } from '../codec/announced-size';
import { copyOf } from '../codec/byte-reader';

/** Enough of a message that is too large to find its id and its count of deliveries. */
const HEAD_BYTES = 4096;

/** Joins the frames of one message. One that says at its beginning how long it is, as most do, is copied once. */
export class PartialDelivery {
  readonly id: number;
  settled = false;
  /** Once it is over the size limit, only its head is kept. */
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

  /** Room that was not needed is given up, or it would be held for as long as the message. */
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
