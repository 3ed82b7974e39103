import { BufferedDriver, type LinkPort, returnCouldDrop } from '@rhea-jms/flow';
import createDebug from 'debug';
import type { Delivery, ReceivingLink } from '../../amqp/receiving-link';
import type { AmqpSession } from '../../amqp/session';
import { Deadline } from '../../async/deadline';
import { type Deferred, deferred } from '../../async/deferred';
import type { SourcePlan, SourceRequest } from '../../dialect/dialect';
import type { Epoch } from '../../failover/dialer';
import { LinkKeeper, type LinkOwner } from '../../failover/link-keeper';
import type { SessionKeeper } from '../../failover/session-keeper';
import { describeDestination } from '../../message/destination';
import { type JmsError, TimeoutError } from '../../message/errors';
import type { ConsumerSettings } from '../../options/settings';
import { closedError, type Runtime } from '../runtime';
import type { ConsumerStats } from '../stats';
import { Incoming } from './incoming';
import { ReturnOrder } from './return-order';
import { screen } from './screening';
import { Settler } from './settler';
import { attachSource, claimSource, releaseSource, type SourceChoice } from './source-request';
import { annotationOf, StreamPosition } from './stream-position';

const log = createDebug('rhea-jms:credit');
/** A broker can hold up a plan's `leave` for as long as an alarm lasts. */
const LEAVE_MS = 2000;

export interface FeedReader {
  /** There may be something to take. This is called while frames are read, so it must only schedule work. */
  changed(): void;
  /** An unseen message, still in the buffer, is about to go back to the broker. */
  returning?(incoming: Incoming): void;
  /** The feed has ended by itself. */
  failed(error: JmsError): void;
}

/** The messages of one source, across links and reconnects, under the credit machine. Every reader has one. */
export class Feed {
  readonly runtime: Runtime;
  readonly request: SourceRequest;
  readonly settings: ConsumerSettings;
  readonly driver: BufferedDriver<Incoming>;
  readonly settler: Settler;
  /** That of the latest attachment. */
  plan!: SourcePlan;
  /** Set once the source has shown itself to be a stream. */
  stream: StreamPosition | undefined;
  /** An asynchronous schema that is looking at the next message. */
  checking: Promise<unknown> | undefined;
  /** Set where newer messages can overtake returned ones. */
  returnOrder: ReturnOrder | undefined;
  received = 0;
  readonly #reader: FeedReader;
  readonly #sessionKeeper: SessionKeeper;
  readonly #keeper: LinkKeeper<ReceivingLink>;
  readonly #ended = deferred();
  #state: 'opening' | 'open' | 'lingering' | 'ended' = 'opening';
  #delivered = 0;
  #attaching: Promise<ReceivingLink> | undefined;
  #detaching: Promise<void> | undefined;
  #freezes = 0;
  #thawed: Deferred<void> | undefined;

