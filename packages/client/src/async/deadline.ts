import { TimeoutError } from '../message/errors';

/** Follows `work` for at most `timeoutMs`. `unfinished` says what did not happen, as a clause. */
export function withDeadline<T>(work: Promise<T>, timeoutMs: number, unfinished: () => string): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new TimeoutError(`${unfinished()} within ${timeoutMs} ms.`)), timeoutMs);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** One time limit for all the steps of a close, none of which may fail it. */
export class Deadline {
  readonly #at: number;

  constructor(timeoutMs: number) {
    this.#at = performance.now() + timeoutMs;
  }

  get remainingMs(): number {
    return Math.max(0, this.#at - performance.now());
  }

  /** Says whether `step` ended, well or badly, in time. */
  allow(step: Promise<unknown> | undefined): Promise<boolean> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, this.remainingMs, false);
      const ended = () => {
        clearTimeout(timer);
        resolve(true);
      };
      Promise.resolve(step).then(ended, ended);
    });
  }
}
