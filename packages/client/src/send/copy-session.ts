import { Mutex } from '@rhea-jms/flow';
import type { Closable, Runtime } from '../connection/runtime';
import { closedError } from '../connection/runtime';
import { SessionKeeper } from '../failover/session-keeper';
import type { JmsError } from '../message/errors';
import type { Transaction } from '../transaction/transaction';
import { type Acknowledgements, Transactions } from '../transaction/transactions';
import type { ProducerCore, SendingSession } from './producer-core';

/** A connection has one plain and one transacted session for copies, since a broker limits the number of sessions. */
const sessions = [new WeakMap<Runtime, CopySession>(), new WeakMap<Runtime, CopySession>()] as const;

export function copySessionOf(runtime: Runtime, transacted: boolean): CopySession {
  const known = sessions[transacted ? 1 : 0];
  if (!known.has(runtime)) known.set(runtime, new CopySession(runtime, transacted));
  return known.get(runtime) as CopySession;
}

/** The session on which copies are sent. It outlasts all others, since a consumer may need a copy as it closes. */
export class CopySession implements SendingSession, Closable {
  readonly runtime: Runtime;
  readonly sessionKeeper = new SessionKeeper();
  readonly children = new Set<ProducerCore>();
  readonly #transactions: Transactions | undefined;
  readonly #mutex = new Mutex();
  #ended = false;

  constructor(runtime: Runtime, transacted: boolean) {
    this.runtime = runtime;
    this.#transactions = transacted ? new Transactions(runtime.failover, this.sessionKeeper) : undefined;
    runtime.closables.add(this);
  }

  get transaction(): Transaction | undefined {
    return this.#transactions?.current;
  }

  /** Begins the session now, since the broker may have no sessions left by the time that a copy is needed. */
  async open(signal: AbortSignal | undefined): Promise<void> {
    await this.runtime.failover.run((epoch) => this.sessionKeeper.in(epoch), signal);
  }

  checkOpen(): void {
    if (this.#ended) throw closedError('connection', this.runtime.failover.error);
  }

  /** On a transacted session, commits the copy and the acknowledgement of `original` together, one copy at a time. */
  atomically(send: (session: this) => Promise<void>, original: Acknowledgements): Promise<void> {
    const transactions = this.#transactions;
    if (transactions === undefined) return send(this);
    return this.#mutex.run(async () => {
      try {
        await send(this);
      } catch (error) {
        await transactions.rollBack();
        throw error;
      }
      await transactions.commit(original);
    });
  }

  async closeAfter(): Promise<void> {}

  end(error: JmsError | undefined): void {
    this.#ended = true;
    this.runtime.closables.delete(this);
    for (const producer of [...this.children]) producer.end(error);
  }
}
