import { CreditDriver, type CreditPort } from '@rhea-jms/flow';
import createDebug from 'debug';
import type { ReceivingLink } from '../../amqp/receiving-link';
import type { Deadline } from '../../async/deadline';
import { type Deferred, deferred } from '../../async/deferred';
import type { SessionKeeper } from '../../failover/session-keeper';
import { describeDestination } from '../../message/destination';
import { type JmsError, TimeoutError } from '../../message/errors';
import type { ConsumerSettings } from '../../options/settings';
import type { Runtime } from '../runtime';
import type { ConsumerStats } from '../stats';
import { Deliveries, type DeliveriesOwner, type LedgerEvent } from './deliveries';
import { SourceLink } from './source-link';
import type { SourceChoice } from './source-request';

const log = createDebug('rhea-jms:credit');

/** The consumer, pool, browser or requestor that takes a source's messages. */
export interface SourceReader {
  /** There may be something to take. This is called while frames are read, so it must only schedule work. */
  changed(): void;
  /** A message is done with. Credit for the next one follows the reader's next `want`. */
  freed(): void;
  /** The link has gone for good. `error` is set if that was the broker's doing. */
  ended(error: JmsError | undefined): void;
}

/** The messages of one destination, across links and reconnects. It alone has the credit driver. */
export class Source implements DeliveriesOwner {
  readonly runtime: Runtime;
  readonly settings: ConsumerSettings;
  readonly link: SourceLink;
  readonly deliveries: Deliveries;
  readonly #reader: SourceReader;
  readonly #driver: CreditDriver;
  #limit = 0;
  #batch = 1;
  #suspensions = 0;
  #resumed: Deferred<void> | undefined;

  constructor(
    runtime: Runtime,
    sessionKeeper: SessionKeeper,
    choice: SourceChoice,
    settings: ConsumerSettings,
    reader: SourceReader,
  ) {
    this.runtime = runtime;
    this.settings = settings;
    this.#reader = reader;
    this.link = new SourceLink(runtime, sessionKeeper, choice, {
      delivered: (delivery) => this.deliveries.arrived(delivery),
      flowed: (spent, answered) => this.#driver.flowed(spent, answered),
      attached: (link) => this.#attached(link),
      lost: () => this.#lost(),
      ended: (error) => this.#ended(error),
    });
    this.deliveries = new Deliveries(this);
    const warm = !settings.deferPrefetchUntilStarted && !runtime.everStarted;
    const answerTimeoutMs = runtime.settings.drainTimeoutMs;
    this.#driver = new CreditDriver(this.#creditPort(), this.deliveries.ledger, { answerTimeoutMs, warm });
  }

  get credit(): number {
    return this.#driver.machine.credit;
  }

  get held(): boolean {
    return this.#driver.held;
  }

  get inactive(): boolean {
    return this.#driver.machine.inactive;
  }

  get closing(): boolean {
    return this.#driver.machine.holds.has('closing');
  }

  get mayTake(): boolean {
    return this.#driver.machine.delivering;
  }

  get delivering(): boolean {
    return !this.held && this.#driver.machine.phase === 'attached';
  }

