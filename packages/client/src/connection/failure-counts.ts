import { createHash } from 'node:crypto';
import { peekDelivery } from '../codec/decode-message';

const MAX_REMEMBERED = 10_000;

/** Counts the failures of messages whose broker does not. The count that has been still for longest is forgotten first. */
export class FailureCounts {
  readonly #counts = new Map<string, number>();

  get empty(): boolean {
    return this.#counts.size === 0;
  }

  /** A message id may be absent or repeated, so a message is known by its queue and by all that its sender wrote. */
  static keyOf(address: string, bytes: Buffer): string {
    return createHash('sha256')
      .update(address)
      .update(bytes.subarray(peekDelivery(bytes).bareOffset))
      .digest('base64');
  }

  get(key: string): number {
    return this.#counts.get(key) ?? 0;
  }

  set(key: string, failures: number): void {
    this.#counts.delete(key);
    this.#counts.set(key, failures);
    if (this.#counts.size > MAX_REMEMBERED) this.#counts.delete(this.#counts.keys().next().value as string);
  }

  delete(key: string): void {
    this.#counts.delete(key);
  }
}
