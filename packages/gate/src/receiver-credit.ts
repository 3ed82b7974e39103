import type { BufferedDriver } from '@rhea-jms/flow';
import { Appetite, type CreditEvent } from './appetite';
import type { Arrival } from './handlers';
import type { Membership } from './membership';
import { OwnDrain } from './own-drain';
import type { LinkTap } from './rhea-internals';
import type { UnsettledDeliveries } from './unsettled-deliveries';

/** The parts of a gated receiver that its credit follows from. */
export interface CreditOwner {
  readonly gate: Membership;
  readonly driver: BufferedDriver<Arrival>;
  readonly tap: LinkTap;
  readonly unsettled: UnsettledDeliveries;
  /** What counts toward `maxUnsettled`. */
  readonly inHand: number;
}

/** Gives a receiver's driver its holds and its demand, from the state of the gate and from what the application asks. */
export class ReceiverCredit {
  paused = false;
  /** A shutdown lets through the messages that cannot go back, despite a stop or pause. */
  letsLastThrough = false;
  readonly #owner: CreditOwner;
  readonly #wake: () => void;
  readonly #appetite: Appetite;
  readonly #ownDrain: OwnDrain;
  /** That of `consume()`, which then decides the credit in place of the application. */
  #concurrency: number | undefined;
  /** What the link had when the gate took it over. */
  #inherited: number;
  #during: CreditEvent | undefined;
  #deferred = false;

  /** `wake` is called when there may be something to hand over or to report. */
  constructor(owner: CreditOwner, wake: () => void) {
    const { credit, creditIsOut } = owner.tap.found;
    this.#owner = owner;
    this.#wake = wake;
    this.#appetite = new Appetite(credit);
    this.#ownDrain = new OwnDrain(owner.driver, this.#appetite);
    this.#inherited = creditIsOut ? credit : 0;
  }

  get flowing(): boolean {
    return !this.#owner.driver.held && !this.#owner.gate.shutdown;
  }

  /** Whether the application has credit for another message. */
  get wantsOne(): boolean {
    return this.#appetite.total > 0;
  }

  /** An application that tops up by reading `credit` must see what it has asked for, also while that is held back. */
  get shown(): number {
    return this.#concurrency ? this.#owner.driver.machine.credit : this.#appetite.credit;
  }

  /** Places and lifts holds to match the gate. */
  align(): void {
    const { driver, gate } = this.#owner;
    const stopped = !gate.started && !this.letsLastThrough;
    const paused = this.paused && !this.letsLastThrough;
    if (stopped) driver.hold('stopped');
    if (paused) driver.hold('paused');
    if (!this.flowing) this.#ownDrain.postpone();
    this.demand();
    if (!stopped) driver.lift('stopped');
    if (!paused) driver.lift('paused');
    this.#sendOwnDrain();
  }

  demand(): void {
    const limit = this.#limit();
    this.#owner.driver.demand(limit, this.#concurrency ? Math.ceil((limit - this.#concurrency) / 4) : 1);
  }

  consumeWith(concurrency: number): void {
    this.#concurrency = concurrency;
    this.demand();
  }

  /** rhea-promise yields a receiver after rhea's first flow, when `consume()` could no longer prevent a prefetch of 1000. */
  deferDefaultWindow(): void {
    if (this.#inherited > 0 || this.#owner.tap.statedWindow !== undefined || this.#concurrency) return;
    this.#deferred = true;
    setImmediate(() => {
      this.#deferred = false;
      this.demand();
    });
  }

  /** Runs the application's handlers. Their credit is a fresh start on `receiver_open`, and a refill on `message`. */
  during<Result>(event: CreditEvent, handlers: () => Result): Result {
    this.#during = event;
    try {
      return handlers();
    } finally {
      this.#during = undefined;
    }
  }

  /** The broker has answered the attach, and has `granted` the link or refused it. */
  attached(granted: boolean): void {
    if (granted) this.#owner.driver.attached(this.#inherited);
    this.#inherited = 0;
  }

  lost(): void {
    this.#inherited = 0;
    this.#ownDrain.abandon();
  }

  reconnecting(): void {
    this.#appetite.carryOver();
  }

  add(credit: number): void {
    this.#appetite.add(credit, this.#owner.unsettled.size, this.#during);
    this.demand();
    this.#wake();
  }

  flowDue(drain: boolean): void {
    this.#ownDrain.ask(drain);
    this.#sendOwnDrain();
    this.demand();
    this.#wake();
  }

  /** In rhea, being handed over is being done, as far as credit goes. */
  spendOn(arrival: Arrival): void {
    arrival.additions = this.#appetite.additions;
    this.#appetite.tookOne();
    this.#owner.driver.doneAndDemand(this.#limit(), 1);
  }

  /** A failed message has waited, and needs credit again, here or from the broker. */
  failed({ additions }: Arrival): void {
    this.#appetite.oneFailed(additions);
  }

  /** No handler is running that could still add credit. */
  handlersEnded(): void {
    this.#appetite.refundIfOut();
  }

  /** `moreAsked` says that the application has asked for another drain, which rhea has yet to write. */
  drainAnswered(moreAsked: boolean): void {
    this.#ownDrain.answered(moreAsked);
  }

  drainTimedOut(): void {
    this.#ownDrain.abandon();
    this.#wake();
  }

  /** All that can be handed over has been, so a drain of the application's may be over, and its next one due. */
  caughtUp(): void {
    const { tap } = this.#owner;
    if (!this.flowing || this.#concurrency || tap.closing || tap.flowAsked) return;
    this.#ownDrain.reportIfOver(tap);
    this.#sendOwnDrain();
    this.demand();
  }

  #sendOwnDrain(): void {
    if (this.flowing && !this.#concurrency) this.#ownDrain.sendIfAsked(this.#wake);
  }

  #limit(): number {
    const { gate, tap } = this.#owner;
    const { maxUnsettled } = gate.settings;
    if (gate.shutdown || !(gate.started || gate.warm) || this.#deferred) return 0;
    if (this.#concurrency) return Math.min(Math.max(this.#concurrency, tap.statedWindow ?? 0), maxUnsettled);
    const wanted = this.#ownDrain.underWay ? 0 : this.#appetite.total;
    return Math.max(0, Math.min(wanted, maxUnsettled - this.#owner.inHand));
  }
}
