import { errorText, untilAborted } from '@rhea-jms/flow';
import { ConfigurationError, JmsError } from 'rhea-jms';

/** Anything with `pg`'s `query`, where values stand for `$1`, `$2` and so on. */
export interface Queryable<Result = { rows: unknown[] }> {
  /** Runs one statement. */
  query(text: string, values: unknown[]): PromiseLike<Result>;
}

/** A pool of connections, such as `pg.Pool`. */
export interface Pool extends Queryable {
  /** Lends a connection. */
  connect(): Promise<Queryable & { release(destroy?: boolean): void }>;
}

/** A database in this process, such as PGlite. */
export interface EmbeddedDatabase extends Queryable {
  /** Commits if `work` resolves, and otherwise rolls back. */
  transaction<Result>(work: (client: Queryable) => Promise<Result>): Promise<Result>;
}

/** What can begin a transaction. */
export type Database = Pool | EmbeddedDatabase;

/** The type of the client that is inside one of the database's transactions. */
export type ClientOf<Db> = Db extends { connect(): Promise<infer Client>; connect(callback: never): void }
  ? Client
  : Db extends { transaction(work: (client: infer Client) => Promise<unknown>): unknown }
    ? Client
    : Queryable;

interface Emitter {
  on?(event: string, handler: (event: never) => void): unknown;
  off?(event: string, handler: (event: never) => void): unknown;
}

/** All that is used of the drivers. Any member but `query` may be missing. */
interface Driver extends Queryable, Emitter {
  connect?(): Promise<Queryable & Emitter & { release(destroy?: boolean): void }>;
  transaction?: EmbeddedDatabase['transaction'];
  listen?(channel: string, notified: (payload: string) => void): Promise<() => Promise<void>>;
  listeners?(event: string): unknown[];
  readonly options?: { readonly max?: number };
}

/** A connection that is out of the pool. */
interface Loan {
  readonly client: Queryable & Emitter;
  giveBack(destroy: boolean): void;
}

/** A subscription to notifications. */
export interface Listening {
  /** Rejects if the connection no longer answers. */
  check(): Promise<void>;
  end(): void;
}

/** The limit on the library's own statements, since a driver waits for ever on a connection that has gone silent. */
const STATEMENT_TIMEOUT_MS = 15_000;

function ignore(): void {}

export function databaseError(doing: string, cause: unknown): JmsError {
  return new JmsError(`Could not ${doing}: ${errorText(cause) ?? 'the database failed'}`, {
    code: 'DATABASE',
    retryable: true,
    cause,
  });
}

/** Follows `work` until `signal` aborts. */
function until<Result>(signal: AbortSignal, work: PromiseLike<Result>): Promise<Result> {
  return untilAborted(Promise.resolve(work), signal, ({ reason }) => reason);
}

function inTime<Result>(work: PromiseLike<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`no answer in ${STATEMENT_TIMEOUT_MS} ms`)), STATEMENT_TIMEOUT_MS);
    Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

/** Statements, transactions and notifications, on whichever kind of driver the application has. */
export class Sql {
  readonly #driver: Driver;
  readonly #isPool: boolean;

  constructor(subject: string, driver: Driver) {
    if (typeof driver?.query !== 'function')
      throw new ConfigurationError(`${subject} needs a pg Pool or the like, with a "query" method.`);
    this.#driver = driver;
    // A pg Client has `connect` too, which lends nothing.
    this.#isPool = typeof driver.connect === 'function' && !('escapeLiteral' in driver);
    // A pool reports an idle connection's loss as an event, which ends the process if nothing listens. It needs no care.
    if (this.#isPool && driver.listeners?.('error').length === 0) driver.on?.('error', ignore);
  }

  get hasTransactions(): boolean {
    return this.#isPool || typeof this.#driver.transaction === 'function';
  }

  /** Listening takes a connection for good, so it must not be a pool's only one. */
  get canListen(): boolean {
    return this.#isPool ? this.#driver.options?.max !== 1 : typeof this.#driver.listen === 'function';
  }

  async query<Row>(text: string, values: unknown[] = []): Promise<Row[]> {
    if (!this.#isPool) return (await inTime(this.#driver.query(text, values))).rows as Row[];
    const { client, giveBack } = await this.#borrow(inTime);
    try {
      return (await inTime(client.query(text, values))).rows as Row[];
    } catch (error) {
      giveBack(true);
      throw error;
    } finally {
      giveBack(false);
    }
  }

  /** Resolves only if the work is committed. An abort rolls back at once, though the work may still be running. */
  async transaction(signal: AbortSignal, work: (client: Queryable) => Promise<void>): Promise<void> {
    const run = async (client: Queryable) => {
      await until(signal, work(client));
      // After an error that the work swallowed, COMMIT would roll back and report success. This fails instead.
      await inTime(client.query('select 1', []));
    };
    if (!this.#isPool) return (this.#driver as EmbeddedDatabase).transaction(run);
    // No time limit, since more listeners than connections is a queue and no fault.
    const { client, giveBack } = await this.#borrow((loan) => until(signal, loan));
    try {
      await inTime(client.query('begin', []));
      await run(client);
      await inTime(client.query('commit', []));
    } catch (error) {
      // Work that is still running must not go on in a connection that someone else has borrowed.
      if (signal.aborted) giveBack(true);
      else await inTime(client.query('rollback', [])).then(ignore, () => giveBack(true));
      throw error;
    } finally {
      giveBack(false);
    }
  }

  /** `channel` is an identifier of the library's own. */
  async listen(channel: string, notified: (payload: string) => void, lost: () => void): Promise<Listening> {
    if (!this.#isPool) {
      const unlisten = await this.#driver.listen?.(channel, notified);
      return { check: async () => {}, end: () => void unlisten?.().catch(ignore) };
    }
    const { client, giveBack } = await this.#borrow(inTime);
    client.on?.('notification', ({ payload }: { payload: string }) => notified(payload));
    client.on?.('error', lost);
    const check = async () => void (await inTime(client.query(`listen ${channel}`, [])));
    const end = () => giveBack(true);
    await check().catch((error) => {
      end();
      throw error;
    });
    return { check, end };
  }

  async #borrow(limit: (loan: Promise<Loan>) => Promise<Loan>): Promise<Loan> {
    const loan = (this.#driver as Required<Driver>).connect().then((client): Loan => {
      // A lost connection also fails the next statement, which is where it is handled.
      client.on?.('error', ignore);
      let isOut = true;
      const giveBack = (destroy: boolean) => {
        if (!isOut) return;
        isOut = false;
        client.release(destroy);
        client.off?.('error', ignore);
      };
      return { client, giveBack };
    });
    return limit(loan).catch((error) => {
      loan.then(({ giveBack }) => giveBack(false), ignore);
      throw error;
    });
  }
}
