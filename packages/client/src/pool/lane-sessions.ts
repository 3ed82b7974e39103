import { setMaxListeners } from 'node:events';
import type { Runtime } from '../connection/runtime';
import type { SessionKeeper } from '../failover/session-keeper';
import { type JmsError, TransactionRolledBackError } from '../message/errors';
import { TransactedAcknowledger } from '../receive/acknowledge/transacted';
import type { Incoming } from '../receive/ledger';
import type { ListenerContext } from '../session/consumer';
import { Session } from '../session/session';
import { SessionCore } from '../session/session-core';

export interface LaneSession {
  readonly core: SessionCore;
  readonly context: ListenerContext;
  /** Set in a transacted pool. */
  readonly transacted: TransactedAcknowledger | undefined;
}

/**
 * The sessions that listeners get. With transactions there is one a lane, begun when it is first used. Otherwise there
 * is one for all, on the consumer's AMQP session, so that a broker's limit on sessions cannot fail a send.
 */
export class LaneSessions {
  readonly #runtime: Runtime;
  readonly #transacted: boolean;
  readonly #consumerSession: SessionKeeper;
  readonly #abort = new AbortController();
  readonly #all = new Set<LaneSession>();
  readonly #idle: LaneSession[] = [];

  constructor(runtime: Runtime, transacted: boolean, consumerSession: SessionKeeper) {
    this.#consumerSession = consumerSession;
    this.#runtime = runtime;
    this.#transacted = transacted;
    setMaxListeners(0, this.#abort.signal);
  }

  /** Shows at once whether the broker has transactions. */
  async open(signal: AbortSignal | undefined): Promise<void> {
    if (!this.#transacted) return;
    const session = this.take();
    await session.core.open(signal);
    this.giveBack(session);
  }

  take(): LaneSession {
    for (let session = this.#idle.at(-1); session !== undefined; session = this.#idle.at(-1)) {
      if (this.#transacted || session.core.closed) this.#idle.pop();
      if (!session.core.closed) return session;
      this.#all.delete(session);
    }
    const core = this.#transacted
      ? new SessionCore(this.#runtime, 'transacted')
      : new SessionCore(this.#runtime, 'auto', this.#consumerSession);
    const transacted = core.acknowledger instanceof TransactedAcknowledger ? core.acknowledger : undefined;
    const session = {
      core,
      transacted,
      context: Object.freeze({ session: new Session(core), signal: this.#abort.signal }),
    };
    this.#all.add(session);
    if (!this.#transacted) this.#idle.push(session);
    return session;
  }

  /** A listener that is `stillRunning` must not send into the transaction of the lane's next message. */
  giveBack(session: LaneSession, stillRunning = false): void {
    if (!this.#transacted) return;
    if (!stillRunning) return void this.#idle.push(session);
    this.#all.delete(session);
    void session.core.closeAfter(Promise.resolve(), false);
  }

  /** Makes sure that the running listeners commit nothing, and tells them to stop. */
  abortListeners(reason: JmsError): void {
    for (const { transacted } of this.#all) transacted?.abort(reason);
    queueMicrotask(() => this.#abort.abort(reason));
  }

  close(): Promise<unknown> {
    return Promise.all([...this.#all].map(({ core }) => core.closeAfter(Promise.resolve(), false)));
  }
}

/** Commits the messages with what their listener has sent, or rolls that back and throws. */
export async function inTransaction(
  transacted: TransactedAcknowledger,
  taken: readonly Incoming[],
  listen: () => unknown,
): Promise<void> {
  let finished: Incoming[];
  for (const incoming of taken) transacted.handedOver(incoming);
  try {
    await listen();
    finished = taken.filter(({ choice }) => choice === undefined);
    for (const incoming of taken) if (incoming.choice !== undefined) transacted.withdraw(incoming);
    if (finished.length === 0) return await transacted.rollback();
    await transacted.transaction.sendsEnded();
    const { rollbackOnly } = transacted.transaction;
    if (rollbackOnly !== undefined) throw rollbackOnly;
  } catch (error) {
    // The messages go back by the redelivery settings, not with the rollback.
    for (const incoming of taken) transacted.withdraw(incoming);
    await transacted.rollback();
    throw error;
  }
  await transacted.commit();
  if (finished.some(({ outcome }) => outcome !== 'accepted'))
    throw new TransactionRolledBackError('The listener rolled back its message.');
}
