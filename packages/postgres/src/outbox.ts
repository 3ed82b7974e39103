import { isDate } from 'node:util/types';
import { nonEmptyText, type Rules } from '@rhea-jms/flow';
import {
  ConfigurationError,
  type Connection,
  type Destination,
  type Message,
  type MessageOptions,
  type PreparedSend,
  prepareSendSync,
  type SendResult,
} from 'rhea-jms';
import { Announcer } from './announcer';
import { checkTransactionClient, databaseError, ignore, type Queryable } from './driver';
import { checkArguments, checkOptions } from './options';
import { OutboxTable } from './outbox-table';
import { Relay } from './relay';
import { type Change, RowWriter } from './row-writer';
import { Sql } from './sql';
import {
  type OutboxSqlOptions,
  openTables,
  outboxSqlRules,
  type TableOptions,
  type Tables,
  tableRules,
} from './tables';

/** The options of {@link openOutbox}. */
export interface OutboxOptions extends TableOptions, OutboxSqlOptions {}

/** The options of `outbox.schedule`. A `timeToLiveMs` counts from `at`. */
export interface ScheduleOptions extends Omit<MessageOptions, 'deliveryDelayMs'> {
  /** When to send it. A time that has passed means at once. */
  readonly at: Date;
  /** What to cancel it by. It replaces a message that waits under the same key. */
  readonly key?: string | undefined;
}

/** What is waiting in an outbox. A scheduled message counts from when it is due. */
export interface OutboxStats {
  /** Committed rows that the broker has not confirmed. */
  readonly pending: number;
  /** Those of them that have been refused, and will be tried again. */
  readonly failing: number;
  /** The age of the oldest; 0 if there is none. */
  readonly oldestMs: number;
}

const LAST_YEAR = 9999;

const scheduleRules: Rules<Pick<ScheduleOptions, 'at' | 'key'>> = {
  at: {
    expected: `a valid Date, up to the year ${LAST_YEAR}`,
    accepts: (value) => isDate(value) && value.getUTCFullYear() <= LAST_YEAR,
  },
  key: nonEmptyText,
};

/** Messages that are sent if, and only if, the transaction that wrote them commits. */
export class Outbox {
  readonly #sql: Sql;
  readonly #tables: Tables;
  readonly #writer: RowWriter;

  /** @internal */
  constructor(sql: Sql, tables: Tables) {
    this.#sql = sql;
    this.#tables = tables;
    this.#writer = new RowWriter(tables, new Announcer(sql, tables.channel));
  }

  /**
   * Writes a message by `client`, which is inside your transaction. The other arguments are those of `session.send`,
   * and are checked now. Its id, timestamp, lifetime and delay date from this call.
   */
  async send<Input>(
    client: Queryable<unknown>,
    destination: Destination<unknown, Input>,
    body: NoInfer<Input> | Message<NoInfer<Input>>,
    options?: MessageOptions,
  ): Promise<SendResult> {
    checkArguments('send()', arguments, 4);
    checkTransactionClient('outbox.send()', client);
    const { send, schemaCheck } = prepareSendSync(destination, body, options);
    // RabbitMQ cannot delay a message that has a lifetime, so such a one waits here.
    const waitsHere = send.expiration > 0 && send.deliveryTime > send.timestamp;
    return this.#write(client, { send, schemaCheck, dueAt: waitsHere ? send.deliveryTime : undefined });
  }

  /** Like `send`, but the message waits in the database until `at`, and until then can be moved or cancelled by `key`. */
  async schedule<Input>(
    client: Queryable<unknown>,
    destination: Destination<unknown, Input>,
    body: NoInfer<Input> | Message<NoInfer<Input>>,
    options: ScheduleOptions,
  ): Promise<SendResult> {
    checkArguments('schedule()', arguments, 4);
    checkTransactionClient('outbox.schedule()', client);
    return this.#write(client, prepareScheduled(destination, body, options));
  }

  /** True if a message waited under `key`: once you commit, it will never be sent. False if there was none, or it is on its way. */
  async cancel(client: Queryable<unknown>, key: string): Promise<boolean> {
    checkArguments('cancel()', arguments, 2);
    checkTransactionClient('outbox.cancel()', client);
    if (!nonEmptyText.accepts(key))
      throw new ConfigurationError('outbox.cancel() needs the key that the message was scheduled with.');
    return this.#writer.add(client, { key });
  }

  /**
   * Sends the committed rows by `connection`, which also gets its errors. Every replica may run one. It is refused if
   * earlier relays of this outbox were for another broker or virtual host.
   */
  async startRelay(connection: Connection): Promise<Relay> {
    checkArguments('startRelay()', arguments, 1);
    return Relay.start(this.#sql, this.#tables, connection);
  }

  /** Counts the rows, for a health check or an alert. */
  async stats(): Promise<OutboxStats> {
    checkArguments('stats()', arguments, 0);
    return new OutboxTable(this.#sql, this.#tables).stats().catch((cause) => {
      throw databaseError("count the outbox's rows", cause);
    });
  }

  async #write(client: Queryable<unknown>, change: Change & { send: PreparedSend }): Promise<SendResult> {
    await this.#writer.add(client, change);
    const { bytes: _bytes, groupId: _groupId, ...result } = change.send;
    return result;
  }
}

/** The wait is stored as a delay, which is over when the relay gets the row, so the message shows its `deliveryTime`. */
function prepareScheduled(
  destination: Destination,
  body: unknown,
  options: ScheduleOptions,
  triesLeft = 3,
): Change & { send: PreparedSend } {
  const { at, key, ...rest }: ScheduleOptions & MessageOptions = options ?? {};
  checkOptions('schedule()', { at, key }, scheduleRules);
  const deliveryDelayMs = at ? Math.max(0, at.getTime() - Date.now()) : 0;
  const { timeToLiveMs } = rest;
  const lifetime = typeof timeToLiveMs === 'number' && timeToLiveMs > 0 ? timeToLiveMs + deliveryDelayMs : timeToLiveMs;
  const prepared = prepareSendSync(destination, body, { ...rest, deliveryDelayMs, timeToLiveMs: lifetime });
  // After the other checks, so that a mistyped "at" is named.
  if (at === undefined || rest.deliveryDelayMs !== undefined)
    throw new ConfigurationError('outbox.schedule() needs the option "at", a Date, and takes no "deliveryDelayMs".');
  // If the clock has ticked meanwhile, the delay ends after `at`, and a later call for the same time would pass this one.
  if (deliveryDelayMs > 0 && prepared.send.deliveryTime > at.getTime() && triesLeft > 0) {
    prepared.schemaCheck?.catch(ignore);
    return prepareScheduled(destination, body, options, triesLeft - 1);
  }
  return { ...prepared, dueAt: Math.max(prepared.send.deliveryTime, at.getTime()), key };
}

/**
 * Opens the database's outbox, or the one that is named.
 *
 * @example
 * const outbox = await openOutbox(pgPool);
 * await outbox.startRelay(connection);
 * await outbox.send(client, orders, { id: 7 }); // between your BEGIN and COMMIT
 */
export async function openOutbox(database: Queryable, options: OutboxOptions = {}): Promise<Outbox> {
  checkArguments('openOutbox()', arguments, 2);
  const sql = new Sql('openOutbox()', database);
  checkOptions('openOutbox()', options, { ...tableRules, ...outboxSqlRules });
  return new Outbox(sql, await openTables(sql, 'outbox', options));
}
