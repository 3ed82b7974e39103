import { arrayOf, asJson } from './driver';
import type { Sql } from './sql';
import { IN_LINE, LINE, type Tables } from './tables';
import type { IdRange } from './unseen-ids';

export interface Row {
  readonly id: number;
  readonly messageId: string;
  readonly destination: string;
  readonly groupId: string | null;
  /** See {@link LINE}. */
  readonly line: string;
  readonly attempts: number;
  readonly send: Uint8Array;
}

export interface Refusal {
  readonly row: Row;
  readonly error: string;
  readonly retryInMs: number;
}

/** The limits of one fetch. */
export interface Room {
  readonly rows: number;
  /** The row that passes this is the last. */
  readonly bytes: number;
  readonly exceptIds: readonly number[];
  readonly exceptDestinations: readonly string[];
}

export interface Fetched {
  readonly rows: Row[];
  /** Whether the limit on bytes may have left rows out. */
  readonly isCut: boolean;
}

/** A crash of the database may undo such a statement. That only sends some messages again, and it saves a disk flush. */
export const WITHOUT_FLUSH = "from set_config('synchronous_commit', 'off', true)";

/**
 * A parameter whose value the planner does not see. An outbox is mostly empty, and so are its statistics when a backlog
 * comes: told how many rows are wanted, PostgreSQL would read and sort the whole table, where now it follows an index.
 */
const hidden = (place: number, type: string) => `(select $${place}::text::${type})`;

/** Reads and settles the rows. Each statement stands alone, so the relay holds no transaction while the broker is slow. */
export class OutboxTable {
  readonly #sql: Sql;
  readonly #outbox: string;
  readonly #schedule: string;

  constructor(sql: Sql, { outbox, schedule }: Tables) {
    this.#sql = sql;
    this.#outbox = outbox;
    this.#schedule = schedule;
  }

