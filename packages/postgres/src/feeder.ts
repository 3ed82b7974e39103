import type { Fetched, OutboxTable, Room, Row } from './outbox-table';
import type { SendWindow } from './send-window';
import { NoAnswerError, STATEMENT_TIMEOUT_MS } from './sql';
import { UnseenIds } from './unseen-ids';

const NEW_ROWS_AT_ONCE = 5000;
const SWEPT_LINES_AT_ONCE = 500;
/** With so many lines to fetch from, it looks for no more. */
const ENOUGH_LINES = 4000;
/** Few, so that a great many refused rows leave room for new ones. */
const RETRIES_AT_ONCE = 200;
const FIRST_FETCH_BYTES = 2 ** 20;
/** On a slow network a fetch shrinks to take about this long, since the lease is renewed only between fetches. */
const FETCH_MS = 500;

/**
 * Fills a window from the table, line by line, so that what waits in one line costs the others nothing. It finds the
 * lines by reading each new id once. A slow sweep over all lines finds the rest: a transaction that was open for long, or a
 * group whose refused row has been deleted. Neither bears on order, since a fetch always begins at a line's oldest row.
 */
export class Feeder {
  readonly #table: OutboxTable;
  readonly #window: SendWindow;
  readonly #unseen = new UnseenIds();
  /** Those that may have rows to send, in the order of their turns. */
  readonly #lines = new Set<string>();
  #sweptTo = '';
  #mayHaveNewRows = true;
  #mayHaveRetries = false;
  #mustSweep = true;
  #fetchBytes = FIRST_FETCH_BYTES;
  #fetchTimeoutMs = STATEMENT_TIMEOUT_MS;

  constructor(table: OutboxTable, window: SendWindow) {
    this.#table = table;
    this.#window = window;
  }

  expectRows(): void {
    this.#mayHaveNewRows = true;
  }

  expectAnything(hasRefusedRows: boolean): void {
    this.#mayHaveNewRows = this.#mustSweep = true;
    this.#mayHaveRetries = hasRefusedRows;
  }

  /** For a refused row that has gone out after all. */
  expectRowsBehind({ line }: Row): void {
    this.#lines.add(line);
  }

  /** Says whether there is more to do at once. */
  async feed(): Promise<boolean> {
    const room = this.#window.room();
    if (room === undefined) return false;
    // Each is cleared before its statement, which may be too early for a commit that is announced meanwhile.
    if (this.#mayHaveRetries) {
      this.#mayHaveRetries = false;
      const limits = { ...room, rows: RETRIES_AT_ONCE };
      const { rows, isCut } = await this.#fetch(limits, (...args) => this.#table.fetchRetries(...args));
      this.#mayHaveRetries ||= isCut || rows.length === RETRIES_AT_ONCE;
    }
    if (this.#mayHaveNewRows && this.#lines.size < ENOUGH_LINES) await this.#findNewRows();
    if (this.#mustSweep && this.#lines.size < ENOUGH_LINES) await this.#sweep(room);
    await this.#fetchLines();
    const mayFindLines = (this.#mayHaveNewRows || this.#mustSweep) && this.#lines.size < ENOUGH_LINES;
    return this.#nextFetch() !== undefined || mayFindLines || this.#mayHaveRetries;
  }

  async #findNewRows(): Promise<void> {
    this.#mayHaveNewRows = false;
    const { ids, lines } = await this.#table.rowsIn(this.#unseen.ranges(performance.now()), NEW_ROWS_AT_ONCE);
    this.#unseen.see(ids, performance.now());
    for (const line of lines) this.#lines.add(line);
    this.#mayHaveNewRows ||= ids.length === NEW_ROWS_AT_ONCE;
  }

  async #sweep({ exceptDestinations }: Room): Promise<void> {
    const heads = await this.#table.linesAfter(this.#sweptTo, SWEPT_LINES_AT_ONCE);
    const known = this.#lines.size;
    for (const { line, destination, refused } of heads)
      if (!refused && !exceptDestinations.includes(destination)) this.#lines.add(line);
    this.#sweptTo = heads[SWEPT_LINES_AT_ONCE - 1]?.line ?? '';
    // It hurries while it finds what the ids would not, as after a stalled destination has come back.
    this.#mustSweep = this.#sweptTo !== '' && this.#lines.size > known && !this.#mayHaveNewRows;
  }

  #nextFetch(): { room: Room; wanted: Map<string, number> } | undefined {
    const room = this.#window.room();
    const wanted = room && this.#window.sharesOf(this.#lines, room);
    return room && wanted?.size ? { room, wanted } : undefined;
  }

  /** A line that gave all that was asked of it goes to the back, and any other is done. */
  async #fetchLines(): Promise<void> {
    const next = this.#nextFetch();
    if (next === undefined) return;
    const { room, wanted } = next;
    const { rows, isCut } = await this.#fetch(room, (...args) => this.#table.fetch(wanted, ...args));
    const counts = new Map<string, number>();
    for (const { line } of rows) counts.set(line, (counts.get(line) ?? 0) + 1);
    for (const [line, most] of wanted) {
      if (isCut && !counts.has(line)) continue;
      this.#lines.delete(line);
      if (isCut || counts.get(line) === most) this.#lines.add(line);
    }
  }

  async #fetch(room: Room, fetch: (room: Room, timeoutMs: number) => Promise<Fetched>): Promise<Fetched> {
    const [began, bytes] = [performance.now(), Math.min(room.bytes, this.#fetchBytes)];
    const fetched = await fetch({ ...room, bytes }, this.#fetchTimeoutMs).catch((error) => {
      // Next time it asks for one row, and gives that longer.
      if (error instanceof NoAnswerError) [this.#fetchBytes, this.#fetchTimeoutMs] = [1, 2 * this.#fetchTimeoutMs];
      throw error;
    });
    const tookMs = performance.now() - began;
    const got = fetched.rows.reduce((sum, { send }) => sum + send.length, 0);
    if (fetched.isCut) this.#fetchBytes = Math.ceil(got * Math.min(2, FETCH_MS / tookMs));
    if (got > 0) this.#fetchTimeoutMs = Math.max(STATEMENT_TIMEOUT_MS, 2 * tookMs);
    this.#window.add(fetched.rows);
    return fetched;
  }
}
