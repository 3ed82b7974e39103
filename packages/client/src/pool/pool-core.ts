import { Deadline } from '../async/deadline';
import { deferred } from '../async/deferred';
import { SessionKeeper } from '../failover/session-keeper';
import type { Message } from '../jms/message';
import { Feed } from '../jms/receiving/feed';
import type { Incoming } from '../jms/receiving/incoming';
import { listenerFailure } from '../jms/receiving/listener-call';
import { callOutsideListeners, type ListenerRun } from '../jms/running-listeners';
import { type Closable, closedError, type Runtime, type Startable } from '../jms/runtime';
import type { PoolStats } from '../jms/stats';
import type { Destination } from '../message/destination';
import { type JmsError, TimeoutError } from '../message/errors';
import { resolveConsumerSettings } from '../options/consumer-options';
import { Breaker } from './breaker';
import { LaneSessions } from './lane-sessions';
import { Lanes } from './lanes';
import { Places } from './places';
import type { ListenerPoolOptions } from './pool-options';
import { Probe } from './probe';

const DEFAULT_MAX_SESSION = 15;

/** What a listener pool emits. */
export interface PoolEvents<Body = unknown> {
  /** It has stopped taking messages: by `pause`, or after too many failures, of which `error` is the last. */
  paused: { readonly reason: 'manual' | 'failures'; readonly error?: unknown };
  /** It takes messages again: by `resume`, or because a probe succeeded. */
  resumed: { readonly reason: 'manual' | 'probe' };
  /** A listener threw `error`. With no handler for this, the connection's exception listener is told. */
  failure: { readonly error: unknown; readonly message: Message<Body> };
}

type Emit = <Name extends keyof PoolEvents>(name: Name, event: PoolEvents[Name]) => boolean;

/** Decides when a pool takes messages: start and stop, pauses, the breaker and its probes, and closing. */
export class PoolCore implements Startable, Closable {
  readonly feed: Feed;
  readonly lanes: Lanes;
  emit: Emit = () => false;
  readonly #runtime: Runtime;
  readonly #sessionKeeper = new SessionKeeper();
  readonly #sessions: LaneSessions;
  readonly #breaker: Breaker;
  readonly #places: Places;
  /** Resolved by the first close whose listeners have ended or whose time is up. */
  readonly #listenersEnded = deferred<unknown>();
  #probe: Probe | undefined;
  #opened = false;
  #paused = false;
  #closed = false;
  #closing: Promise<void> | undefined;
  #error: JmsError | undefined;
  #pumpDue = false;

