import { setTimeout as sleep } from 'node:timers/promises';
import { JmsError } from 'rhea-jms';
import type { Random } from '../../../packages/testing/test/numbers';
import type { Write } from './journal';
import { HANG_MS } from './setup';

/** Under faults any call may fail, but only with one of the client's errors. Anything else ends the process. */
export function tolerate(error: unknown): undefined {
  if (!(error instanceof JmsError)) throw error;
}

/** Makes public calls, aborts some of them, and notices those that stay pending. */
export class Calls {
  readonly #below: Random;
  readonly #write: Write;
  readonly #count: (tally: string, name: string) => void;
  readonly #pending = new Map<Promise<unknown>, string>();

  constructor(below: Random, write: Write, count: (tally: string, name: string) => void) {
    this.#count = count;
    this.#below = below;
    this.#write = write;
  }

  /** One call in eight gets a signal that aborts within a few milliseconds. */
  make<Result>(name: string, call: (options: { signal?: AbortSignal }) => Promise<Result>): Promise<Result> {
    const aborts = call.length > 0 && this.#below(8) === 0;
    const promise = call(aborts ? { signal: AbortSignal.timeout(this.#below(5)) } : {});
    this.#pending.set(promise, name);
    const ended = (outcome: string) => {
      this.#pending.delete(promise);
      this.#count('calls', name);
      if (outcome) this.#count('rejections', outcome);
    };
    promise.then(
      () => ended(''),
      (error) => ended(error.code),
    );
    return promise;
  }

  attempt<Result>(name: string, call: (options: { signal?: AbortSignal }) => Promise<Result>) {
    return this.make(name, call).catch(tolerate);
  }

  /** Waits for the calls made so far, and reports those that do not end. A kill would otherwise hide them. */
  async settle(describeState: () => unknown): Promise<void> {
    const waiting = [...this.#pending.keys()];
    await Promise.race([Promise.allSettled(waiting), sleep(HANG_MS, undefined, { ref: false })]);
    const names = waiting.flatMap((promise) => this.#pending.get(promise) ?? []);
    if (names.length > 0) this.#write('problem', `${names} stayed pending: ${JSON.stringify(describeState())}`);
  }
}
