import { Deadline } from '../async/deadline';
import { channels } from '../connection/diagnostics';
import { closedError, type Startable } from '../connection/runtime';
import type { ConsumerStats } from '../connection/stats';
import { IllegalStateError, type JmsError, TimeoutError } from '../message/errors';
import type { ConsumerSettings } from '../options/settings';
import type { Attempt } from '../receive/attempt';
import { isBuffered } from '../receive/ledger';
import type { Message } from '../receive/message';
import { diagnosticOf } from '../receive/receipt';
import { Receiver } from '../receive/receiver';
import { type Loop, type Received, Receives } from '../receive/receives';
import { type Call, Runner } from '../receive/runner';
import { Scheduler } from '../receive/scheduler';
import { Screening } from '../receive/screening';
import type { SourceChoice } from '../receive/source-request';
import type { Dispatchable } from './dispatcher';
import type { SessionChild, SessionCore } from './session-core';

/** Takes a receiver's messages to a listener or to receives, and tells the receiver how many are wanted. */
export class ConsumerCore implements SessionChild, Startable, Dispatchable {
  readonly receiver: Receiver;
  readonly session: SessionCore;
  queued = false;
  closed = false;
  /** What closed it, if the application did not. */
  error: JmsError | undefined;
  readonly receives: Receives;
  readonly #scheduler: Scheduler;
  readonly #runner: Runner;
  readonly #publicSession: unknown;
  #listener: Call['listener'] | undefined;
  /** The message that `receive` returned last. Only the next call shows how long the application spent on it. */
  #lastReceived: Attempt | undefined;
  #handedOver = 0;
  #surplusCheckDue = false;
  #closing: Promise<void> | undefined;

  /** `publicSession` is what listeners are given for `session`. */
  constructor(session: SessionCore, publicSession: unknown, choice: SourceChoice, settings: ConsumerSettings) {
    const { runtime } = session;
    this.#publicSession = publicSession;
    this.session = session;
    this.receiver = new Receiver(runtime, session.sessionKeeper, choice, settings, {
      changed: () => this.#changed(),
      freed: () => this.#updateDemand(),
      lost: (error) => this.#runner.abortSignals(error),
      takenBack: (incoming, error) => this.#runner.abortSignalFor(incoming, error),
      ended: (error) => this.#receiverEnded(error),
      transacted: session.transaction !== undefined,
    });
    this.receiver.ledger.serial = settings.prefetch === 0 || settings.prefetch === 1;
    const screening = new Screening(this.receiver);
    this.#scheduler = new Scheduler([{ receiver: this.receiver, screening }]);
    this.#runner = new Runner(this.receiver, this.#scheduler);
    this.receives = new Receives(this.receiver, screening, {
      handOver: (attempt, inLoop) => this.#handOver(attempt, inLoop),
      waitingChanged: (by) => {
        session.readers.receives += by;
        this.#updateDemand();
      },
    });
    runtime.startables.add(this);
    if (!runtime.started) this.receiver.hold('stopped');
    this.#updateDemand();
  }

  get receivers(): readonly Receiver[] {
    return [this.receiver];
  }

  get withoutListener(): boolean {
    return this.#listener === undefined;
  }

  checkOpen(): void {
    if (this.closed) throw closedError('consumer', this.error);
  }

  cameToRest(): Promise<void> {
    this.session.acknowledger.flush();
    return this.receiver.cameToRest();
  }

