import type { LinkEnd } from '../amqp/link';
import type { Delivery, DeliverySink, ReceivingLink } from '../amqp/receiving-link';
import type { AmqpSession } from '../amqp/session';
import { Deadline } from '../async/deadline';
import { deferred } from '../async/deferred';
import type { Dialect, QueueFacts, SourcePlan, SourceRequest, TimedReturn } from '../brokers/dialect';
import { destinationNamed } from '../brokers/naming';
import { peekDelivery } from '../codec/decode-message';
import { closedError, type Runtime } from '../connection/runtime';
import type { Epoch } from '../failover/dialer';
import { LinkKeeper } from '../failover/link-keeper';
import type { SessionKeeper } from '../failover/session-keeper';
import type { MessageContent } from '../message/content';
import type { Destination, StreamOffset } from '../message/destination';
import { IllegalStateError, InvalidSelectorError, type JmsError, ResourceAllocationError } from '../message/errors';
import type { ConsumerSettings } from '../options/settings';
import { isCopy } from '../send/dead-letters';
import { longestBackOffMs } from './policy';
import { claimSource, releaseSource, type SourceChoice } from './source-request';

/** A broker can hold up a plan's `leave` for as long as an alarm lasts. */
const LEAVE_MS = 2000;
/** An alarm can hold up the question too, and only consumers can end one. */
const LOOK_UP_MS = 1000;
/** Other clients can change a source between a plan and its attach. */
const MAX_PLANS = 4;

export interface LinkEvents extends DeliverySink {
  attached(link: ReceivingLink): void;
  /** The link has gone, and comes back after `restore()`. */
  lost(end: LinkEnd): void;
  /** It will never be attached again. `error` is set if that was the broker's doing. */
  ended(error: JmsError | undefined): void;
}

/** The attachments of one source: the first, those after a reconnect or a detach, and the end of the last. */
export class ReceiverLink {
  readonly request: SourceRequest;
  readonly keeper: LinkKeeper<ReceivingLink>;
  /** `lingering` is closed, but still attached for the sake of messages that are yet to be acknowledged. */
  state: 'opening' | 'open' | 'lingering' | 'ended' = 'opening';
  /** That of the latest attachment. */
  plan!: SourcePlan;
  readonly runtime: Runtime;
  readonly settings: ConsumerSettings;
  readonly #sessionKeeper: SessionKeeper;
  readonly #owner: LinkEvents;
  readonly #ended = deferred();
  #attaching: Promise<ReceivingLink> | undefined;
  #detaching: Promise<void> | undefined;
  /** What the broker has said of the queue, and the question while it is open. */
  #queue: QueueFacts | undefined;
  #lookUp: Promise<unknown> | 'done' | undefined;
  /** Counts as a consumer while the link is suspended. */
  #standIn: ReceivingLink | undefined;
  #restoring = false;
  #streamOffset: StreamOffset | undefined;
  /** A refusal that came as the loss of a connection. It is thrown on the next one, where it counts as final. */
  #lateRefusal: JmsError | undefined;

  constructor(
    runtime: Runtime,
    sessionKeeper: SessionKeeper,
    choice: SourceChoice,
    settings: ConsumerSettings,
    owner: LinkEvents,
  ) {
    this.runtime = runtime;
    this.#sessionKeeper = sessionKeeper;
    this.#owner = owner;
    this.settings = settings;
    this.request = {
      ...claimSource(runtime, { ...choice, retries: settings.redelivery.delaysMs !== undefined }),
      holding: { listenerMs: settings.listenerTimeoutMs, backOffMs: longestBackOffMs(settings) },
    };
    this.keeper = new LinkKeeper(runtime.failover, sessionKeeper, {
      attach: (epoch, session) => {
        this.#attaching = this.#attach(epoch, session);
        // A queue that has all the consumers that it allows needs the stand-in's place more than the stand-in.
        this.#attaching.catch((error) => error instanceof ResourceAllocationError && this.#dropStandIn());
        return this.#attaching;
      },
      attached: (link) => this.#attached(link),
      lost: (end) => {
        if (this.state === 'lingering') this.abandon();
        else if (choice.onePass) this.abandon(end.error);
        else owner.lost(end);
      },
      troubled: (error) => runtime.report(error),
      failed: (error) => this.abandon(error),
    });
  }

  /** Whether a question to the broker can expect an answer soon. */
  get reachable(): boolean {
    return this.state === 'open' && this.runtime.failover.epoch !== undefined && this.keeper.trouble === undefined;
  }

  get dialect(): Dialect {
    return this.runtime.failover.dialect;
  }

  get attached(): boolean {
    return this.keeper.link?.open ?? false;
  }

  /** How many deliveries the queue allows a message: what it has shown, or else its broker's default. */
  get deliveryLimit(): number {
    return this.#queue?.deliveryLimit ?? this.plan.deliveryLimit ?? Number.POSITIVE_INFINITY;
  }

  /** Whether `detach` has been called, which takes all its messages back. */
  get isLeaving(): boolean {
    return this.#detaching !== undefined;
  }

  /** How to give messages back now, if the queue has shown that it delays them. */
  timedReturn(): TimedReturn | undefined {
    return this.#queue?.timedReturn?.();
  }

