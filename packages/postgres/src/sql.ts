import { randomUUID } from 'node:crypto';
import { untilAborted } from '@rhea-jms/flow';
import {
  asJson,
  checkDatabase,
  type Driver,
  databaseError,
  type EmbeddedDatabase,
  ignore,
  isPool,
  type Queryable,
  rowsOf,
  sqlStateOf,
} from './driver';
import { HandlerClient } from './handler-client';
import { type Loan, Loans } from './loans';

/** The limit on the library's own statements, since a driver waits for ever on a connection that has gone silent. */
export const STATEMENT_TIMEOUT_MS = 15_000;
/** What a session says that a failover has left on a standby. */
const READ_ONLY = '25006';
/** Above read committed, statements of two replicas can fail for each other. */
const CONFLICTS = ['40001', '40P01'];
const MAX_CONFLICTS = 10;

export class NoAnswerError extends Error {}

export function inTime<Result>(work: PromiseLike<Result>, ms = STATEMENT_TIMEOUT_MS): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new NoAnswerError(`no answer in ${ms} ms`)), ms);
    Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

/** Follows `work` until `signal` aborts. */
function until<Result>(signal: AbortSignal, work: PromiseLike<Result>): Promise<Result> {
  return untilAborted(Promise.resolve(work), signal, ({ reason }) => reason);
}

/** A connection that comes after the wait for it has ended goes straight back. */
function limited(loan: Promise<Loan>, limit: (loan: Promise<Loan>) => Promise<Loan>): Promise<Loan> {
  return limit(loan).catch((error) => {
    loan.then(({ giveBack }) => giveBack(false), ignore);
    throw error;
  });
}

/** Statements and transactions, on whichever kind of driver the application has. */
export class Sql {
  readonly driver: Driver;
  readonly #loans: Loans | undefined;

  constructor(subject: string, driver: Driver) {
    checkDatabase(subject, driver);
    this.driver = driver;
    this.#loans = isPool(driver) ? Loans.of(driver) : undefined;
  }

  get hasTransactions(): boolean {
    return this.#loans !== undefined || typeof this.driver.transaction === 'function';
  }

  /** Whether its statements stay out of the application's transactions. Those of a single client would not. */
  get isSeparate(): boolean {
    return this.hasTransactions || this.driver.inTransaction === false;
  }

  /** Runs a statement that is a transaction of its own. One with a result ends in {@link asJson}. */
  async query<Row>(text: string, values: unknown[] = [], timeoutMs?: number): Promise<Row[]> {
    let [conflicts, stale] = [MAX_CONFLICTS, this.driver.idleCount ?? 0];
    for (;;) {
      const tag = `/* rhea-jms ${randomUUID()} */`;
      try {
        return rowsOf(await this.#run(`${tag} ${text}`, values, timeoutMs));
      } catch (error) {
        if (error instanceof NoAnswerError) this.#interrupt('pg_cancel_backend', 'starts_with(query, $1)', tag);
        const state = sqlStateOf(error) ?? '';
        if (!(CONFLICTS.includes(state) ? conflicts-- > 0 : state === READ_ONLY && stale-- > 0)) throw error;
      }
    }
  }

  /** Resolves only if the work is committed. An abort rolls back at once, though the work may still be running. */
  async transaction(signal: AbortSignal, work: (client: Queryable) => Promise<void>): Promise<void> {
    const run = async (client: Queryable) => {
      const lent = new HandlerClient(client);
      try {
        await until(signal, work(lent.client));
        lent.throwIfRefused();
      } finally {
        lent.end();
      }
      signal.throwIfAborted();
      // After an error that the work swallowed, COMMIT would roll back and report success. The SELECT fails instead.
      await until(signal, inTime(client.query(this.#loans ? 'select 1; commit' : 'select 1', [])));
    };
    if (!this.#loans) return (this.driver as EmbeddedDatabase).transaction(run);
    const { client, giveBack, id } = await this.#begin(this.#loans, signal);
    try {
      await run(client);
    } catch (error) {
      // Work that is still running must not go on in a connection that someone else has borrowed.
      const isFit = !signal.aborted && !(error instanceof NoAnswerError) && sqlStateOf(error) !== READ_ONLY;
      const rollBack = () => inTime(client.query('rollback', [])).then(() => giveBack(false));
      await (isFit ? rollBack() : Promise.reject()).catch(() => {
        giveBack(true);
        this.#interrupt('pg_terminate_backend', 'backend_xid::text = $1', id);
      });
      throw error;
    } finally {
      giveBack(false);
    }
  }

  /** A failover can spoil every idle connection, and passing over them costs the message no attempt. */
  async #begin(loans: Loans, signal: AbortSignal): Promise<Loan & { readonly id: string }> {
    const identify = asJson(
      "select (txid_current() % 4294967296)::text as id, current_setting('transaction_read_only') as read_only",
    );
    for (let stale = this.driver.totalCount ?? 0; ; stale--) {
      let loan: Loan | undefined;
      try {
        // No time limit, since more listeners than connections is a queue and no fault.
        loan = await limited(loans.forTransaction(signal), (loan) => until(signal, loan));
        // With no values, pg takes both statements in one round trip, and gives a result for each.
        const results = (await inTime(loan.client.query(`begin; ${identify}`, []))) as unknown as unknown[];
        const [began] = rowsOf<{ id: string; read_only: string }>(results[1]);
        if (began?.read_only === 'off') return { ...loan, id: began.id };
        throw new Error('the database is read-only');
      } catch (cause) {
        loan?.giveBack(true);
        signal.throwIfAborted();
        if (!loan || stale <= 0 || cause instanceof NoAnswerError) throw databaseError('begin a transaction', cause);
      }
    }
  }

  async #run(text: string, values: unknown[], timeoutMs?: number): Promise<unknown> {
    if (!this.#loans) return inTime(this.driver.query(text, values), timeoutMs);
    const { client, giveBack } = await limited(this.#loans.forStatement(), inTime);
    try {
      return await inTime(client.query(text, values), timeoutMs);
    } catch (error) {
      giveBack(true);
      throw error;
    } finally {
      giveBack(false);
    }
  }

  /**
   * PostgreSQL goes on with a statement whose client has gone, and keeps its locks. The process is found by what it is
   * doing, since behind a pooler it may serve another client by now. The caller already has an error to report.
   */
  #interrupt(how: string, where: string, value: string): void {
    this.#run(`select ${how}(pid) from pg_stat_activity where state <> 'idle' and ${where}`, [value]).catch(ignore);
  }
}
