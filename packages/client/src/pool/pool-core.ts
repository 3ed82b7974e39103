import { Deadline } from '../async/deadline';
import { deferred } from '../async/deferred';
import { callOutsideListeners } from '../connection/running-listeners';
import { type Closable, closedError, type Runtime, type Startable } from '../connection/runtime';
import type { PoolStats } from '../connection/stats';
import { SessionKeeper } from '../failover/session-keeper';
import type { Destination } from '../message/destination';
import { type JmsError, TimeoutError } from '../message/errors';
import { settingsFor } from '../options/consumer-options';
import { AutoAcknowledger } from '../receive/acknowledge/automatic';
import { Breaker } from '../receive/breaker';
import type { Incoming } from '../receive/incoming';
import type { Message } from '../receive/message';
import { RateLimit } from '../receive/rate-limit';
import { Receiver } from '../receive/receiver';
import { type Call, Runner } from '../receive/runner';
import { Scheduler, type Source } from '../receive/scheduler';
import { Screening } from '../receive/screening';
import { Batches } from './batches';
import { Forwarder } from './forwarder';
import { failingListener, Grouping } from './grouping';
import { LaneSessions } from './lane-sessions';
import { PartitionShare } from './partition-share';
import { checkPartitionedOptions, type PoolOptions } from './pool-options';
import { SharedRate } from './shared-rate';
import { choicesFor, combined, keepingNothing, partitionsOf } from './sources';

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

interface Feed extends Source {
  readonly batches: Batches | undefined;
  readonly grouping: Grouping;
}

/** Joins its receivers to a pool's lanes, and has the pool's pause and close. */
export class PoolCore implements Startable, Closable {
  /** The only one, or that of the first partition. */
  readonly receiver: Receiver;
  readonly receivers: readonly Receiver[];
  readonly name: string | undefined;
  readonly ended = deferred<PoolEvents['closed']>();
  emit: Emit = () => false;
  readonly #runtime: Runtime;
  readonly #sessionKeeper = new SessionKeeper();
  readonly #sessions: LaneSessions;
  readonly #feeds: readonly Feed[];
  readonly #forwarder: Forwarder | undefined;
  readonly #share: PartitionShare | undefined;
  readonly #scheduler: Scheduler;
  readonly #runner: Runner;
  /** Absent where each lane's transaction acknowledges. */
  readonly #acknowledger: AutoAcknowledger | undefined;
  readonly #listener: Call['listener'];
  readonly #batched: boolean;
  readonly #rateLimit: RateLimit | undefined;
  readonly #sharedRate: SharedRate | undefined;
  /** Resolved by the first close whose listeners have ended or whose time is up. */
  readonly #listenersEnded = deferred<unknown>();
  #fetches = false;
  #opened = false;
  #paused = false;
  #closed = false;
  #closing: Promise<void> | undefined;
  #error: JmsError | undefined;
  #pumpDue = false;

