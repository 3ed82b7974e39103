import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, CreditMachine, type CreditPolicy, type Hold, type MessageCounts } from './credit-machine';
import { Timeout } from './timeout';

/** How often an unanswered drain is repeated, on a broker that can miss one. See `drainsRace`. */
export const DRAIN_REPEAT_MS = 200;

const REPOLL_PAUSES_MS = [1, 5, 25];

/** What the driver needs of a receiving link. No method may throw or run the application's code. */
export interface CreditPort {
  /** Sends a flow that sets the link's credit. */
  flow(credit: number, drain: boolean): void;
  /**
   * Returns to the broker those buffered messages that are safe to return, and reports their number with `gaveBack`.
   */
  returnBuffer(): void;
  /** Attaches the link. The port then calls `attached` or `lost` on the driver. */
  attach(): void;
  /** Detaches the link. The port then calls `detached` or `lost` on the driver. */
  detach(): void;
  /**
   * Asks the broker whether the source is a queue or a topic. Only an `ambiguous` policy needs this. The port then
   * calls `configure` with a definite policy, or `lost`.
   */
  identify?(): void;
  /** Called when a message may have become available, or stopped being available. */
  changed(): void;
  timeoutError(unanswered: 'drain' | 'detach' | 'attach'): Error;
}

export interface DriverPolicy extends CreditPolicy {
  readonly detachAfterMs: number;
  /** See `BrokerTraits.drainsRace`. */
  readonly drainsRace: boolean;
}

interface Waiter {
  resolve(): void;
  reject(error: Error): void;
}

/**
 * Carries out a credit machine's commands on a link, and owns the timers and promises that this needs. The caller keeps
 * the messages, and must update their counts before it reports an event.
 */
export class CreditDriver {
  /** Only read this. Report events to the driver, which passes them on. */
  readonly machine: CreditMachine;
  /** A drain ended without an answer. That answer may still come, and be mistaken for the answer to the next drain. */
  strayAnswerPossible = false;
  readonly #port: CreditPort;
  readonly #answerTimeoutMs: number;
  #waiters: Waiter[] = [];
  #answerTimer: Timeout | undefined;
  #repeatTimer: NodeJS.Timeout | undefined;
  #detachTimer: NodeJS.Timeout | undefined;
  #detachAfterMs = Number.POSITIVE_INFINITY;
  #drainsRace = false;
  #reconciling = false;
  #suspensions = 0;
  readonly #whenResumed: (() => void)[] = [];

  constructor(port: CreditPort, counts: MessageCounts, options: { answerTimeoutMs: number; warm: boolean }) {
    this.#port = port;
    this.#answerTimeoutMs = options.answerTimeoutMs;
    this.machine = new CreditMachine(counts, options.warm);
  }

  get held(): boolean {
    return this.machine.holds.size > 0;
  }

  configure(policy: DriverPolicy): void {
    this.machine.policy = policy;
    if (!policy.ambiguous) this.machine.identified();
    this.#detachAfterMs = policy.detachAfterMs;
    this.#drainsRace = policy.drainsRace;
    this.#holdsChanged();
  }

  hold(hold: Hold): void {
    this.machine.hold(hold);
    this.#holdsChanged();
  }

  lift(hold: Hold): void {
    this.machine.lift(hold);
    this.#holdsChanged();
  }