  /** Asks how the queue treats returns, once. Gives what to wait for, if anything. */
  lookUpQueue(): Promise<unknown> | undefined {
    if (this.plan.inspect === undefined || this.#lookUp === 'done') return undefined;
    this.#lookUp ??= new Deadline(LOOK_UP_MS).allow(this.#inspect()).then(() => {
      this.#lookUp = 'done';
    });
    return this.#lookUp;
  }

  /** Where a message goes that is given up with no `deadLetter`. Nothing if it needs no copy. */
  async defaultDeadLetterFor(content: MessageContent): Promise<Destination | undefined> {
    const { plan, request } = this;
    if (!plan.outlivesLink || plan.isStream) return undefined;
    const { deadLetterRoute, ensureDeadLetterQueue } = (await this.#inspect()) ?? {};
    if (deadLetterRoute === 'fixed' || (deadLetterRoute === 'byKey' && !isCopy(content))) return undefined;
    const name = `${request.subscription?.name ?? plan.queueName ?? request.destination.name}.dead`;
    await ensureDeadLetterQueue?.(name);
    return destinationNamed(name, 'queue');
  }

  /** Makes the next attachment to a stream begin at this delivery, or with `after` just behind it. */
  resumeStream(delivery: Delivery, after: boolean): void {
    const annotation = this.runtime.failover.dialect.traits.streamOffsetAnnotation;
    const offset = annotation && peekDelivery(delivery.head).annotation(annotation);
    if (typeof offset === 'number' || typeof offset === 'bigint') this.#streamOffset = BigInt(offset) + BigInt(after);
  }

  /**
   * Detaches until `restore`. With `keepSource`, the source is not left without a consumer where that could empty
   * it, so the link may have to stay attached.
   */
  async suspend(keepSource: boolean): Promise<'detached' | 'attached' | 'lost'> {
    const { link } = this.keeper;
    const mayDetach = !keepSource || link === undefined || (await this.#placeStandIn(link));
    if (this.keeper.link !== link) {
      void this.#dropStandIn();
      return 'lost';
    }
    if (!mayDetach) return 'attached';
    await this.keeper.detach();
    this.#standIn?.watch((end) => {
      this.#standIn = undefined;
      if (this.state === 'open' && !this.#restoring) this.#owner.lost(end);
    });
    return 'detached';
  }

  /** Attaches again, after `suspend` or a loss. */
  restore(): void {
    this.#restoring = true;
    this.keeper.restore();
  }

  /** Ends the link for good, whatever is unsettled on it. The caller sets the deadline. */
  detach(): Promise<void> {
    this.#detaching ??= this.#detach();
    return this.#detaching;
  }

  /** Ends at once, and leaves the link to the end of its session. */
  abandon(error?: JmsError): void {
    if (this.state === 'ended') return;
    this.state = 'ended';
    this.keeper.abandon();
    void this.#dropStandIn();
    const abandoned = { sessionKeeper: this.#sessionKeeper, subscription: this.request.subscription?.name };
    if (this.#attaching) this.runtime.abandonedAttaches.add(this.#attaching, abandoned);
    releaseSource(this.runtime, this.request);
    this.#ended.resolve();
    this.#owner.ended(error);
  }

  async #inspect(): Promise<QueueFacts | undefined> {
    this.#queue = await this.plan.inspect?.();
    return this.#queue;
  }

  async #detach(): Promise<void> {
    const { subscription } = this.request;
    if (subscription && this.state !== 'ended')
      this.runtime.subscriptions.beginLeaving(subscription, this.#ended.promise);
    if (this.keeper.link && this.plan.leave) await new Deadline(LEAVE_MS).allow(this.plan.leave());
    await Promise.all([this.keeper.close(), this.#dropStandIn()]);
    this.abandon();
    await this.#attaching?.then((link) => link.detach()).catch(() => {});
  }

  /** Says whether `link` can now detach with no loss. */
  async #placeStandIn({ session }: ReceivingLink): Promise<boolean> {
    try {
      const spec = await this.plan.standIn?.();
      this.#standIn = spec && (await session.attachReceiver(spec));
      return true;
    } catch {
      return false;
    }
  }

  #dropStandIn(): Promise<unknown> | undefined {
    const standIn = this.#standIn;
    this.#standIn = undefined;
    return standIn?.detach();
  }

  async #attach({ dialect }: Epoch, session: AmqpSession): Promise<ReceivingLink> {
    const { subscription, selector } = this.request;
    const opening = this.state === 'opening';
    if (subscription && opening) await this.runtime.subscriptions.vacated(subscription.name);
    if (this.state === 'ended') throw closedError('consumer', undefined);
    const resumption = opening ? undefined : { streamOffset: this.#streamOffset };
    if (this.#lateRefusal) throw this.#lateRefusal;
    for (let attempt = 1; ; attempt++) {
      const plan = await dialect.planSource(this.request, resumption);
      let link: ReceivingLink | undefined;
      try {
        link = await session.attachReceiver(plan.link);
        plan.confirm?.(link.reply);
        if (attempt < MAX_PLANS && plan.verify && !(await plan.verify())) {
          await new Deadline(LEAVE_MS).allow(link.detach());
          continue;
        }
        this.plan = plan;
        return link;
      } catch (error) {
        void link?.detach();
        this.#lateRefusal = plan.refusalIn?.(error as JmsError);
        const { condition, message } = error as JmsError;
        if (selector && condition === 'amqp:invalid-field') throw new InvalidSelectorError(message, { condition });
        const inUse = error instanceof IllegalStateError ? plan.inUseError : undefined;
        const mayPass = inUse !== undefined || (plan.mayVanish && condition === 'amqp:not-found');
        if (!mayPass || attempt === MAX_PLANS) throw inUse ?? error;
      }
    }
  }

  #attached(link: ReceivingLink): void {
    const { destination } = this.request;
    this.#attaching = undefined;
    this.#restoring = false;
    void this.#dropStandIn();
    if (this.state === 'opening') {
      this.state = 'open';
      // Until a message gives an offset, "next" means whatever comes after this moment.
      if (destination.kind === 'stream' && destination.offset === 'next') this.#streamOffset = new Date();
    }
    link.sink = this.#owner;
    this.#owner.attached(link);
  }
}
