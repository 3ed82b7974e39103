import { type Consumption, HandlerRunner } from './consumer';
import type { GatedSource } from './gated-source';
import { type Arrival, Handlers } from './handlers';
import type { CreditOwner, ReceiverCredit } from './receiver-credit';
import type { WarningCode } from './warnings';

// These messages are unsettled, and a session stalls at 2048 of those.
const MOST_UNFINISHED = 1000;

/** The parts of a gated receiver that a hand-over uses. */
export interface HandOverOwner extends CreditOwner {
  readonly source: GatedSource;
  readonly credit: ReceiverCredit;
  readonly label: string;
  warn(code: WarningCode, message: string, cause?: unknown): void;
  leaveIfEmpty(): void;
}

/** Gives a receiver's buffered messages to the application's handlers, and failed ones again. */
export class HandOver {
  readonly handlers = new Handlers({
    succeeded: (arrival, atOnce) => this.#succeeded(arrival, atOnce),
    retry: (arrival) => this.#retry(arrival),
    isTakenBack: (arrival) => this.#owner.source.isTakenBack(arrival),
    changed: () => {
      this.wake();
      this.#owner.gate.progressed();
    },
  });
  consumer: HandlerRunner | undefined;
  readonly #owner: HandOverOwner;
  #running = false;
  #scheduled = false;

  constructor(owner: HandOverOwner) {
    this.#owner = owner;
  }

  consume(consumption: Consumption): void {
    const { tap, driver, credit } = this.#owner;
    tap.stopAutomation();
    this.consumer = new HandlerRunner(consumption, this.handlers, {
      emit: ({ context }) => tap.listeners.dispatch(context),
      done: () => {
        driver.done();
        this.wake();
      },
    });
    credit.consumeWith(consumption.concurrency);
    this.wake();
  }

  /** In a shutdown, lets through the messages that cannot go back. */
  letLastThrough(): void {
    const { source, driver, credit } = this.#owner;
    this.handlers.retryNow((arrival) => source.mustHandOver(arrival));
    credit.letsLastThrough ||= source.rules.ownsBacklog || driver.unseen().some((it) => source.mustHandOver(it));
    credit.align();
  }

  /** Hands over on the next tick, unless that is under way. */
  wake(): void {
    if (this.#running || this.#scheduled) return;
    this.#scheduled = true;
    process.nextTick(() => {
      this.#scheduled = false;
      try {
        this.#run();
      } catch (error) {
        this.wake();
        this.#owner.tap.fail(error);
      }
    });
  }

  /** Hands over at once, as rhea does while it reads a frame. */
  received(arrival: Arrival): void {
    this.#running = true;
    this.#owner.driver.received(arrival);
    this.#run();
  }

  /** Likewise, so that the application hears of the end of its drain while that frame is read. */
  drainAnswered(spent: number): void {
    this.#running = true;
    this.#owner.driver.flowed(spent, true);
    this.#run();
  }

  #run(): void {
    const { driver, gate, credit } = this.#owner;
    let next: Arrival | undefined;
    this.#running = true;
    try {
      // With credit still open, a failed message would come straight back.
      if (!credit.flowing && !driver.machine.waiting) this.handlers.retryNow();
      for (next = this.#nextWanted(); next && gate.unsettledLimit.admits(this); next = this.#nextWanted()) {
        this.#deliver(next);
      }
    } finally {
      this.#running = false;
    }
    if (!next) gate.unsettledLimit.withdraw(this);
    credit.caughtUp();
    this.#owner.leaveIfEmpty();
    if (this.consumer || gate.shutdown) gate.progressed();
  }

  #nextWanted(): Arrival | undefined {
    const { consumer, handlers } = this;
    const { driver, source, gate, tap, credit } = this.#owner;
    const next = driver.peek();
    if (handlers.running.size === 0) credit.handlersEnded();
    if (!next || !(consumer ? consumer.hasRoom : credit.wantsOne)) return undefined;
    const toAccept = !consumer && tap.listeners.autoAccepts ? handlers.running.size : 0;
    if (handlers.waiting + toAccept >= MOST_UNFINISHED) return undefined;
    if (gate.shutdown) return source.mustHandOver(next) ? next : undefined;
    // After its own close(), the application could not settle a message, and another consumer is about to get it.
    return !tap.closing || source.isOnlyCopy(next) ? next : undefined;
  }

  #deliver(arrival: Arrival): void {
    const { driver, source, gate, tap, credit, unsettled } = this.#owner;
    const { context } = arrival;
    const { delivery } = context;
    driver.take();
    gate.shutdown?.handedOver.add(delivery);
    if (arrival.attachment === source.attachment) {
      unsettled.add(delivery, source.offsetOf(arrival));
      tap.track(delivery);
    } else driver.settled();
    if (this.consumer) return void this.consumer.run(arrival);
    credit.spendOn(arrival);
    const promises = credit.during('message', () => tap.listeners.dispatch(context));
    this.handlers.called(arrival, promises, this.#warnOfFailure);
  }

  readonly #warnOfFailure = (error: unknown): void =>
    this.#owner.warn('HANDLER_FAILED', `A message handler of ${this.#owner.label} failed`, error);

  #succeeded(arrival: Arrival, atOnce: boolean): void {
    const { source, gate, tap, unsettled } = this.#owner;
    const { delivery } = arrival.context;
    if (!this.consumer && !tap.listeners.autoAccepts) {
      // An application that has closed its receiver has given up what it had not settled.
      if (!tap.closing) unsettled.awaitOutcome(delivery);
      return;
    }
    // A handler may close its receiver, and rhea writes an outcome of the same tick before that.
    if (atOnce ? arrival.attachment === source.attachment : source.canSettle(arrival)) delivery.accept();
    else gate.decided(delivery);
  }

  /**
   * Gets a failed message its next attempt here. A broker counts each failure that it is told of, and at its limit it
   * deletes a message that has no dead-letter route. So the message goes back only as an unseen one would, with a stop.
   */
  #retry(arrival: Arrival): void {
    const owner = this.#owner;
    const { source, driver, credit, unsettled } = owner;
    const { shutdown } = owner.gate;
    const isOnlyCopy = source.isOnlyCopy(arrival);
    credit.failed(arrival);
    const wasLastChance = shutdown?.handedOver.delete(arrival.context.delivery);
    if (source.isTakenBack(arrival) || (!isOnlyCopy && !source.canSettle(arrival))) {
      // The broker has it again. If the link still stands, it waits for an outcome.
      source.release(arrival);
      if (shutdown) shutdown.returned++;
    } else if (!shutdown || source.rules.kind === 'stream' || (source.mustHandOver(arrival) && !wasLastChance)) {
      unsettled.delete(arrival.context.delivery);
      driver.requeue([arrival]);
      if (shutdown && !credit.letsLastThrough) this.letLastThrough();
    } else {
      source.release(arrival);
      shutdown[isOnlyCopy ? 'abandoned' : 'returned']++;
      if (!wasLastChance) return;
      const fate = isOnlyCopy ? 'the broker will not send it again' : 'it is near the delivery limit of its queue';
      const reason = `its handler failed during the shutdown, and ${fate}`;
      owner.warn('MESSAGES_GIVEN_UP', `A message of ${owner.label} was given up: ${reason}`);
    }
  }
}
