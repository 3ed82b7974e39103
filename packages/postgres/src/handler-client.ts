import { IllegalStateError } from 'rhea-jms';
import type { Queryable } from './driver';
import { transactionControlIn } from './transaction-control';

type Method = (...args: unknown[]) => unknown;

/** The methods of pg and PGlite that run statements. */
const RUNNING = ['query', 'exec', 'sql'];
const ENDING = ['release', 'end', 'rollback'];

/**
 * The client that an `inbox.once` handler gets, which cannot leave the transaction. A COMMIT of the handler's would keep
 * the claim of work that may yet fail, and a ROLLBACK would drop the claim of work that goes on.
 */
export class HandlerClient {
  readonly client: Queryable;
  #refusal: IllegalStateError | undefined;
  #hasEnded = false;

  constructor(client: Queryable) {
    this.client = new Proxy(client, {
      get: (target, name: string) => {
        const member = Reflect.get(target, name);
        if (typeof member !== 'function') return member;
        if (RUNNING.includes(name)) return (...args: unknown[]) => this.#run(member.bind(target), args);
        if (!ENDING.includes(name)) return member;
        return () => {
          throw this.#refuse(`call ${name}() on its client`);
        };
      },
    });
  }

  /** A handler that has caught a refusal must still fail, since what it meant to undo is not undone. */
  throwIfRefused(): void {
    if (this.#refusal) throw this.#refusal;
  }

  /** From here on, the connection may serve somebody else. */
  end(): void {
    this.#hasEnded = true;
  }

  #run(method: Method, args: unknown[]): unknown {
    const [statement, callback] = [args[0], args.at(-1)];
    const control = transactionControlIn(String(Object(statement).text ?? statement));
    if (!this.#hasEnded && control === undefined) return method(...args);
    const error = this.#hasEnded
      ? new IllegalStateError('The transaction of this inbox.once() handler has ended. Await each of its statements.')
      : this.#refuse(`issue ${control}`);
    // In each of pg's ways to answer. A cursor is given back as it is, so that leaves only a throw.
    if (typeof Object(statement).submit === 'function') throw error;
    return typeof callback === 'function' ? queueMicrotask(() => callback(error)) : Promise.reject(error);
  }

  #refuse(action: string): IllegalStateError {
    this.#refusal ??= new IllegalStateError(
      `A handler of inbox.once() cannot ${action}: it is in the inbox's transaction, which commits when it returns and rolls back when it throws. Use a savepoint, or call inbox.claim() in a transaction of your own.`,
    );
    return this.#refusal;
  }
}
