import { Deadline } from '../async/deadline';
import { type Closable, closedError, type Runtime } from '../connection/runtime';
import { SessionKeeper } from '../failover/session-keeper';
import { IllegalStateError, type JmsError } from '../message/errors';
import type { AcknowledgeMode, Acknowledger } from '../receive/acknowledge/acknowledger';
import { AutoAcknowledger, DupsOkAcknowledger, NoAcknowledger } from '../receive/acknowledge/automatic';
import { ClientAcknowledger, IndividualAcknowledger } from '../receive/acknowledge/explicit';
import { LaneAcknowledger, TransactedAcknowledger } from '../receive/acknowledge/transacted';
import type { Receiver } from '../receive/receiver';
import type { Transaction } from '../transaction/transaction';
import { Transactions } from '../transaction/transactions';
import { Dispatcher } from './dispatcher';

/** A producer, consumer, browser or requestor, as the closing of its session sees it. */
export interface SessionChild {
  /** Its deliveries stop as soon as the close begins. */
  readonly receiver?: Receiver;
  /** The close has begun, but listeners may still be running. */
  closeBegan?(): void;
  /** Lets unfinished sends end. */
  finish?(deadline: Deadline): Promise<unknown>;
  /** The session has ended, because of `error` or because the application closed it. */
  end(error: JmsError | undefined): void;
}

const acknowledgers = {
  auto: AutoAcknowledger,
  client: ClientAcknowledger,
  individual: IndividualAcknowledger,
  'dups-ok': DupsOkAcknowledger,
  none: NoAcknowledger,
};

/** What a session's objects share, and the order in which they close. */
export class SessionCore implements Closable {
  readonly runtime: Runtime;
  readonly sessionKeeper: SessionKeeper;
  readonly acknowledger: Acknowledger;
  readonly #transactions: Transactions | undefined;
  readonly dispatcher: Dispatcher;
  readonly children = new Set<SessionChild>();
  readonly healthChecks = new Set<() => string | undefined>();
  /** How many consumers have a listener, and how many receives wait: a session does one or the other. */
  readonly readers = { listeners: 0, receives: 0 };
  /** Set once listeners have ended, when no call is allowed any more. */
  closed = false;
  #closing: Promise<void> | undefined;
  #error: JmsError | undefined;

  /**
   * With a `lender`, its links share the lender's AMQP session. The mode `lane` is for the sessions of a transacted
   * pool.
   */
  constructor(runtime: Runtime, mode: AcknowledgeMode | 'lane', lender?: SessionKeeper) {
    this.runtime = runtime;
    this.sessionKeeper = new SessionKeeper(lender);
    if (mode === 'transacted' || mode === 'lane') {
      this.#transactions = new Transactions(runtime.failover, this.sessionKeeper);
      this.acknowledger = new (mode === 'lane' ? LaneAcknowledger : TransactedAcknowledger)(this.#transactions);
    } else this.acknowledger = new acknowledgers[mode]();
    this.dispatcher = new Dispatcher(runtime.timeSlice);
    runtime.closables.add(this);
  }

  get transaction(): Transaction | undefined {
    return this.#transactions?.current;
  }

  async open(signal: AbortSignal | undefined): Promise<void> {
    try {
      if (this.#transactions) await this.#transactions.open(signal);
      else await this.runtime.failover.run((epoch) => this.sessionKeeper.in(epoch), signal);
      this.checkOpen();
    } catch (error) {
      this.end(undefined);
      throw error;
    }
  }

  checkOpen(): void {
    if (this.closed) throw closedError('session', this.#error);
    // The session's transaction now belongs to another message, so this listener must not use it.
    if (this.#transactions && this.runtime.listeners.isAbandonedBy(this))
      throw new IllegalStateError(
        'The listener that makes this call has ended, and so has its transaction. Await the call in the listener.',
      );
  }

  /** A listener may still send while its session closes, but nothing more will be delivered. */
  checkCanConsume(): void {
    this.runtime.checkNotClosing();
    if (this.closed || this.#closing) throw closedError('session', this.#error);
  }

  /** Makes `child` known while it opens, so that a close in that time reaches it too. */
  async adopt(child: SessionChild, open: () => Promise<unknown>): Promise<void> {
    this.children.add(child);
    try {
      await open();
      this.checkOpen();
    } catch (error) {
      child.end(undefined);
      this.children.delete(child);
      // If the application closed the session meanwhile, report that and not a broker error.
      throw this.closed && this.#closing && !this.#error ? closedError('session', undefined) : error;
    }
  }

  async close(): Promise<void> {
    if (this.runtime.listeners.caller?.session === this && !this.closed) {
      throw new IllegalStateError('A listener cannot close its own session. Close it after the listener has returned.');
    }
    const { listeners, settings } = this.runtime;
    const own = (run: { session: object }) => run.session === this;
    // A second caller must also register its wait, or it could deadlock with this session's listener.
    const listenersEnded = new Deadline(settings.closeTimeoutMs).allow(listeners.endedForClose(own));
    if (this.closed && this.#closing === undefined) await listenersEnded;
    else await this.closeAfter(listenersEnded, listeners.count(own) > 0);
  }

  closeAfter(listenersEnded: Promise<unknown>, listenersRunning: boolean): Promise<void> {
    this.#closing ??= this.#close(listenersEnded, listenersRunning);
    return this.#closing;
  }

  /** Ends everything at once. Only the session's end frame is sent to the broker. */
  end(error: JmsError | undefined): void {
    this.closed = true;
    this.#error ??= error;
    this.runtime.closables.delete(this);
    void this.sessionKeeper.close();
    for (const child of [...this.children]) child.end(error);
    this.children.clear();
    this.acknowledger.abandon();
  }

  async #close(listenersEnded: Promise<unknown>, listenersRunning: boolean): Promise<void> {
    const receivers = [...this.children].flatMap(({ receiver }) => receiver ?? []);
    // Messages that the application has seen are returned first, since some brokers redeliver in the order of return.
    for (const receiver of receivers) receiver.driver.suspend();
    if (!listenersRunning) this.#refuseCalls();
    for (const receiver of receivers) receiver.hold('closing');
    for (const child of this.children) child.closeBegan?.();
    await listenersEnded;

    this.#refuseCalls();
    const deadline = new Deadline(this.runtime.settings.closeTimeoutMs);
    await Promise.all([...this.children].map((child) => child.finish?.(deadline)));
    await Promise.all([
      this.#transactions?.close(deadline),
      ...receivers.map((receiver) => deadline.allow(receiver.cameToRest())),
    ]);
    // A child leaves the set when its link goes.
    const children = [...this.children];
    // A broker can drop outcomes that it has yet to apply when the session ends. A detach makes it apply them.
    await deadline.allow(Promise.all(receivers.map((receiver) => receiver.detach(deadline))));
    for (const child of children) child.end(undefined);
    await deadline.allow(
      this.runtime.abandonedAttaches.gone(({ sessionKeeper }) => sessionKeeper === this.sessionKeeper),
    );
    await deadline.allow(this.sessionKeeper.close());
    this.end(undefined);
  }

  /**
   * Does both in one step. Otherwise an acknowledgement or commit could appear to cover messages that were already
   * returned.
   */
  #refuseCalls(): void {
    this.closed = true;
    this.acknowledger.abandon();
  }
}
