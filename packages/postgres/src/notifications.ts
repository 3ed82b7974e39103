import { randomUUID } from 'node:crypto';
import { asJson, type Driver, ignore, isPool } from './driver';
import { Sleeper } from './sleeper';
import { inTime, type Sql } from './sql';

const ECHO_TIMEOUT_MS = 1000;
const CHECK_INTERVAL_MS = 5000;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 60_000;

/**
 * Listens on a connection of its own, made like the pool's: one that was borrowed for good would be missing from the pool,
 * and keep `pool.end()` waiting. Its failures go unreported, since the relay polls meanwhile and so meets them too.
 */
export class Notifications {
  /** Whether one that it sent itself has come back. Behind a pooler in transaction mode, LISTEN succeeds and none does. */
  areHeard = false;
  readonly #sql: Sql;
  readonly #channel: string;
  readonly #notified: (payload: string) => void;
  readonly #sleeper = new Sleeper();
  readonly #echo = randomUUID();
  readonly #ended: Promise<void>;
  #hasEchoed = false;
  #closed = false;

  constructor(sql: Sql, channel: string, notified: (payload: string) => void) {
    this.#sql = sql;
    this.#channel = channel;
    this.#notified = notified;
    this.#ended = canListen(sql.driver) ? this.#run() : Promise.resolve();
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#sleeper.ring();
    await this.#ended;
  }

  readonly #heard = (payload: string): void => {
    if (payload === this.#echo) {
      this.areHeard = this.#hasEchoed = true;
      this.#sleeper.ring();
    }
    // The echo also has the relay look for what was committed before it could hear.
    this.#notified(payload);
  };

  async #run(): Promise<void> {
    for (let waitMs = FIRST_RETRY_MS; !this.#closed; waitMs = Math.min(2 * waitMs, LONGEST_RETRY_MS)) {
      await this.#listen().catch(ignore);
      if (this.areHeard) waitMs = FIRST_RETRY_MS;
      this.areHeard = false;
      await this.#sleeper.until(() => this.#closed, waitMs);
    }
  }

  /** Ends when notifications no longer come. */
  async #listen(): Promise<void> {
    const { driver } = this.#sql;
    if (!driver.Client) {
      const unlisten = await driver.listen?.(`"${this.#channel}"`, this.#heard);
      return this.#whileEchoing(() => false).finally(() => void unlisten?.().catch(ignore));
    }
    const client = new driver.Client(driver.options);
    let isLost = false;
    client.on?.('notification', ({ payload }: { payload: string }) => this.#heard(payload));
    client.on?.('error', () => {
      isLost = true;
      this.#sleeper.ring();
    });
    try {
      await inTime(client.connect());
      await inTime(client.query(`listen "${this.#channel}"`, []));
      await this.#whileEchoing(() => isLost);
    } finally {
      client.end().catch(ignore);
    }
  }

  async #whileEchoing(isLost: () => boolean): Promise<void> {
    const isOver = () => this.#closed || isLost();
    while (!isOver()) {
      this.#hasEchoed = false;
      await this.#sql.query(asJson('select pg_notify($1::text, $2::text)::text'), [this.#channel, this.#echo]);
      await this.#sleeper.until(() => isOver() || this.#hasEchoed, ECHO_TIMEOUT_MS);
      if (!this.#hasEchoed) return;
      await this.#sleeper.until(isOver, CHECK_INTERVAL_MS);
    }
  }
}

/** Whoever limits a pool to one connection has none to spare. */
function canListen(driver: Driver): boolean {
  if (isPool(driver)) return typeof driver.Client === 'function' && driver.options?.max !== 1;
  return typeof driver.listen === 'function';
}