  /** The end of a return of messages, if that is all that holds the source. */
  get returning(): Promise<void> | undefined {
    if (this.#suspensions === 0 || this.#driver.machine.holds.size > 1) return undefined;
    this.#resumed ??= deferred();
    return this.#resumed.promise;
  }

  async open(signal: AbortSignal | undefined): Promise<void> {
    try {
      this.#driver.online();
      await this.link.keeper.open(signal);
    } catch (error) {
      this.link.abandon();
      throw error;
    }
  }

  /** Keeps credit, buffered and busy messages together within `limit`, and adds credit `batch` or more at a time. */
  want(limit: number, batch: number): void {
    this.#limit = limit;
    this.#batch = batch;
    this.#driver.demand(this.deliveries.searching ? 0 : limit, batch);
  }

  demandChanged(): void {
    this.want(this.#limit, this.#batch);
    this.#reader.changed();
  }

  hold(hold: 'stopped' | 'paused' | 'failing' | 'closing'): void {
    // Drain first, so that what goes back does not come straight here again, and goes back ahead of unseen messages.
    const resume = this.suspend();
    this.deliveries.retry.endBackOffs();
    this.#driver.hold(hold);
    resume();
  }

  lift(hold: 'stopped' | 'paused' | 'failing'): void {
    this.#driver.lift(hold);
  }

  suspend(): () => void {
    if (this.#suspensions++ === 0) this.#driver.hold('returning');
    return () => {
      if (--this.#suspensions > 0) return;
      this.#driver.lift('returning');
      this.#resumed?.resolve();
      this.#resumed = undefined;
    };
  }

  /** Gives back what is held beyond `limit`, where other consumers could have it. */
  shrinkTo(limit: () => number): Promise<void> {
    const { deliveries } = this;
    const surplus = () => deliveries.unseen().slice(Math.max(0, limit() - deliveries.ledger.busy));
    return deliveries.holdForReturn(() => (this.#driver.machine.policy.returnsUnseen ? surplus() : []))([]);
  }

  quiet(): Promise<void> {
    return this.#driver.quiet();
  }

  poll(credit: number): Promise<void> {
    return this.#driver.poll(credit);
  }

  /** Whether an empty answer to a poll may belong to an earlier drain. After the `lastTry` it is believed. */
  mayHaveMissedAnswer(lastTry: boolean): boolean {
    this.#driver.strayAnswerPossible &&= !lastTry;
    return this.#driver.strayAnswerPossible;
  }

  ledgerChanged(event: LedgerEvent, count = 0): void {
    if (event === 'arrived') this.#driver.transferred();
    else if (event === 'done') this.#reader.freed();
    else if (event === 'checked') this.#reader.changed();
    else if (event === 'requeued') this.#driver.requeued();
    else if (event === 'gaveBack') this.#driver.gaveBack(count);
    else if (this.held) {
      this.#driver.recount();
      if (this.link.state === 'lingering' && this.deliveries.ledger.unsettled === 0) void this.link.detach();
    }
  }

  /** Drains, gives back and detaches. With messages still to be acknowledged, the link lingers until they are. */
  async close(deadline: Deadline): Promise<void> {
    const { link } = this;
    this.hold('closing');
    await deadline.allow(this.quiet());
    if (link.state === 'ended') return;
    if (this.deliveries.ledger.unsettled > 0 && !link.request.presettled) link.state = 'lingering';
    else if (!(await deadline.allow(link.detach()))) link.abandon();
  }

  stats(running: number): ConsumerStats {
    const { holds, phase, credit } = this.#driver.machine;
    const { request, keeper } = this.link;
    const { buffered, backingOff, unsettled, totals } = this.deliveries.ledger;
    const { accepted: acknowledged, ...otherTotals } = totals;
    return {
      destination: request.destination,
      subscription: request.subscription?.name,
      link: phase,
      linkError: keeper.trouble?.message,
      holds: [...holds].map((hold) => (hold === 'returning' ? 'rollback' : hold)),
      credit,
      buffered,
      kept: this.inactive && credit === 0 ? buffered : 0,
      unacknowledged: request.presettled ? 0 : unsettled,
      running,
      backingOff,
      acknowledged,
      ...otherTotals,
    };
  }

  #attached(link: ReceivingLink): void {
    const { plan, request } = this.link;
    const { traits } = this.deliveries.dialect;
    const comesBack = !request.presettled && !plan.isStream;
    this.deliveries.ledger.linkChanged(link);
    this.#driver.configure({
      ...traits,
      returnsUnseen: comesBack && plan.mayHaveCompetitors && this.settings.prefetchedOnStop === 'release',
      detachable: comesBack && plan.detachable,
      detachAfterMs: this.settings.detachAfterMs ?? traits.detachAfterMs,
    });
    this.#driver.attached();
  }

  #lost(): void {
    this.deliveries.linkGone(true);
    this.#driver.lost();
    this.deliveries.retry.endBackOffs();
    this.#driver.online();
  }

  #ended(error: JmsError | undefined): void {
    this.deliveries.linkGone(false);
    this.#driver.dispose();
    this.deliveries.retry.endBackOffs();
    this.#reader.ended(error);
  }

  #creditPort(): CreditPort {
    const { link, runtime, deliveries } = this;
    const label = describeDestination(link.request.destination);
    const { drainTimeoutMs } = runtime.settings;
    return {
      flow: (credit, drain) => {
        if (log.enabled) log('%s: credit %d%s', label, credit, drain ? ', drain' : '');
        link.keeper.link?.flow(credit, drain);
      },
      returnBuffer: (closing) => deliveries.returnUnseen(deliveries.unseen(), closing),
      attach: () => link.state === 'open' && link.keeper.restore(),
      detach: async () => {
        await link.keeper.detach();
        if (link.state !== 'open') return;
        deliveries.linkGone(false);
        this.#driver.detached();
      },
      changed: () => this.#reader.changed(),
      timeoutError: (unanswered) =>
        new TimeoutError(`The broker did not answer the ${unanswered} of ${label} within ${drainTimeoutMs} ms.`),
    };
  }
}
