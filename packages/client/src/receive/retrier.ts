import { errorText } from '@rhea-jms/flow';
import { notHere, rejected } from '../amqp/outcomes';
import { channels } from '../connection/diagnostics';
import type { InterruptedWait } from '../connection/runtime';
import { doublingDelay } from '../failover/back-off';
import type { DeadLetterReason } from '../message/dead-letter';
import { describeDestination } from '../message/destination';
import { JmsError } from '../message/errors';
import { awaitsErrorReply } from '../send/error-replies';
import type { Breaker } from './breaker';
import type { Incoming } from './incoming';
import type { Ledger } from './ledger';
import { afterFailure, type Failure, hadFullTime, type Next } from './policy';
import { diagnosticOf } from './receipt';
import type { ReceiverLink } from './receiver-link';
import type { Returns } from './returns';
import type { Settler } from './settler';

/** The waits before a broker is asked again for what it did not do: to store a copy, or to drop a rejected message. */
const REPEAT_DELAYS = { initialDelayMs: 100, maxDelayMs: 5000 };
const WAY_OUT = `Let this user create that queue and send to it, name another as "deadLetter", or set deadLetter: 'broker'.`;

interface Wait {
  readonly timer: NodeJS.Timeout | undefined;
  readonly endsAt?: number | undefined;
  /** The application asked for it, so the breaker leaves it alone. */
  readonly asked: boolean;
  /** Runs if the wait is cut short. */
  readonly cut: () => void;
}

/** Carries out what `afterFailure` decides. A failed message stays here, unsettled, until its next attempt or its copy. */
export class Retrier {
  /** The messages that stay here because their copy was refused. */
  readonly refusals = new Map<Incoming, JmsError>();
  readonly #waits = new Map<Incoming, Wait>();

  constructor(
    private readonly link: ReceiverLink,
    private readonly ledger: Ledger,
    private readonly settler: Settler,
    private readonly returns: Returns,
    private readonly breaker: Breaker,
  ) {}

