import type { PreparedSend } from 'rhea-jms';
import type { Queryable } from './database';
import type { OutboxTable } from './outbox-table';

interface Batch {
  /** A send that was refused gives nothing. */
  readonly sends: Promise<PreparedSend | undefined>[];
  readonly written: Promise<void>;
  isOpen: boolean;
}

/**
 * Writes in the order of the calls, and those that are made together at once. Written one after another, the last could
 * come after the rollback of a `Promise.all` that has failed, and so be committed alone.
 */
export class RowWriter {
  readonly #table: OutboxTable;
  readonly #latest = new WeakMap<object, Batch>();

  constructor(table: OutboxTable) {
    this.#table = table;
  }

  /** Settles when the whole batch has been written, or has failed. */
  add(client: Queryable<unknown>, send: Promise<PreparedSend>): Promise<void> {
    const latest = this.#latest.get(client);
    const batch = latest?.isOpen ? latest : this.#begin(client, latest);
    batch.sends.push(send.catch(() => undefined));
    return batch.written;
  }

  #begin(client: Queryable<unknown>, previous: Batch | undefined): Batch {
    const write = async () => {
      batch.isOpen = false;
      const sends = await Promise.all(batch.sends.splice(0));
      await this.#table.insert(
        client,
        sends.filter((send) => send !== undefined),
      );
    };
    const batch: Batch = { sends: [], isOpen: true, written: Promise.allSettled([previous?.written]).then(write) };
    this.#latest.set(client, batch);
    return batch;
  }
}
