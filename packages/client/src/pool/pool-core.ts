import { Deadline } from '../async/deadline';
import { deferred } from '../async/deferred';
import { callOutsideListeners } from '../connection/running-listeners';
import { type Closable, closedError, type Runtime, type Startable } from '../connection/runtime';
import type { PoolStats } from '../connection/stats';
import { SessionKeeper } from '../failover/session-keeper';
import type { Destination } from '../message/destination';
import { type JmsError, TimeoutError } from '../message/errors';
import type { Message } from '../message/message';
import { settingsFor } from '../options/consumer-options';
import { AutoAcknowledger } from '../receive/acknowledge/automatic';
import { Breaker } from '../receive/breaker';
import { Copier } from '../receive/copier';
import type { Incoming } from '../receive/ledger';
import { Probe } from '../receive/probe';
import { Source } from '../receive/receiver';
import { type Call, Runner } from '../receive/runner';
import { Batches } from './batches';
import { Grouping } from './grouping';
import { inTransaction, LaneSessions } from './lane-sessions';
import type { PoolOptions } from './pool-options';

const DEFAULT_MAX_SESSION = 15;

/** What a listener pool emits. */
export interface PoolEvents<Body = unknown> {
  /** It has stopped taking messages: by `pause`, or after too many failures, of which `error` is the last. */
  paused: { readonly reason: 'manual' | 'failures'; readonly error?: unknown };
  /** It takes messages again: by `resume`, or because a probe succeeded. */
  resumed: { readonly reason: 'manual' | 'probe' };
  /**
   * A listener threw `error`. With no handler for this, the connection's exception listener is told. `batch` is what
   * `onBatch` had, and `message` is then its first.
   */
  failure: { readonly error: unknown; readonly message: Message<Body>; readonly batch?: readonly Message<Body>[] };
  /** It has closed. `error` says why, unless the application closed it or its connection. */
  closed: { readonly error: JmsError | undefined };
}

type Emit = <Name extends keyof PoolEvents>(name: Name, event: PoolEvents[Name]) => boolean;

/** Decides when a pool takes messages: start and stop, pauses, the breaker and its probes, and closing. */
export class PoolCore implements Startable, Closable {
  readonly source: Source;
  readonly name: string | undefined;
  readonly ended = deferred<PoolEvents['closed']>();
  /** How many lanes it has. A message or a batch takes one while its listener runs. */
  maxSession = 0;
  emit: Emit = () => false;
  readonly #runtime: Runtime;
  readonly #sessionKeeper = new SessionKeeper();
  readonly #sessions: LaneSessions;
  readonly #breaker: Breaker;
  readonly #runner: Runner;
  readonly #owner = { acknowledger: new AutoAcknowledger(), closed: false };
  readonly #listener: Call['listener'];
  readonly #batches: Batches | undefined;
  readonly #grouping: Grouping;
  /** Resolved by the first close whose listeners have ended or whose time is up. */
  readonly #listenersEnded = deferred<unknown>();
  #probe: Probe | undefined;
  #opened = false;
  #paused = false;
  #closed = false;
  #closing: Promise<void> | undefined;
  #error: JmsError | undefined;
  #pumpDue = false;

