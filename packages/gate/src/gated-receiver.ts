import type { EventEmitter } from 'node:events';
import { BufferedDriver } from '@rhea-jms/flow';
import { GateError } from './error';
import { GatedSource } from './gated-source';
import { HandOver, type HandOverOwner } from './hand-over';
import type { Arrival } from './handlers';
import type { Membership } from './membership';
import { ReceiverCredit } from './receiver-credit';
import { type LinkEvents, LinkTap } from './rhea-internals';
import type { Delivery, Link, MessageContext } from './rhea-shapes';
import { UnsettledDeliveries } from './unsettled-deliveries';
import { type WarningCode, warn } from './warnings';

/** One of the application's receivers in a gate. It passes each event of the link to the parts that it concerns. */
export class GatedReceiver implements LinkEvents, HandOverOwner {
  readonly gate: Membership;
  readonly driver: BufferedDriver<Arrival>;
  readonly tap: LinkTap;
  readonly source: GatedSource;
  readonly unsettled: UnsettledDeliveries;
  readonly credit: ReceiverCredit;
  readonly handOver = new HandOver(this);
  arrivals = 0;
  readonly #link: Link;
  /** The signal of each call that would hear of a timeout. */
  readonly #waits = new Set<{ signal: AbortSignal | undefined }>();
  #ended = false;

  constructor(link: Link, gate: Membership) {
    const wake = () => this.handOver.wake();
    this.gate = gate;
    this.#link = link;
    this.driver = new BufferedDriver<Arrival>(
      {
        flow: (credit, drain) => this.tap.flow(credit, drain),
        giveBack: (arrival) => !gate.shutdown && this.source.giveBack(arrival),
        attach: () => this.tap.resume(),
        detach: () => this.source.detach(),
        identify: () => this.source.identify(),
        changed: wake,
        timeoutError: (unanswered) => this.#timedOut(unanswered),
      },
      { answerTimeoutMs: gate.settings.drainTimeoutMs, warm: gate.warm },
    );
    this.tap = new LinkTap(link, this);
    this.source = new GatedSource(this.tap, this.driver, gate.settings);
    this.unsettled = new UnsettledDeliveries(gate.undecided);
    this.credit = new ReceiverCredit(this, wake);
    const { standing, found } = this.tap;
    this.driver.adoptUnsettled(found.unsettled.length);
    for (const delivery of found.unsettled) {
      this.unsettled.add(delivery, undefined);
      this.unsettled.awaitOutcome(delivery);
    }
    if (standing === 'opening') this.#join();
    else if (standing !== 'closed') this.opened(standing === 'refused', () => {});
  }

  get label(): string {
    return JSON.stringify(this.tap.source.asked.address ?? this.#link.name);
  }

  /** What counts toward `maxUnsettled`. Failed messages do not, or they would keep healthy ones waiting. */
  get inHand(): number {
    return Math.max(0, this.unsettled.size - this.handOver.handlers.waiting);
  }

  /** What a shutdown waits for. */
  get unfinished(): number {
    const { handlers } = this.handOver;
    const last = this.credit.letsLastThrough ? this.driver.machine.buffered : 0;
    return last + this.unsettled.size + handlers.running.size + handlers.waiting;
  }

  warn(code: WarningCode, message: string, cause?: unknown): void {
    warn(this.#link.connection, code, message, cause);
  }

  setPaused(paused: boolean): void {
    this.credit.paused = paused;
    this.credit.align();
  }

  async quiet(signal: AbortSignal | undefined): Promise<void> {
    const wait = { signal };
    this.#waits.add(wait);
    await this.driver.quiet().finally(() => this.#waits.delete(wait));
  }

  /** Has the gate see what the handlers of a rhea-promise receiver return. */
  include(receiver: object): void {
    if (receiver !== this.#link) this.tap.listeners.include(receiver as EventEmitter);
  }

  leaveIfEmpty(): void {
    if (this.#ended && this.driver.machine.buffered + this.unfinished === 0) this.gate.members.delete(this);
  }

  opened(refused: boolean, announce: () => void): void {
    const { credit } = this;
    this.#ended = false;
    if (this.arrivals === 0) credit.deferDefaultWindow();
    this.#join();
    try {
      credit.during('receiver_open', announce);
    } finally {
      credit.attached(this.source.attached(refused, this.#link.connection.properties));
      this.handOver.wake();
    }
  }

  arrived(context: MessageContext): void {
    const arrival = { context, attachment: this.source.attachment };
    this.arrivals++;
    this.source.arrived(arrival);
    this.handOver.received(arrival);
  }

  drainAnswered(spent: number): void {
    this.credit.drainAnswered(this.tap.flowAsked && this.#link.drain);
    this.handOver.drainAnswered(spent);
  }

  /** RabbitMQ sends nothing more on the link until each of these has an outcome, which has no effect. */
  takenBack(first: number, last: number, settled: boolean): void {
    const { driver, source } = this;
    const { handlers } = this.handOver;
    source.takenBack([...driver.unseen(), ...handlers.unfinished], first, last);
    driver.returnUnseen((arrival) => {
      if (source.isTakenBack(arrival) && !settled) source.release(arrival);
      return source.isTakenBack(arrival);
    });
    handlers.retryNow((arrival) => source.isTakenBack(arrival));
    this.handOver.wake();
  }

  decided(delivery: Delivery): void {
    this.gate.decided(delivery);
  }

  settled(delivery: Delivery): void {
    if (!this.unsettled.delete(delivery)) return;
    if (delivery.settled) this.decided(delivery);
    this.driver.settled();
    if (this.gate.settings.maxUnsettled !== Number.POSITIVE_INFINITY) this.credit.demand();
    this.gate.progressed();
  }

  suspended(): void {
    this.driver.detached();
  }

  lost(): void {
    if (this.#ended) return;
    const { driver, source, gate } = this;
    const { closing } = this.tap;
    source.lost([...this.unsettled.offsets, ...driver.unseen().map((arrival) => source.offsetOf(arrival))]);
    this.unsettled.linkGone(closing);
    this.credit.lost();
    const unseen = driver.unseen();
    const onlyCopies = unseen.filter((arrival) => source.isOnlyCopy(arrival));
    if (gate.shutdown) gate.shutdown.returned += unseen.length - onlyCopies.length;
    driver.lost();
    driver.requeue(onlyCopies);
    this.handOver.handlers.retryNow();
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
    this.leaveIfEmpty();
  }

  reconnecting(): void {
    this.credit.reconnecting();
  }

  addCredit(credit: number): void {
    this.credit.add(credit);
  }

  flowDue(drain: boolean): void {
    if (!this.handOver.consumer) return this.credit.flowDue(drain);
    const reason = 'so its add_credit and drain_credit do nothing. Use gate.pause and the option concurrency';
    if (this.arrivals > 0) this.warn('CREDIT_IGNORED', `gate.consume decides the credit of ${this.label}, ${reason}`);
  }

  shownCredit(): number {
    return this.credit.shown;
  }

  isDraining(): boolean {
    return this.driver.machine.drain === 'pending';
  }

  #join(): void {
    this.gate.members.add(this);
    this.credit.align();
  }

  #timedOut(unanswered: string): GateError {
    const limit = `${this.gate.settings.drainTimeoutMs} ms (drainTimeoutMs)`;
    const error = new GateError(
      'TIMEOUT',
      `The broker did not answer the ${unanswered} of ${this.label} within ${limit}`,
    );
    if ([...this.#waits].every(({ signal }) => signal?.aborted)) this.warn('TIMEOUT', error.message);
    this.credit.drainTimedOut();
    return error;
  }
}
