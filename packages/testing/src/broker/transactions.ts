import { randomUUID } from 'node:crypto';
import { Refusal } from '../wire/refusal';
import type { Destination } from './destination';
import type { StoredMessage } from './stored-message';

/** A consumer's outcome that waits for the end of a transaction. */
export interface PendingOutcome {
  commit(): void;
  rollBack(): void;
}

export class OpenTransaction {
  readonly sends: { destination: Destination; message: StoredMessage }[] = [];
  readonly outcomes: PendingOutcome[] = [];
  /** Why it cannot commit: one of its sends was refused. */
  rollbackOnlyReason: string | undefined;

  constructor(readonly coordinator: object) {}

  /** Does all of the work, or rolls back and throws a `Refusal`. */
  commit(): void {
    const lost = this.sends.find(({ destination }) => destination.deleted)?.destination;
    const reason = this.rollbackOnlyReason ?? (lost && `${JSON.stringify(lost.name)} has been deleted.`);
    if (reason !== undefined) {
      this.rollBack();
      throw new Refusal('amqp:transaction:rollback', `The transaction was rolled back. ${reason}`);
    }
    for (const { destination, message } of this.sends) destination.put(message);
    for (const outcome of this.outcomes) outcome.commit();
  }

  rollBack(): void {
    for (const outcome of this.outcomes) outcome.rollBack();
  }
}

/** The open transactions of one connection. Any of its sessions may work in them. */
export class OpenTransactions {
  readonly #open = new Map<string, OpenTransaction>();

  /** Returns the new transaction's id. */
  declare(coordinator: object): Uint8Array {
    const id = Buffer.from(randomUUID());
    this.#open.set(keyOf(id), new OpenTransaction(coordinator));
    return id;
  }

  find(id: Uint8Array): OpenTransaction {
    const transaction = this.#open.get(keyOf(id));
    if (transaction) return transaction;
    throw new Refusal('amqp:transaction:unknown-id', 'This connection has no open transaction with that id.');
  }

  discharge(id: Uint8Array, fail: boolean): void {
    const transaction = this.find(id);
    this.#open.delete(keyOf(id));
    if (fail) transaction.rollBack();
    else transaction.commit();
  }

  rollBackThoseOf(coordinator: object): void {
    for (const [key, transaction] of this.#open) {
      if (transaction.coordinator !== coordinator) continue;
      this.#open.delete(key);
      transaction.rollBack();
    }
  }
}

function keyOf(id: Uint8Array): string {
  return Buffer.from(id).toString('hex');
}
