import { randomUUID } from 'node:crypto';
import { IllegalStateError, type PreparedSend } from 'rhea-jms';
import type { Announcer } from './announcer';
import { arrayOf, asJson, ignore, type Queryable, rowsOf } from './driver';
import { keyOf, type Tables } from './tables';

/** A send, a scheduled send if it has `dueAt`, or with only a key the cancelling of one. */
export interface Change {
  readonly send?: PreparedSend;
  readonly schemaCheck?: Promise<void> | undefined;
  readonly dueAt?: number | undefined;
  readonly key?: string | undefined;
}

interface Batch {
  /** Absent once it takes no more. A send that its schema refuses gives nothing. */
  changes: (Change | Promise<Change | undefined>)[] | undefined;
  /** For each change, whether it cancelled a message. */
  readonly written: Promise<boolean[]>;
}

const COLUMNS = 'message_id, destination, group_id, send';
/** The session's setting that lists the marks of unwritten batches. A rollback undoes a change of it, as of a row. */
const MARKS = "'rhea_jms.batches'";

/**
 * Writes in the order of the calls. A statement that is issued in its call's own turn comes before any later ROLLBACK.
 * Calls that must wait, for an earlier one or for a schema, form a batch, since pg deprecates a queue of statements. A
 * batch leaves a mark in its first call's turn, and is written only if no rollback has removed that mark.
 */
export class RowWriter {
  readonly #tables: Tables;
  readonly #announcer: Announcer;
  /** By client: the latest write, until it has settled. */
  readonly #latest = new WeakMap<object, Batch>();

  constructor(tables: Tables, announcer: Announcer) {
    this.#tables = tables;
    this.#announcer = announcer;
  }

  /** Says whether the change cancelled a message. */
  async add(client: Queryable<unknown>, change: Change): Promise<boolean> {
    const [latest, { schemaCheck }] = [this.#latest.get(client), change];
    if (!latest && !schemaCheck) {
      const { written } = this.#follow(client, { changes: undefined, written: this.#write(client, [change]) });
      return (await written)[0] as boolean;
    }
    const { changes = [], written } = latest?.changes ? latest : this.#follow(client, this.#begin(client, latest));
    const place = changes.push(schemaCheck?.then(() => change, ignore as () => undefined) ?? change) - 1;
    const [results] = await Promise.all([written, schemaCheck]);
    return results[place] as boolean;
  }

  #follow(client: Queryable<unknown>, batch: Batch): Batch {
    this.#latest.set(client, batch);
    const forget = () => this.#latest.get(client) === batch && this.#latest.delete(client);
    batch.written.then(forget, forget);
    return batch;
  }

  #begin(client: Queryable<unknown>, previous: Batch | undefined): Batch {
    const [mark, changes] = [randomUUID(), [] as NonNullable<Batch['changes']>];
    const leaveMark = async () =>
      client.query(`select set_config(${MARKS}, concat(current_setting(${MARKS}, true), $1::text), false)`, [mark]);
    // A later call may belong to another transaction or savepoint, and needs a mark of its own.
    const marked = leaveMark().finally(() => {
      batch.changes = undefined;
    });
    const write = async () => {
      await Promise.allSettled([marked, previous?.written]);
      await marked;
      return this.#write(client, await Promise.all(changes), mark);
    };
    const batch: Batch = { changes, written: write() };
    return batch;
  }

  async #write(
    client: Queryable<unknown>,
    changes: readonly (Change | undefined)[],
    mark?: string,
  ): Promise<boolean[]> {
    const made = changes.filter((change) => change !== undefined);
    const lastOfKey = new Map(made.map((change) => [change.key, change]));
    const rows = made.filter((change) => change.send && (!change.key || lastOfKey.get(change.key) === change));
    const cancels = made.flatMap(({ send, key }) => (send ? [] : keyOf(key as string)));
    const waiting = new Set(await this.#run(client, rows, cancels, mark));
    // What each cancel would have found, had the changes been made one by one.
    return changes.map((change) => {
      if (change?.key === undefined) return false;
      if (!change.send) return waiting.delete(keyOf(change.key));
      waiting.add(keyOf(change.key));
      return false;
    });
  }

  /** Gives the keys that it has cancelled. All bodies go in one parameter, so any number of rows fit in the statement. */
  async #run(
    client: Queryable<unknown>,
    changes: readonly Change[],
    cancels: readonly string[],
    mark: string | undefined,
  ): Promise<string[]> {
    const { outbox, schedule } = this.#tables;
    let offset = 1;
    const rows = changes.map(({ send, dueAt, key }) => {
      const { messageId, destination, groupId, bytes } = send as PreparedSend;
      const to = `${destination.kind} ${keyOf(destination.name)}`;
      offset += bytes.length;
      return [
        keyOf(messageId),
        to,
        groupId ? keyOf(groupId) : null,
        offset - bytes.length,
        bytes.length,
        dueAt,
        key && keyOf(key),
      ];
    });
    const bodies = Buffer.concat(changes.map(({ send }) => (send as PreparedSend).bytes));
    const values = [JSON.stringify(rows), bodies, mark ?? ''];
    // A role that only sends needs no right on the schedule.
    const usesSchedule = cancels.length > 0 || changes.some(({ dueAt }) => dueAt !== undefined);
    // Counting the cancelled rows makes their deletion come first.
    const ofSchedule = `, cancelled as (
         delete from ${schedule} where key = any($4::text::text[]) and (table stands) returning key
       ), scheduled as (
         insert into ${schedule} (key, due_at, ${COLUMNS}) select key, due_at, ${COLUMNS} from given
         where due_at is not null and (select count(*) from cancelled) >= 0 order by place
         on conflict (key) do update set (due_at, ${COLUMNS}) = (excluded.due_at, ${COLUMNS.replace(/\w+/g, 'excluded.$&')})
       )`;
    const result = await client.query(
      `with stands as materialized (
         select case when $3::text = '' then true when strpos(current_setting(${MARKS}, true), $3::text) > 0
           then set_config(${MARKS}, replace(current_setting(${MARKS}), $3::text, ''), false) is not null else false end
       ), given as not materialized (
         select place, item->>0 as message_id, item->>1 as destination, item->>2 as group_id,
           substr($2::bytea, (item->>3)::integer, (item->>4)::integer) as send,
           to_timestamp((item->>5)::float8 / 1000) as due_at, item->>6 as key
         from jsonb_array_elements($1::text::jsonb) with ordinality items (item, place) where (table stands)
       ), sent as (
         insert into ${outbox} (${COLUMNS}) select ${COLUMNS} from given where due_at is null order by place
       )${usesSchedule ? ofSchedule : ''}
       ${asJson(`select txid_current()::text as id, (table stands) as stands${usesSchedule ? ', array(table cancelled) as keys' : ''}`)}`,
      usesSchedule ? [...values, arrayOf(cancels)] : values,
    );
    // A plain send needs no result, so the client's `query` may give anything.
    if (!usesSchedule && !hasRows(result)) return [];
    const [{ id, stands, keys = [] }] = rowsOf(result) as [{ id: string; stands: boolean; keys?: string[] }];
    if (!stands) throw new IllegalStateError('The transaction was rolled back, so the outbox has written nothing.');
    if (changes.some(({ dueAt }) => dueAt === undefined)) this.#announcer.watch(id);
    return keys;
  }
}

function hasRows(result: unknown): boolean {
  const rows = (result as { rows?: unknown } | undefined)?.rows ?? result;
  return Array.isArray(rows) && rows[0]?.json !== undefined;
}
