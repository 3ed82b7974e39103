import { setMaxListeners } from 'node:events';
import { Deadline } from '../async/deadline';
import { channels } from '../connection/diagnostics';
import { closedError, type Startable } from '../connection/runtime';
import type { ConsumerStats } from '../connection/stats';
import { IllegalStateError, type JmsError, TimeoutError } from '../message/errors';
import { Message } from '../message/message';
import type { ConsumerSettings } from '../options/settings';
import { Copier } from '../receive/copier';
import type { Dispatchable } from '../receive/dispatcher';
import type { Incoming } from '../receive/ledger';
import { Source } from '../receive/receiver';
import { type Loop, Receives } from '../receive/receives';
import { type Call, Runner, receiptOf } from '../receive/runner';
import type { SourceChoice } from '../receive/source-request';
import type { SessionChild, SessionCore } from './session-core';

/** Takes a source's messages to a listener or to receives, and tells the source how many are wanted. */
export class ConsumerCore implements SessionChild, Startable, Dispatchable {
  readonly source: Source;
  readonly session: SessionCore;
  queued = false;
  closed = false;
  /** What closed it, if the application did not. */
  error: JmsError | undefined;
  readonly receives: Receives;
  readonly #runner: Runner;
  readonly #abort = new AbortController();
  readonly #context: Call['context'];
  #listener: Call['listener'] | undefined;
  /** What `receive` returned last. Only the next call shows how long the application took over it. */
  #lastReceived: Incoming | undefined;
  #handedOver = 0;
  #surplusCheckDue = false;
  #closing: Promise<void> | undefined;