  constructor(
    runtime: Runtime,
    sessionKeeper: SessionKeeper,
    choice: SourceChoice,
    settings: ConsumerSettings,
    reader: FeedReader,
  ) {
    this.runtime = runtime;
    this.request = claimSource(runtime, choice);
    this.settings = settings;
    this.#reader = reader;
    this.#sessionKeeper = sessionKeeper;
    const warm = !settings.deferPrefetchUntilStarted && !runtime.everStarted;
    this.driver = new BufferedDriver(this.#port(), { answerTimeoutMs: runtime.settings.drainTimeoutMs, warm });
    this.settler = new Settler(this);
    this.#keeper = new LinkKeeper(runtime.failover, sessionKeeper, this.#owner());
  }

  get isStream(): boolean {
    return this.stream !== undefined;
  }

  /** Whether a question to the broker can expect an answer soon. */
  get reachable(): boolean {
    return this.#state === 'open' && this.runtime.failover.epoch !== undefined && this.#keeper.trouble === undefined;
  }

  async open(signal: AbortSignal | undefined): Promise<void> {
    try {
      this.driver.online();
      await this.#keeper.open(signal);
    } catch (error) {
      this.abandon();
      throw error;
    }
  }

  /** The next message that may reach the application. Follow with `driver.done()`, and with a verdict. */
  take(): Incoming | undefined {
    const { driver } = this;
    for (let next = driver.peek(); next !== undefined; next = driver.peek()) {
      const finding = screen(next, this.plan, this.#awaitCheck);
      if (finding === 'checking' || driver.take() === undefined) return undefined;
      // One that was kept from a lost link owes the present one no outcome.
      if (!this.#isOnPresentLink(next.delivery)) driver.settled();
      if (finding === 'deliver') {
        this.#delivered++;
        return next;
      }
      this.settler.turnAway(next, finding);
    }
    return undefined;
  }

  /** Puts messages that were taken, and have no outcome, back at the front of the buffer. */
  requeue(messages: Incoming[]): void {
    // The driver takes them all off its unsettled count, which has only those of the present link.
    this.driver.adoptUnsettled(messages.filter(({ delivery }) => !this.#isOnPresentLink(delivery)).length);
    this.driver.requeue(messages);
  }

  hold(hold: 'stopped' | 'paused' | 'failing' | 'closing'): void {
    // Drain first, so that what goes back does not come straight here again, and goes back ahead of unseen messages.
    const thaw = this.freeze();
    this.settler.endBackOffs();
    this.driver.hold(hold);
    thaw();
  }

  /** Stops delivery and drains, but gives nothing back, until the returned function is called. */
  freeze(): () => void {
    if (this.#freezes++ === 0) this.driver.hold('returning');
    return () => {
      if (--this.#freezes > 0) return;
      this.driver.lift('returning');
      this.#thawed?.resolve();
      this.#thawed = undefined;
    };
  }

  /** The end of the freeze, if that is all that holds the feed. */
  get thawing(): Promise<void> | undefined {
    if (this.#freezes === 0 || this.driver.machine.holds.size > 1) return undefined;
    this.#thawed ??= deferred();
    return this.#thawed.promise;
  }

  /** Gives back what the application has not seen. Only with no credit, or it comes straight back. */
  returnUnseen(which: (incoming: Incoming) => boolean): void {
    this.driver.returnUnseen((incoming) => which(incoming) && this.#giveBack(incoming, false));
  }

  /** Whether a release would be free of risk and of use. */
  canRelease({ delivery }: Incoming): boolean {
    if (!delivery.unsettled || this.isStream) return false;
    const { traits } = this.runtime.failover.dialect;
    return !returnCouldDrop(traits, this.settings.maxReturns, (key) => annotationOf(delivery, key));
  }

  /** A message of this feed has got its verdict. */
  settled(delivery: Delivery): void {
    this.stream?.finished(delivery);
    if (!this.#isOnPresentLink(delivery)) return;
    this.driver.settled();
    if (this.#state === 'lingering' && this.driver.machine.unsettled === 0) void this.detach();
  }

  /** Drains, gives back and detaches. With messages still to be acknowledged, the link lingers until they are. */
  async close(deadline: Deadline): Promise<void> {
    this.hold('closing');
    await deadline.allow(this.driver.quiet());
    if (this.#state === 'ended') return;
    if (this.driver.machine.unsettled > 0 && !this.request.presettled) this.#state = 'lingering';
    else if (!(await deadline.allow(this.detach()))) this.abandon();
  }

  /** Ends the link for good, whatever is unsettled on it. The caller sets the deadline. */
  detach(): Promise<void> {
    this.#detaching ??= this.#detach();
    return this.#detaching;
  }

  /** Resolves when the link has gone for good. */
  get ended(): Promise<void> {
    return this.#ended.promise;
  }

  /** Ends at once, and leaves the link to the end of its session. */
  abandon(): void {
    if (this.#state === 'ended') return;
    this.#state = 'ended';
    this.#keeper.abandon();
    const abandoned = { sessionKeeper: this.#sessionKeeper, subscription: this.request.subscription?.name };
    if (this.#attaching) this.runtime.abandonedAttaches.add(this.#attaching, abandoned);
    this.driver.dispose();
    this.settler.endBackOffs();
    releaseSource(this.runtime, this.request);
    this.#ended.resolve();
  }

  stats(running: number): ConsumerStats {
    const { machine } = this.driver;
    return {
      destination: this.request.destination,
      subscription: this.request.subscription?.name,
      link: machine.phase,
      linkError: this.#keeper.trouble?.message,
      holds: [...machine.holds].map((hold) => (hold === 'returning' ? 'rollback' : hold)),
      credit: machine.credit,
      buffered: machine.buffered,
      kept: machine.inactive && machine.credit === 0 ? machine.buffered : 0,
      unacknowledged: this.request.presettled ? 0 : machine.unsettled,
      running,
      received: this.received,
      delivered: this.#delivered,
      ...this.settler.stats(),
    };
  }

  #isOnPresentLink({ link }: Delivery): boolean {
    return link === this.#keeper.link;
  }

  async #detach(): Promise<void> {
    if (this.#keeper.link && this.plan.leave) await new Deadline(LEAVE_MS).allow(this.plan.leave());
    await this.#keeper.close();
    this.abandon();
    await this.#attaching?.then((link) => link.detach()).catch(() => {});
  }

  async #attach({ dialect }: Epoch, session: AmqpSession): Promise<ReceivingLink> {
    const { subscription } = this.request;
    const opening = this.#state === 'opening';
    if (subscription && opening) await this.runtime.subscriptions.vacated(subscription.name);
    if (this.#state === 'ended') throw closedError('consumer', undefined);
    const resumption = opening ? undefined : { streamOffset: this.stream?.resumeAt };
    const { link, plan } = await attachSource(dialect, session, this.request, resumption);
    this.plan = plan;
    return link;
  }

  readonly #awaitCheck = (check: Promise<unknown>): void => {
    this.checking = check.then(() => {
      this.checking = undefined;
      this.#reader.changed();
    });
  };

  #giveBack(incoming: Incoming, closing: boolean): boolean {
    if (!closing && !this.canRelease(incoming)) return false;
    if (!closing) this.#reader.returning?.(incoming);
    this.settler.giveBackUnseen(incoming);
    return true;
  }

  #port(): LinkPort<Incoming> {
    return {
      flow: (credit, drain) => {
        if (log.enabled)
          log('%s: credit %d%s', describeDestination(this.request.destination), credit, drain ? ', drain' : '');
        this.#keeper.link?.flow(credit, drain);
      },
      giveBack: (incoming, closing) => this.#giveBack(incoming, closing),
      attach: () => {
        if (this.#state === 'open') this.#keeper.restore();
      },
      detach: () => void this.#keeper.detach().then(() => this.#state === 'open' && this.driver.detached()),
      changed: () => this.#reader.changed(),
      timeoutError: (unanswered) =>
        new TimeoutError(
          `The broker did not answer the ${unanswered} of ${describeDestination(this.request.destination)} within ${this.runtime.settings.drainTimeoutMs} ms.`,
        ),
    };
  }

  #owner(): LinkOwner<ReceivingLink> {
    return {
      attach: (epoch, session) => {
        this.#attaching = this.#attach(epoch, session);
        return this.#attaching;
      },
      attached: (link, epoch) => this.#attached(link, epoch),
      lost: ({ error }) => this.#lost(error),
      troubled: (error) => this.runtime.report(error),
      failed: (error) => {
        this.abandon();
        this.#reader.failed(error);
      },
    };
  }

  #attached(link: ReceivingLink, { dialect }: Epoch): void {
    const { driver, request } = this;
    this.#attaching = undefined;
    const annotation = dialect.traits.streamOffsetAnnotation;
    if (annotation !== undefined && request.destination.kind === 'stream') {
      // Until a message gives an offset, "next" means whatever comes after this moment.
      this.stream ??= new StreamPosition(annotation, request.destination.offset === 'next' ? new Date() : undefined);
    }
    link.sink = {
      delivered: (delivery) => {
        if (
          this.received++ === 0 &&
          annotation !== undefined &&
          !this.stream &&
          annotationOf(delivery, annotation) !== undefined
        ) {
          this.stream = new StreamPosition(annotation, undefined);
          this.#configure();
        }
        this.stream?.arrived(delivery);
        const incoming = new Incoming(this, delivery, Date.now(), this.received, 0);
        if (this.returnOrder) this.returnOrder.receive(incoming);
        else driver.received(incoming);
      },
      flowed: (spent, answered) => driver.flowed(spent, answered),
    };
    if (dialect.traits.overtakesReturns) this.returnOrder ??= new ReturnOrder(this);
    if (this.#state === 'opening') this.#state = 'open';
    this.#configure();
    driver.attached();
  }

  #configure(): void {
    const { traits } = this.runtime.failover.dialect;
    const { plan, settings } = this;
    const comesBack = !this.request.presettled && !this.isStream;
    this.driver.configure({
      ...traits,
      returnsUnseen: comesBack && plan.mayHaveCompetitors && settings.prefetchedOnStop === 'release',
      detachable: comesBack && plan.detachable,
      detachAfterMs: settings.detachAfterMs ?? traits.detachAfterMs,
    });
  }

  #lost(error: JmsError): void {
    if (this.#state === 'lingering') return this.abandon();
    if (this.request.browse) {
      // A new link would begin again at the head of the queue.
      this.abandon();
      return this.#reader.failed(error);
    }
    this.stream?.linkLost();
    const onlyCopy = !this.isStream && (this.request.presettled || !this.plan.outlivesLink);
    if (onlyCopy) for (const { delivery } of this.driver.unseen()) delivery.unsettled = false;
    else for (const incoming of this.driver.unseen()) this.#reader.returning?.(incoming);
    this.driver.lost(onlyCopy);
    this.settler.endBackOffs();
    this.driver.online();
  }
}