  /** `stored` resolves when the first try at a copy has ended. */
  failed(incoming: Incoming, failure: Failure): { readonly next: Next; readonly stored?: Promise<void> | undefined } {
    const { attempt, failures, lifetimeLeftMs } = incoming;
    const returnsFreely = failure.cause === 'release' && this.returns.isFree(incoming);
    const awaited = awaitsErrorReply(incoming.content);
    const standing = { attempt, failedBefore: failures > 0, returnsFreely, lifetimeLeftMs, awaited };
    const next = afterFailure(failure, standing, this.link.settings, this.breaker.outage);
    // A fatal message had no attempt in this delivery.
    if (next.counts && failure.cause !== 'fatal') incoming.failures++;
    incoming.left = incoming.failures > 0 ? 'failed' : 'excused';
    if (incoming.isStale) this.settler.settle(incoming, 'released');
    return { next, stored: incoming.settlement ? undefined : this.#carryOut(incoming, failure, next) };
  }

  /**
   * The broker has taken the message back, so what follows must wait for its next delivery. Nobody knows which message of
   * a batch was slow, so none is blamed before it has been tried alone.
   */
  takenBack(incoming: Incoming, inBatch: boolean): void {
    const { stage, arrivedAt, handedOverAt, isBarrier } = incoming;
    const { endsAt, asked = false } = this.#waits.get(incoming) ?? {};
    if (stage === 'waiting' && endsAt !== undefined) incoming.interruptedWait = { endsAt, asked, isBarrier };
    if (stage === 'handedOver') {
      incoming.overdue = true;
      if (!inBatch && hadFullTime(handedOverAt - arrivedAt, Date.now() - arrivedAt)) {
        incoming.failures++;
        this.ledger.totals.failed++;
      }
    }
    this.settler.settle(incoming, 'released');
  }

  /** Has a buffered message wait out the rest of a back-off. */
  resume(incoming: Incoming, { endsAt, asked, isBarrier }: InterruptedWait): void {
    incoming.interruptedWait = undefined;
    this.ledger.suspend(incoming, 'waiting', isBarrier);
    this.#wait(incoming, Math.max(0, endsAt - Date.now()), asked, () => this.ledger.requeue(incoming));
  }

  /** For a message that this reader can neither read nor copy. It stays on the broker, and others flow. */
  passOver(incoming: Incoming): void {
    this.ledger.suspend(incoming, 'parked');
    if (this.link.dialect.skipsOnRequest) this.settler.settle(incoming, 'released', notHere);
    else this.#waits.set(incoming, { timer: undefined, asked: true, cut: () => this.ledger.requeue(incoming) });
  }

  /** Has a buffered message wait, with no attempt, until `endWaits`. */
  postpone(incoming: Incoming): void {
    this.ledger.suspend(incoming, 'waiting');
    this.#wait(incoming, undefined, false, () => this.ledger.requeue(incoming));
  }

  /** The reader has stopped. If that cuts several back-offs short, as in an outage, it must not use up their attempts. */
  forgiveBackOffs(): void {
    const backingOff = [...this.#waits].filter(
      ([{ stage, failures }, { asked }]) => stage === 'waiting' && failures > 0 && !asked,
    );
    if (backingOff.length > 1) for (const [incoming] of backingOff) incoming.failures--;
  }

  /** Puts the waiting messages back in the buffer now. */
  endWaits(which: (incoming: Incoming, asked: boolean) => boolean): void {
    for (const [incoming, { timer, asked, cut }] of [...this.#waits]) {
      if (!which(incoming, asked)) continue;
      clearTimeout(timer);
      this.#waits.delete(incoming);
      this.refusals.delete(incoming);
      if (incoming.settlement === undefined) cut();
    }
  }

  #carryOut(incoming: Incoming, failure: Failure, next: Next): Promise<void> | undefined {
    const { ledger, settler } = this;
    const { cause, error, delayMs } = failure;
    // JMS has a recovered or rolled back message come again ahead of all later ones.
    const isBarrier = (cause === 'recover' || cause === 'loop') && next.kind === 'waitHere';
    ledger.suspend(incoming, cause === 'unreadable' ? 'parked' : 'waiting', isBarrier);
    if (next.kind === 'giveUp')
      return this.#copy(incoming, 'be dead-lettered', () => this.#giveUp(incoming, failure, next.reason));
    if (next.kind === 'waitOnBroker' && !this.link.dialect.delayRefusalFor?.(incoming.delivery.head))
      return this.#copy(incoming, 'be sent back for a retry', () => this.#retry(incoming, error, next.ms));
    const again = () => {
      if (next.counts) ledger.totals.failed++;
      else if (cause === 'release') ledger.totals.released++;
      const goesBack = next.kind === 'return' && incoming.canReturn && !this.returns.isUnderWay;
      if (goesBack) settler.settle(incoming, next.counts ? 'failed' : 'released');
      else ledger.requeue(incoming);
    };
    const ms = next.kind === 'probed' ? undefined : next.ms;
    // Even with no delay, a listener that always calls retry() or release() must let timers and sockets have a turn.
    const waits = ms !== 0 || (next.kind === 'waitHere' && cause !== 'excused' && cause !== 'recover');
    const stay = () => (waits ? this.#wait(incoming, ms, delayMs !== undefined, again) : again());
    // Each crash during a wait here is counted. Where that count is hidden, the broker would drop the message unforeseen.
    const isAtRisk = next.kind === 'waitHere' && next.ms > 0 && !isBarrier && incoming.hasHiddenCount;
    if ((next.kind === 'probed' || isAtRisk) && this.returns.mayMove(incoming))
      void this.returns.copyToTail(incoming, stay, ms);
    else stay();
    return undefined;
  }

  /** With no `ms`, only `endWaits` ends it. */
  #wait(incoming: Incoming, ms: number | undefined, asked: boolean, then: () => void, cut = then): void {
    if (this.returns.readerIsIdle || (this.breaker.state === 'open' && !asked)) return cut();
    const over = () => this.#waits.delete(incoming) && then();
    const timer = ms === undefined ? undefined : setTimeout(over, ms);
    this.#waits.set(incoming, { timer, endsAt: ms === undefined ? undefined : Date.now() + ms, asked, cut });
  }

  /** The original stays unsettled until the copy is stored, so trying again spends none of its attempts. */
  #copy(incoming: Incoming, what: string, send: () => Promise<void>, tries = 1): Promise<void> {
    const { link, ledger, settler } = this;
    const refused = (cause: unknown) => {
      if (incoming.isStale) settler.settle(incoming, 'released');
      if (incoming.settlement !== undefined) return void this.refusals.delete(incoming);
      const wayOut = link.settings.deadLetter === undefined && what === 'be dead-lettered' ? ` ${WAY_OUT}` : '';
      const problem = `${incoming.label} could not ${what}, and stays where it is. ${errorText(cause)}${wayOut}`;
      const error = new JmsError(problem, { ...incoming.identity, code: 'COPY_FAILED', cause });
      if (tries === 1) link.runtime.report(error);
      if (!this.returns.readerIsIdle) this.refusals.set(incoming, error);
      ledger.suspend(incoming, 'parked');
      const again = () => this.#copy(incoming, what, send, tries + 1);
      this.#wait(incoming, doublingDelay(REPEAT_DELAYS, tries), true, again, () => ledger.requeue(incoming));
    };
    return settler.track(send().then(() => void this.refusals.delete(incoming), refused));
  }