  stats(): ConsumerStats {
    return this.receiver.stats(this.#runner.running);
  }

  setListener(listener: Call['listener'] | undefined): void {
    const { readers, runtime, acknowledger } = this.session;
    if (listener && readers.receives > 0) {
      throw new IllegalStateError(
        'A receive is waiting on this session, so it cannot have a listener. Use another session.',
      );
    }
    readers.listeners += (listener ? 1 : 0) - (this.#listener ? 1 : 0);
    this.#listener = listener;
    if (listener) runtime.listenerWaits();
    if (listener) acknowledger.movesOn();
    // Only a listener's success closes the breaker, so it must not stay open once the listener is removed.
    else if (this.closed) this.#scheduler.suspend();
    else this.#scheduler.reset();
    this.receiver.wake();
  }

  checkCanReceive(): void {
    this.checkOpen();
    if (this.session.readers.listeners > 0) {
      throw new IllegalStateError(
        'This session has a message listener, so it cannot also receive. Use another session.',
      );
    }
  }

  /** The next message for a `receive` or a loop. */
  next(timeoutMs: number, signal: AbortSignal | undefined, loop?: Loop): Received | Promise<Received | null> {
    if (this.#lastReceived) this.receiver.prefetch.finished(this.#lastReceived.incoming);
    this.#lastReceived?.incoming.delivery.release();
    this.#lastReceived = undefined;
    this.session.acknowledger.movesOn();
    return this.receives.next(timeoutMs, signal, loop);
  }

  /** The start time to pass to `received`. The clock is read only if the channel has a subscriber. */
  askedAt(): number | undefined {
    return channels.receive.hasSubscribers ? performance.now() : undefined;
  }

  received({ attempt, message }: Received, askedAt: number | undefined): Message {
    if (!channels.receive.hasSubscribers) return message;
    const waitedMs = askedAt === undefined ? 0 : performance.now() - askedAt;
    channels.receive.publish({ ...diagnosticOf(attempt.incoming, message), waitedMs });
    return message;
  }

  /** A `receive` has returned the message, or a loop has moved on from it or has ended early. */
  finished(attempt: Attempt, succeeded: boolean): void {
    const { acknowledger } = this.session;
    this.#handedOver--;
    if (succeeded) acknowledger.succeeded(attempt);
    else acknowledger.loopEnded(attempt);
    if (succeeded) this.#lastReceived = attempt;
    this.receiver.ledger.done(attempt.incoming);
  }

  dispatch(resume: () => void): 'idle' | 'done' | 'running' {
    const listener = this.#listener;
    const taken = listener && this.#scheduler.take();
    if (listener === undefined || !taken?.length) return 'idle';
    const { session } = this;
    const call = { taken, listener, session, publicSession: this.#publicSession, acknowledger: session.acknowledger };
    return this.#runner.run(call, resume) ? 'running' : 'done';
  }

  async pause(): Promise<void> {
    this.receiver.hold('paused');
    await this.session.runtime.listeners.ended(this.#runner.owns);
    await this.cameToRest();
  }

  async close(): Promise<void> {
    const { listeners, settings, lostReaders } = this.session.runtime;
    lostReaders.delete(this);
    this.receiver.hold('closing');
    this.closeBegan();
    const inTime = await new Deadline(settings.closeTimeoutMs).allow(listeners.ended(this.#runner.owns));
    if (!inTime) this.#abortListener(undefined);
    this.session.acknowledger.flush();
    this.#closing ??= this.receiver.close(new Deadline(settings.closeTimeoutMs));
    await this.#closing;
    this.session.runtime.startables.delete(this);
  }

  closeBegan(): void {
    this.closed = true;
    this.setListener(undefined);
    this.receives.endAll(undefined);
  }

  end(error: JmsError | undefined): void {
    if (!this.closed) this.error = error;
    this.receiver.link.abandon();
    this.receives.endAll(error);
    this.closeBegan();
    this.#abortListener(error);
  }

  #abortListener(error: JmsError | undefined): void {
    if (this.#runner.running === 0) return;
    const reason = error ?? new TimeoutError('The consumer has closed, and its time for a running listener is up.');
    this.#runner.abortSignals(reason);
  }

  #receiverEnded(error: JmsError | undefined): void {
    this.session.children.delete(this);
    this.session.runtime.startables.delete(this);
    if (error === undefined) return;
    if (this.#listener) this.session.runtime.lostReaders.add(this, error);
    const callerKnows = this.receives.size > 0 || this.closed;
    this.end(error);
    if (!callerKnows) this.session.runtime.report(error);
  }

  #handOver(attempt: Attempt, inLoop: boolean): Message {
    const message = this.session.acknowledger.handOver(attempt, inLoop ? 'loop' : undefined);
    this.#handedOver++;
    if (!inLoop) this.finished(attempt, true);
    return message;
  }

  #updateDemand(): void {
    const { size } = this.receiver.prefetch;
    const wanted = this.#handedOver + (this.#listener !== undefined || this.receives.wantCredit ? 1 : 0);
    this.#scheduler.want(() => Math.max(size, wanted));
    if (this.receiver.settings.prefetch === 0) this.#checkForSurplus();
  }

  #changed(): void {
    if (this.#listener !== undefined) this.session.dispatcher.wake(this);
    else if (this.receives.size > 0) this.receives.changed();
    else if (this.receiver.settings.prefetch === 0) this.#checkForSurplus();
  }

  /** With prefetch 0, a message fetched for a `receive` that has since ended must go back to the broker. */
  #checkForSurplus(): void {
    const { receiver } = this;
    if (this.#surplusCheckDue || receiver.ledger.buffered === 0) return;
    this.#surplusCheckDue = true;
    setImmediate(() => {
      this.#surplusCheckDue = false;
      const unwanted = this.#listener === undefined && this.receives.size === 0 && !receiver.driver.held;
      if (unwanted && receiver.link.plan.mayHaveCompetitors)
        receiver.returns.giveBack(receiver.ledger.select((each) => isBuffered(each) && each.left === undefined));
    });
  }
}
