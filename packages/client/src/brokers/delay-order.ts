import { BoundedMap } from '@rhea-jms/flow';

/** Time that a send has waited is taken off its delay in steps of this. */
const STEP_MS = 125;
const MAX_REMEMBERED = 1000;

/** Keeps messages with one delay in order, where a broker counts the delay from their arrival. */
export class DelayOrder {
  /** By way and delay: when the last message set out, and how much of its delay counted as over. */
  readonly #lastSent = new BoundedMap<string, { at: number; overMs: number }>(MAX_REMEMBERED);

  /** The part of `elapsedMs` that can be taken off a delay without the message passing the one before it. */
  overMs(key: string, elapsedMs: number): number {
    const at = performance.now();
    const last = this.#lastSent.get(key);
    const allowedMs = last ? Math.min(elapsedMs, last.overMs + at - last.at) : elapsedMs;
    const overMs = Math.floor(Math.max(0, allowedMs) / STEP_MS) * STEP_MS;
    this.#lastSent.set(key, { at, overMs });
    return overMs;
  }
}
