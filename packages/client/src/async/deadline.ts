import { Timeout } from '@rhea-jms/flow';
import { TimeoutError } from '../message/errors';

/** Follows `work` for at most `timeoutMs`. `unfinished` says what did not happen, as a clause. */
export function withDeadline<T>(work: Promise<T>, timeoutMs: number, unfinished: () => string): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = new Timeout(timeoutMs, () => reject(new TimeoutError(`${unfinished()} within ${timeoutMs} ms.`)));
    work.then(resolve, reject).finally(() => timer.clear());
  });
}

/** One time limit for all the steps of a close, none of which may fail it. */
export class Deadline {
  #at: number;

  constructor(timeoutMs: number) {
    this.#at = performance.now() + timeoutMs;
  }

  get remainingMs(): number {
    return Math.max(0, this.#at - performance.now());
  }

  /** Says whether `step` ended, well or badly, in time. */
  allow(step: Promise<unknown> | undefined): Promise<boolean> {
    return new Promise((resolve) => {
      const { remainingMs } = this;
      const timer = new Timeout(remainingMs, () => resolve(false));
      const ended = () => {
        timer.clear();
        // Later steps get back the time for which the event loop was blocked.
        this.#at = Math.max(this.#at, performance.now() + remainingMs - timer.elapsedMs);
        resolve(true);
      };
      Promise.resolve(step).then(ended, ended);
    });
  }
}
