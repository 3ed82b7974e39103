import { acceptedIn, type DeliveryState } from '../amqp/outcomes';
import type { Deadline } from '../async/deadline';
import type { Failover } from '../failover/failover';
import type { SessionKeeper } from '../failover/session-keeper';
import { ConnectionError, IllegalStateError } from '../message/errors';
import { Transaction } from './transaction';
import { type Declared, TransactionIds } from './transaction-ids';

/** The received messages that a commit is to acknowledge. */
export interface Acknowledgements {
  /** Whether the broker has taken one of them back. */
  isLost(): boolean;
  /** Called just before the commit is sent. */
  accept(state: DeliveryState): unknown;
}

/** The transactions of one session, one after another. */
export class Transactions {
  /** The transaction that a send would join now. */
  current: Transaction;
  readonly #failover: Failover;
  readonly #ids: TransactionIds;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(failover: Failover, sessionKeeper: SessionKeeper) {
    this.#failover = failover;
    this.#ids = new TransactionIds(failover, sessionKeeper);
    this.current = new Transaction(this.#ids, this.#turn);
  }

  /** Declares the first transaction, so that a broker without transactions is found out at once. */
  open(signal: AbortSignal | undefined): Promise<void> {
    return this.#ids.open(signal);
  }

  commit(received: Acknowledgements | undefined): Promise<void> {
    return this.#end(async (transaction) => {
      const canCommit = () => {
        if (received?.isLost()) transaction.abort(new ConnectionError('A link that brought messages for it was lost.'));
        return transaction.rollbackOnly === undefined;
      };
      if (canCommit()) await transaction.sendsEnded();
      if (received === undefined && transaction.declared === undefined && canCommit()) return;
      while (canCommit() && !transaction.declared?.coordinator.open) await transaction.declare();
      if (!canCommit()) {
        const { rollbackOnly } = transaction;
        await this.#rollBack(transaction);
        throw rollbackOnly;
      }
      const declared = transaction.declared as Declared;
      received?.accept(acceptedIn(declared.id));
      await this.#ids.commit(declared);
    });
  }

  /** It never rejects. */
  rollBack(): Promise<void> {
    return this.#end((transaction) => this.#rollBack(transaction));
  }

  async close(deadline: Deadline): Promise<void> {
    this.#ids.stopDeclaring();
    await deadline.allow(this.rollBack().then(() => this.#ids.discardSpare()));
  }

  /** What is sent from this call on belongs to the next transaction. */
  #end(finish: (transaction: Transaction) => Promise<void>): Promise<void> {
    const { current } = this;
    const finished = this.#turn.then(() => finish(current));
    this.#turn = finished.catch(() => {});
    this.current = new Transaction(this.#ids, this.#turn);
    return finished;
  }

  async #rollBack(transaction: Transaction): Promise<void> {
    if (this.#failover.epoch !== undefined) await transaction.sendsEnded();
    transaction.abort(new IllegalStateError('It was ended before this send went out.'));
    if (transaction.declared) await this.#ids.rollBack(transaction.declared);
  }
}