  /** Places the `returning` hold, and returns a function that lifts it. With several callers, the last one lifts it. */
  suspend(): () => void {
    if (this.#suspensions++ === 0) this.hold('returning');
    return () => {
      if (--this.#suspensions > 0) return;
      this.lift('returning');
      for (const resolve of this.#whenResumed.splice(0)) resolve();
    };
  }

  /** Resolves when the `returning` hold is lifted. It is `undefined` unless that is the only hold. */
  get resumed(): Promise<void> | undefined {
    if (this.#suspensions === 0 || this.machine.holds.size > 1) return undefined;
    return new Promise((resolve) => this.#whenResumed.push(resolve));
  }

  demand(limit: number, batch: number, tolerated = limit): void {
    this.machine.demand(limit, batch, tolerated);
    this.#reconcile();
  }

  online(): void {
    this.machine.online();
    this.#reconcile();
  }

  /** `credit` is what the link already has, when someone else opened it. */
  attached(credit = 0): void {
    this.machine.attached();
    this.machine.adopt(credit);
    this.#reconcile();
  }

  detached(): void {
    this.machine.detached();
    this.#reconcile();
  }

  lost(): void {
    this.machine.lost();
    this.#reconcile();
    this.#port.changed();
  }

  transferred(): void {
    const { machine } = this;
    if (this.#drainsRace && machine.drain === 'pending' && machine.credit === 1) this.strayAnswerPossible = true;
    machine.transferred();
    this.#reconcile();
    this.#port.changed();
  }

  flowed(spent: number, answered: boolean): void {
    this.machine.flowed(spent, answered);
    this.#reconcile();
  }

  /** Call this when the number of busy or unsettled messages has fallen. */
  recount(): void {
    this.#reconcile();
  }

  /** Call this when messages that were handed over have been put back in the buffer. */
  requeued(): void {
    this.machine.requeued();
    this.#reconcile();
    this.#port.changed();
  }

  /** Lets `returnBuffer` fetch more messages first. It is called again when they have arrived. */
  fetchBeforeReturn(credit: number): void {
    this.machine.fetchBeforeReturn(credit);
  }

  gaveBack(count: number): void {
    this.machine.gaveBack(count);
    this.#reconcile();
  }

  /** Resolves when no answer from the broker is awaited. Rejects if one does not come in time. */
  quiet(): Promise<void> {
    this.machine.retryDrain();
    return new Promise((resolve, reject) => {
      this.#waiters.push({ resolve, reject });
      this.#reconcile();
    });
  }

  /** Drains the link with at least `credit`, and resolves when the broker has sent what it had. */
  poll(credit: number): Promise<void> {
    this.machine.poll(credit);
    return this.quiet();
  }

  /**
   * An empty answer to a poll may be the late answer to an earlier drain. Returns a pause to wait before polling again,
   * or `undefined` if the answer can be trusted.
   */
  pauseBeforeRepoll(repolls: number): Promise<void> | undefined {
    const pauseMs = REPOLL_PAUSES_MS[repolls];
    this.strayAnswerPossible &&= pauseMs !== undefined;
    return this.strayAnswerPossible ? sleep(pauseMs) : undefined;
  }

  /** Has a stopped or paused link detach as soon as that loses nothing, without waiting for `detachAfterMs`. */
  detachNow(): void {
    this.machine.detachTimerFired();
    this.#reconcile();
  }

  /** Replaces the link, which returns all its unsettled messages. It never rejects. */
  async renew(): Promise<void> {
    this.machine.renew();
    const resume = this.suspend();
    await this.quiet().then(resume, resume);
  }

  /** Stops the timers and ends all waits. The driver cannot be used afterwards. */
  dispose(): void {
    this.machine.hold('closing');
    this.#detachAfterMs = Number.POSITIVE_INFINITY;
    this.#syncDetachTimer();
    this.lost();
  }

  #holdsChanged(): void {
    this.#syncDetachTimer();
    this.#reconcile();
    this.#port.changed();
  }

  #syncDetachTimer(): void {
    if (!this.machine.inactive || this.#detachAfterMs === Number.POSITIVE_INFINITY) {
      clearTimeout(this.#detachTimer);
      this.#detachTimer = undefined;
    } else if (this.#detachAfterMs === 0) {
      this.machine.detachTimerFired();
    } else {
      this.#detachTimer ??= setTimeout(() => this.detachNow(), this.#detachAfterMs).unref();
    }
  }

  #reconcile(): void {
    if (this.#reconciling) return;
    this.#reconciling = true;
    const { machine } = this;
    for (let command = machine.reconcile(); command !== undefined; command = machine.reconcile()) {
      this.#carryOut(command);
    }
    this.#reconciling = false;
    if (machine.waiting || machine.pollQueued) {
      this.#answerTimer ??= new Timeout(this.#answerTimeoutMs, () => this.#timedOut());
    } else if (this.#answerTimer !== undefined || this.#waiters.length > 0) {
      this.#clearAnswerTimer();
      for (const waiter of this.#waiters.splice(0)) waiter.resolve();
    }
  }

  #carryOut(command: Command): void {
    const { machine } = this;
    // Each request to the broker gets the full timeout.
    this.#clearAnswerTimer();
    if (command === 'attach') this.#port.attach();
    else if (command === 'detach') this.#port.detach();
    else if (command === 'identify') this.#port.identify?.();
    else if (command !== 'giveBack') this.#port.flow(command === 'revoke' ? 0 : machine.credit, command !== 'grant');
    else this.#port.returnBuffer();
    if (command === 'drain' && this.#drainsRace)
      this.#repeatTimer = setInterval(() => this.#repeatDrain(), DRAIN_REPEAT_MS).unref();
  }

  #repeatDrain(): void {
    this.strayAnswerPossible = true;
    this.#port.flow(this.machine.credit, true);
  }

  #timedOut(): void {
    this.#clearAnswerTimer();
    const { machine } = this;
    const identifying = machine.policy.ambiguous && machine.drain !== 'pending';
    const error = this.#port.timeoutError(machine.phase === 'detaching' ? 'detach' : identifying ? 'attach' : 'drain');
    for (const waiter of this.#waiters.splice(0)) waiter.reject(error);
    if (machine.drain !== 'pending') return;
    machine.drainTimedOut();
    this.#reconcile();
  }

  #clearAnswerTimer(): void {
    if (this.#answerTimer === undefined && this.#repeatTimer === undefined) return;
    this.#answerTimer?.clear();
    clearInterval(this.#repeatTimer);
    this.#answerTimer = this.#repeatTimer = undefined;
  }
}
