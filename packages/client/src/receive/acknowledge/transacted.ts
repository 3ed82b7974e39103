import { doublingDelay } from '../../failover/back-off';
import { IllegalStateError, TransactionRolledBackError } from '../../message/errors';
import type { Transactions } from '../../transaction/transactions';
import type { Attempt } from '../attempt';
import type { Failure } from '../policy';
import { Acknowledger } from './acknowledger';

/**
 * Acknowledgements are sent with the commit, not before. So a rollback leaves its messages here, like any failure, and
 * no message is held by a transaction that the broker has lost track of.
 */
export class TransactedAcknowledger extends Acknowledger {
  readonly mode = 'transacted';
  readonly transactions: Transactions;

  constructor(transactions: Transactions) {
    super();
    this.transactions = transactions;
  }

  /** What was sent for a message that has failed must not be committed with the next one. */
  override failed(attempts: readonly Attempt[], failure: Failure): void {
    super.failed(attempts, failure);
    if (failure.cause !== 'reject' || this.transactions.current.hasSends) void this.#rollBack({ cause: 'excused' });
  }

  override recover(): void {
    throw new IllegalStateError('recover() is not for a transacted session. Use rollback().');
  }

  override async commit(): Promise<void> {
    const received = this.takeAll();
    for (const attempt of received) attempt.verdict = 'acknowledged';
    const acknowledgements = {
      isLost: () => received.some(({ incoming }) => incoming.delivery.stale),
      accept(state: Buffer) {
        for (const { incoming, receiver } of received)
          if (incoming.delivery.unsettled) receiver.settler.acknowledge(incoming, state);
      },
    };
    try {
      await this.transactions.commit(received.length > 0 ? acknowledgements : undefined);
    } catch (error) {
      this.commitFailed(received, error);
      throw error;
    }
    // What is left outlived its link and exists only here, so its fate has waited for the broker's answer.
    for (const attempt of received) this.accept(attempt);
  }

  override rollback(): Promise<void> {
    return this.#rollBack({ cause: 'recover', error: 'It was rolled back.' });
  }

  protected override decline(attempt: Attempt, failure: Failure): Promise<void> | undefined {
    const stored = attempt.fail(failure);
    if (attempt.holder === 'listener') this.failed([], failure);
    return stored;
  }

  protected commitFailed(received: readonly Attempt[], error: unknown, cause: Failure['cause'] = 'recover'): void {
    const withBroker = received.filter(({ incoming }) => incoming.settlement === 'accepted');
    for (const attempt of received) attempt.fail({ cause: withBroker.includes(attempt) ? 'excused' : cause, error });
    // The broker has those that were accepted, and will send them again. The buffer must not go on ahead of them.
    for (const [receiver, { number }] of new Map(withBroker.map((attempt) => [attempt.receiver, attempt])))
      void receiver.returns.shrinkTo(() => 0, number > 1 ? doublingDelay(receiver.settings.redelivery, number) : 0);
  }

  #rollBack(failure: Failure): Promise<void> {
    for (const attempt of this.takeAll()) attempt.fail(failure);
    return this.transactions.rollBack();
  }
}

/** For one lane of a transacted pool, which commits when its listener has succeeded. */
export class LaneAcknowledger extends TransactedAcknowledger {
  override async afterListener(taken: readonly Attempt[]): Promise<void> {
    const failed = taken.filter(({ verdict }) => typeof verdict === 'object');
    if (failed.length < taken.length) return this.commit();
    await this.transactions.rollBack();
    if (failed.some(({ declined }) => !declined))
      throw new TransactionRolledBackError('The listener rolled back its message.');
  }

  /** The rest of a batch may still commit. */
  protected override decline(attempt: Attempt, failure: Failure): Promise<void> | undefined {
    return attempt.fail(failure);
  }

  protected override commitFailed(received: readonly Attempt[], error: unknown): void {
    super.commitFailed(received, error, received.length > 1 ? 'excused' : 'threw');
  }

  protected override allows({ holder, declined }: Attempt): boolean {
    return holder !== undefined || declined;
  }
}
