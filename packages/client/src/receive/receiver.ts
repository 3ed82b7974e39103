import { setTimeout as sleep } from 'node:timers/promises';
import { CreditDriver, type CreditPort } from '@rhea-jms/flow';
import createDebug from 'debug';
import type { ReceivingLink } from '../amqp/receiving-link';
import type { Deadline } from '../async/deadline';
import { type Deferred, deferred } from '../async/deferred';
import type { Runtime } from '../connection/runtime';
import type { ConsumerStats } from '../connection/stats';
import type { SessionKeeper } from '../failover/session-keeper';
import { describeDestination } from '../message/destination';
import { type JmsError, TimeoutError } from '../message/errors';
import type { ConsumerSettings } from '../options/settings';
import { Deliveries, type DeliveriesOwner, type LedgerEvent } from './deliveries';
import type { Incoming } from './ledger';
import { Prefetch, WORK_MS } from './prefetch';
import { SourceLink } from './receiver-link';
import type { Copy } from './retry';
import type { SourceChoice } from './source-request';

const log = createDebug('rhea-jms:credit');
const REPOLL_PAUSES_MS = [1, 5, 25];

/** The consumer, pool, browser or requestor that takes a source's messages. */
export interface SourceReader {
  /** There may be something to take. This is called while frames are read, so it must only schedule work. */
  changed(): void;
  /** A message is done with. Credit for the next one follows the reader's next `want`. */
  freed(): void;
  /** The link has gone for good. `error` is set if that was the broker's doing. */
  ended(error: JmsError | undefined): void;
  /** Needed where the settings have `deadLetter` or `delaysMs`. */
  readonly copier?: CopySender;
}

/** Sends a source's retries and dead letters. */
export interface CopySender {
  /** Throws now what would refuse the copies later. */
  prepare(source: Source, signal: AbortSignal | undefined): Promise<void>;
  replace(source: Source, incoming: Incoming, copy: Copy): Promise<void>;
}

