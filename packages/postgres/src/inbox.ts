import { callable, type Rules } from '@rhea-jms/flow';
import { ConfigurationError, type ListenerContext, type Message, MessageFormatError } from 'rhea-jms';
import { type ClientOf, type Database, databaseError, type Queryable, Sql } from './database';
import { checkArguments, checkOptions } from './options';
import { keyOf, openTables, type TableOptions, tableRules } from './tables';

/** The options of {@link openInbox}. */
export interface InboxOptions extends TableOptions {
  /** How long a message is remembered. A repeat that comes later runs again. Default: 14 days. */
  readonly retentionMs?: number | undefined;
}

/** The options of `inbox.once`. */
export interface OnceOptions<Body = unknown> {
  /** What makes two messages the same. Default: the `messageId`. */
  readonly key?: ((message: Message<Body>) => string | undefined) | undefined;
}

const DAY_MS = 86_400_000;
const PRUNE_INTERVAL_MS = 60_000;
const PRUNE_ROWS = 1000;
/** Thrown to roll back without failing. */
const DECLINED = Symbol('declined');

const inboxRules: Rules<InboxOptions> = {
  ...tableRules,
  retentionMs: {
    expected: 'a number of milliseconds from 1 to 100 years',
    accepts: (value) => typeof value === 'number' && value >= 1 && value <= 36_500 * DAY_MS,
  },
};

const onceRules: Rules<OnceOptions> = { key: callable };

/** Remembers which messages have had their effect. */
export class Inbox<Client = Queryable> {
  readonly #sql: Sql;
  readonly #table: string;
  readonly #name: string;
  readonly #retentionMs: number;
  #pruneAt = 0;

  /** @internal */
  constructor(sql: Sql, table: string, name: string, retentionMs: number) {
    this.#sql = sql;
    this.#table = table;
    this.#name = keyOf(name);
    this.#retentionMs = retentionMs;
  }

  /**
   * Makes a listener that runs `handler` in one transaction with the record of its message, and skips a message that
   * has a record. If the handler throws or declines the message, or the listener's signal aborts, it is rolled back.
   */
  once<Body = unknown>(
    handler: (message: Message<Body>, context: ListenerContext & { readonly client: Client }) => unknown,
    options: OnceOptions<Body> = {},
  ): (message: Message<Body>, context: ListenerContext) => Promise<void> {
    checkArguments('once()', arguments, 2);
    if (typeof handler !== 'function') throw new ConfigurationError('The handler of once() must be a function.');
    checkOptions('once()', options, onceRules);
    const { key = (message) => message.messageId } = options;
    // A repeat that comes while the first is at work waits here for that transaction's end.
    const record = `insert into ${this.#table} (name, message_id) values ($1, $2) on conflict do nothing returning 1`;

    return async (message, context) => {
      const id = key(message);
      if (typeof id !== 'string' || id === '') {
        throw new MessageFormatError(
          'The message has no id by which to know a repeat. Give once() a "key" that returns a string for it.',
        );
      }
      await this.pruneIfDue();
      const { session, signal } = context;
      const work = async (client: Queryable) => {
        const { rows } = await client.query(record, [this.#name, keyOf(id)]);
        if (rows.length > 0) await handler(message, { session, signal, client: client as Client });
        // It will come again, or be replayed, and a record would have it acknowledged unrun.
        if (message.declined) throw DECLINED;
      };
      await this.#sql.transaction(signal, work).catch((thrown) => {
        if (thrown !== DECLINED) throw thrown;
      });
    };
  }

  /** Listeners do it on their way, so an inbox has no timer and needs no closing. @internal */
  async pruneIfDue(): Promise<void> {
    if (performance.now() < this.#pruneAt) return;
    this.#pruneAt = performance.now() + Math.min(PRUNE_INTERVAL_MS, this.#retentionMs);
    const removed = await this.#sql
      .query(
        `delete from ${this.#table} where name = $1 and message_id = any(array(
           select message_id from ${this.#table} where name = $1 and handled_at < now() - $2 * interval '1 ms'
           limit ${PRUNE_ROWS} for update skip locked
         )) returning 1`,
        [this.#name, this.#retentionMs],
      )
      .catch((cause) => {
        throw databaseError('remove old rows of the inbox', cause);
      });
    if (removed.length === PRUNE_ROWS) this.#pruneAt = 0;
  }
}

/**
 * Opens the inbox of one consumer. `name` is the same in all its replicas, and differs from that of any other consumer
 * that may get the same messages.
 *
 * @example
 * const inbox = await openInbox(pgPool, 'billing');
 * const onMessage = inbox.once(({ body }, { client }) => client.query('insert into bills values ($1)', [body]));
 */
export async function openInbox<Db extends Database>(
  database: Db,
  name: string,
  options: InboxOptions = {},
): Promise<Inbox<ClientOf<Db>>> {
  checkArguments('openInbox()', arguments, 3);
  const sql = new Sql('openInbox()', database);
  if (!sql.hasTransactions)
    throw new ConfigurationError('openInbox() begins transactions, so it needs a pg Pool or PGlite, not one client.');
  if (typeof name !== 'string' || name === '')
    throw new ConfigurationError('openInbox() needs the name of its consumer, as in openInbox(pool, "billing").');
  checkOptions('openInbox()', options, inboxRules);
  const tables = await openTables(sql, 'inbox', options);
  const inbox = new Inbox<ClientOf<Db>>(sql, tables.inbox, name, options.retentionMs ?? 14 * DAY_MS);
  await inbox.pruneIfDue();
  return inbox;
}
