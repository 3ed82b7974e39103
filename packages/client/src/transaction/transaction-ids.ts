import { errorFor } from '../amqp/conditions';
import { Coordinator } from '../amqp/coordinator';
import { withDeadline } from '../async/deadline';
import type { Epoch } from '../failover/dialer';
import type { Failover } from '../failover/failover';
import type { SessionKeeper } from '../failover/session-keeper';
import {
  type JmsError,
  TransactionInDoubtError,
  TransactionRolledBackError,
  UnsupportedFeatureError,
} from '../message/errors';

/** A transaction as the broker knows it. It ends with its coordinator. */
export interface Declared {
  readonly coordinator: Coordinator;
  readonly id: Uint8Array;
}

/** Declares and discharges one session's transactions, and keeps the next one declared ahead of need. */
export class TransactionIds {
  readonly #failover: Failover;
  readonly #sessionKeeper: SessionKeeper;
  #coordinator: Coordinator | undefined;
  #spare: Promise<Declared | undefined> | undefined;
  #closed = false;

  constructor(failover: Failover, sessionKeeper: SessionKeeper) {
    this.#failover = failover;
    this.#sessionKeeper = sessionKeeper;
  }

  /** Declares the first transaction, so that a broker without transactions is found out at once. */
  async open(signal: AbortSignal | undefined): Promise<void> {
    this.#spare = Promise.resolve(await this.#declare(signal));
  }

  async take(): Promise<Declared> {
    const spare = this.#spare;
    this.#spare = undefined;
    const declared = await spare;
    return declared?.coordinator.open ? declared : this.#declare(undefined);
  }

  async commit(declared: Declared): Promise<void> {
    const request = declared.coordinator.discharge(declared.id, false);
    this.#declareSpare();
    const { sendTimeoutMs } = this.#failover.settings;
    const outcome = await withDeadline(request.outcome, sendTimeoutMs, () => 'The broker did not answer').catch(
      (cause: JmsError) => {
        const linkAlone = declared.coordinator.droppedAlone;
        declared.coordinator.close();
        if (!request.written || linkAlone) throw rolledBack(cause);
        throw new TransactionInDoubtError(
          `The commit was sent, and may or may not have taken effect. ${cause.message}`,
          { cause },
        );
      },
    );
    if (outcome.kind === 'accepted') return;
    throw rolledBack(
      errorFor(
        'The broker refused the commit',
        outcome.kind === 'rejected' ? outcome.condition : undefined,
        'BROKER_ERROR',
      ),
    );
  }

  /** Never fails: a transaction that is not committed has no effect, whatever the broker says. */
  async rollBack({ coordinator, id }: Declared): Promise<void> {
    if (!coordinator.open) return;
    const { outcome } = coordinator.discharge(id, true);
    this.#declareSpare();
    await withDeadline(outcome, this.#failover.settings.sendTimeoutMs, () => '').catch(() => coordinator.close());
  }

  stopDeclaring(): void {
    this.#closed = true;
  }

  /** Artemis keeps a transaction until its connection ends, so even an unused one is discharged. */
  async discardSpare(): Promise<void> {
    const spare = await this.#spare;
    if (spare) await this.rollBack(spare);
  }

  #declareSpare(): void {
    const coordinator = this.#coordinator;
    if (this.#closed || !coordinator?.open) return;
    this.#spare ??= this.#declareOn(coordinator).catch(() => undefined);
  }

  #declare(signal: AbortSignal | undefined): Promise<Declared> {
    return this.#failover.run(async (epoch) => {
      if (!this.#coordinator?.open) this.#coordinator = await this.#attach(epoch);
      return this.#declareOn(this.#coordinator);
    }, signal);
  }

  async #declareOn(coordinator: Coordinator): Promise<Declared> {
    const { connectTimeoutMs } = this.#failover.settings;
    return {
      coordinator,
      id: await withDeadline(coordinator.declare(), connectTimeoutMs, () => 'The broker did not begin a transaction'),
    };
  }

  async #attach(epoch: Epoch): Promise<Coordinator> {
    const { dialect } = epoch;
    dialect.require('transactions');
    const name = `rhea-jms:coordinator:${this.#failover.nextId()}`;
    const attaching = this.#sessionKeeper.attach(epoch, (session) => Coordinator.attach(session, name));
    return attaching.catch((cause: JmsError) => {
      if (cause.condition !== 'amqp:not-implemented' && cause.condition !== 'amqp:not-found') throw cause;
      throw new UnsupportedFeatureError('transactions', dialect.broker, "Use acknowledge: 'individual'.", { cause });
    });
  }
}

export function rolledBack(cause: JmsError): TransactionRolledBackError {
  if (cause instanceof TransactionRolledBackError) return cause;
  return new TransactionRolledBackError(`The transaction is rolled back. ${(cause as JmsError).message}`, {
    cause,
    condition: (cause as JmsError).condition,
  });
}
