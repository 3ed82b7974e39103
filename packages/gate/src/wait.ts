import { untilAborted } from '@rhea-jms/flow';
import { GateError } from './error';

/** Waits for `work`, or until `signal` aborts. */
export function abortable<Result>(call: string, work: Promise<Result>, signal?: AbortSignal): Promise<Result> {
  return untilAborted(work, signal, ({ reason }) => new GateError('ABORTED', `${call} was aborted`, { cause: reason }));
}

/** Lets callers wait for a condition, which is tried again whenever something may have changed. */
export class Conditions {
  readonly #checks = new Set<() => void>();

  changed(): void {
    for (const check of this.#checks) check();
  }

  until(holds: () => boolean): Promise<void> {
    return new Promise((resolve) => {
      const check = () => {
        if (!holds()) return;
        this.#checks.delete(check);
        resolve();
      };
      this.#checks.add(check);
      check();
    });
  }

  /** Gives `work` waits that also end when the time is up, or when `work` has. */
  async within<Result>(timeoutMs: number, work: (deadline: Deadline) => Promise<Result>): Promise<Result> {
    let passed = false;
    const pass = () => {
      passed = true;
      this.changed();
    };
    const timer = timeoutMs === Number.POSITIVE_INFINITY ? undefined : setTimeout(pass, timeoutMs);
    const until = (holds: () => boolean) => this.until(() => passed || holds()).then(() => !passed);
    const wait = (promise: Promise<unknown>) => {
      let ended = false;
      const end = () => {
        ended = true;
        this.changed();
      };
      promise.then(end, end);
      return until(() => ended);
    };
    try {
      return await work({ until, wait });
    } finally {
      clearTimeout(timer);
      pass();
    }
  }
}

/** Waits that share one time limit. Each resolves to whether there is time left. */
export interface Deadline {
  until(holds: () => boolean): Promise<boolean>;
  /** Waits for the promise to settle, either way. */
  wait(promise: Promise<unknown>): Promise<boolean>;
}
