import { type DeliveryState, sentIn } from '../amqp/outcomes';
import { deferred } from '../async/deferred';
import { ConnectionError, type JmsError, type TransactionRolledBackError } from '../message/errors';
import { type Declared, rolledBack, type TransactionIds } from './transaction-ids';

interface EnlistedSend {
  fail(error: JmsError): void;
}

/** The sends of one transaction, and whether it can still commit. */
export class Transaction {
  /** Absent until something needs it. */
  declared: Declared | undefined;
  /** Whether the broker holds a message that belongs to this transaction. */
  used = false;
  readonly #ids: TransactionIds;
  readonly #previous: Promise<unknown>;
  readonly #sends = new Set<EnlistedSend>();
  readonly #whenDeclared = new Set<() => void>();
  #sendsEnded: (() => void) | undefined;
  #declaring: Promise<void> | undefined;
  #state: DeliveryState | undefined;
  #rollbackOnly: TransactionRolledBackError | undefined;

  /** It is not declared before `previous` has ended, since not every broker allows a session two at once. */
  constructor(ids: TransactionIds, previous: Promise<unknown>) {
    this.#ids = ids;
    this.#previous = previous;
  }

  /** Why it cannot commit. */
  get rollbackOnly(): TransactionRolledBackError | undefined {
    if (this.used && !this.declared?.coordinator.open)
      this.abort(new ConnectionError('The broker lost it with its link or connection.'));
    return this.#rollbackOnly;
  }

  get hasSends(): boolean {
    return this.used || this.#sends.size > 0 || this.#rollbackOnly !== undefined;
  }

  abort(cause: JmsError): void {
    if (this.#rollbackOnly !== undefined) return;
    this.#rollbackOnly = rolledBack(cause);
    for (const send of [...this.#sends]) send.fail(this.#rollbackOnly);
  }

  enlist(send: EnlistedSend): void {
    this.#sends.add(send);
  }

  sendEnded(send: EnlistedSend, error: JmsError | undefined): void {
    this.#sends.delete(send);
    if (error !== undefined) this.abort(error);
    if (this.#sends.size === 0) this.#sendsEnded?.();
  }

  async sendsEnded(): Promise<void> {
    if (this.#sends.size === 0) return;
    const ended = deferred();
    this.#sendsEnded = ended.resolve;
    await ended.promise;
  }

  /**
   * The delivery state for a send that goes out now. If the transaction is not declared yet, `retry` is called later.
   */
  stateForSend(retry: () => void): DeliveryState | undefined {
    if (this.rollbackOnly !== undefined) return undefined;
    if (this.declared?.coordinator.open) {
      this.used = true;
      return this.#state;
    }
    this.#whenDeclared.add(retry);
    void this.declare();
    return undefined;
  }

  /** Never rejects: a failure makes the transaction rollback-only. */
  declare(): Promise<void> {
    this.#declaring ??= this.#declare();
    return this.#declaring;
  }

  async #declare(): Promise<void> {
    try {
      await this.#previous;
      this.declared = await this.#ids.take();
      this.#state = sentIn(this.declared.id);
      if (this.#rollbackOnly !== undefined) void this.#ids.rollBack(this.declared);
    } catch (error) {
      this.abort(error as JmsError);
    }
    this.#declaring = undefined;
    const retries = [...this.#whenDeclared];
    this.#whenDeclared.clear();
    for (const retry of retries) retry();
  }
}