  constructor(runtime: Runtime, destination: Destination, options: PoolOptions) {
    const { selector, noLocal, consumerPriority, subscription: named } = options;
    const subscription = named && { name: named.name, durable: named.durable ?? false, shared: true };
    const settings = settingsFor({ ...runtime.settings.consumer, prefetch: 0 }, destination, options);
    this.#runtime = runtime;
    this.name = options.name;
    const choice = { destination, selector, noLocal, consumerPriority, subscription };
    this.source = new Source(runtime, this.#sessionKeeper, choice, settings, {
      changed: this.#schedulePump,
      freed: this.#schedulePump,
      ended: (error) => error && this.#sourceFailed(error),
      copier: new Copier(options.transacted ?? false),
    });
    this.#sessions = new LaneSessions(runtime, options.transacted ?? false, this.#sessionKeeper);
    this.#breaker = new Breaker(options.maxSequentialMessageFailure, options.resumeAfterMs, () => this.#beginProbe());
    this.#runner = new Runner(this.source);
    this.#listener = (options.onBatch ?? options.onMessage) as Call['listener'];
    this.#batches = options.onBatch && new Batches(this.source, options.batch, this.#schedulePump);
    this.#grouping = new Grouping(this.source, options.groupBy);
    runtime.startables.add(this);
    runtime.closables.add(this);
    if (!runtime.started) this.source.hold('stopped');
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
      await this.source.open(signal);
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
    const shrinks = maxSession < this.maxSession;
    this.maxSession = maxSession;
    this.source.deliveries.setLanes(maxSession, this.#batches?.size ?? 1);
    if (shrinks) void this.source.shrinkTo(() => this.#window);
    this.#refill();
    this.#schedulePump();
  }

  cameToRest(): Promise<void> {
    return this.source.cameToRest();
  }

  stats(): PoolStats {
    const { name, state, maxSession, source } = this;
    return {
      ...source.stats(this.#runner.running),
      name,
      state,
      maxSession,
      sequentialFailures: this.#breaker.failures,
    };
  }

  async pause(): Promise<void> {
    // Every running listener may call this, and a new hold looks through the whole buffer.
    if (!this.#paused) {
      this.emit('paused', { reason: 'manual' });
      this.#paused = true;
      this.#breaker.suspend();
      this.#probe = undefined;
      this.source.hold('paused');
    }
    await this.#runtime.listeners.ended(this.#runner.owns);
    await this.cameToRest();
  }

  resume(reason: 'manual' | 'probe'): void {
    if (this.state === 'running') return;
    this.#paused = false;
    this.#probe = undefined;
    this.#breaker.reset();
    this.#refill();
    this.source.lift('failing');
    this.source.lift('paused');
    this.emit('resumed', { reason });
  }

  async close(timeoutMs: number): Promise<void> {
    const { listeners } = this.#runtime;
    const deadline = new Deadline(timeoutMs);
    const closing = this.closeAfter(deadline.allow(callOutsideListeners(() => listeners.ended(this.#runner.owns))));
    // A listener cannot wait for itself, or for one that waits for it. Their messages keep the link open a little longer.
    const inTime = await deadline.allow(listeners.ended(this.#runner.owns));
    if (inTime && this.#runner.running > 0) await this.cameToRest().catch(() => {});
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
    this.#abandonListeners(error ?? closedError('pool', undefined));
    this.#batches?.stopWaiting();
    this.source.link.abandon();
    void this.#sessionKeeper.close();
    void this.#sessions.close();
    this.#runtime.startables.delete(this);
    this.#runtime.closables.delete(this);
    this.ended.resolve({ error: this.#error });
  }

  async #close(): Promise<void> {
    this.#closed = true;
    this.#breaker.suspend();
    this.source.hold('closing');
    await this.#listenersEnded.promise;
    this.#abandonListeners(new TimeoutError('The pool has closed, and its time for running listeners is up.'));
    const deadline = new Deadline(this.#runtime.settings.closeTimeoutMs);
    await Promise.all([this.source.close(deadline), this.#sessions.close()]);
    await deadline.allow(this.#sessionKeeper.close());
    this.end(undefined);
  }

  #sourceFailed(error: JmsError): void {
    if (this.#closed) return;
    this.#error = error;
    this.#runtime.lostReaders.add(this, error);
    void callOutsideListeners(() => this.close(this.#runtime.settings.closeTimeoutMs));
    this.#runtime.report(error);
  }

  #abandonListeners(reason: JmsError): void {
    if (this.#runner.running > 0) this.#sessions.abortListeners(reason);
    this.#runner.abandon(reason);
  }

  get #window(): number {
    return this.maxSession * (this.#batches?.size ?? 1) + this.source.prefetch.size;
  }

  /** Tells the source how many messages the pool may hold now. */
  #refill(): void {
    const { source } = this;
    const stage = this.#probe?.stage;
    if (stage === undefined) source.want(this.#window, Math.floor(source.prefetch.size / 2));
    else source.want(stage === 'choosing' ? Math.min(source.deliveries.ledger.busy, this.#window) + 1 : 0, 1);
  }

  readonly #schedulePump = (): void => {
    if (this.#pumpDue) return;
    this.#pumpDue = true;
    queueMicrotask(this.#pump);
  };

  readonly #pump = (): void => {
    const { timeSlice } = this.#runtime;
    this.#pumpDue = true;
    while (this.#opened && !timeSlice.spent && this.#step());
    this.#grouping.warnOfSingleGroup(this.maxSession);
    this.#refill();
    if (this.#opened && timeSlice.spent) setImmediate(this.#pump);
    else this.#pumpDue = false;
  };

  /** Begins one listener, if there is a lane and a message for it. */
  #step(): boolean {
    const { deliveries } = this.source;
    const probe = this.#probe;
    const busyLanes = this.#runner.running + deliveries.ledger.backingOff;
    if (busyLanes >= this.maxSession || (probe && probe.stage !== 'choosing')) return false;
    const taken = this.#take(probe);
    const [first] = taken;
    if (first === undefined) return false;
    if (probe) probe.stage = 'running';
    const session = this.#sessions.take();
    const { transacted, context } = session;
    this.#runner.run({
      taken,
      batched: this.#batches !== undefined,
      session: session.core,
      owner: this.#owner,
      listener: Grouping.failingListener(first) ?? this.#listener,
      context,
      around: transacted && ((listen) => inTransaction(transacted, taken, listen)),
      failed: (messages, error) => this.#failed(taken, messages, error),
      ended: (failed) => {
        this.#sessions.giveBack(session, first.timedOut);
        this.#ended(failed, probe);
      },
    });
    return true;
  }

  #take(probe: Probe | undefined): readonly Incoming[] {
    if (this.#batches && !probe) return this.#batches.take();
    const incoming = this.source.deliveries.take(probe?.chosen);
    return incoming ? [incoming] : [];
  }

  async #beginProbe(): Promise<void> {
    const probe = new Probe(this.source, this.#breaker.failedProbes, this.maxSession === 1);
    this.#probe = probe;
    this.#refill();
    this.source.lift('failing');
    await probe.fetch(() => this.#probe === probe);
    this.#schedulePump();
  }

  /** Says whether the failure counts against the message. */
  #failed(taken: readonly Incoming[], messages: readonly Message[], error: unknown): boolean {
    const incoming = taken[0] as Incoming;
    const event = { error, message: messages[0] as Message, ...(this.#batches && { batch: messages }) };
    if (!this.emit('failure', event)) this.#runner.report(taken, error);
    // Once the pool has taken the fault to be an outage, no message is blamed for it.
    const counts = this.#breaker.state === 'closed';
    // What a lost connection has caused says nothing of the listener's health.
    const stale = incoming.outcome === 'stale' || incoming.origin.isStale(incoming);
    if (stale || this.#closed || !this.#breaker.failed()) return counts;
    if (this.#paused) this.#breaker.suspend();
    this.emit('paused', { reason: 'failures', error });
    return true;
  }

  #ended(failed: boolean, probe: Probe | undefined): void {
    if (!failed) this.#breaker.succeeded();
    if (this.#closed) return;
    if (probe && probe === this.#probe) {
      if (!failed) this.resume('probe');
      else if (!probe.goOn()) {
        this.#probe = undefined;
        this.#breaker.probeFailed();
      }
    }
    if (failed && this.#breaker.state === 'tripped') this.source.hold('failing');
  }
}
