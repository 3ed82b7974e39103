import { setImmediate as nextTurn } from 'node:timers/promises';
import { onAbort } from '@rhea-jms/flow';
import { DecodedSend, type JmsError } from 'rhea-jms';
import type { Room, Row } from './outbox-table';
import type { RelaySessions } from './relay-sessions';
import { isGroup } from './tables';

const MAX_ROWS = 2000;
const MAX_BYTES = 16 * 2 ** 20;
/** A destination that answers no send for this long is stalled. Its rows then leave their room to the others. */
const STALLED_AFTER_MS = 1000;
/** How many windows all rows may fill, the stalled ones included. */
const MAX_WINDOWS = 4;
/** So many sends begin in one turn of the event loop, so that the database, the broker and the application work meanwhile. */
const SENDS_PER_TURN = 200;
/** A group sends one row at a time, so more would only take the others' room. */
const MAX_ROWS_OF_GROUP = 400;
/** While their groups go on, confirmed rows are deleted so many at once. That is when a group has room for its next fetch. */
const CONFIRMED_AT_ONCE = MAX_ROWS_OF_GROUP / 2;

/** The rows held for one destination. */
interface Load {
  rows: number;
  bytes: number;
  unconfirmed: number;
  movedAt: number;
}

/** A row behind another of its group. */
interface Waiting {
  readonly row: Row;
  readonly send: Uint8Array | DecodedSend;
}

/** Decoding many rows together is quicker than decoding each between a confirmation and the next send. */
function decodedAhead(row: Row): Waiting {
  try {
    return { row, send: new DecodedSend(row.send) };
  } catch {
    // It fails again in its turn, and is then refused like any other.
    return { row, send: row.send };
  }
}

/**
 * The rows that a relay has fetched, until their outcomes are in the table. They go out together, except that a group
 * has one unconfirmed message at a time: the broker could refuse one and take the next.
 */
export class SendWindow {
  readonly confirmed: Row[] = [];
  readonly refused: { readonly row: Row; readonly error: JmsError }[] = [];
  readonly #sessions: RelaySessions;
  readonly #onOutcome: () => void;
  readonly #abandoned = new AbortController();
  readonly #ids = new Set<number>();
  readonly #loads = new Map<string, Load>();
  readonly #lines = new Map<string, { rows: number; bytes: number }>();
  /** For each group with an unconfirmed or refused message, the rows behind it. */
  readonly #groups = new Map<string, Waiting[]>();
  /** Rows that wait only for their turn of the event loop. */
  readonly #due: Row[] = [];
  #confirmations = 0;
  #closed = false;

