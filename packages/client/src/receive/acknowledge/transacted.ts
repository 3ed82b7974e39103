import { acceptedIn } from '../../amqp/outcomes';
import type { Deadline } from '../../async/deadline';
import type { Failover } from '../../failover/failover';
import type { SessionKeeper } from '../../failover/session-keeper';
import { ConnectionError, IllegalStateError, type JmsError } from '../../message/errors';
import { Transaction } from '../../transaction/transaction';
import { type Declared, TransactionIds } from '../../transaction/transaction-ids';
import type { Incoming } from '../ledger';
import { Acknowledger, byOrigin } from './acknowledger';

/**
 * Acknowledgements are sent with the commit, not before, so that a rollback is an ordinary failed delivery and no
 * message is held by a transaction that the broker has lost track of.
 */
export class TransactedAcknowledger extends Acknowledger {
  readonly mode = 'transacted';
  /** The one that a send joins now. */
  transaction: Transaction;
  readonly #failover: Failover;
  readonly #ids: TransactionIds;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(failover: Failover, sessionKeeper: SessionKeeper) {
    super();
    this.#failover = failover;
    this.#ids = new TransactionIds(failover, sessionKeeper);
    this.transaction = new Transaction(this.#ids, this.#turn);
  }

  open(signal: AbortSignal | undefined): Promise<void> {
    return this.#ids.open(signal);
  }

  /** Makes the open transaction rollback-only, and leaves its messages to the caller. */
  abort(reason: JmsError): void {
    if (this.takeAll().length > 0) this.transaction.abort(reason);
  }

  override recover(): void {
    throw new IllegalStateError('recover() is not for a transacted session. Use rollback().');
  }

  override commit(): Promise<void> {
    const received = this.takeAll();
    return this.#end((transaction) => this.#commit(transaction, received));
  }

  /** Commits the open transaction with the acknowledgement of this message, which is not given back if that fails. */
  commitWith(incoming: Incoming): Promise<void> {
    return this.#end((transaction) => this.#commit(transaction, [incoming], []));
  }

  override rollback(): Promise<void> {
    const giveBack = this.#prepareReturn(this.takeAll());
    return this.#end((transaction) => this.#rollBack(transaction, giveBack));
  }

  override async close(deadline: Deadline): Promise<void> {
    this.#ids.stopDeclaring();
    await deadline.allow(this.rollback().then(() => this.#ids.discardSpare()));
  }

  /** What is sent or received from this call on belongs to the next transaction. */
  #end(finish: (transaction: Transaction) => Promise<void>): Promise<void> {
    const { transaction } = this;
    const finished = this.#turn.then(() => finish(transaction));
    this.#turn = finished.catch(() => {});
    this.transaction = new Transaction(this.#ids, this.#turn);
    return finished;
  }

  async #commit(transaction: Transaction, received: Incoming[], returned = received): Promise<void> {
    const canCommit = () => {
      if (received.some(({ delivery }) => delivery.stale))
        transaction.abort(new ConnectionError('A link that brought messages for it was lost.'));
      return transaction.rollbackOnly === undefined;
    };
    if (canCommit()) await transaction.sendsEnded();
    if (received.length === 0 && transaction.declared === undefined && canCommit()) return;
    while (canCommit() && !transaction.declared?.coordinator.open) await transaction.declare();
    if (!canCommit()) {
      const { rollbackOnly } = transaction;
      await this.#rollBack(transaction, this.#prepareReturn(returned));
      throw rollbackOnly;
    }
    const declared = transaction.declared as Declared;
    const state = acceptedIn(declared.id);
    for (const incoming of received)
      if (incoming.delivery.unsettled) incoming.origin.settle(incoming, 'accepted', state);
    // What is left outlived its link and exists only here, so its fate waits for the broker's answer.
    const onlyHere = byOrigin(received.filter(({ outcome }) => outcome === undefined));
    try {
      await this.#ids.commit(declared);
    } catch (error) {
      for (const [origin, messages] of onlyHere) origin.giveBack(messages, 'failed');
      throw error;
    }
    for (const [origin, messages] of onlyHere) for (const incoming of messages) origin.settle(incoming, 'accepted');
  }

  async #rollBack(transaction: Transaction, giveBack: () => Promise<void>): Promise<void> {
    if (this.#failover.epoch !== undefined) await transaction.sendsEnded();
    transaction.abort(new IllegalStateError('It was ended before this send went out.'));
    await Promise.all([transaction.declared && this.#ids.rollBack(transaction.declared), giveBack()]);
  }

  /** Stops delivery now. The function that it gives sends back the seen messages, and behind them the unseen ones. */
  #prepareReturn(received: Incoming[]): () => Promise<void> {
    const returns = [...byOrigin(received)].map(([origin, messages]) => origin.holdForReturn().bind(null, messages));
    return async () => void (await Promise.all(returns.map((giveBack) => giveBack())));
  }
}
