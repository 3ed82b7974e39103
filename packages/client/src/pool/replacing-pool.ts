import { setTimeout as sleep } from 'node:timers/promises';
import { errorText } from '@rhea-jms/flow';
import type { Predecessor } from '../brokers/dialect';
import { callOutsideListeners } from '../connection/running-listeners';
import type { Runtime } from '../connection/runtime';
import type { PoolStats } from '../connection/stats';
import type { Destination } from '../message/destination';
import { JmsError } from '../message/errors';
import type { Incoming } from '../receive/incoming';
import { PoolCore } from './pool-core';
import type { PoolOptions } from './pool-options';

/** The pauses between questions to the broker: during a takeover, while the old subscription exists, and afterwards. */
const WORKING_MS = 50;
const WAITING_MS = 500;
const GONE_MS = 10_000;
/** A refusal that comes this often is no race between replicas. */
const MAX_OVERTAKEN = 5;

const isUnsettled = ({ settlement }: Incoming) => settlement === undefined;
/** Any other may have left a copy of itself in its queue. */
const succeededAtOnce = ({ settlement, left, history }: Incoming) =>
  settlement === 'accepted' && left === undefined && history.counted === 0;

/**
 * A pool whose subscription replaces another. Once that has no consumer, a second pool gives its backlog to the same
 * listener while this one waits, and then it is deleted. Moving the messages would not do, since the new selector would
 * drop some. The pool never stops looking, because an old replica that reconnects makes its subscription again.
 */
export class ReplacingPool extends PoolCore {
  /** Reads the old subscription. It is no `#` field, since the base class calls `resize` before those exist. */
  private backlog: PoolCore | undefined;
  readonly #runtime: Runtime;
  readonly #destination: Destination;
  readonly #options: PoolOptions;
  readonly #name: string;
  readonly #oldName: string;
  /** Set while this pool's own messages wait for the backlog. */
  #waits = false;

  constructor(runtime: Runtime, destination: Destination, options: PoolOptions) {
    super(runtime, destination, options);
    this.#runtime = runtime;
    this.#destination = destination;
    this.#options = { ...options, signal: undefined };
    this.#name = options.subscription?.name as string;
    this.#oldName = options.subscription?.replaces as string;
    this.limitStarts(() => {
      // The two share one rate limit, which wakes only this pool.
      this.backlog?.wake();
      return this.#waits ? 0 : Number.POSITIVE_INFINITY;
    });
  }

  override get state(): PoolStats['state'] {
    const state = this.backlog?.state ?? 'closed';
    return super.state === 'running' && state !== 'closed' ? state : super.state;
  }

