import { CreditDriver, type CreditPort } from '@rhea-jms/flow';
import createDebug from 'debug';
import type { LinkEnd } from '../amqp/link';
import type { Delivery, ReceivingLink } from '../amqp/receiving-link';
import { Deadline } from '../async/deadline';
import { peekDelivery, peekGroupId } from '../codec/decode-message';
import type { Runtime } from '../connection/runtime';
import type { ConsumerStats } from '../connection/stats';
import type { SessionKeeper } from '../failover/session-keeper';
import { describeDestination } from '../message/destination';
import { ConnectionError, type JmsError, StaleDeliveryError, TimeoutError } from '../message/errors';
import type { ConsumerSettings } from '../options/settings';
import { prepareCopies } from '../send/copies';
import { Breaker, type BreakerOptions } from './breaker';
import { Incoming } from './incoming';
import { isBuffered, Ledger } from './ledger';
import { Misdeliveries } from './misdeliveries';
import { copyAtCount } from './policy';
import { Prefetch, WORK_MS } from './prefetch';
import { ReceiverLink } from './receiver-link';
import { Retrier } from './retrier';
import { Returns } from './returns';
import { Settler } from './settler';
import type { SourceChoice } from './source-request';

const log = createDebug('rhea-jms:credit');

/** The consumer, pool or reader that takes a receiver's messages. Its methods run while frames are read. */
export interface ReceiverOwner extends BreakerOptions {
  /** There may be something to take. */
  changed(): void;
  /** A message is done with. Credit for the next one follows the next `want`. */
  freed(): void;
  attached?(): void;
  /** The link is lost, and the broker will deliver again the messages that listeners have now. */
  lost?(error: JmsError): void;
  /** The broker has taken back a message that the application has. Says whether that is one of a batch. */
  takenBack?(incoming: Incoming, error: JmsError): boolean;
  /** The link has gone for good. `error` is set if that was the broker's doing. */
  ended(error: JmsError | undefined): void;
  readonly transacted?: boolean | undefined;
  /** For receivers that are to have one between them. */
  readonly breaker?: Breaker | undefined;
}

/** The messages of one destination, across links and reconnects. It alone says how much credit they get. */
export class Receiver {
  readonly runtime: Runtime;
  readonly settings: ConsumerSettings;
  readonly link: ReceiverLink;
  readonly prefetch: Prefetch;
  readonly ledger: Ledger;
  readonly settler: Settler;
  readonly returns: Returns;
  readonly retrier: Retrier;
  readonly breaker: Breaker;
  readonly driver: CreditDriver;
  readonly misdeliveries: Misdeliveries;
  /** Each loss raises the broker's count of the messages that were here, and is no fault of theirs. */
  lostLinks = 0;
  /** How many messages a pool's lanes can have at once. */
  capacity = 0;
  /** A pool may replace it. */
  groupOf = ({ delivery }: Incoming): string | undefined =>
    (delivery.bytes && peekGroupId(delivery.bytes)) || undefined;
  readonly #owner: ReceiverOwner;
  readonly #onePass: boolean;
  #newestOfStream: Delivery | undefined;
  #opened: boolean;
  #reviewTimer: NodeJS.Timeout | undefined;