  /** The first rows in `ranges`, with their lines. */
  async rowsIn(ranges: readonly IdRange[], most: number): Promise<{ ids: number[]; lines: string[] }> {
    const [found] = await this.#sql.query<{ ids: number[] | null; lines: string[] | null }>(
      asJson(`select array_agg(id order by id) as ids, array_agg(line order by id) as lines from (
         select id, line from unnest(${hidden(1, 'bigint[]')}, ${hidden(2, 'bigint[]')}) ranges (low, high), lateral (
           select id, ${LINE} as line from ${this.#outbox} where id between low and high
           order by id limit ${hidden(3, 'integer')}
         ) in_range limit ${hidden(3, 'integer')}
       ) first_rows`),
      [arrayOf(ranges.map(([from]) => from)), arrayOf(ranges.map(([, to]) => to)), String(most)],
    );
    return { ids: found?.ids ?? [], lines: found?.lines ?? [] };
  }

  /** The next lines in the order of their names. It reads only the first row of each. */
  linesAfter(line: string, most: number): Promise<{ line: string; destination: string; refused: boolean }[]> {
    const headAfter = (previous: string) =>
      `(select ${LINE} as line, destination, retry_at is not null as refused from ${this.#outbox}
        where ${IN_LINE} and ${LINE} > ${previous} order by ${LINE}, retry_at is null, id limit 1) head`;
    return this.#sql.query(
      `with recursive heads as (
         select head.* from ${headAfter(hidden(1, 'text'))}
         union all select head.* from heads, lateral ${headAfter('heads.line')}
       ) ${asJson(`select * from heads limit ${most}`)}`,
      [line],
    );
  }

  /**
   * So many of the oldest rows of each line. It keeps no position, so a row that commits late is not overtaken. A line
   * ends at a refused row, and at one for an excepted destination.
   */
  fetch(wanted: ReadonlyMap<string, number>, room: Room, timeoutMs: number): Promise<Fetched> {
    // With `=` in place of `between`, the primary key would give the order too, and might be taken.
    return this.#fetch(
      `select in_line.* from unnest(${hidden(4, 'text[]')}, ${hidden(5, 'integer[]')}) wanted (line, most), lateral (
         select *, row_number() over turn as place,
           bool_or(retry_at is not null or destination = any($2::text::text[])) over turn as is_held
         from (
           select * from ${this.#outbox} where ${IN_LINE} and ${LINE} between line and line
             and (retry_at is not null or id not in (select unnest($1::text::bigint[])))
           order by ${LINE}, retry_at is null, id limit most
         ) oldest window turn as (order by retry_at is null, id)
       ) in_line where not is_held`,
      room,
      [arrayOf([...wanted.keys()]), arrayOf([...wanted.values()])],
      timeoutMs,
    );
  }

  /** Refused rows whose wait is over. */
  fetchRetries(room: Room, timeoutMs: number): Promise<Fetched> {
    return this.#fetch(
      `select *, 1 as place from ${this.#outbox}
       where retry_at <= now() and id not in (select unnest($1::text::bigint[])) and destination <> all($2::text::text[])
       order by retry_at, id limit ${hidden(4, 'integer')}`,
      room,
      [String(room.rows)],
      timeoutMs,
    );
  }

  /** The lines take turns at the bytes, so that one of large messages leaves some to the others. */
  async #fetch(candidates: string, room: Room, values: string[], timeoutMs: number): Promise<Fetched> {
    const found = await this.#sql.query<Omit<Row, 'send'> & { send: string }>(
      asJson(`select id, message_id as "messageId", destination, group_id as "groupId", ${LINE} as line, attempts,
         encode(send, 'base64') as send
       from (
         select *, sum(octet_length(send)) over (order by place, id) - octet_length(send) as bytes_before
         from (${candidates}) candidates
       ) counted where bytes_before < $3::text::bigint`),
      [arrayOf(room.exceptIds), arrayOf(room.exceptDestinations), String(room.bytes), ...values],
      timeoutMs,
    );
    const rows = found.map((row) => Object.assign(row, { send: Buffer.from(row.send, 'base64') }));
    const bytes = rows.reduce((sum, { send }) => sum + send.length, 0);
    return { rows: rows.sort((a, b) => a.id - b.id), isCut: bytes >= room.bytes };
  }

  async remove(rows: readonly Row[]): Promise<void> {
    await this.#sql.query(
      `with removed as (delete from ${this.#outbox} where id = any(${hidden(1, 'bigint[]')}::bigint[]))
       ${asJson(`select ${WITHOUT_FLUSH}`)}`,
      [arrayOf(rows.map(({ id }) => id))],
    );
  }

  async postpone(refusals: readonly Refusal[]): Promise<void> {
    await this.#sql.query(
      `with postponed as (
         update ${this.#outbox} o
         set attempts = attempts + 1, last_error = error, retry_at = now() + wait_ms * interval '1 ms'
         from unnest($1::text::bigint[], $2::text::text[], $3::text::integer[]) refusal (id, error, wait_ms)
         where o.id = refusal.id
       ) ${asJson('select')}`,
      [
        arrayOf(refusals.map(({ row }) => row.id)),
        arrayOf(refusals.map(({ error }) => error.replaceAll('\0', ' '))),
        arrayOf(refusals.map(({ retryInMs }) => retryInMs)),
      ],
    );
  }

  /**
   * Moves scheduled rows that are due, by both clocks, into the outbox. It passes over a row that a cancel has locked,
   * and a cancel that comes later finds none. Relays take turns, so that rows keep the order of their times.
   */
  async releaseDue(most: number): Promise<{ released: number; nextInMs: number | null }> {
    const columns = 'message_id, destination, group_id, send';
    const now = 'least(now(), to_timestamp($1::text::float8 / 1000))';
    const [result] = await this.#sql.query<{ released: number; nextInMs: number | null }>(
      `with due as (
         delete from ${this.#schedule} where id = any(array(
           select id from ${this.#schedule} where due_at <= ${now}
             and (select pg_try_advisory_xact_lock(hashtext('rhea-jms'), $3::text::regclass::oid::integer))
           order by due_at, id limit ${hidden(2, 'integer')} for update skip locked
         )) returning *
       ), released as (
         insert into ${this.#outbox} (created_at, ${columns}) select due_at, ${columns} from due order by due_at, id
       ) ${asJson(`select (select count(*) from due) as released, (
           select extract(epoch from due_at - ${now}) * 1000 from ${this.#schedule} where due_at > ${now}
           order by due_at limit 1
         ) as "nextInMs"`)}`,
      [String(Date.now()), String(most), this.#schedule],
    );
    return result as NonNullable<typeof result>;
  }

  async stats(): Promise<{ pending: number; failing: number; oldestMs: number }> {
    const [stats] = await this.#sql.query<{ pending: number; failing: number; oldestMs: number }>(
      asJson(`select count(*) as pending, count(retry_at) as failing,
         coalesce(round(extract(epoch from clock_timestamp() - min(created_at)) * 1000), 0) as "oldestMs"
       from (
         select created_at, retry_at from ${this.#outbox}
         union all select due_at, null from ${this.#schedule} where due_at <= now()
       ) waiting`),
    );
    return stats as NonNullable<typeof stats>;
  }
}
