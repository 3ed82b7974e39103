import { errorText } from '@rhea-jms/flow';
import type { Session } from 'rhea-jms';
import { type Driver, ignore } from './driver';

/** How long a relay or inbox may make no progress before `health()` says so. */
export const STUCK_AFTER_MS = 5000;
/** When claims have paused for this long, the pool is asked whether it still lends. */
const PROBE_AFTER_MS = 1000;

/** One message's way through `inbox.once` or `inbox.claim`. */
interface Turn {
  claimed(): void;
  failed(error: unknown): void;
  end(): void;
}

/** Tells `connection.health()` when an inbox's messages do not get through to the database. A slow handler is no fault. */
export class InboxProgress {
  readonly #subject: string;
  readonly #pool: Driver;
  readonly #unclaimed = new Set<Turn>();
  #running = 0;
  #movedAt = 0;
  #failure: string | undefined;
  #probeTimer: NodeJS.Timeout | undefined;
  #isProbing = false;

  constructor(name: string, pool: Driver) {
    this.#subject = `The inbox ${JSON.stringify(name)}`;
    this.#pool = pool;
  }

  /** A test of the application's may call its listener with no session, or with a message of its own making. */
  begin(owner: Partial<Pick<Session, 'addHealthCheck'>> | undefined): Turn {
    owner?.addHealthCheck?.(this.#check);
    if (this.#running++ === 0) this.#movedAt = performance.now();
    const turn: Turn = {
      claimed: () => {
        if (!this.#unclaimed.delete(turn)) return;
        this.#movedAt = performance.now();
        this.#failure = undefined;
      },
      failed: (error) => {
        if (this.#unclaimed.has(turn)) this.#failure = errorText(error);
      },
      end: () => {
        this.#running--;
        if (!this.#unclaimed.delete(turn)) this.#movedAt = performance.now();
      },
    };
    this.#unclaimed.add(turn);
    return turn;
  }

  /**
   * The transaction of a claim is the application's, so its end is not seen here. If such transactions have all the
   * connections and each waits for another, claims cease and a statement gets no answer, whichever ORM has the pool.
   */
  watchPool(): void {
    this.#probeTimer = this.#probeTimer?.refresh() ?? setTimeout(() => void this.#probe(), PROBE_AFTER_MS).unref();
  }

  async #probe(): Promise<void> {
    if (this.#isProbing) return;
    this.#isProbing = true;
    const ask = async () => this.#pool.query('select 1', []);
    // A database that fails also fails the listeners, which report it.
    await ask().catch(ignore);
    this.#isProbing = false;
  }

  readonly #check = (): string | undefined => {
    if (this.#failure !== undefined) return `${this.#subject} could not claim its latest message. ${this.#failure}`;
    const isWaiting =
      this.#isProbing || this.#unclaimed.size > 0 || (this.#running > 0 && Boolean(this.#pool.waitingCount));
    if (!isWaiting || performance.now() - this.#movedAt < STUCK_AFTER_MS) return undefined;
    return `${this.#subject} makes no progress: its listeners wait for a connection of the pool, or for a lock. If a listener uses the pool inside its transaction, keep maxSession below the pool's size.`;
  };
}
