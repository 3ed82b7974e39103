import type { PreparedSend } from 'rhea-jms';
import type { Announcer } from './announcer';
import { arrayOf, asJson, type Queryable, rowsOf } from './driver';
import { keyOf, type Tables } from './tables';

/** A send, a scheduled send if it has `dueAt`, or with only a key the cancelling of one. */
export interface Change {
  readonly send?: PreparedSend;
  readonly dueAt?: number | undefined;
  readonly key?: string | undefined;
}

interface Batch {
  /** A send that was refused gives nothing. */
  readonly changes: Promise<Change | undefined>[];
  /** For each change, whether it cancelled a message. */
  readonly written: Promise<boolean[]>;
  isOpen: boolean;
}

const COLUMNS = 'message_id, destination, group_id, send';

/**
 * Writes in the order of the calls, and those that are made together in one statement. Written one after another, the
 * last could come after the rollback of a `Promise.all` that has failed, and so be committed alone.
 */
export class RowWriter {
  readonly #tables: Tables;
  readonly #announcer: Announcer;
  readonly #latest = new WeakMap<object, Batch>();

  constructor(tables: Tables, announcer: Announcer) {
    this.#tables = tables;
    this.#announcer = announcer;
  }

  /** Settles when the whole batch has been written, or has failed. Says whether the change cancelled a message. */
  async add(client: Queryable<unknown>, change: Promise<Change>): Promise<boolean> {
    const latest = this.#latest.get(client);
    const batch = latest?.isOpen ? latest : this.#begin(client, latest);
    const place = batch.changes.push(change.catch(() => undefined)) - 1;
    return (await batch.written)[place] as boolean;
  }

  #begin(client: Queryable<unknown>, previous: Batch | undefined): Batch {
    const write = async () => {
      batch.isOpen = false;
      return this.#write(client, await Promise.all(batch.changes.splice(0)));
    };
    const batch: Batch = { changes: [], isOpen: true, written: Promise.allSettled([previous?.written]).then(write) };
    this.#latest.set(client, batch);
    return batch;
  }

  async #write(client: Queryable<unknown>, changes: readonly (Change | undefined)[]): Promise<boolean[]> {
    const made = changes.filter((change) => change !== undefined);
    const lastOfKey = new Map(made.map((change) => [change.key, change]));
    const rows = made.filter((change) => change.send && (!change.key || lastOfKey.get(change.key) === change));
    const cancels = made.flatMap(({ send, key }) => (send ? [] : keyOf(key as string)));
    const waiting = new Set(made.length > 0 ? await this.#run(client, rows, cancels) : []);
    // What each cancel would have found, had the changes been made one by one.
    return changes.map((change) => {
      if (change?.key === undefined) return false;
      if (!change.send) return waiting.delete(keyOf(change.key));
      waiting.add(keyOf(change.key));
      return false;
    });
  }

  /** Gives the keys that it has cancelled. All bodies go in one parameter, so any number of rows fit in the statement. */
  async #run(client: Queryable<unknown>, changes: readonly Change[], cancels: readonly string[]): Promise<string[]> {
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
    const values = [JSON.stringify(rows), Buffer.concat(changes.map(({ send }) => (send as PreparedSend).bytes))];
    // A role that only sends needs no right on the schedule.
    const usesSchedule = cancels.length > 0 || changes.some(({ dueAt }) => dueAt !== undefined);
    // Counting the cancelled rows makes their deletion come first.
    const ofSchedule = `, cancelled as (
         delete from ${schedule} where key = any($3::text::text[]) returning key
       ), scheduled as (
         insert into ${schedule} (key, due_at, ${COLUMNS}) select key, due_at, ${COLUMNS} from given
         where due_at is not null and (select count(*) from cancelled) >= 0 order by place
         on conflict (key) do update set (due_at, ${COLUMNS}) = (excluded.due_at, ${COLUMNS.replace(/\w+/g, 'excluded.$&')})
       )`;
    const result = await client.query(
      `with given as not materialized (
         select place, item->>0 as message_id, item->>1 as destination, item->>2 as group_id,
           substr($2::bytea, (item->>3)::integer, (item->>4)::integer) as send,
           to_timestamp((item->>5)::float8 / 1000) as due_at, item->>6 as key
         from jsonb_array_elements($1::text::jsonb) with ordinality items (item, place)
       ), sent as (
         insert into ${outbox} (${COLUMNS}) select ${COLUMNS} from given where due_at is null order by place
       )${usesSchedule ? ofSchedule : ''}
       ${asJson(`select txid_current()::text as id${usesSchedule ? ', array(table cancelled) as keys' : ''}`)}`,
      usesSchedule ? [...values, arrayOf(cancels)] : values,
    );
    // A plain send needs no result, so the client's `query` may give anything.
    if (!usesSchedule && !hasRows(result)) return [];
    const [{ id, keys = [] }] = rowsOf(result) as [{ id: string; keys?: string[] }];
    if (changes.some(({ dueAt }) => dueAt === undefined)) this.#announcer.watch(id);
    return keys;
  }
}

function hasRows(result: unknown): boolean {
  const rows = (result as { rows?: unknown } | undefined)?.rows ?? result;
  return Array.isArray(rows) && rows[0]?.json !== undefined;
}
