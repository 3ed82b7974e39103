import { abortError, onAbort } from '../async/abort';
import { Deadline } from '../async/deadline';
import type { JmsError } from '../message/errors';
import type { Attempt } from './attempt';
import type { Message } from './message';
import type { Receiver } from './receiver';
import type { Screening } from './screening';

/** A poll that brings only messages that are turned away is repeated, but not for as long as they keep coming. */
const MAX_POLLS = 16;

export interface ReceivesOwner {
  /** Runs as the message leaves the buffer, so that nothing can come between that and its bookkeeping. */
  handOver(attempt: Attempt, inLoop: boolean): Message;
  /** The number of waiting receives, or of those that want credit, has changed. */
  waitingChanged(by: number): void;
}

export interface Received {
  readonly attempt: Attempt;
  readonly message: Message;
}

/** One iterator of `messages()`. */
export interface Loop {
  left: boolean;
}

interface Waiter {
  readonly loop: Loop | undefined;
  /** Its time is up, and it only waits for the broker's last word. */
  givingUp: boolean;
  finish(result: Attempt | null | JmsError): void;
}

/** The calls that wait for a receiver's next message, served in order. */
export class Receives {
  readonly #receiver: Receiver;
  readonly #screening: Screening;
  readonly #owner: ReceivesOwner;
  readonly #waiters = new Set<Waiter>();
  #serveDue = false;

  constructor(receiver: Receiver, screening: Screening, owner: ReceivesOwner) {
    this.#receiver = receiver;
    this.#screening = screening;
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
  next(timeoutMs: number, signal: AbortSignal | undefined, loop?: Loop): Received | Promise<Received | null> {
    if (signal?.aborted) throw abortError(signal);
    const ready =
      this.#waiters.size === 0 && !this.#receiver.runtime.timeSlice.spent ? this.#screening.take() : undefined;
    if (ready === undefined) return this.#wait(timeoutMs, signal, loop);
    return { attempt: ready, message: this.#owner.handOver(ready, loop !== undefined) };
  }

  changed(): void {
    if (this.#serveDue || this.#waiters.size === 0) return;
    this.#serveDue = true;
    if (this.#receiver.runtime.timeSlice.spent) setImmediate(this.#serve);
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
      const attempt = this.#screening.take();
      if (attempt === undefined) return;
      waiter.finish(attempt);
    }
  };

  #wait(timeoutMs: number, signal: AbortSignal | undefined, loop?: Loop): Promise<Received | null> {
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
          else resolve(result && { attempt: result, message: this.#owner.handOver(result, loop !== undefined) });
          this.#owner.waitingChanged(-1);
        },
      };
      this.#waiters.add(waiter);
      this.#owner.waitingChanged(1);
      const giveUp = () => this.#giveUp(waiter).catch(waiter.finish);
      if (timeoutMs === 0) void giveUp();
      else if (timeoutMs !== Number.POSITIVE_INFINITY) timer = setTimeout(giveUp, timeoutMs);
      if (this.#screening.next) this.changed();
    });
  }

  async #giveUp(waiter: Waiter): Promise<void> {
    const screening = this.#screening;
    const { ledger, link, runtime, driver } = this.#receiver;
    const { totals } = ledger;
    waiter.givingUp = true;
    for (let polls = 0, repolls = 0; ; polls++) {
      // Messages that are on their way back are still there to be had.
      for (let resumed = driver.resumed; resumed; resumed = driver.resumed) await resumed;
      if (!this.#waiters.has(waiter) || driver.held) break;
      const { received } = totals;
      if (!screening.next) {
        if (!link.reachable || ledger.buffer.barriers > 0) break;
        // The poll goes first, so that it drains the credit that this receive has and does not add to it.
        const answered = driver.poll(1);
        this.#owner.waitingChanged(0);
        await answered;
        if (totals.received === received && !screening.next && !driver.held) {
          const pause = driver.pauseBeforeRepoll(repolls++);
          if (pause === undefined) break;
          await pause;
        }
      } else if (runtime.timeSlice.spent) await new Promise(setImmediate);
      this.#serve();
      const [check] = screening.checks;
      if (check && !(await new Deadline(runtime.settings.drainTimeoutMs).allow(check))) break;
      this.#serve();
      if (polls >= MAX_POLLS && !link.request.browse) break;
    }
    waiter.finish(null);
  }
}