  constructor(runtime: Runtime, destination: Destination, options: PoolOptions) {
    const { transacted = false, subscription } = options;
    const partitions = partitionsOf(destination, subscription);
    if (partitions) checkPartitionedOptions(options);
    const prefetch = options.onBatch ? 0 : 'auto';
    const given = settingsFor({ ...runtime.settings.consumer, prefetch }, destination, options);
    const settings = partitions ? keepingNothing(given) : given;
    const { choices, entrance } = choicesFor(runtime, destination, options);
    const owner = {
      changed: this.wake,
      freed: this.wake,
      lost: (error: JmsError) => this.#runner.abortSignals(error),
      takenBack: (incoming: Incoming, error: JmsError) => this.#runner.abortSignalFor(incoming, error),
      ended: (error: JmsError | undefined) => error && this.fail(error),
      transacted,
      breaker: new Breaker(settings.redelivery, options),
    };
    this.#feeds = choices.map((choice) => {
      const receiver = new Receiver(runtime, this.#sessionKeeper, choice, settings, owner);
      const screening = new Screening(receiver);
      const batches = options.onBatch && new Batches(receiver, screening, options.batch);
      receiver.ledger.concurrent = true;
      return {
        receiver,
        screening,
        batches,
        takeBatch: batches?.take,
        grouping: new Grouping(receiver, options.groupBy),
      };
    });
    const { receiver, batches } = this.#feeds[0] as Feed;
    const readers = this.#feeds.map((feed) => feed.receiver);
    this.#forwarder = entrance && new Forwarder(runtime, this.#sessionKeeper, entrance, settings, owner.ended);
    this.receiver = receiver;
    this.receivers = this.#forwarder ? [this.#forwarder.receiver, ...readers] : readers;
    const subject = subscription ? [runtime.settings.clientId ?? '', subscription.name] : [destination.name];
    this.#share = partitions ? new PartitionShare(runtime, subject, readers, this) : undefined;
    this.name = options.name;
    this.#runtime = runtime;
    this.#sessions = new LaneSessions(runtime, transacted, this.#sessionKeeper);
    this.#acknowledger = transacted ? undefined : new AutoAcknowledger();
    this.#scheduler = new Scheduler(this.#feeds, {
      opened: (error) => this.#closed || this.emit('paused', { reason: 'failures', error }),
      closed: () => this.emit('resumed', { reason: 'probe' }),
    });
    this.#runner = new Runner(receiver, this.#scheduler);
    this.#listener = (options.onBatch ?? options.onMessage) as Call['listener'];
    this.#batched = batches !== undefined;
    this.#scheduler.batchSize = batches?.size ?? 1;
    const { rateLimit } = options;
    if (rateLimit) {
      const limit = new RateLimit(rateLimit.max, rateLimit.perMs, () => {
        this.#sharedRate?.heard(undefined);
        this.wake();
      });
      this.#rateLimit = limit;
      this.limitStarts(() => limit.room);
      if (rateLimit.shared) this.#sharedRate = new SharedRate(runtime, options.name as string, limit, rateLimit, this);
    }
    runtime.startables.add(this);
    runtime.closables.add(this);
    if (!runtime.started) this.#hold('stopped');
    this.resize(options.maxSession ?? DEFAULT_MAX_SESSION);
    const mayHaveLimit = destination.kind === 'queue' ? destination.declare?.type !== 'classic' : subscription?.durable;
    const crashesCount = mayHaveLimit && !entrance && receiver.link.dialect.traits.hasDeliveryLimit;
    this.#scheduler.cautious = Boolean(crashesCount && this.#capacity > 1 && settings.deferPrefetchUntilStarted);
  }

  /** How many lanes it has. A message or a batch takes one while its listener runs. */
  get maxSession(): number {
    return this.#scheduler.lanes;
  }

  get state(): PoolStats['state'] {
    const { state } = this.receiver.breaker;
    if (this.#closed) return 'closed';
    if (this.#paused || state === 'open') return 'paused';
    return state === 'probing' ? state : 'running';
  }

  /** Whether it takes messages, or is looking for one to probe with. */
  get active(): boolean {
    const { holds, inactive } = this.receiver.driver.machine;
    return !this.#closed && (!inactive || (holds.has('moving') && this.state !== 'paused' && this.#runtime.started));
  }

  async open(signal: AbortSignal | undefined): Promise<void> {
    try {
      await this.#sessions.open(signal);
      // The forwarder's open finds a wrong number of partitions before any is made.
      await this.#forwarder?.receiver.open(signal);
      await Promise.all(this.#feeds.map(({ receiver }) => receiver.open(signal)));
      await Promise.all([this.#share?.roster.open(signal), this.#sharedRate?.roster.open(signal)]);
      this.checkOpen();
    } catch (error) {
      this.end(undefined);
      throw error;
    }
    this.#runtime.listenerWaits();
    this.#fetches = true;
    this.#refill();
    // The caller must get the pool, and add its handlers, before a listener runs.
    setImmediate(() => {
      this.#opened = true;
      this.#pump();
    });
  }

  /** `allowance` says how many more listeners may begin now. Follow a rise with `wake`. */
  limitStarts(allowance: () => number): void {
    const earlier = this.#scheduler.allowance;
    this.#scheduler.allowance = earlier ? () => Math.min(earlier(), allowance()) : allowance;
  }

  /** How many more listeners its rate limit lets begin now. */
  get room(): number {
    return this.#rateLimit?.room ?? Number.POSITIVE_INFINITY;
  }

  countStart = (): void => {
    this.#rateLimit?.started();
    this.#sharedRate?.started();
  };

  checkOpen(): void {
    if (this.#closed) throw closedError('pool', this.#error);
  }

  resize(maxSession: number): void {
    const shrinks = maxSession < this.maxSession;
    this.#scheduler.lanes = maxSession;
    for (const { receiver, screening } of this.#feeds) {
      screening.capacity = receiver.capacity = this.#capacity;
      receiver.prefetch.lanes = maxSession / this.#feeds.length;
      receiver.ledger.serial = maxSession === 1;
      if (shrinks) void receiver.returns.shrinkTo(() => this.#capacity + receiver.prefetch.size);
    }
    this.#refill();
    this.wake();
  }

  async cameToRest(): Promise<void> {
    await Promise.all(this.receivers.map((receiver) => receiver.cameToRest()));
  }

  stats(): PoolStats {
    const { name, state, maxSession } = this;
    const stats = combined(this.#feeds.map(({ receiver }) => receiver.stats(0)));
    const linkError = stats.linkError ?? this.#forwarder?.receiver.link.keeper.trouble?.message;
    const copyError = stats.copyError ?? this.#forwarder?.refusal?.message;
    return { ...stats, linkError, copyError, running: this.#runner.running, name, state, maxSession };
  }

  async pause(): Promise<void> {
    // Every running listener may call this, and a new hold looks through the whole buffer.
    if (!this.#paused) {
      this.emit('paused', { reason: 'manual' });
      this.#paused = true;
      this.#scheduler.suspend();
      this.#hold('paused');
    }
    await this.#runtime.listeners.ended(this.#runner.owns);
    await this.cameToRest();
  }

  resume(): void {
    if (this.state === 'running') return;
    this.#paused = false;
    this.#scheduler.reset();
    this.#refill();
    for (const receiver of this.receivers) receiver.lift('paused');
    this.emit('resumed', { reason: 'manual' });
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
    this.#scheduler.suspend();
    this.#runner.abandon(error ?? closedError('pool', undefined));
    for (const { batches } of this.#feeds) batches?.stopWaiting();
    this.#share?.roster.close();
    this.#sharedRate?.close();
    this.#rateLimit?.close();
    for (const { link } of this.receivers) link.abandon();
    void this.#sessionKeeper.close();
    void this.#sessions.close();
    this.#runtime.startables.delete(this);
    this.#runtime.closables.delete(this);
    this.ended.resolve({ error: this.#error });
  }

  async #close(): Promise<void> {
    this.#closed = true;
    this.#scheduler.suspend();
    this.#hold('closing');
    await this.#listenersEnded.promise;
    this.#runner.abandon(new TimeoutError('The pool has closed, and its time for running listeners is up.'));
    const deadline = new Deadline(this.#runtime.settings.closeTimeoutMs);
    await Promise.all([...this.receivers.map((receiver) => receiver.close(deadline)), this.#sessions.close()]);
    await deadline.allow(this.#sessionKeeper.close());
    this.end(undefined);
  }

  /** Closes it for a fault that will not pass. */
  fail(error: JmsError): void {
    if (this.#closed) return;
    this.#error = error;
    this.#runtime.lostReaders.add(this, error);
    void callOutsideListeners(() => this.close(this.#runtime.settings.closeTimeoutMs));
    this.#runtime.report(error);
  }

  /** How many messages its lanes can have at once. */
  get #capacity(): number {
    return this.maxSession * this.#scheduler.batchSize;
  }

  #hold(hold: 'stopped' | 'paused' | 'closing'): void {
    for (const receiver of this.receivers) receiver.hold(hold);
  }

  #refill(): void {
    // An open that fails ends the links at once, and what they had fetched would lose its place in the queue.
    if (this.#fetches) this.#scheduler.want(this.#demandOf);
  }

  /** Any one partition may have all the work, so each can fill the lanes. */
  readonly #demandOf = ({ prefetch }: Receiver): number => this.#capacity + prefetch.size;

  /** Looks again at what it can take and what it wants. */
  readonly wake = (): void => {
    if (this.#pumpDue) return;
    this.#pumpDue = true;
    queueMicrotask(this.#pump);
  };

  readonly #pump = (): void => {
    const { timeSlice } = this.#runtime;
    this.#pumpDue = true;
    while (this.#opened && !timeSlice.spent && this.#step());
    for (const { grouping } of this.#feeds) grouping.warnOfSingleGroup(this.maxSession);
    this.#refill();
    this.#share?.review();
    if (this.#opened && timeSlice.spent) setImmediate(this.#pump);
    else this.#pumpDue = false;
  };

  /** Begins one listener, if there is a lane and a message for it. */
  #step(): boolean {
    const taken = this.#scheduler.take();
    const [first] = taken;
    if (first === undefined) return false;
    const lane = this.#sessions.take();
    this.#runner.run({
      taken,
      batched: this.#batched,
      listener: failingListener(first.incoming) ?? this.#listener,
      session: lane.core,
      publicSession: lane.session,
      acknowledger: this.#acknowledger ?? lane.core.acknowledger,
      failed: this.#failed,
      ended: () => this.#sessions.giveBack(lane),
    });
    // Only now is the listener sure to have begun.
    this.countStart();
    return true;
  }

  readonly #failed = (messages: readonly Message[], error: unknown): boolean =>
    this.emit('failure', { error, message: messages[0] as Message, ...(this.#batched && { batch: messages }) });
}