  constructor(
    runtime: Runtime,
    sessionKeeper: SessionKeeper,
    choice: SourceChoice,
    settings: ConsumerSettings,
    owner: ReceiverOwner,
  ) {
    this.runtime = runtime;
    this.settings = settings;
    this.#owner = owner;
    this.#onePass = choice.onePass ?? false;
    const link: ReceiverLink = new ReceiverLink(runtime, sessionKeeper, choice, settings, {
      delivered: (delivery) => this.#arrived(delivery),
      flowed: (spent, answered) => this.driver.flowed(spent, answered),
      takenBack: (first, last, settled) => this.#takenBack(first, last, settled),
      mustKeep: (head) =>
        choice.keepsOversize ??
        link.dialect.history(peekDelivery(head), false).counted >= copyAtCount(link.deliveryLimit),
      attached: (attachment) => this.#attached(attachment),
      lost: (end) => this.#lost(end),
      ended: (error) => this.#ended(error),
    });
    const warm = !settings.deferPrefetchUntilStarted && !runtime.everStarted;
    this.link = link;
    this.prefetch = new Prefetch(settings, warm);
    this.ledger = new Ledger(this.prefetch, (event) => this.#ledgerChanged(event));
    this.breaker = owner.breaker ?? new Breaker(settings.redelivery, owner);
    this.settler = new Settler(link, this.ledger, owner.transacted ?? false);
    const answerTimeoutMs = runtime.settings.drainTimeoutMs;
    this.driver = new CreditDriver(this.#creditPort(), this.ledger, { answerTimeoutMs, warm });
    this.returns = new Returns(link, this.ledger, this.settler, this.driver, this.breaker, this.prefetch);
    this.retrier = new Retrier(link, this.ledger, this.settler, this.returns, this.breaker);
    this.misdeliveries = new Misdeliveries(link, this.ledger, this.settler, this.driver, this.returns, this.retrier);
    // A consumer that may yet be refused for its copies must take no message.
    this.#opened = !link.request.retries && typeof settings.deadLetter !== 'object';
  }

  /** Whether the link is attached and nothing holds it. */
  get delivering(): boolean {
    return this.#opened && !this.driver.held && this.driver.machine.phase === 'attached';
  }

  async open(signal: AbortSignal | undefined): Promise<void> {
    const { deadLetter, redelivery } = this.settings;
    try {
      this.driver.online();
      await this.link.keeper.open(signal);
      if (this.#opened) return;
      const copies = { delaysMs: redelivery.delaysMs, deadLetter: deadLetter === 'broker' ? undefined : deadLetter };
      await prepareCopies(this, this.link, copies, signal);
      await this.settler.copySession.open(signal);
      this.#opened = true;
      this.wake();
    } catch (error) {
      if (this.link.state === 'open') void this.link.detach();
      this.link.abandon();
      throw error;
    }
  }

  /** Keeps credit, buffered and busy messages together within `limit`, and adds credit `batch` or more at a time. */
  want(limit: number, batch: number): void {
    const { prefetch } = this;
    if (!this.#opened || limit === 0) return this.driver.demand(0, batch);
    const { stalled } = this.ledger.buffer;
    const allowed = stalled > 0 ? limit + Math.min(stalled, prefetch.maxSetAside) : limit;
    // A drain would fetch what it is meant to refuse, so a window that narrows only lets its credit run out.
    const lapses = prefetch.mayOvershoot && this.driver.machine.credit > 1;
    this.driver.demand(allowed, batch, lapses ? Math.max(allowed, prefetch.fitting) : allowed);
  }

  hold(hold: 'stopped' | 'paused' | 'failing' | 'moving' | 'closing'): void {
    // Drain first, so that what goes back does not come straight here again, and goes back in its order.
    const resume = this.driver.suspend();
    if (hold !== 'failing') this.retrier.forgiveBackOffs();
    this.retrier.endWaits((_, asked) => hold !== 'failing' || !asked);
    this.driver.hold(hold);
    if (this.driver.machine.inactive) this.prefetch.narrow();
    this.#owner.freed();
    resume();
  }

  lift(hold: 'stopped' | 'paused' | 'failing'): void {
    this.driver.lift(hold);
  }

  /** Gives back what it has, lets its listeners end, and attaches anew, behind the source's other consumers. */
  reattach(): void {
    const { phase, policy, holds } = this.driver.machine;
    if (phase === 'attached' && policy.detachable && !holds.has('moving') && !holds.has('closing')) this.hold('moving');
  }

  /** Has the owner look again at what it can take and what it wants. */
  wake(): void {
    this.#owner.changed();
    this.#owner.freed();
  }

  cameToRest(): Promise<void> {
    return this.returns.cameToRest();
  }

  /** Drains, gives back and detaches. With messages still to be acknowledged, the link lingers until they are. */
  async close(deadline: Deadline): Promise<void> {
    const { link } = this;
    this.hold('closing');
    await deadline.allow(this.cameToRest());
    if (link.state === 'ended') return;
    if (this.ledger.unsettled > 0 && !link.request.presettled) link.state = 'lingering';
    else if (!(await deadline.allow(this.detach(deadline)))) link.abandon();
  }

  /**
   * Ends the link, but not in the middle of a return, which a loop that has just ended may have begun. What that had
   * fetched would go back behind the rest of its group.
   */
  async detach(deadline: Deadline): Promise<void> {
    while (this.driver.machine.waiting && (await deadline.allow(this.cameToRest())));
    await this.link.detach();
  }

  stats(running: number): ConsumerStats {
    const { holds, phase, credit, inactive } = this.driver.machine;
    const { request, keeper } = this.link;
    const { buffered, waiting, parked, unsettled, totals } = this.ledger;
    const [refusal] = this.retrier.refusals.values();
    return {
      destination: request.destination,
      subscription: request.subscription?.name,
      link: phase,
      linkError: keeper.trouble?.message,
      copyError: refusal?.message,
      holds: [...holds].flatMap((hold) => (hold === 'moving' ? [] : hold === 'returning' ? 'rollback' : hold)),
      breaker: this.breaker.state,
      sequentialFailures: this.breaker.failures,
      credit,
      buffered,
      kept: inactive && credit === 0 ? buffered : 0,
      unacknowledged: request.presettled ? 0 : unsettled,
      running,
      backingOff: waiting + parked,
      ...totals,
    };
  }

  #arrived(delivery: Delivery): void {
    const { prefetch, ledger, link } = this;
    const incoming = new Incoming(link, delivery, ++ledger.totals.received);
    if (delivery.bytes && link.plan.isStream) this.#newestOfStream = delivery;
    incoming.group = this.groupOf(incoming);
    prefetch.arrived(incoming);
    this.returns.arrived(incoming);
    this.misdeliveries.arrived(incoming);
    // Larger messages may no longer fit in the credit that is out.
    if (this.driver.machine.credit > prefetch.fitting) this.#owner.freed();
    if (prefetch.mayOvershoot && ledger.buffered > 1)
      this.#reviewTimer ??= setTimeout(this.#reviewBuffer, WORK_MS).unref();
  }

  /** Gives back what was fetched for an application that has since slowed down. */
  readonly #reviewBuffer = (): void => {
    const { ledger } = this;
    const { returnsUnseen, returnsByDetach } = this.driver.machine.policy;
    this.#reviewTimer = undefined;
    if (ledger.buffered < 2 || !returnsUnseen || returnsByDetach) return;
    this.#reviewTimer = setTimeout(this.#reviewBuffer, WORK_MS).unref();
    // Messages that wait behind a failed one stay with it.
    const idle = ledger.buffer.barriers + ledger.buffer.stalled > 0 ? [] : ledger.select(isBuffered);
    if (!this.delivering || idle[0] === undefined) return;
    const usable = this.prefetch.review(idle[0]);
    const inHand = Math.max(ledger.busy, this.capacity);
    const spare = ledger.busy + idle.length - inHand;
    this.#owner.freed();
    if (spare >= 2 * usable) void this.returns.shrinkTo(() => Math.max(inHand + usable - 1, 1));
  };

  #ledgerChanged(event: 'freed' | 'requeued' | 'settled'): void {
    const { ledger, link } = this;
    if (event === 'requeued') this.driver.requeued();
    if (event !== 'settled') this.wake();
    if (!this.driver.held) return;
    // A group may have been kept back for the sake of a message that the application had.
    const isDone = this.driver.machine.holds.has('closing') ? ledger.inUse === 0 : ledger.unsettled === 0;
    if (isDone) this.driver.requeued();
    else this.driver.recount();
    if (link.state !== 'lingering' || ledger.unsettled > 0) return;
    const detach = () => this.detach(new Deadline(this.runtime.settings.closeTimeoutMs));
    if (ledger.buffered === 0) void detach();
    else void this.cameToRest().then(detach, detach);
  }

  #takenBack(first: number, last: number, settled: boolean): void {
    const { ledger } = this;
    const taken = ledger.select(({ delivery: { id, link, unsettled, takenBack } }) => {
      return link === ledger.link && unsettled && !takenBack && (id - first) >>> 0 <= (last - first) >>> 0;
    });
    if (taken.length === 0) return;
    // These go first, since the answer lets the broker deliver again.
    this.returns.giveBackFollowersOf(taken);
    for (const incoming of taken) incoming.delivery.takeBack(settled);
    for (const incoming of taken) {
      let inBatch = false;
      if (incoming.stage === 'handedOver') {
        const problem = `${incoming.label} was held for too long. The broker has taken it back, and will deliver it again.`;
        const error = new StaleDeliveryError(problem, incoming.identity);
        inBatch = this.#owner.takenBack?.(incoming, error) ?? false;
        this.runtime.report(error);
      }
      this.retrier.takenBack(incoming, inBatch);
    }
    this.retrier.endWaits(({ isStale }) => isStale);
    this.prefetch.narrow();
    this.#owner.freed();
  }