  async #retry(incoming: Incoming, error: unknown, delayMs: number): Promise<void> {
    await this.settler.sendBack(incoming, delayMs, error);
    this.ledger.totals.retried++;
    if (channels.retry.hasSubscribers)
      channels.retry.publish({ ...diagnosticOf(incoming), attempts: incoming.attempt - 1, error, delayMs });
  }

  async #giveUp(incoming: Incoming, { cause, error }: Failure, reason: DeadLetterReason): Promise<void> {
    const { link, settler } = this;
    const named = link.settings.deadLetter;
    const attempts = incoming.attempt - 1;
    // What a listener threw may hold secrets, so only an application that rejects has its words sent to the broker.
    const rejection = rejected(cause === 'reject' ? errorText(error) : `Given up at attempt ${attempts}`);
    const deadLetter = named === 'broker' ? undefined : (named ?? (await link.defaultDeadLetterFor(incoming.content)));
    if (deadLetter) {
      const rejects = !named && link.dialect.rejectionIsFinal;
      await settler.deadLetter(incoming, deadLetter, { reason, error }, rejects ? rejection : undefined);
      this.ledger.totals.deadLettered++;
      if (channels.deadLetter.hasSubscribers)
        channels.deadLetter.publish({ ...diagnosticOf(incoming), attempts, error, reason, deadLetter });
    } else {
      const reject = () => settler.reject(incoming, rejection);
      // Some brokers deliver a rejected message again at once, so each further rejection of it waits longer.
      if (link.dialect.rejectionIsFinal || !incoming.history.returned) reject();
      else this.#wait(incoming, doublingDelay(REPEAT_DELAYS, attempts - 1), true, reject);
    }
    settler.tellRequestor(incoming, error);
    // It is no news where the application has chosen the place, and has thrown, rejected or been told of the body.
    const toldWhy = cause === 'threw' || cause === 'reject' || cause === 'invalid';
    if (cause === 'unreadable' || (toldWhy && (named || (!deadLetter && link.plan.outlivesLink)))) return;
    const fate = deadLetter ? `is now in the ${describeDestination(deadLetter)}` : 'is rejected';
    const problem = `${incoming.label} is given up at attempt ${attempts}, and ${fate}.`;
    link.runtime.report(new JmsError(problem, { ...incoming.identity, code: 'ATTEMPTS_EXHAUSTED', cause: error }));
  }
}