  constructor(sessions: RelaySessions, onOutcome: () => void) {
    this.#sessions = sessions;
    this.#onOutcome = onOutcome;
    // The sends share this watch of the signal, where each would otherwise add a listener and remove it.
    onAbort(this.#abandoned.signal, () => this.close());
  }

  get isSending(): boolean {
    return [...this.#loads.values()].some((load) => load.unconfirmed > 0);
  }

  /** A destination that has answered no send for so long. */
  stalledFor(ms: number): string | undefined {
    const since = performance.now() - ms;
    return [...this.#loads].find(([, { unconfirmed, movedAt }]) => unconfirmed > 0 && movedAt < since)?.[0];
  }

  /** What it has room for. Nothing while it is over half full, since a few large fetches cost less than many small. */
  room(): Room | undefined {
    const stalledSince = performance.now() - STALLED_AFTER_MS;
    const exceptDestinations: string[] = [];
    let [rows, bytes, allBytes] = [MAX_ROWS, MAX_BYTES, 0];
    for (const [destination, load] of this.#loads) {
      allBytes += load.bytes;
      if (load.movedAt >= stalledSince) [rows, bytes] = [rows - load.rows, bytes - load.bytes];
      // With none unconfirmed, its rows only wait in the groups of a stalled one.
      else if (load.unconfirmed > 0) exceptDestinations.push(destination);
    }
    if (rows < MAX_ROWS / 2 || bytes < MAX_BYTES / 2) return undefined;
    if (this.#ids.size >= MAX_WINDOWS * MAX_ROWS || allBytes >= MAX_WINDOWS * MAX_BYTES) return undefined;
    return { rows, bytes, exceptIds: [...this.#ids], exceptDestinations };
  }

  /** How many rows to ask of the first `lines`. Groups share half the window, so a new one soon finds room. */
  sharesOf(lines: ReadonlySet<string>, room: Room): Map<string, number> {
    const [rows, bytes] = [Math.ceil(MAX_ROWS / 2 / lines.size), MAX_BYTES / 2 / lines.size];
    const shares = new Map<string, number>();
    let left = room.rows;
    for (const line of lines) {
      if (left === 0) break;
      const held = this.#lines.get(line) ?? { rows: 0, bytes: 0 };
      const most = isGroup(line) ? Math.min(rows, MAX_ROWS_OF_GROUP) : 2 * rows;
      if (held.rows > most / 2 || held.bytes > bytes) continue;
      const share = Math.min(most - held.rows, left);
      shares.set(line, share);
      left -= share;
    }
    return shares;
  }

  add(rows: readonly Row[]): void {
    if (this.#closed) return;
    const wasIdle = this.#due.length === 0;
    for (const row of rows) this.#hold(row);
    if (wasIdle) void this.#sendDue();
  }

  #hold(row: Row): void {
    this.#ids.add(row.id);
    const load = this.#loads.get(row.destination) ?? { rows: 0, bytes: 0, unconfirmed: 0, movedAt: performance.now() };
    this.#loads.set(row.destination, load);
    load.rows++;
    load.bytes += row.send.length;
    const line = this.#lines.get(row.line) ?? { rows: 0, bytes: 0 };
    this.#lines.set(row.line, line);
    line.rows++;
    line.bytes += row.send.length;
    const behind = row.groupId === null ? undefined : this.#groups.get(row.groupId);
    if (behind) return void behind.push(decodedAhead(row));
    if (row.groupId !== null) this.#groups.set(row.groupId, []);
    this.#due.push(row);
  }

  async #sendDue(): Promise<void> {
    while (!this.#closed) {
      for (const row of this.#due.splice(0, SENDS_PER_TURN)) void this.#send(row, row.send);
      if (this.#due.length === 0) return;
      await nextTurn();
    }
  }

  /** For a confirmed row that is out of the table. */
  forget(row: Row): void {
    this.#ids.delete(row.id);
    const load = this.#loads.get(row.destination) as Load;
    load.bytes -= row.send.length;
    if (--load.rows === 0) this.#loads.delete(row.destination);
    const line = this.#lines.get(row.line) as { rows: number; bytes: number };
    line.bytes -= row.send.length;
    if (--line.rows === 0) this.#lines.delete(row.line);
  }

  /** For a refused row, once the table holds its group back. */
  forgetWithGroup(row: Row): void {
    this.forget(row);
    if (row.groupId === null) return;
    for (const behind of this.#groups.get(row.groupId) ?? []) this.forget(behind.row);
    this.#groups.delete(row.groupId);
  }

  /** Begins no more sends. */
  close(): void {
    this.#closed = true;
  }

  /** Also gives up on the unconfirmed ones, whose rows stay in the table as they are. */
  abandon(): void {
    this.#abandoned.abort();
  }

  async #send(row: Row, send: Waiting['send']): Promise<void> {
    const { signal } = this.#abandoned;
    const load = this.#loads.get(row.destination) as Load;
    if (load.unconfirmed++ === 0) load.movedAt = performance.now();
    let groupGoesOn = false;
    try {
      await this.#sessions.send(row.destination, send, { signal });
      this.confirmed.push(row);
      groupGoesOn = row.groupId !== null && this.#sendNextOf(row.groupId);
    } catch (error) {
      if (!signal.aborted) this.refused.push({ row, error: error as JmsError });
    }
    load.unconfirmed--;
    load.movedAt = performance.now();
    if (!groupGoesOn || ++this.#confirmations % CONFIRMED_AT_ONCE === 0) this.#onOutcome();
  }

  #sendNextOf(groupId: string): boolean {
    const next = this.#groups.get(groupId)?.shift();
    if (next === undefined) this.#groups.delete(groupId);
    else if (!this.#closed) void this.#send(next.row, next.send);
    return next !== undefined && !this.#closed;
  }
}
