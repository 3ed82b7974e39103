import { callable, errorText, type Rules } from '@rhea-jms/flow';
import { ConfigurationError, type ListenerContext, type Message, MessageFormatError } from 'rhea-jms';
import type { Adapter } from './adapters';
import {
  asJson,
  type ClientOf,
  checkTransactionClient,
  type Database,
  type Driver,
  databaseError,
  type Queryable,
  rowsOf,
} from './driver';
import { InboxProgress } from './inbox-progress';
import { checkArguments, checkOptions } from './options';
import { Sql } from './sql';
import { keyOf, openTables, type TableOptions, tableRules } from './tables';

/** The options of {@link openInbox}. */
export interface InboxOptions extends TableOptions {
  /** How long a message is remembered. A repeat that comes later runs again. Default: 14 days. */
  readonly retentionMs?: number | undefined;
}

/** The options of `inbox.once` and `inbox.claim`. */
export interface OnceOptions<Body = unknown> {
  /** What makes two messages the same. Default: the `messageId`, with the queue or subscription that it came from. */
  readonly key?: ((message: Message<Body>) => string | undefined) | undefined;
}

/** What a message is known by. With no source, it is a repeat wherever it comes from. */
type Identity = [id: string, source: string | null];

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
  readonly #progress: InboxProgress;
  #pruneAt = 0;
  #hasWarned = false;

  /** @internal */
  constructor(sql: Sql, table: string, name: string, retentionMs: number) {
    this.#sql = sql;
    this.#table = table;
    this.#name = keyOf(name);
    this.#retentionMs = retentionMs;
    this.#progress = new InboxProgress(name, sql.driver);
  }

  /**
   * Records the message by `client`, which is inside your transaction. Gives false for a repeat, whose work you skip.
   * A rollback undoes the record, so roll back whenever the message is to come again.
   */
  async claim<Body = unknown>(
    client: Queryable<unknown>,
    message: Message<Body>,
    options: OnceOptions<Body> = {},
  ): Promise<boolean> {
    checkArguments('claim()', arguments, 3);
    checkOptions('claim()', options, onceRules);
    checkTransactionClient('inbox.claim()', client);
    if ((client as Driver).getTransactionStatus?.() === 'I')
      throw new ConfigurationError('inbox.claim() needs a transaction. Await its BEGIN first.');
    const identity = identityOf(message, options);
    // The caller has a connection, and must not wait for another.
    void this.#pruneOrWarn();
    const turn = this.#progress.begin(message);
    try {
      const isNew = await this.#record(client, identity);
      turn.claimed();
      return isNew;
    } finally {
      turn.end();
      this.#progress.watchPool();
    }
  }

  /**
   * Makes a listener that runs `handler` in one transaction with the claim of its message, and skips a repeat. If the
   * handler throws or declines the message, or the listener's signal aborts, it is rolled back.
   */
  once<Body = unknown>(
    handler: (message: Message<Body>, context: ListenerContext & { readonly client: Client }) => unknown,
    options: OnceOptions<Body> = {},
  ): (message: Message<Body>, context: ListenerContext) => Promise<void> {
    checkArguments('once()', arguments, 2);
    if (typeof handler !== 'function') throw new ConfigurationError('The handler of once() must be a function.');
    checkOptions('once()', options, onceRules);
    if (!this.#sql.hasTransactions)
      throw new ConfigurationError("once() needs a pg Pool or PGlite. In an ORM's transaction, call inbox.claim().");

    return async (message, { session, signal }) => {
      const identity = identityOf(message, options);
      const turn = this.#progress.begin(session);
      const work = async (client: Queryable) => {
        const isNew = await this.#record(client, identity).catch((cause) => {
          throw databaseError('record the message in the inbox', cause);
        });
        turn.claimed();
        if (isNew) await handler(message, { session, signal, client: client as Client });
        // It will come again, or be replayed, and a record would have it acknowledged unrun.
        if (message.declined) throw DECLINED;
      };
      try {
        await this.#pruneOrWarn();
        await this.#sql.transaction(signal, work);
      } catch (thrown) {
        turn.failed(thrown);
        if (thrown !== DECLINED) throw thrown;
      } finally {
        turn.end();
      }
    };
  }

  /**
   * An id has one row, with the sources that it came from, so a release that knows no sources finds it too. A row of
   * such a release has none, and counts for all. A repeat waits here until the first one's transaction has ended.
   */
  async #record(client: Queryable<unknown>, identity: Identity): Promise<boolean> {
    const result = await client.query(
      `with recorded as (
         insert into ${this.#table} as known (name, message_id, sources)
         values ($1::text, $2::text, nullif(array[$3::text], '{null}'))
         on conflict (name, message_id) do update set sources = known.sources || excluded.sources, handled_at = now()
         where not known.sources @> excluded.sources returning 1
       ) ${asJson('table recorded')}`,
      [this.#name, ...identity],
    );
    return rowsOf(result).length > 0;
  }

  /** Claims do it on their way, so an inbox has no timer and needs no closing. @internal */
  async pruneIfDue(): Promise<void> {
    if (performance.now() < this.#pruneAt) return;
    this.#pruneAt = performance.now() + Math.min(PRUNE_INTERVAL_MS, this.#retentionMs);
    const removed = await this.#sql
      .query(
        `with removed as (
           delete from ${this.#table} where name = $1::text and message_id = any(array(
             select message_id from ${this.#table}
             where name = $1::text and handled_at < now() - $2::text::float8 * interval '1 ms'
             limit ${PRUNE_ROWS} for update skip locked
           )) returning 1
         ) ${asJson('table removed')}`,
        [this.#name, String(this.#retentionMs)],
      )
      .catch((cause) => {
        throw databaseError('remove old rows of the inbox', cause);
      });
    if (removed.length === PRUNE_ROWS) this.#pruneAt = 0;
  }

  /** Old rows that stay are no fault of the message at hand. */
  async #pruneOrWarn(): Promise<void> {
    await this.pruneIfDue().catch((error) => {
      if (this.#hasWarned || this.#sql.driver.ending) return;
      this.#hasWarned = true;
      process.emitWarning(errorText(error) as string, { code: 'RHEA_JMS_DATABASE' });
    });
  }
}

function identityOf<Body>(message: Message<Body>, { key }: OnceOptions<Body>): Identity {
  if (Array.isArray(message)) {
    throw new ConfigurationError(
      'The inbox takes one message at a time. In "onBatch", begin a transaction and call inbox.claim() for each message.',
    );
  }
  const id = key ? key(message) : message?.messageId;
  if (typeof id !== 'string' || id === '') {
    throw new MessageFormatError(
      'The message has no id by which to know a repeat. Give the inbox a "key" that returns a string for it.',
    );
  }
  const { source, subscription } = message;
  if (key || source === undefined) return [keyOf(id), null];
  const from = `${source.kind} ${keyOf(source.name)}`;
  return [keyOf(id), subscription === undefined ? from : `${from}\n${keyOf(subscription)}`];
}

/**
 * Opens the inbox of one consumer. `name` is the same in all its replicas, and differs from that of any other consumer
 * that may get the same messages.
 *
 * @example
 * const inbox = await openInbox(pgPool, 'billing');
 * const onMessage = inbox.once(({ body }, { client }) => client.query('insert into bills values ($1)', [body]));
 */
export async function openInbox<Db extends Database | Adapter>(
  database: Db,
  name: string,
  options: InboxOptions = {},
): Promise<Inbox<ClientOf<Db>>> {
  checkArguments('openInbox()', arguments, 3);
  const sql = new Sql('openInbox()', database);
  if (!sql.isSeparate)
    throw new ConfigurationError("openInbox() needs a pg Pool or PGlite, or an ORM's adapter, and not one client.");
  if (typeof name !== 'string' || name === '')
    throw new ConfigurationError('openInbox() needs the name of its consumer, as in openInbox(pool, "billing").');
  checkOptions('openInbox()', options, inboxRules);
  const tables = await openTables(sql, 'inbox', options);
  const inbox = new Inbox<ClientOf<Db>>(sql, tables.inbox, name, options.retentionMs ?? 14 * DAY_MS);
  await inbox.pruneIfDue();
  return inbox;
}
