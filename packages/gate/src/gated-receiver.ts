import type { EventEmitter } from 'node:events';
import { BufferedDriver } from '@rhea-jms/flow';
import { Appetite } from './appetite';
import { type Consumption, HandlerRunner } from './consumer';
import { GateError } from './error';
import { GatedSource } from './gated-source';
import { type Arrival, Handlers } from './handlers';
import type { Membership } from './membership';
import { OwnDrain } from './own-drain';
import { retryFailed } from './retry-failed';
import { type LinkEvents, LinkTap } from './rhea-internals';
import type { Delivery, Link, MessageContext } from './rhea-shapes';
import { type WarningCode, warn } from './warnings';

// These messages are unsettled, and a session stalls at 2048 of those.
const MOST_UNFINISHED = 1000;

/** Joins one of the application's receivers to a credit driver. */
export class GatedReceiver implements LinkEvents {
  readonly gate: Membership;
  readonly driver: BufferedDriver<Arrival>;
  readonly source: GatedSource;
  readonly handlers = new Handlers({
    accept: (arrival, atOnce) => this.#accept(arrival, atOnce),
    retry: (arrival) => retryFailed(arrival, this),
    isTakenBack: (arrival) => this.source.isTakenBack(arrival),
    changed: () => {
      this.wake();
      this.gate.progressed();
    },
  });
  consumer: HandlerRunner | undefined;
  arrivals = 0;
  readonly #link: Link;
  readonly #tap: LinkTap;
  readonly #appetite: Appetite;
  readonly #ownDrain: OwnDrain;
  /** Deliveries that were handed over, with their stream offsets. */
  readonly #unsettled = new Map<Delivery, number | undefined>();
  /** The signal of each call that would hear of a timeout. */
  readonly #waits = new Set<{ signal: AbortSignal | undefined }>();
  #inheritedCredit: number;
  #paused = false;
  #handsOverLast = false;
  #announcing = false;
  #creditDeferred = false;
  #handingOver = false;
  #handOverScheduled = false;
  #ended = false;

