import { arrayOf, asJson } from './driver';
import type { Sql } from './sql';

const LONGEST_WAIT_MS = 100;
/** A transaction is looked at again after this share of its age. */
const WAIT_SHARE = 0.25;
/** A busy application's commits are announced together: the more that ended by one look, the longer until the next. */
const LEAST_PAUSE_MS = 2;
const PAUSE_MS_EACH = 5;
const LONGEST_PAUSE_MS = 20;

/**
 * Wakes the relays once a transaction with rows has committed. A NOTIFY inside it would be simpler, but holds a lock of
 * the whole server while the commit is flushed, so the application could commit only one transaction at a time.
 */
export class Announcer {
  readonly #sql: Sql;
  readonly #channel: string;
  readonly #open = new Set<string>();
  #newestAt = 0;
  #pausedUntil = 0;
  #isAsking = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(sql: Sql, channel: string) {
    this.#sql = sql;
    this.#channel = channel;
  }

  watch(transactionId: string): void {
    // A relay on any other driver cannot listen, and polls.
    if (!this.#sql.hasTransactions) return;
    this.#open.add(transactionId);
    this.#newestAt = performance.now();
    this.#plan();
  }

  #plan(): void {
    if (this.#isAsking || this.#open.size === 0) return;
    const now = performance.now();
    const waitMs = Math.max((now - this.#newestAt) * WAIT_SHARE, this.#pausedUntil - now);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#ask(), Math.min(waitMs, LONGEST_WAIT_MS)).unref();
  }

  async #ask(): Promise<void> {
    this.#isAsking = true;
    const askedAt = performance.now();
    try {
      const ended = await this.#sql.query<{ id: string }>(
        `with ended as (
           select id, status from unnest($1::text::bigint[]) id, txid_status(id) status
           where status is distinct from 'in progress'
         ) ${asJson("select id::text, case when status = 'committed' then pg_notify($2::text, '')::text end from ended")}`,
        [arrayOf([...this.#open]), this.#channel],
      );
      for (const { id } of ended) this.#open.delete(id);
      const pauseMs = LEAST_PAUSE_MS + PAUSE_MS_EACH * Math.max(0, ended.length - 1);
      this.#pausedUntil = askedAt + Math.min(pauseMs, LONGEST_PAUSE_MS);
    } catch {
      // A relay also looks each second, and it is the one to report a database that fails.
      this.#open.clear();
    }
    this.#isAsking = false;
    this.#plan();
  }
}