  override async open(signal: AbortSignal | undefined): Promise<void> {
    // A refusal must come before the new subscription is made, or that would collect messages for nobody.
    const old = await this.#look(signal).catch((error: unknown) => {
      this.end(undefined);
      throw error;
    });
    const isIdle = old?.consumers === 0;
    this.#waits = isIdle;
    await super.open(signal);
    // The caller must get the pool, and add its handlers, first.
    setImmediate(() => callOutsideListeners(() => void this.#watch(isIdle)));
  }

  override resize(maxSession: number): void {
    super.resize(maxSession);
    this.backlog?.resize(maxSession);
  }

  override async pause(): Promise<void> {
    await Promise.all([super.pause(), this.backlog?.pause()]);
  }

  override resume(): void {
    super.resume();
    if (this.backlog?.state !== 'closed') this.backlog?.resume();
  }

  override async close(timeoutMs: number): Promise<void> {
    await Promise.all([super.close(timeoutMs), this.backlog?.close(timeoutMs)]);
  }

  get #isOpen(): boolean {
    return super.state !== 'closed' && !this.#runtime.closing;
  }

  #look(signal?: AbortSignal): Promise<Predecessor | undefined> {
    return this.#runtime.failover.run(({ dialect }) => dialect.predecessor(this.#oldName), signal);
  }

  /** It takes two looks to call the old subscription idle, since a replica may just be attaching to it. */
  async #watch(wasIdle: boolean): Promise<void> {
    let overtaken = 0;
    let reported: string | undefined;
    while (this.#isOpen) {
      let pauseMs = GONE_MS;
      try {
        const old = await this.#look();
        const isIdle = old?.consumers === 0;
        const takesOver: boolean = isIdle && wasIdle;
        if (old && takesOver) await this.#takeOver(old);
        wasIdle = isIdle && !takesOver;
        if (old) pauseMs = WAITING_MS;
      } catch (cause) {
        const problem = `The subscription ${JSON.stringify(this.#oldName)} could not be taken over, and keeps its messages. ${errorText(cause)}`;
        const { code, retryable } = cause as JmsError;
        // Another replica has deleted it, or has come to read it.
        const wasOvertaken = code === 'ILLEGAL_STATE' || code === 'INVALID_DESTINATION';
        overtaken = wasOvertaken ? overtaken + 1 : 0;
        if (retryable || (wasOvertaken && overtaken < MAX_OVERTAKEN)) pauseMs = WAITING_MS;
        else if (this.#isOpen && problem !== reported) {
          reported = problem;
          this.#runtime.report(new JmsError(problem, { code, cause }));
        }
        wasIdle = false;
      }
      this.#waits = false;
      this.wake();
      // Replicas that act in step would each see the other as a consumer, for ever.
      await sleep(pauseMs * (0.5 + Math.random()), undefined, { ref: false });
    }
  }

  async #takeOver(old: Predecessor): Promise<void> {
    const restIsRecent = old.due > 0 && (await this.#workOff(old));
    // With no consumer here, this subscription may be the one that another deploy is about to delete.
    const isDone = ({ consumers, messages }: Predecessor) =>
      consumers === 0 && (messages === 0 || restIsRecent) && this.receiver.link.attached;
    let left = await this.#look();
    if (left?.redirectDelayed && isDone(left)) {
      await left.redirectDelayed(this.#name);
      // A retry that fell due just before that has reached only the old subscription.
      left = await this.#look();
    }
    if (left === undefined) return;
    if (!isDone(left)) return left.inflow?.restore();
    await this.#runtime.subscriptions.unsubscribe(this.#oldName, undefined);
  }

  /** Says whether all that may be left was published after this pool's own subscription began to collect. */
  async #workOff(old: Predecessor): Promise<boolean> {
    this.#waits = true;
    this.wake();
    await this.#until(() => super.state === 'running' && this.#runtime.started && this.stats().running === 0);
    if (!this.#isOpen) return false;
    const { schema, format } = this.#destination;
    const backlog = new PoolCore(
      this.#runtime,
      { ...old.topic, schema, format },
      {
        ...this.#options,
        maxSession: this.maxSession,
        selector: old.selector,
        rateLimit: undefined,
        subscription: { name: this.#oldName, durable: true, ...old.partitioned },
      },
    );
    // This pool tells of what `pause` and `resume` do to both.
    backlog.emit = (name, event) => ('reason' in event && event.reason === 'manual') || this.emit(name, event);
    let mayStart = true;
    backlog.limitStarts(() => (mayStart ? this.room : 0));
    backlog.countStart = this.countStart;
    this.backlog = backlog;
    try {
      await backlog.open(undefined);
      await old.inflow?.cut();
      return await this.#caughtUp(backlog);
    } finally {
      // A close would give running listeners only so much time.
      mayStart = false;
      await this.#until(() => backlog.stats().running === 0);
      if (this.#isOpen) await backlog.close(this.#runtime.settings.closeTimeoutMs);
      await backlog.ended.promise;
      this.#runtime.lostReaders.delete(backlog);
      this.backlog = undefined;
    }
  }

  /**
   * Where the old subscription goes on collecting, it may never be empty. It is enough that all it had at one moment has
   * been handled. That takes two looks, since a message that the first counts as delivered may still be on its way.
   */
  async #caughtUp(backlog: PoolCore): Promise<boolean> {
    const { receiver } = backlog;
    const { ledger, driver } = receiver;
    const setbacks = () => ledger.totals.retried + ledger.totals.released + receiver.lostLinks;
    let calmAt: number | undefined;
    for (let looks = 1; this.#isOpen && backlog.state !== 'closed'; looks++) {
      const before = receiver.delivering ? setbacks() : undefined;
      const now = await this.#look();
      if (now === undefined) break;
      const isDrained = now.due === 0 && before === setbacks() && receiver.delivering;
      if (isDrained) {
        const held = backlog.receivers.flatMap((each) => each.ledger.select(isUnsettled));
        const cannotTell = now.inflow !== undefined || now.consumers > 1 || now.delayed > 0;
        const holdsAll = !cannotTell && calmAt === before && driver.machine.credit > 0;
        if (cannotTell || holdsAll) await this.#until(() => !held.some(isUnsettled));
        if (holdsAll && held.every(succeededAtOnce)) return true;
        if (cannotTell && receiver.delivering) break;
      }
      calmAt = isDrained ? before : undefined;
      await sleep(Math.min(WORKING_MS * (isDrained ? 1 : looks), WAITING_MS), undefined, { ref: false });
    }
    return false;
  }

  async #until(condition: () => boolean): Promise<void> {
    while (this.#isOpen && !condition()) await sleep(WORKING_MS, undefined, { ref: false });
  }
}