  constructor(link: Link, gate: Membership) {
    this.gate = gate;
    this.#link = link;
    this.driver = new BufferedDriver<Arrival>(
      {
        flow: (credit, drain) => this.#tap.flow(credit, drain),
        giveBack: (arrival) => !gate.shutdown && this.source.giveBack(arrival),
        attach: () => this.#tap.resume(),
        detach: () => this.source.detach(),
        identify: () => this.source.identify(),
        changed: () => this.wake(),
        timeoutError: (unanswered) => this.#timedOut(unanswered),
      },
      { answerTimeoutMs: gate.settings.drainTimeoutMs, warm: gate.warm },
    );
    this.#tap = new LinkTap(link, this);
    this.source = new GatedSource(this.#tap, this.driver, gate.settings);
    const { credit, creditIsOut, unsettled } = this.#tap.found;
    const { standing } = this.#tap;
    this.#appetite = new Appetite(credit);
    this.#ownDrain = new OwnDrain(this.driver, this.#appetite);
    this.#inheritedCredit = creditIsOut ? credit : 0;
    this.driver.adoptUnsettled(unsettled.length);
    for (const delivery of unsettled) this.#handedOver(delivery, undefined);
    for (const delivery of unsettled) this.#awaitOutcome(delivery);
    if (standing === 'opening') this.#join();
    else if (standing !== 'closed') this.opened(standing === 'refused', () => {});
  }

  get label(): string {
    return JSON.stringify(this.#tap.source.asked.address ?? this.#link.name);
  }

  get unsettled(): number {
    return this.#unsettled.size;
  }

  /** What counts toward `maxUnsettled`. Failed messages do not, or they would keep healthy ones waiting. */
  get inHand(): number {
    return Math.max(0, this.#unsettled.size - this.handlers.waiting);
  }

  /** What a shutdown waits for. */
  get unfinished(): number {
    const { handlers, driver } = this;
    const last = this.#handsOverLast ? driver.machine.buffered : 0;
    return last + this.#unsettled.size + handlers.running.size + handlers.waiting;
  }

  warn(code: WarningCode, message: string, cause?: unknown): void {
    warn(this.#link.connection, code, message, cause);
  }

  /** Places and lifts holds to match the gate. */
  align(): void {
    const { driver, gate } = this;
    const stopped = !gate.started && !this.#handsOverLast;
    const paused = this.#paused && !this.#handsOverLast;
    if (stopped) driver.hold('stopped');
    if (paused) driver.hold('paused');
    if (!this.#flowing) this.#ownDrain.postpone();
    this.#demand();
    if (!stopped) driver.lift('stopped');
    if (!paused) driver.lift('paused');
    this.#sendOwnDrain();
  }

  setPaused(paused: boolean): void {
    this.#paused = paused;
    this.align();
  }

  async quiet(signal: AbortSignal | undefined): Promise<void> {
    const wait = { signal };
    this.#waits.add(wait);
    await this.driver.quiet().finally(() => this.#waits.delete(wait));
  }

  /** Has the gate see what the handlers of a rhea-promise receiver return. */
  include(receiver: object): void {
    if (receiver !== this.#link) this.#tap.autoAccept?.include(receiver as EventEmitter);
  }

  consume(consumption: Consumption): void {
    this.#tap.stopAutomation();
    this.consumer = new HandlerRunner(consumption, this.handlers, {
      emit: ({ context }) => this.#tap.emit('message', context),
      done: () => {
        this.driver.done();
        this.wake();
      },
    });
    this.#demand();
    this.wake();
  }

  /** In a shutdown, lets through the messages that cannot go back. */
  handOverLast(): void {
    const { source } = this;
    this.handlers.retryNow();
    this.#handsOverLast ||= source.rules.ownsBacklog || this.driver.unseen().some((it) => source.mustHandOver(it));
    this.align();
  }

  endLastHandOver(): void {
    this.#handsOverLast = false;
  }

  /** Has a failed message handed over again. */
  requeue(arrival: Arrival): void {
    this.#unsettled.delete(arrival.context.delivery);
    this.driver.requeue([arrival]);
    if (this.gate.shutdown && !this.#handsOverLast) this.handOverLast();
  }

  wake(): void {
    if (this.#handingOver || this.#handOverScheduled) return;
    this.#handOverScheduled = true;
    process.nextTick(() => {
      this.#handOverScheduled = false;
      try {
        this.#handOver();
      } catch (error) {
        this.wake();
        this.#tap.fail(error);
      }
    });
  }

  opened(refused: boolean, announce: () => void): void {
    this.#ended = false;
    this.#deferDefaultWindow();
    this.#join();
    this.#announcing = true;
    try {
      announce();
    } finally {
      this.#announcing = false;
      if (this.source.attached(refused, this.#link.connection.properties)) this.driver.attached(this.#inheritedCredit);
      this.#inheritedCredit = 0;
      this.wake();
    }
  }

  arrived(context: MessageContext): void {
    const arrival = { context, attachment: this.source.attachment };
    this.arrivals++;
    this.source.arrived(arrival);
    this.#handingOver = true;
    this.driver.received(arrival);
    this.#handOver();
  }

  drainAnswered(spent: number): void {
    this.#ownDrain.answered(this.#tap.flowAsked && this.#link.drain);
    this.#handingOver = true;
    this.driver.flowed(spent, true);
    this.#handOver();
  }

  /** RabbitMQ sends nothing more on the link until each of these has an outcome, which has no effect. */
  takenBack(first: number, last: number, settled: boolean): void {
    const { driver, source, handlers } = this;
    source.takenBack([...driver.unseen(), ...handlers.unfinished], first, last);
    driver.returnUnseen((arrival) => {
      if (source.isTakenBack(arrival) && !settled) source.release(arrival);
      return source.isTakenBack(arrival);
    });
    handlers.retryNow((arrival) => source.isTakenBack(arrival));
    this.wake();
  }

  decided(delivery: Delivery): void {
    this.gate.shutdown?.finished(delivery);
    this.gate.undecided.delete(delivery);
  }

  settled(delivery: Delivery): void {
    if (!this.#unsettled.delete(delivery)) return;
    if (delivery.settled) this.decided(delivery);
    this.driver.settled();
    if (this.gate.settings.maxUnsettled !== Number.POSITIVE_INFINITY) this.#demand();
    this.gate.progressed();
  }

  suspended(): void {
    this.driver.detached();
  }

  lost(): void {
    if (this.#ended) return;
    const { driver, source, gate } = this;
    const { closing } = this.#tap;
    // An application that closes its receiver has given up what it had not settled.
    if (closing) for (const delivery of this.#unsettled.keys()) gate.undecided.delete(delivery);
    source.lost([...this.#unsettled.values(), ...driver.unseen().map((arrival) => source.offsetOf(arrival))]);
    this.#unsettled.clear();
    this.#inheritedCredit = 0;
    this.#ownDrain.abandon();
    const unseen = driver.unseen();
    const onlyCopies = unseen.filter((arrival) => source.isOnlyCopy(arrival));
    if (gate.shutdown) gate.shutdown.returned += unseen.length - onlyCopies.length;
    driver.lost();
    driver.requeue(onlyCopies);
    this.handlers.retryNow();
    if (closing && driver.held && !gate.shutdown && driver.machine.buffered > 0) {
      const advice = 'Call gate.shutdown() before closing, which hands them over';
      const count = `${driver.machine.buffered} messages that the broker will not send again`;
      this.warn('MESSAGES_GIVEN_UP', `The receiver of ${this.label} was closed with ${count}. ${advice}`);
      driver.lost();
    }
    gate.progressed();
  }

  ended(): void {
    this.#ended = true;
    this.#leaveIfEmpty();
  }

  reconnecting(): void {
    this.#appetite.carryOver();
  }

  addCredit(credit: number): void {
    this.#appetite.add(credit, this.#unsettled.size, this.#announcing);
    this.#demand();
    this.wake();
  }

  flowDue(drain: boolean): void {
    if (this.consumer) {
      const reason = 'so its add_credit and drain_credit do nothing. Use gate.pause and the option concurrency';
      if (this.arrivals > 0) this.warn('CREDIT_IGNORED', `gate.consume decides the credit of ${this.label}, ${reason}`);
      return;
    }
    this.#ownDrain.ask(drain);
    this.#sendOwnDrain();
    this.#demand();
    this.wake();
  }

  /** An application that tops up by reading `credit` must see what it has asked for, also while that is held back. */
  shownCredit(): number {
    return this.consumer ? this.driver.machine.credit : this.#appetite.credit;
  }

  isDraining(): boolean {
    return this.driver.machine.drain === 'pending';
  }

  get #flowing(): boolean {
    return !this.driver.held && !this.gate.shutdown;
  }

  #sendOwnDrain(): void {
    if (this.#flowing && !this.consumer) this.#ownDrain.sendIfAsked(() => this.wake());
  }

  #join(): void {
    this.gate.members.add(this);
    this.align();
  }

  /** rhea-promise yields a receiver after rhea's first flow, when `consume()` could no longer prevent a prefetch of 1000. */
  #deferDefaultWindow(): void {
    if (this.arrivals + this.#inheritedCredit > 0 || this.#tap.statedWindow !== undefined || this.consumer) return;
    this.#creditDeferred = true;
    setImmediate(() => {
      this.#creditDeferred = false;
      this.#demand();
    });
  }

  #demand(): void {
    this.driver.demand(...this.#wanted());
  }

  #wanted(): [limit: number, batch: number] {
    const { consumer, gate } = this;
    const { maxUnsettled } = gate.settings;
    if (gate.shutdown || !(gate.started || gate.warm) || this.#creditDeferred) return [0, 1];
    if (!consumer) {
      const limit = this.#ownDrain.underWay ? 0 : this.#appetite.total;
      return [Math.max(0, Math.min(limit, maxUnsettled - this.#unsettled.size)), 1];
    }
    const limit = Math.min(Math.max(consumer.concurrency, this.#tap.statedWindow ?? 0), maxUnsettled);
    return [limit, Math.ceil((limit - consumer.concurrency) / 4)];
  }

  #handOver(): void {
    const { driver, gate } = this;
    let next: Arrival | undefined;
    this.#handingOver = true;
    try {
      // With credit still open, a failed message would come straight back.
      if (!this.#flowing && !driver.machine.waiting) this.handlers.retryNow();
      for (next = this.#nextWanted(); next && gate.unsettledLimit.admits(this); next = this.#nextWanted()) {
        this.#deliver(next);
      }
    } finally {
      this.#handingOver = false;
    }
    if (!next) gate.unsettledLimit.withdraw(this);
    if (this.#flowing && !this.consumer && !this.#tap.closing && !this.#tap.flowAsked) {
      this.#ownDrain.reportIfOver((event) => this.#tap.emit(event));
      this.#sendOwnDrain();
      this.#demand();
    }
    this.#leaveIfEmpty();
    if (this.consumer || gate.shutdown) gate.progressed();
  }

  #nextWanted(): Arrival | undefined {
    const { source, consumer, handlers } = this;
    const next = this.driver.peek();
    if (!next || !(consumer ? consumer.hasRoom : this.#appetite.total > 0)) return undefined;
    if (handlers.waiting + (consumer ? 0 : handlers.running.size) >= MOST_UNFINISHED) return undefined;
    if (this.gate.shutdown) return source.mustHandOver(next) ? next : undefined;
    // After its own close(), the application could not settle a message, and another consumer is about to get it.
    return !this.#tap.closing || source.isOnlyCopy(next) ? next : undefined;
  }

  #deliver(arrival: Arrival): void {
    const { driver, source } = this;
    const { delivery } = arrival.context;
    driver.take();
    this.gate.shutdown?.handedOver.add(delivery);
    if (arrival.attachment === source.attachment) this.#handedOver(delivery, source.offsetOf(arrival));
    else driver.settled();
    if (this.consumer) {
      this.consumer.run(arrival);
      return;
    }
    this.#appetite.tookOne();
    // In rhea, being handed over is being done, as far as credit goes.
    driver.doneAndDemand(...this.#wanted());
    const { autoAccept } = this.#tap;
    if (autoAccept) {
      const failed = (error: unknown) =>
        this.warn('HANDLER_FAILED', `A message handler of ${this.label} failed`, error);
      this.handlers.acceptAfter(autoAccept.dispatch(arrival.context), arrival, failed);
    } else {
      this.#tap.emit('message', arrival.context);
      this.#awaitOutcome(delivery);
    }
  }

  #handedOver(delivery: Delivery, offset: number | undefined): void {
    this.#unsettled.set(delivery, offset);
    this.#tap.track(delivery);
  }

  #awaitOutcome(delivery: Delivery): void {
    if (!delivery.settled && delivery.state === undefined) this.gate.undecided.add(delivery);
  }

  #accept(arrival: Arrival, atOnce: boolean): void {
    const { delivery } = arrival.context;
    // A handler may close its receiver, and rhea writes an outcome of the same tick before that.
    if (atOnce ? arrival.attachment === this.source.attachment : this.source.canSettle(arrival)) delivery.accept();
    else this.decided(delivery);
  }

  #leaveIfEmpty(): void {
    if (this.#ended && this.driver.machine.buffered + this.unfinished === 0) this.gate.members.delete(this);
  }

  #timedOut(unanswered: string): GateError {
    const limit = `${this.gate.settings.drainTimeoutMs} ms (drainTimeoutMs)`;
    const error = new GateError(
      'TIMEOUT',
      `The broker did not answer the ${unanswered} of ${this.label} within ${limit}`,
    );
    if ([...this.#waits].every(({ signal }) => signal?.aborted)) this.warn('TIMEOUT', error.message);
    this.#ownDrain.abandon();
    this.wake();
    return error;
  }
}
