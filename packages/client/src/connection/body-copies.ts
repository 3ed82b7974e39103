import { SplitPayload } from '../codec/payload';

/** Sizes are rounded up to this, so that bodies of about one size fit each other's memory. */
const STEP_BYTES = 16 * 1024;

/** A payload whose body is in memory that a later send may reuse. */
export class CopiedPayload extends SplitPayload {}

/**
 * Copies large bodies into the buffers of earlier ones. Allocating a new buffer costs several times as much as the
 * copy.
 */
export class BodyCopies {
  /** Weak, so that a connection which has gone quiet gives the memory back. */
  #spare: WeakRef<ArrayBufferLike[]> | undefined;

  copy({ head, body }: SplitPayload): CopiedPayload {
    const size = Math.ceil(body.length / STEP_BYTES) * STEP_BYTES;
    const spare = this.#spare?.deref()?.pop();
    const fits = spare !== undefined && spare.byteLength >= size && spare.byteLength <= 2 * size;
    const copy = new Uint8Array(fits ? spare : Buffer.allocUnsafeSlow(size).buffer, 0, body.length);
    copy.set(body);
    return new CopiedPayload(head, copy);
  }

  /** Call this only when no socket can still be writing the body. */
  recycle({ body }: CopiedPayload): void {
    const spare = this.#spare?.deref();
    if (spare) spare.push(body.buffer);
    else this.#spare = new WeakRef([body.buffer]);
  }
}
