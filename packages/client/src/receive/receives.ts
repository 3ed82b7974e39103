import { abortError, onAbort } from '../async/abort';
import { Deadline } from '../async/deadline';
import type { JmsError } from '../message/errors';
import type { Incoming } from './ledger';
import type { Source } from './receiver';

/** A poll that brings only messages that are turned away is repeated, but not for as long as they keep coming. */
const MAX_POLLS = 16;

export interface ReceivesOwner {
  /** Runs as the message leaves the buffer, so that nothing can come between that and its bookkeeping. */
  handOver(incoming: Incoming, inLoop: boolean): void;
  /** The number of waiting receives, or of those that want credit, has changed. */
  waitingChanged(by: number): void;
}

/** One iterator of `messages()`. */
export interface Loop {
  left: boolean;
}

interface Waiter {
  readonly loop: Loop | undefined;
  /** Its time is up, and it only waits for the broker's last word. */
  givingUp: boolean;
  finish(result: Incoming | null | JmsError): void;
}

/** The calls that wait for a source's next message, served in order. */
export class Receives {
  readonly #source: Source;
  readonly #owner: ReceivesOwner;
  readonly #waiters = new Set<Waiter>();
  #serveDue = false;

  constructor(source: Source, owner: ReceivesOwner) {
    this.#source = source;
    this.#owner = owner;
  }

  get size(): number {
    return this.#waiters.size;
  }

  get wantCredit(): boolean {
    for (const waiter of this.#waiters) if (!waiter.givingUp) return true;
    return false;
  }

  /** `timeoutMs` may be Infinity. Before giving null, it asks the broker for what it has. */
  next(timeoutMs: number, signal: AbortSignal | undefined, loop?: Loop): Incoming | Promise<Incoming | null> {
    if (signal?.aborted) throw abortError(signal);
    const ready =
      this.#waiters.size === 0 && !this.#source.runtime.timeSlice.spent ? this.#source.deliveries.take() : undefined;
    if (ready === undefined) return this.#wait(timeoutMs, signal, loop);
    this.#owner.handOver(ready, loop !== undefined);
    return ready;
  }

  changed(): void {
    if (this.#serveDue || this.#waiters.size === 0) return;
    this.#serveDue = true;
    if (this.#source.runtime.timeSlice.spent) setImmediate(this.#serve);
    else queueMicrotask(this.#serve);
  }

  /** Ends the loop's wait, if it has one, with null. */
  leave(loop: Loop): void {
    loop.left = true;
    for (const waiter of this.#waiters) if (waiter.loop === loop) waiter.finish(null);
  }

  /** Ends every wait, with null or with the error. */
  endAll(error: JmsError | undefined): void {
    for (const waiter of [...this.#waiters]) waiter.finish(error ?? null);
  }

  readonly #serve = (): void => {
    this.#serveDue = false;
    for (const waiter of this.#waiters) {
      const incoming = this.#source.deliveries.take();
      if (incoming === undefined) return;
      waiter.finish(incoming);
    }
  };

  #wait(timeoutMs: number, signal: AbortSignal | undefined, loop?: Loop): Promise<Incoming | null> {
    return new Promise((resolve, reject) => {
      let timer: NodeJS.Timeout | undefined;
      const unwatch = signal && onAbort(signal, () => waiter.finish(abortError(signal)));
      const waiter: Waiter = {
        loop,
        givingUp: timeoutMs === 0,
        finish: (result) => {
          if (!this.#waiters.delete(waiter)) return;
          clearTimeout(timer);
          unwatch?.();
          if (result instanceof Error) reject(result);
          else resolve(result);
          if (result !== null && !(result instanceof Error)) this.#owner.handOver(result, loop !== undefined);
          this.#owner.waitingChanged(-1);
        },
      };
      this.#waiters.add(waiter);
      this.#owner.waitingChanged(1);
      const giveUp = () => this.#giveUp(waiter).catch(waiter.finish);
      if (timeoutMs === 0) void giveUp();
      else if (timeoutMs !== Number.POSITIVE_INFINITY) timer = setTimeout(giveUp, timeoutMs);
      if (this.#source.deliveries.next) this.changed();
    });
  }

  async #giveUp(waiter: Waiter): Promise<void> {
    const source = this.#source;
    const { deliveries, link, runtime } = source;
    const { totals } = deliveries.ledger;
    waiter.givingUp = true;
    for (let polls = 0, repolls = 0; ; polls++) {
      // Messages that are on their way back are still there to be had.
      while (source.returning) await source.returning;
      if (!this.#waiters.has(waiter) || source.held) break;
      const { received } = totals;
      if (!deliveries.next) {
        if (!link.reachable) break;
        // The poll goes first, so that it drains the credit that this receive has and does not add to it.
        const answered = source.poll(1);
        this.#owner.waitingChanged(0);
        await answered;
        if (totals.received === received && !deliveries.next && !source.held) {
          const pause = source.pauseBeforeRepoll(repolls++);
          if (pause === undefined) break;
          await pause;
        }
      } else if (runtime.timeSlice.spent) await new Promise(setImmediate);
      this.#serve();
      const [check] = deliveries.checks;
      if (check && !(await new Deadline(runtime.settings.drainTimeoutMs).allow(check))) break;
      this.#serve();
      if (polls >= MAX_POLLS && !link.request.browse) break;
    }
    waiter.finish(null);
  }
}