/** The messages of one destination, across links and reconnects. It alone has the credit driver. */
export class Source implements DeliveriesOwner {
  readonly runtime: Runtime;
  readonly settings: ConsumerSettings;
  readonly link: SourceLink;
  readonly deliveries: Deliveries;
  readonly prefetch: Prefetch;
  readonly #reader: SourceReader;
  readonly #driver: CreditDriver;
  #opened = false;
  #reviewTimer: NodeJS.Timeout | undefined;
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
    const retries = settings.redelivery.delaysMs !== undefined;
    this.link = new SourceLink(
      runtime,
      sessionKeeper,
      { ...choice, retries },
      {
        delivered: (delivery) => this.deliveries.arrived(delivery),
        flowed: (spent, answered) => this.#driver.flowed(spent, answered),
        takenBack: (first, last, settled) => this.deliveries.takenBack(first, last, settled),
        attached: (link) => this.#attached(link),
        lost: () => this.#lost(),
        ended: (error) => this.#ended(error),
      },
    );
    const warm = !settings.deferPrefetchUntilStarted && !runtime.everStarted;
    this.prefetch = new Prefetch(settings, warm);
    this.deliveries = new Deliveries(this);
    // A consumer that may yet be refused for its copies must take no message.
    this.#opened = !retries && settings.deadLetter === undefined;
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
      if (this.#opened) return;
      await this.#reader.copier?.prepare(this, signal);
      this.#opened = true;
      this.demandChanged();
    } catch (error) {
      if (this.link.state === 'open') void this.link.detach();
      this.link.abandon();
      throw error;
    }
  }

  /** Keeps credit, buffered and busy messages together within `limit`, and adds credit `batch` or more at a time. */
  want(limit: number, batch: number): void {
    this.#limit = limit;
    this.#batch = batch;
    const { withholdsCredit, stalled } = this.deliveries;
    const { prefetch } = this;
    if (withholdsCredit || !this.#opened) {
      this.#driver.demand(0, batch);
      if (this.#opened && limit > 0) this.deliveries.sample();
      return;
    }
    const allowed = stalled > 0 ? limit + Math.min(stalled, prefetch.maxSetAside) : limit;
    // A drain would fetch what it is meant to refuse, so a window that narrows only lets its credit run out.
    const lapses = prefetch.automatic && this.credit > 1;
    this.#driver.demand(allowed, batch, lapses ? Math.max(allowed, prefetch.fitting) : allowed);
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
    if (this.inactive) this.prefetch.narrow();
    this.#reader.freed();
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

  /** Resolves when no copy is on its way either. */
  async cameToRest(): Promise<void> {
    const { copies } = this.deliveries.retry;
    if (copies.size > 0) await Promise.all(copies.values());
    return this.quiet();
  }

  replace(incoming: Incoming, copy: Copy): Promise<void> {
    return (this.#reader.copier as CopySender).replace(this, incoming, copy);
  }

  poll(credit: number): Promise<void> {
    return this.#driver.poll(credit);
  }

  pauseBeforeRepoll(repolls: number): Promise<void> | undefined {
    const pauseMs = REPOLL_PAUSES_MS[repolls];
    this.#driver.strayAnswerPossible &&= pauseMs !== undefined;
    return this.#driver.strayAnswerPossible ? sleep(pauseMs) : undefined;
  }

  ledgerChanged(event: LedgerEvent, count = 0): void {
    if (event === 'arrived') this.#arrived();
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
    await deadline.allow(this.cameToRest());
    if (link.state === 'ended') return;
    if (this.deliveries.ledger.unsettled > 0 && !link.request.presettled) link.state = 'lingering';
    else if (!(await deadline.allow(link.detach()))) link.abandon();
  }

  stats(running: number): ConsumerStats {
    const { holds, phase, credit } = this.#driver.machine;
    const { request, keeper } = this.link;
    const { buffered, backingOff, setAside, unsettled, totals } = this.deliveries.ledger;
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
      backingOff: backingOff + setAside,
      acknowledged,
      ...otherTotals,
    };
  }

  #arrived(): void {
    const { prefetch, deliveries } = this;
    // Larger messages may no longer fit in the credit that is out.
    if (this.credit > prefetch.fitting) this.#reader.freed();
    this.#driver.transferred();
    if (prefetch.automatic && deliveries.ledger.buffered > 1)
      this.#reviewTimer ??= setTimeout(this.#reviewBuffer, WORK_MS).unref();
  }

  /** Gives back what was fetched for an application that has since slowed down. */
  readonly #reviewBuffer = (): void => {
    const { deliveries } = this;
    const { returnsUnseen, returnsByDetach } = this.#driver.machine.policy;
    this.#reviewTimer = undefined;
    if (deliveries.ledger.buffered < 2 || !returnsUnseen || returnsByDetach) return;
    this.#reviewTimer = setTimeout(this.#reviewBuffer, WORK_MS).unref();
    if (!this.delivering) return;
    const usable = this.prefetch.review(deliveries.unseen()[0] as Incoming);
    this.#reader.freed();
    if (deliveries.ledger.buffered <= 2 * usable - 1) return;
    const { busy } = deliveries.ledger;
    void this.shrinkTo(() => Math.max(busy + usable - 1, 1));
  };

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
    if (this.deliveries.withholdsCredit) this.demandChanged();
  }

  #lost(): void {
    this.deliveries.linkGone(true);
    this.deliveries.retry.linkLost();
    this.prefetch.narrow();
    this.#driver.lost();
    this.#reader.freed();
    this.deliveries.retry.endBackOffs();
    this.#driver.online();
  }

  #ended(error: JmsError | undefined): void {
    this.deliveries.linkGone(false);
    this.#driver.dispose();
    clearTimeout(this.#reviewTimer);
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