  #attached(attachment: ReceivingLink): void {
    this.ledger.linkChanged(attachment);
    this.#configureDriver(true);
    this.driver.attached();
    this.#owner.attached?.();
    this.#owner.changed();
  }

  #configureDriver(mayDetach: boolean): void {
    const { plan, request, dialect } = this.link;
    const { traits } = dialect;
    const comesBack = !request.presettled && !plan.isStream;
    this.driver.configure({
      ...traits,
      returnsUnseen: comesBack && plan.mayHaveCompetitors && this.settings.prefetchedOnStop === 'release',
      detachable: mayDetach && comesBack && plan.detachable && !this.#onePass,
      detachAfterMs: this.settings.detachAfterMs ?? (request.partitions ? 0 : traits.detachAfterMs),
    });
    if (!mayDetach) this.driver.lift('moving');
  }

  /** An application that gives `detachAfterMs` has asked for the source to be left without this consumer. */
  get #keepsSource(): boolean {
    return this.settings.detachAfterMs === undefined && this.link.plan.standIn !== undefined;
  }

  /** The broker has its messages again, unless the link was `lost` and the only copies are here. */
  #linkGone(lost: boolean): void {
    const { ledger, link, settler } = this;
    const unfinished = ledger.select(({ settlement }) => settlement === undefined);
    const oldest = unfinished.find(({ delivery }) => delivery.link === ledger.link && delivery.bytes)?.delivery;
    if (this.#newestOfStream) link.resumeStream(oldest ?? this.#newestOfStream, oldest === undefined);
    this.#newestOfStream = undefined;
    this.misdeliveries.cancelIdleRenewal();
    ledger.linkChanged(undefined);
    const onlyCopies = lost && !link.plan.isStream && (link.request.presettled || !link.plan.outlivesLink);
    for (const incoming of unfinished) {
      if (incoming.stage === 'handedOver') {
        if (lost && incoming.isStale) settler.remember(incoming);
      } else if (onlyCopies) incoming.delivery.unsettled = false;
      else settler.forget(incoming);
    }
    this.retrier.endWaits(({ settlement }) => settlement !== undefined);
    ledger.buffer.sweep();
  }

  #lost({ error: cause, scope }: LinkEnd): void {
    this.lostLinks++;
    this.prefetch.narrow();
    this.driver.lost();
    this.#linkGone(true);
    // A link that goes alone has most often lost its queue, and then nobody else will do the work.
    if (scope !== 'link') this.#abortListeners(cause);
    this.#owner.freed();
    // A stand-in can only be placed by a link that has come back.
    if (this.#keepsSource) this.#configureDriver(false);
    this.driver.online();
  }

  #abortListeners(cause?: JmsError): void {
    const problem = `The link of ${describeDestination(this.link.request.destination)} was lost, so the broker will deliver the message again.`;
    if (this.ledger.select(({ uses, isStale }) => uses > 0 && isStale).length > 0)
      this.#owner.lost?.(new ConnectionError(problem, { cause }));
  }

  #ended(error: JmsError | undefined): void {
    this.driver.dispose();
    this.#linkGone(false);
    clearTimeout(this.#reviewTimer);
    this.#owner.ended(error);
  }

  #creditPort(): CreditPort {
    const { link, runtime } = this;
    const label = describeDestination(link.request.destination);
    const { drainTimeoutMs } = runtime.settings;
    return {
      flow: (credit, drain) => {
        if (log.enabled) log('%s: credit %d%s', label, credit, drain ? ', drain' : '');
        link.keeper.link?.flow(credit, drain);
      },
      returnBuffer: () => {
        if (link.isLeaving) return;
        // A message that must stay here would keep the link from ever detaching.
        const keeps = this.returns.giveBack(this.ledger.select(isBuffered)) && this.ledger.buffered > 0;
        if (keeps && this.ledger.unsettled === 0 && this.driver.machine.holds.has('moving')) this.driver.lift('moving');
      },
      attach: () => link.state === 'open' && link.restore(),
      detach: async () => {
        // The next consumer must find the returned messages in the queue.
        if (this.returns.delayed) await this.returns.delayed;
        if (this.driver.machine.phase !== 'detaching') return;
        const { isRenewing } = this.driver.machine;
        const outcome = await link.suspend(isRenewing || this.#keepsSource);
        if (link.state !== 'open' || outcome === 'lost') return;
        if (outcome === 'attached') {
          this.#configureDriver(false);
          return this.driver.attached();
        }
        this.#linkGone(isRenewing);
        if (isRenewing) this.#abortListeners();
        this.driver.detached();
      },
      changed: () => this.#owner.changed(),
      timeoutError: (unanswered) =>
        new TimeoutError(`The broker did not answer the ${unanswered} of ${label} within ${drainTimeoutMs} ms.`),
    };
  }
}
