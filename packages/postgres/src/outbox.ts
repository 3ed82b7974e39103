import {
  ConfigurationError,
  type Connection,
  type Destination,
  type Message,
  type MessageOptions,
  prepareSend,
  type SendResult,
} from 'rhea-jms';
import { databaseError, type Queryable, Sql } from './database';
import { checkArguments, checkOptions } from './options';
import { OutboxTable } from './outbox-table';
import { Relay } from './relay';
import { RowWriter } from './row-writer';
import { openTables, type TableOptions, tableRules } from './tables';

/** What is waiting in an outbox. */
export interface OutboxStats {
  /** Committed rows that the broker has not confirmed. */
  readonly pending: number;
  /** Those of them that have been refused, and will be tried again. */
  readonly failing: number;
  /** The age of the oldest; 0 if there is none. */
  readonly oldestMs: number;
}

/** Messages that are sent if, and only if, the transaction that wrote them commits. */
export class Outbox {
  readonly #table: OutboxTable;
  readonly #writer: RowWriter;

  /** @internal */
  constructor(table: OutboxTable) {
    this.#table = table;
    this.#writer = new RowWriter(table);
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
    if (typeof client?.query !== 'function')
      throw new ConfigurationError('outbox.send() takes first the client of your transaction, with a "query" method.');
    const preparing = prepareSend(destination, body, options);
    const written = this.#writer.add(client, preparing);
    // A caller that heard of a bad message earlier would roll back, and the rest be written outside its transaction.
    await Promise.allSettled([written]);
    const { bytes: _bytes, groupId: _groupId, ...result } = await preparing;
    await written;
    return result;
  }

  /** Sends the committed rows by `connection`, which also gets its errors. Every replica may run one. */
  async startRelay(connection: Connection): Promise<Relay> {
    checkArguments('startRelay()', arguments, 1);
    return Relay.start(this.#table, connection);
  }

  /** Counts the rows, for a health check or an alert. */
  async stats(): Promise<OutboxStats> {
    checkArguments('stats()', arguments, 0);
    return this.#table.stats().catch((cause) => {
      throw databaseError("count the outbox's rows", cause);
    });
  }
}

/**
 * Opens the database's outbox.
 *
 * @example
 * const outbox = await openOutbox(pgPool);
 * await outbox.startRelay(connection);
 * await outbox.send(client, orders, { id: 7 }); // between your BEGIN and COMMIT
 */
export async function openOutbox(database: Queryable, options: TableOptions = {}): Promise<Outbox> {
  checkArguments('openOutbox()', arguments, 2);
  const sql = new Sql('openOutbox()', database);
  checkOptions('openOutbox()', options, tableRules);
  return new Outbox(new OutboxTable(sql, await openTables(sql, 'outbox', options)));
}
