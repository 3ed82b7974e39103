import type { PreparedSend } from 'rhea-jms';
import type { Listening, Queryable, Sql } from './database';
import { keyOf, type Tables } from './tables';

export interface Row {
  readonly id: string;
  readonly messageId: string;
  readonly destination: string;
  readonly groupId: string | null;
  readonly attempts: number;
  readonly send: Uint8Array;
}

export interface Refusal {
  readonly row: Row;
  readonly error: string;
  readonly retryInMs: number;
}

/** Which rows to fetch. */
export interface Wanted {
  /** Whether refused rows whose wait is over, or else rows that have not been tried. */
  readonly retries: boolean;
  readonly rows: number;
  /** The row that passes this is the last. */
  readonly bytes: number;
  readonly exceptIds: readonly string[];
  readonly exceptDestinations: readonly string[];
}

const CHANNEL = 'rhea_jms_outbox';
const LEASE_FREE = 'free';
const COLUMNS = 'message_id, destination, group_id, send';
/** Each takes four parameters, and some drivers allow a statement 32,767. */
const ROWS_PER_INSERT = 8000;

/** A crash of the database may undo such a statement. That only sends some messages again, and it saves a disk flush. */
const WITHOUT_FLUSH = "from set_config('synchronous_commit', 'off', true)";

/** Every statement on the outbox. Each stands alone, so that the relay holds no transaction while the broker is slow. */
export class OutboxTable {
  readonly #sql: Sql;
  readonly #outbox: string;
  readonly #lease: string;

  constructor(sql: Sql, { outbox, lease }: Tables) {
    this.#sql = sql;
    this.#outbox = outbox;
    this.#lease = lease;
  }

  get canListen(): boolean {
    return this.#sql.canListen;
  }

  /** Every statement is with the driver before the first is answered. */
  async insert(client: Queryable<unknown>, sends: readonly PreparedSend[]): Promise<void> {
    const statements = [];
    for (let at = 0; at < sends.length; at += ROWS_PER_INSERT)
      statements.push(this.#insertAtOnce(client, sends.slice(at, at + ROWS_PER_INSERT)));
    await Promise.all(statements);
  }

  /** PostgreSQL holds the notification back until the commit. */
  async #insertAtOnce(client: Queryable<unknown>, sends: readonly PreparedSend[]): Promise<void> {
    const values: unknown[] = [];
    const text = (value: string | null) => `$${values.push(value)}::text`;
    const rows = sends.map(({ messageId, destination, groupId, bytes }, place) => {
      const keys = [
        keyOf(messageId),
        `${destination.kind} ${keyOf(destination.name)}`,
        groupId ? keyOf(groupId) : null,
      ];
      return `(${place}, ${keys.map(text)}, $${values.push(bytes)}::bytea)`;
    });
    await client.query(
      `insert into ${this.#outbox} (${COLUMNS}) select ${COLUMNS}
       from (values ${rows}) given (place, ${COLUMNS}), pg_notify('${CHANNEL}', '') order by place`,
      values,
    );
  }

  listen(notified: (news: 'rows' | 'lease') => void, lost: () => void): Promise<Listening> {
    return this.#sql.listen(CHANNEL, (payload) => notified(payload === LEASE_FREE ? 'lease' : 'rows'), lost);
  }

  /**
   * It keeps no position, but begins at the oldest row each time, so a transaction that commits late is not missed.
   * A refused row holds back its group. So does a row for an excepted destination, or later ones would overtake it.
   */
  async fetch(wanted: Wanted): Promise<{ rows: Row[]; more: boolean }> {
    const { retries, rows, bytes, exceptIds, exceptDestinations } = wanted;
    const groupHasNo = (condition: string) =>
      `(group_id is null or not exists (select from ${this.#outbox} where group_id = o.group_id and ${condition}))`;
    const conditions = ['id <> all($1::bigint[])', 'destination <> all($2::text[])'];
    if (retries) conditions.push('retry_at <= now()');
    else conditions.push('retry_at is null', groupHasNo('retry_at is not null'));
    if (!retries && exceptDestinations.length > 0) conditions.push(groupHasNo('destination = any($2::text[])'));
    const [order, last] = retries ? ['retry_at, id', 'walk.retry_at, walk.id'] : ['id', 'walk.id'];
    const first = (after: string) =>
      `(select id, retry_at, message_id, destination, group_id, attempts, send from ${this.#outbox} o
        where ${after} and ${conditions.join(' and ')} order by ${order} limit 1) found`;
    // It walks the index row by row. An outbox is mostly empty, and so are its statistics when a backlog comes: asked
    // for many rows at once, PostgreSQL would then read the whole table for each fetch.
    const found = await this.#sql.query<Row & { full: boolean }>(
      `with recursive walk as (
         select found.*, 1 as place, octet_length(found.send)::bigint as bytes from ${first('true')}
         union all
         select found.*, place + 1, bytes + octet_length(found.send)
         from walk, lateral ${first(`(${order}) > (${last})`)} where place < $3 and bytes < $4
       )
       select id::text, message_id as "messageId", destination, group_id as "groupId", attempts, send,
         place >= $3 or bytes >= $4 as full
       from walk order by place`,
      [exceptIds, exceptDestinations, rows, bytes],
    );
    return { rows: found, more: found.at(-1)?.full ?? false };
  }

  async remove(rows: readonly Row[]): Promise<void> {
    await this.#sql.query(
      `delete from ${this.#outbox} where id = any($1::bigint[]) and exists (select ${WITHOUT_FLUSH})`,
      [rows.map(({ id }) => id)],
    );
  }

  async postpone(refusals: readonly Refusal[]): Promise<void> {
    await this.#sql.query(
      `update ${this.#outbox} o
       set attempts = attempts + 1, last_error = error, retry_at = now() + wait_ms * interval '1 ms'
       from unnest($1::bigint[], $2::text[], $3::integer[]) refusal(id, error, wait_ms) where o.id = refusal.id`,
      [
        refusals.map(({ row }) => row.id),
        refusals.map(({ error }) => error.replaceAll('\0', ' ')),
        refusals.map(({ retryInMs }) => retryInMs),
      ],
    );
  }

  /** Takes or renews the right to send, by the database's clock. Says whether `relay` has it. */
  async lease(relay: string, forMs: number): Promise<boolean> {
    const taken = await this.#sql.query(
      `insert into ${this.#lease} as lease select 1, $1::text, now() + $2 * interval '1 ms' ${WITHOUT_FLUSH}
       on conflict (id) do update set relay = excluded.relay, expires_at = excluded.expires_at
       where lease.relay = excluded.relay or lease.expires_at < now() returning 1`,
      [relay, forMs],
    );
    return taken.length > 0;
  }

  async endLease(relay: string): Promise<void> {
    await this.#sql.query(
      `with ended as (delete from ${this.#lease} where relay = $1 returning 1)
       select 1 from ended, pg_notify('${CHANNEL}', '${LEASE_FREE}')`,
      [relay],
    );
  }

  async stats(): Promise<{ pending: number; failing: number; oldestMs: number }> {
    const [stats] = await this.#sql.query<Record<string, number>>(
      `select count(*)::float8 as pending, count(retry_at)::float8 as failing,
         round(extract(epoch from clock_timestamp() - min(created_at)) * 1000)::float8 as oldest from ${this.#outbox}`,
    );
    return { pending: stats?.pending ?? 0, failing: stats?.failing ?? 0, oldestMs: stats?.oldest ?? 0 };
  }
}
