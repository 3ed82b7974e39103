import { Timeout } from '@rhea-jms/flow';
import { TimeoutError } from '../message/errors';

/** Settles as `work` does, or rejects after `timeoutMs`. `unfinished` tells the error what did not happen. */
export function withDeadline<T>(work: Promise<T>, timeoutMs: number, unfinished: () => string): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = new Timeout(timeoutMs, () => reject(new TimeoutError(`${unfinished()} within ${timeoutMs} ms.`)));
    work.then(resolve, reject).finally(() => timer.clear());
  });
}

/** One time limit that all the steps of a close share. A step that fails or is late does not fail the close. */
export class Deadline {
  #at: number;

  constructor(timeoutMs: number) {
    this.#at = performance.now() + timeoutMs;
  }

  get remainingMs(): number {
    return Math.max(0, this.#at - performance.now());
  }

  /** Resolves to whether `step` settled in time. */
  allow(step: Promise<unknown> | undefined): Promise<boolean> {
    return new Promise((resolve) => {
      const { remainingMs } = this;
      const timer = new Timeout(remainingMs, () => resolve(false));
      const ended = () => {
        timer.clear();
        // Time during which the event loop was blocked does not count, so extend the deadline by it.
        this.#at = Math.max(this.#at, performance.now() + remainingMs - timer.elapsedMs);
        resolve(true);
      };
      Promise.resolve(step).then(ended, ended);
    });
  }
}
