import { Deadline } from '../../async/deadline';
import { IllegalStateError, type JmsError } from '../../message/errors';
import type { ConsumerSettings } from '../../options/settings';
import { channels } from '../diagnostics';
import { Message } from '../message';
import type { ListenerRun } from '../running-listeners';
import { closedError, type Startable } from '../runtime';
import type { SessionChild, SessionCore } from '../session-core';
import type { ConsumerStats } from '../stats';
import type { Dispatchable } from './dispatcher';
import { Feed } from './feed';
import type { Incoming } from './incoming';
import { callListener, listenerFailure, receiptOf } from './listener-call';
import { type Loop, Receives } from './receives';
import type { SourceChoice } from './source-request';

/** Takes a feed's messages to a listener or to receives, and tells the feed how many are wanted. */
export class ConsumerCore implements SessionChild, Startable, Dispatchable {
  readonly feed: Feed;
  readonly session: SessionCore;
  queued = false;
  closed = false;
  readonly #receives: Receives;
  readonly #batch: number;
  #listener: ((message: Message) => unknown) | undefined;
  #inLoops = 0;
  #surplusCheckDue = false;
  #closing: Promise<void> | undefined;
  #error: JmsError | undefined;

  constructor(session: SessionCore, choice: SourceChoice, settings: ConsumerSettings) {
    const { runtime } = session;
    this.session = session;
    this.#batch = Math.floor(settings.prefetch / 2);
    this.feed = new Feed(runtime, session.sessionKeeper, choice, settings, {
      changed: () => this.#changed(),
      failed: (error) => this.#failed(error),
    });
    this.#receives = new Receives(this.feed, {
      handOver: (incoming, inLoop) => this.#handOver(incoming, inLoop),
      waitingChanged: (by) => {
        session.readers.receives += by;
        this.#updateDemand();
      },
    });
    runtime.startables.add(this);
    if (!runtime.started) this.setStopped(true);
    this.#updateDemand();
    void this.feed.ended.then(() => {
      session.children.delete(this);
      runtime.startables.delete(this);
    });
  }

  get withoutListener(): boolean {
    return this.#listener === undefined;
  }

  checkOpen(): void {
    if (this.closed) throw closedError('consumer', this.#error);
  }

  setStopped(stopped: boolean): void {
    if (stopped) this.feed.hold('stopped');
    else this.feed.driver.lift('stopped');
  }

  cameToRest(): Promise<void> {
    this.session.acknowledger.flush();
    return this.feed.driver.quiet();
  }

  stats(): ConsumerStats {
    return this.feed.stats(this.session.runtime.listeners.count(this.#owns));
  }

  setListener(listener: ((message: Message) => unknown) | undefined): void {
    const { readers, runtime } = this.session;
    if (listener && readers.receives > 0) {
      throw new IllegalStateError(
        'A receive is waiting on this session, so it cannot have a listener. Use another session.',
      );
    }
    readers.listeners += (listener ? 1 : 0) - (this.#listener ? 1 : 0);
    this.#listener = listener;
    if (listener) runtime.listenerWaits();
    this.#updateDemand();
    this.#changed();
  }

  checkCanReceive(): void {
    this.checkOpen();
    if (this.session.readers.listeners > 0) {
      throw new IllegalStateError(
        'This session has a message listener, so it cannot also receive. Use another session.',
      );
    }
  }

  next(timeoutMs: number, signal: AbortSignal | undefined, loop?: Loop): Incoming | Promise<Incoming | null> {
    return this.#receives.next(timeoutMs, signal, loop);
  }

  leave(loop: Loop): void {
    this.#receives.leave(loop);
  }

  received(incoming: Incoming): Message {
    const message = new Message(incoming, this.session);
    if (channels.receive.hasSubscribers) channels.receive.publish(receiptOf(this.feed, message));
    return message;
  }

  /** A loop has finished with its message, or has ended before that. */
  leftLoop(incoming: Incoming, finished: boolean): void {
    const { acknowledger } = this.session;
    if (finished) acknowledger.succeeded(incoming);
    else if (acknowledger.failed(incoming)) this.#returnInOrder(incoming);
    this.#inLoops--;
    this.#done();
  }

  /** Throws if the feed has failed while a loop was busy with a message. */
  checkNotFailed(): void {
    if (this.#error) throw this.#error;
  }

  dispatch(resume: () => void): 'idle' | 'done' | 'running' {
    const listener = this.#listener;
    const incoming = listener && this.feed.take();
    if (listener === undefined || incoming === undefined) return 'idle';
    const { session } = this;
    session.acknowledger.handedOver(incoming);
    const run = session.runtime.listeners.begin(this, session);
    try {
      const result = callListener(this.feed, run, listener, new Message(incoming, session));
      if (typeof (result as PromiseLike<unknown> | undefined)?.then === 'function') {
        Promise.resolve(result).then(
          () => {
            this.#listenerSucceeded(incoming, run);
            resume();
          },
          (error: unknown) => {
            this.#listenerFailed(incoming, run, error);
            resume();
          },
        );
        return 'running';
      }
    } catch (error) {
      this.#listenerFailed(incoming, run, error);
      return 'done';
    }
    this.#listenerSucceeded(incoming, run);
    return 'done';
  }

  async pause(): Promise<void> {
    this.feed.hold('paused');
    await this.session.runtime.listeners.ended(this.#owns);
    await this.cameToRest();
  }

  async close(): Promise<void> {
    const { listeners, settings } = this.session.runtime;
    this.feed.hold('closing');
    this.closeBegan();
    await new Deadline(settings.closeTimeoutMs).allow(listeners.ended(this.#owns));
    this.session.acknowledger.flush();
    this.#closing ??= this.feed.close(new Deadline(settings.closeTimeoutMs));
    await this.#closing;
    this.session.runtime.startables.delete(this);
  }

  closeBegan(): void {
    this.closed = true;
    this.setListener(undefined);
    this.#receives.endAll(undefined);
  }

  end(error: JmsError | undefined): void {
    if (!this.closed) this.#error = error;
    this.feed.abandon();
    this.#receives.endAll(error);
    this.closeBegan();
    this.session.runtime.startables.delete(this);
  }

  readonly #owns = (run: ListenerRun): boolean => run.owner === this;

  #failed(error: JmsError): void {
    const callerKnows = this.#receives.size > 0 || this.closed;
    this.end(error);
    if (!callerKnows) this.session.runtime.report(error);
  }

  #handOver(incoming: Incoming, inLoop: boolean): void {
    const { acknowledger } = this.session;
    acknowledger.handedOver(incoming);
    incoming.inLoop = inLoop;
    if (inLoop) this.#inLoops++;
    else {
      acknowledger.succeeded(incoming);
      this.#done();
    }
  }

  #listenerSucceeded(incoming: Incoming, run: ListenerRun): void {
    this.session.acknowledger.succeeded(incoming);
    this.feed.driver.done();
    this.session.runtime.listeners.end(run);
  }

  #listenerFailed(incoming: Incoming, run: ListenerRun, error: unknown): void {
    const { acknowledger, runtime } = this.session;
    const done = () => this.feed.driver.done();
    if (acknowledger.failed(incoming)) this.feed.settler.redeliver(incoming, 'The listener failed', done);
    else done();
    runtime.report(listenerFailure(this.feed, error));
    runtime.listeners.end(run);
  }

  /** The loop is over, so there is nothing to back off from; but the message must not fall behind the buffer. */
  #returnInOrder(incoming: Incoming): void {
    const { feed } = this;
    const thaw = feed.freeze();
    feed.settler.giveBack([incoming], 'failed');
    void feed.driver
      .quiet()
      .then(
        () => feed.returnUnseen(() => true),
        () => {},
      )
      .finally(thaw);
  }

  #limit(): number {
    const wanted = this.#inLoops + (this.#listener !== undefined || this.#receives.wantCredit ? 1 : 0);
    return Math.max(this.feed.settings.prefetch, wanted);
  }

  #done(): void {
    this.feed.driver.doneAndDemand(this.#limit(), this.#batch);
  }

  #updateDemand(): void {
    this.feed.driver.demand(this.#limit(), this.#batch);
    if (this.feed.settings.prefetch === 0) this.#checkForSurplus();
  }

  #changed(): void {
    if (this.#listener !== undefined) this.session.dispatcher.wake(this);
    else if (this.#receives.size > 0) this.#receives.changed();
    else if (this.feed.settings.prefetch === 0) this.#checkForSurplus();
  }

  /** With prefetch 0, a message that came for a receive that has gone must not wait here for the next one. */
  #checkForSurplus(): void {
    const { feed } = this;
    if (this.#surplusCheckDue || feed.driver.machine.buffered === 0) return;
    this.#surplusCheckDue = true;
    setImmediate(() => {
      this.#surplusCheckDue = false;
      const unwanted = this.#listener === undefined && this.#receives.size === 0 && !feed.driver.held;
      if (unwanted && feed.plan.mayHaveCompetitors) feed.returnUnseen(({ localFailures }) => localFailures === 0);
    });
  }
}