  constructor(runtime: Runtime, destination: Destination, options: ListenerPoolOptions) {
    const { selector, noLocal, subscription: named } = options;
    const subscription = named && { name: named.name, durable: named.durable ?? false, shared: true };
    const settings = resolveConsumerSettings({ ...runtime.settings.consumer, prefetch: 0 }, options);
    this.#runtime = runtime;
    this.feed = new Feed(runtime, this.#sessionKeeper, { destination, selector, noLocal, subscription }, settings, {
      changed: this.#schedulePump,
      returning: (incoming) => this.#places.returning(incoming),
      failed: (error) => this.#feedFailed(error),
    });
    this.#sessions = new LaneSessions(runtime, options.transacted ?? false);
    this.#breaker = new Breaker(
      options.maxSequentialMessageFailure,
      options.resumeAfterMs,
      () => void this.#beginProbe(),
    );
    this.#places = new Places(this.feed, this.#schedulePump);
    this.lanes = new Lanes(this.feed, this.#places, this.#sessions, options.onMessage, {
      beginning: (incoming) => this.#beginning(incoming),
      succeeded: (incoming) => this.#succeeded(incoming),
      failed: (incoming, message, error) => this.#failed(incoming, message, error),
      failureHandled: (incoming) => this.#failureHandled(incoming),
      changed: this.#schedulePump,
    });
    runtime.startables.add(this);
    runtime.closables.add(this);
    if (!runtime.started) this.setStopped(true);
    this.resize(options.maxSession ?? DEFAULT_MAX_SESSION);
  }

  get state(): PoolStats['state'] {
    if (this.#closed) return 'closed';
    if (this.#paused || this.#breaker.state === 'tripped') return 'paused';
    return this.#breaker.state === 'probing' ? 'probing' : 'running';
  }

  async open(signal: AbortSignal | undefined): Promise<void> {
    try {
      await this.#sessions.open(signal);
      await this.feed.open(signal);
      this.checkOpen();
    } catch (error) {
      this.end(undefined);
      throw error;
    }
    this.#runtime.listenerWaits();
    // The caller must get the pool, and add its handlers, before a listener runs.
    setImmediate(() => {
      this.#opened = true;
      this.#pump();
    });
  }

  checkOpen(): void {
    if (this.#closed) throw closedError('pool', this.#error);
  }

  resize(maxSession: number): void {
    const shrinks = maxSession < this.lanes.maxSession;
    this.lanes.maxSession = maxSession;
    this.#places.serial = maxSession === 1;
    if (shrinks) void this.#shed();
    this.#refill();
    this.#schedulePump();
  }

  setStopped(stopped: boolean): void {
    if (stopped) this.#hold('stopped');
    else this.feed.driver.lift('stopped');
  }

  cameToRest(): Promise<void> {
    return this.feed.driver.quiet();
  }

  stats(): PoolStats {
    const { lanes, state } = this;
    const stats = this.feed.stats(lanes.running);
    return {
      ...stats,
      // The feed has handed over those that wait for their group, but the application has not seen them.
      buffered: stats.buffered + lanes.waiting,
      unacknowledged: Math.max(0, stats.unacknowledged - lanes.waiting),
      delivered: lanes.begun,
      state,
      maxSession: lanes.maxSession,
      sequentialFailures: this.#breaker.failures,
    };
  }

  async pause(): Promise<void> {
    if (!this.#paused) this.emit('paused', { reason: 'manual' });
    this.#paused = true;
    this.#breaker.suspend();
    this.#probe = undefined;
    this.#hold('paused');
    await this.#runtime.listeners.ended(this.#owns);
    await this.cameToRest();
  }

  resume(reason: 'manual' | 'probe'): void {
    if (this.state === 'running') return;
    this.#paused = false;
    this.#probe = undefined;
    this.#breaker.reset();
    this.#refill();
    this.feed.driver.lift('failing');
    this.feed.driver.lift('paused');
    this.emit('resumed', { reason });
  }

  async close(timeoutMs: number): Promise<void> {
    const { listeners } = this.#runtime;
    const deadline = new Deadline(timeoutMs);
    const closing = this.closeAfter(deadline.allow(callOutsideListeners(() => listeners.ended(this.#owns))));
    // A listener cannot wait for itself, or for one that waits for it. Their messages keep the link open a little longer.
    const inTime = await deadline.allow(listeners.ended(this.#owns));
    if (inTime && this.lanes.running > 0) await this.cameToRest().catch(() => {});
    else await closing;
  }

  closeAfter(listenersEnded: Promise<unknown>): Promise<void> {
    void listenersEnded.then(this.#listenersEnded.resolve);
    this.#closing ??= this.#close();
    return this.#closing;
  }

  end(error: JmsError | undefined): void {
    if (!this.#closed) this.#error = error;
    this.#closed = true;
    this.#breaker.suspend();
    this.lanes.abandon(error ?? closedError('pool', undefined));
    this.feed.abandon();
    void this.#sessionKeeper.close();
    void this.#sessions.close();
    this.#runtime.startables.delete(this);
    this.#runtime.closables.delete(this);
  }

  readonly #owns = (run: ListenerRun): boolean => run.owner === this.feed;

  async #close(): Promise<void> {
    this.#closed = true;
    this.#breaker.suspend();
    this.#hold('closing');
    await this.#listenersEnded.promise;
    this.lanes.abandon(new TimeoutError('The pool has closed, and its time for running listeners is up.'));
    const deadline = new Deadline(this.#runtime.settings.closeTimeoutMs);
    await Promise.all([this.feed.close(deadline), this.#sessions.close()]);
    await deadline.allow(this.#sessionKeeper.close());
    this.end(undefined);
  }

  #feedFailed(error: JmsError): void {
    if (this.#closed) return;
    this.#error = error;
    void callOutsideListeners(() => this.close(this.#runtime.settings.closeTimeoutMs));
    this.#runtime.report(error);
  }

  #hold(hold: 'stopped' | 'paused' | 'failing' | 'closing'): void {
    const thaw = this.feed.freeze();
    this.lanes.unwind();
    this.feed.hold(hold);
    thaw();
  }

  /** Gives back what is held beyond a lowered limit. */
  async #shed(): Promise<void> {
    const { feed } = this;
    const { driver } = feed;
    const thaw = feed.freeze();
    this.lanes.unwind();
    await driver.quiet().catch(() => {});
    this.#refill();
    const excess = new Set(driver.unseen().slice(Math.max(0, this.#window - driver.machine.busy)));
    if (driver.machine.policy.returnsUnseen) feed.returnUnseen((incoming) => excess.has(incoming));
    thaw();
  }

  get #window(): number {
    return this.lanes.maxSession + this.feed.settings.prefetch;
  }

  /** Tells the credit machine how many messages the pool may hold now, and how many it is done with. */
  #refill(): void {
    const { driver, settings } = this.feed;
    const freed = this.lanes.takeFreed();
    const stage = this.#probe?.stage;
    if (this.#places.recalling || stage === 'fetching' || stage === 'running') driver.demand(0, 1);
    else if (stage === 'choosing') driver.demand(Math.min(driver.machine.busy - freed, this.#window) + 1, 1);
    else driver.demand(this.#window, Math.floor(settings.prefetch / 2));
    if (freed > 0) driver.done(freed);
  }

  readonly #schedulePump = (): void => {
    if (this.#pumpDue) return;
    this.#pumpDue = true;
    queueMicrotask(this.#pump);
  };

  readonly #pump = (): void => {
    const { timeSlice } = this.#runtime;
    this.#pumpDue = true;
    if (this.feed.driver.machine.phase !== 'attached') this.lanes.dropStale();
    while (this.#opened && !timeSlice.spent && this.#step());
    this.#refill();
    if (this.#opened && timeSlice.spent) setImmediate(this.#pump);
    else this.#pumpDue = false;
  };

  #step(): boolean {
    const probe = this.#probe;
    if (probe === undefined) return this.lanes.step(false);
    if (probe.stage !== 'choosing') return false;
    probe.choose();
    return this.lanes.step(probe.overtaking);
  }

  async #beginProbe(): Promise<void> {
    const probe = new Probe(this.feed, this.#places, this.#breaker.failedProbes, this.lanes.maxSession === 1);
    this.#probe = probe;
    this.#refill();
    this.feed.driver.lift('failing');
    await probe.fetch(() => this.#probe === probe);
    this.#schedulePump();
  }

  #beginning(incoming: Incoming): void {
    if (this.#probe === undefined) return;
    this.#probe.stage = 'running';
    this.#probe.incoming = incoming;
  }

  #succeeded(incoming: Incoming): void {
    this.#breaker.succeeded();
    if (this.#probe?.incoming === incoming && !this.#closed) this.resume('probe');
  }

  #failed(incoming: Incoming, message: Message, error: unknown): boolean {
    if (!this.emit('failure', { error, message })) this.#runtime.report(listenerFailure(this.feed, error));
    // Once the pool has taken the fault to be an outage, no message is blamed for it.
    const counts = this.#breaker.state === 'closed';
    // What a lost connection has caused says nothing of the listener's health.
    const stale = incoming.verdict === 'stale' || this.feed.settler.isStale(incoming);
    if (stale || this.#closed || !this.#breaker.failed()) return counts;
    if (this.#paused) this.#breaker.suspend();
    this.emit('paused', { reason: 'failures', error });
    return true;
  }

  #failureHandled(incoming: Incoming): void {
    if (this.#closed) return;
    if (this.#probe?.incoming === incoming && !this.#probe.goOn()) {
      this.#probe = undefined;
      this.#breaker.probeFailed();
    }
    if (this.#breaker.state === 'tripped' && !this.feed.driver.machine.holds.has('failing')) this.#hold('failing');
  }
}
