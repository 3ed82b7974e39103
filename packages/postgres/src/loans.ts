import { onAbort } from '@rhea-jms/flow';
import { type Driver, type Emitter, ignore, type Queryable } from './driver';

/** A connection that is out of the pool. */
export interface Loan {
  readonly client: Queryable & Emitter;
  giveBack(destroy: boolean): void;
}

/** A pool does not say when the application has given a connection back, so those who wait look this often. */
const LOOK_AGAIN_MS = 50;

const loansByPool = new WeakMap<Driver, Loans>();

/** A lost connection's event ends the process if nothing listens. Its next statement fails too, and that is handled. */
function ignoreLoss(client: Emitter): void {
  if (!client.listeners?.('error').includes(ignore)) client.on?.('error', ignore);
}

/** Borrows from the application's pool, for all the outboxes and inboxes on it. */
export class Loans {
  readonly #pool: Driver;
  readonly #waiting = new Set<() => void>();
  #transactions = 0;
  #timer: NodeJS.Timeout | undefined;

  static of(pool: Driver): Loans {
    const loans = loansByPool.get(pool) ?? new Loans(pool);
    loansByPool.set(pool, loans);
    return loans;
  }

  private constructor(pool: Driver) {
    this.#pool = pool;
    // A pool reports an idle connection's loss as an event, which ends the process if nothing listens. It needs no care.
    if (pool.listeners?.('error').length === 0) pool.on?.('error', ignore);
    // The news of a loss can come in the same read that frees a connection, and so before `connect()` has resolved.
    pool.on?.('acquire', ignoreLoss);
  }

  /** For one statement, which waits for nothing else of the pool. */
  async forStatement(returned = ignore): Promise<Loan> {
    const client = await (this.#pool as Required<Driver>).connect();
    ignoreLoss(client);
    let isOut = true;
    const giveBack = (destroy: boolean) => {
      if (!isOut) return;
      isOut = false;
      client.release(destroy);
      returned();
    };
    return { client, giveBack };
  }

  /**
   * For a handler's transaction. The handler may use the pool too, so if such transactions had all its connections, none
   * could end. Only the first may take the last connection, or a busy application would keep all messages waiting.
   */
  forTransaction(signal: AbortSignal): Promise<Loan> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const ended = () => {
        this.#transactions--;
        this.#admit();
      };
      const borrow = () => {
        stopWatching();
        this.#transactions++;
        this.forStatement(ended).then(resolve, (error) => {
          ended();
          reject(error);
        });
      };
      const stopWatching = onAbort(signal, () => {
        this.#waiting.delete(borrow);
        reject(signal.reason);
      });
      this.#waiting.add(borrow);
      this.#admit();
    });
  }

  readonly #admit = (): void => {
    clearTimeout(this.#timer);
    for (const borrow of this.#waiting) {
      if (this.#transactions > 0 && this.#free < 2) break;
      this.#waiting.delete(borrow);
      borrow();
    }
    if (this.#waiting.size > 0) this.#timer = setTimeout(this.#admit, LOOK_AGAIN_MS).unref();
  };

  get #free(): number {
    const { options, totalCount = this.#transactions, idleCount = 0, waitingCount = 0 } = this.#pool;
    return (options?.max ?? Number.POSITIVE_INFINITY) - totalCount + idleCount - waitingCount;
  }
}