  /** `publicSession` is what listeners are given for `session`. */
  constructor(session: SessionCore, publicSession: unknown, choice: SourceChoice, settings: ConsumerSettings) {
    const { runtime } = session;
    setMaxListeners(0, this.#abort.signal);
    this.#context = Object.freeze({ session: publicSession, signal: this.#abort.signal });
    this.session = session;
    this.source = new Source(runtime, session.sessionKeeper, choice, settings, {
      changed: () => this.#changed(),
      freed: () => this.#updateDemand(),
      ended: (error) => this.#sourceEnded(error),
      copier: new Copier(session.transaction !== undefined),
    });
    this.#runner = new Runner(this.source);
    this.receives = new Receives(this.source, {
      handOver: (incoming, inLoop) => this.#handOver(incoming, inLoop),
      waitingChanged: (by) => {
        session.readers.receives += by;
        this.#updateDemand();
      },
    });
    runtime.startables.add(this);
    if (!runtime.started) this.source.hold('stopped');
    this.#updateDemand();
  }

  get withoutListener(): boolean {
    return this.#listener === undefined;
  }

  checkOpen(): void {
    if (this.closed) throw closedError('consumer', this.error);
  }

  cameToRest(): Promise<void> {
    this.session.acknowledger.flush();
    return this.source.cameToRest();
  }

  stats(): ConsumerStats {
    return this.source.stats(this.#runner.running);
  }

  setListener(listener: Call['listener'] | undefined): void {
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

  /** The next message for a `receive` or a loop. */
  next(timeoutMs: number, signal: AbortSignal | undefined, loop?: Loop): Incoming | Promise<Incoming | null> {
    if (this.#lastReceived) this.source.prefetch.finished(this.#lastReceived);
    this.#lastReceived = undefined;
    return this.receives.next(timeoutMs, signal, loop);
  }

  /** The time to give to `received`. The clock is read only for a subscriber. */
  askedAt(): number | undefined {
    return channels.receive.hasSubscribers ? performance.now() : undefined;
  }

  received(incoming: Incoming, askedAt: number | undefined): Message {
    const message = new Message(incoming, this.session);
    if (!channels.receive.hasSubscribers) return message;
    const waitedMs = askedAt === undefined ? 0 : performance.now() - askedAt;
    channels.receive.publish({ ...receiptOf(this.source, message), waitedMs });
    return message;
  }

  /** A `receive` has returned the message, or a loop has moved on from it or has ended early. */
  finished(incoming: Incoming, succeeded: boolean): void {
    const { acknowledger } = this.session;
    this.#handedOver--;
    if (succeeded) acknowledger.succeeded(incoming);
    else if (acknowledger.failed(incoming)) this.source.deliveries.retry.abandoned(incoming);
    if (succeeded) this.#lastReceived = incoming;
    this.source.deliveries.done(incoming);
  }

  dispatch(resume: () => void): 'idle' | 'done' | 'running' {
    const listener = this.#listener;
    const incoming = listener && this.source.deliveries.take();
    if (listener === undefined || incoming === undefined) return 'idle';
    const { session } = this;
    const call = { taken: [incoming], session, owner: session, listener, context: this.#context };
    return this.#runner.run(call, resume) ? 'running' : 'done';
  }

  async pause(): Promise<void> {
    this.source.hold('paused');
    await this.session.runtime.listeners.ended(this.#runner.owns);
    await this.cameToRest();
  }

  async close(): Promise<void> {
    const { listeners, settings, lostReaders } = this.session.runtime;
    lostReaders.delete(this);
    this.source.hold('closing');
    this.closeBegan();
    const inTime = await new Deadline(settings.closeTimeoutMs).allow(listeners.ended(this.#runner.owns));
    if (!inTime) this.#abortListener(undefined);
    this.session.acknowledger.flush();
    this.#closing ??= this.source.close(new Deadline(settings.closeTimeoutMs));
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
    this.source.link.abandon();
    this.receives.endAll(error);
    this.closeBegan();
    this.#abortListener(error);
  }

  #abortListener(error: JmsError | undefined): void {
    if (this.#runner.running === 0) return;
    const reason = error ?? new TimeoutError('The consumer has closed, and its time for a running listener is up.');
    this.#runner.abortSignals(reason);
    queueMicrotask(() => this.#abort.abort(reason));
  }

  #sourceEnded(error: JmsError | undefined): void {
    this.session.children.delete(this);
    this.session.runtime.startables.delete(this);
    if (error === undefined) return;
    if (this.#listener) this.session.runtime.lostReaders.add(this, error);
    const callerKnows = this.receives.size > 0 || this.closed;
    this.end(error);
    if (!callerKnows) this.session.runtime.report(error);
  }

  #handOver(incoming: Incoming, inLoop: boolean): void {
    this.session.acknowledger.handedOver(incoming);
    incoming.inLoop = inLoop;
    this.#handedOver++;
    if (!inLoop) this.finished(incoming, true);
  }

  #updateDemand(): void {
    const { size } = this.source.prefetch;
    const wanted = this.#handedOver + (this.#listener !== undefined || this.receives.wantCredit ? 1 : 0);
    this.source.want(Math.max(size, wanted), Math.floor(size / 2));
    if (this.source.settings.prefetch === 0) this.#checkForSurplus();
  }

  #changed(): void {
    if (this.#listener !== undefined) this.session.dispatcher.wake(this);
    else if (this.receives.size > 0) this.receives.changed();
    else if (this.source.settings.prefetch === 0) this.#checkForSurplus();
  }

  /** With prefetch 0, a message that came for a receive that has gone must not wait here for the next one. */
  #checkForSurplus(): void {
    const { deliveries, link } = this.source;
    if (this.#surplusCheckDue || deliveries.ledger.buffered === 0) return;
    this.#surplusCheckDue = true;
    setImmediate(() => {
      this.#surplusCheckDue = false;
      const unwanted = this.#listener === undefined && this.receives.size === 0 && !this.source.held;
      if (unwanted && link.plan.mayHaveCompetitors)
        deliveries.returnUnseen(deliveries.unseen().filter(({ localFailures }) => localFailures === 0));
    });
  }
}
