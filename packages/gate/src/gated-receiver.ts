import { type BrokerTraits, BufferedDriver, familyOf, returnCouldDrop, traitsOf } from '@rhea-jms/flow';
import { Appetite } from './appetite';
import { GateError } from './error';
import type { GateSettings } from './options';
import { type LinkEvents, LinkTap } from './rhea-internals';
import type { Delivery, Link, MessageContext } from './rhea-shapes';
import { classifySource, type SourceRules } from './source-kind';

/** What a receiver needs of its gate. */
export interface Membership {
  readonly settings: GateSettings;
  /** Adds the receiver, if it is not in, and stops or starts it to match. */
  join(receiver: GatedReceiver): void;
  leave(receiver: GatedReceiver): void;
  /** One receiver has nothing unsettled any more. */
  becameIdle(): void;
}

interface Arrival {
  readonly context: MessageContext;
  /** A delivery of an earlier attachment cannot be settled. */
  readonly attachment: number;
}

/** Joins one of the application's receivers to a credit driver. */
export class GatedReceiver implements LinkEvents {
  readonly gate: Membership;
  readonly driver: BufferedDriver<Arrival>;
  readonly #link: Link;
  readonly #tap: LinkTap;
  readonly #appetite = new Appetite();
  /** Deliveries that were handed over, with their stream offsets. */
  readonly #unsettled = new Map<Delivery, number | undefined>();
  #traits: BrokerTraits = traitsOf('generic', undefined);
  #source: SourceRules = { kind: 'transient', shared: false };
  #attachment = 0;
  #inheritedCredit: number;
  #nextOffset: number | undefined;
  /** The application's own drain, which it may ask for again while one is under way. */
  #ownDrain: 'none' | 'sent' | 'answered' = 'none';
  #ownDrainAsked = false;
  #handingOver = false;
  #handOverScheduled = false;
  #ended = false;

  constructor(link: Link, gate: Membership, warm: boolean) {
    this.gate = gate;
    this.#link = link;
    this.driver = new BufferedDriver<Arrival>(
      {
        flow: (credit, drain) => this.#tap.flow(credit, drain),
        giveBack: (arrival) => this.#giveBack(arrival),
        attach: () => this.#tap.resume(),
        detach: () => this.#detach(),
        changed: () => this.#scheduleHandOver(),
        timeoutError: (unanswered) => this.#timeoutError(unanswered),
      },
      { answerTimeoutMs: gate.settings.drainTimeoutMs, warm },
    );
    this.#tap = new LinkTap(link, this);
    const { window, credit, creditIsOut, unsettled } = this.#tap.found;
    this.#appetite.window = window;
    this.#appetite.added = window === 0 ? credit : 0;
    this.#inheritedCredit = creditIsOut ? credit : 0;
    this.driver.adoptUnsettled(unsettled.length);
    for (const delivery of unsettled) this.#unsettled.set(delivery, undefined);
    this.#demand();

    const { standing } = this.#tap;
    if (standing === 'opening') gate.join(this);
    else if (standing !== 'closed') this.opened(standing === 'refused', () => {});
  }

  get unsettled(): number {
    return this.#unsettled.size;
  }

  opened(refused: boolean, announce: () => void): void {
    this.#ended = false;
    this.gate.join(this);
    // rhea forgets credit on a reconnect, so many applications add theirs again here. That replaces what was left.
    const appetite = this.#appetite;
    const carried = this.#attachment > 0 && this.driver.machine.phase === 'offline' ? appetite.added : 0;
    appetite.added -= carried;
    try {
      announce();
    } finally {
      appetite.added ||= carried;
      this.#attached(refused);
    }
  }

  arrived(context: MessageContext): void {
    const offset = this.#offsetOf(context);
    if (offset !== undefined) {
      this.#nextOffset = offset + 1;
      if (this.#source.kind !== 'stream') this.#configure({ kind: 'stream', shared: false });
    }
    this.#handingOver = true;
    this.driver.received({ context, attachment: this.#attachment });
    this.#handOver();
  }

  drainAnswered(spent: number): void {
    this.driver.flowed(spent, true);
  }

  settled(delivery: Delivery): void {
    if (!this.#unsettled.delete(delivery)) return;
    this.driver.settled();
    if (this.#unsettled.size === 0) this.gate.becameIdle();
  }

  suspended(): void {
    this.driver.detached();
  }

  lost(): void {
    if (this.#ended) return;
    const unseen = this.driver.unseen();
    if (this.#nextOffset !== undefined) {
      const waiting = unseen[0] && this.#offsetOf(unseen[0].context);
      const [unfinished] = this.#unsettled.values();
      this.#tap.restartStreamAt(unfinished ?? waiting ?? this.#nextOffset);
      this.#nextOffset = undefined;
    }
    this.#attachment++;
    this.#inheritedCredit = 0;
    this.#unsettled.clear();
    this.driver.lost(!this.#tap.closing && unseen.some((arrival) => this.#isOnlyCopy(arrival)));
    this.gate.becameIdle();
  }

  ended(): void {
    this.#ended = true;
    this.#leaveIfEmpty();
  }

  addCredit(credit: number): void {
    this.#appetite.added += credit;
    this.#demand();
    this.#scheduleHandOver();
  }

  drainCredit(): void {
    this.#ownDrainAsked = true;
    this.#sendOwnDrain();
  }

  setWindow(window: number): void {
    // As in rhea, where the widest window that was ever set is the one that counts.
    if (window > this.#appetite.window) this.#appetite.window = Number(window);
    this.#demand();
    this.#scheduleHandOver();
  }

  /** An application that tops up by reading `credit` must see what it has asked for, also while that is held back. */
  shownCredit(): number {
    const { window, added, draining } = this.#appetite;
    return window > 0 ? this.driver.machine.credit : added + draining;
  }

  isDraining(): boolean {
    return this.driver.machine.drain === 'pending';
  }

  #attached(refused: boolean): void {
    const { product, version } = this.#link.connection.properties ?? {};
    this.#traits = traitsOf(familyOf(product), version);
    // Credit on a refused link ends the whole session on RabbitMQ. A rhea listener names no source yet means no refusal.
    if (refused && this.#traits.family !== 'generic') return;
    if (this.driver.machine.phase === 'offline') this.#configure(classifySource(this.#tap.source, this.#traits.family));
    this.#demand();
    this.driver.attached(this.#inheritedCredit);
    this.#inheritedCredit = 0;
    this.#scheduleHandOver();
  }

  #configure(source: SourceRules): void {
    const { settings } = this.gate;
    this.#source = source;
    this.driver.configure({
      ...this.#traits,
      returnsUnseen: source.shared && settings.prefetchedOnStop === 'release',
      detachable: source.kind === 'lasting' || source.kind === 'unstated',
      detachAfterMs: settings.detachAfterMs ?? this.#traits.detachAfterMs,
    });
  }

  #demand(): void {
    this.driver.demand(this.#appetite.limit, this.#appetite.batch);
  }

  #giveBack({ context, attachment }: Arrival): boolean {
    const annotation = (key: string) => context.message.message_annotations?.[key];
    if (context.delivery.remote_settled || attachment !== this.#attachment || this.#tap.closing) return false;
    if (returnCouldDrop(this.#traits, this.gate.settings.maxReturns, annotation)) return false;
    this.#tap.release(context.delivery);
    return true;
  }

  #detach(): void {
    if (this.#tap.closing) return;
    if (this.#source.kind !== 'unstated') {
      this.#tap.suspend();
      return;
    }
    // Detaching from a topic would delete the subscription.
    const attachment = this.#attachment;
    this.#tap.askIfQueue((isQueue) => {
      if (attachment !== this.#attachment) return;
      this.#configure({ kind: isQueue ? 'lasting' : 'transient', shared: isQueue });
      this.driver.attached(this.driver.machine.credit);
      this.#scheduleHandOver();
    });
  }

  /** Whether the broker will not send this message again once the link is gone. */
  #isOnlyCopy({ context }: Arrival): boolean {
    const { kind } = this.#source;
    return kind === 'transient' || (kind !== 'stream' && context.delivery.remote_settled);
  }

  #offsetOf({ message }: MessageContext): number | undefined {
    const key = this.#traits.streamOffsetAnnotation;
    const offset = key && message.message_annotations?.[key];
    return typeof offset === 'number' ? offset : undefined;
  }

  #scheduleHandOver(): void {
    if (this.#handingOver || this.#handOverScheduled) return;
    this.#handOverScheduled = true;
    process.nextTick(() => {
      this.#handOverScheduled = false;
      try {
        this.#handOver();
      } catch (error) {
        this.#tap.fail(error);
      }
    });
  }

  #handOver(): void {
    this.#handingOver = true;
    try {
      for (let next = this.driver.peek(); next && this.#isWanted(next); next = this.driver.peek()) this.#deliver(next);
    } finally {
      this.#handingOver = false;
    }
    this.#sendOwnDrain();
    this.#reportOwnDrain();
    this.#leaveIfEmpty();
  }

  #isWanted(arrival: Arrival): boolean {
    // After its own close(), the application could not settle a message, and another consumer is about to get it.
    return this.#appetite.wantsMore && (!this.#tap.closing || this.#isOnlyCopy(arrival));
  }

  #deliver({ context, attachment }: Arrival): void {
    const { driver } = this;
    driver.take();
    this.#appetite.tookOne();
    if (attachment === this.#attachment) {
      this.#unsettled.set(context.delivery, this.#offsetOf(context));
      this.#tap.track(context.delivery);
    } else {
      driver.settled();
    }
    // A rhea handler has no end that we could wait for, so being handed over is being done.
    driver.doneAndDemand(this.#appetite.limit, this.#appetite.batch);
    this.#tap.emit('message', context);
  }

  #sendOwnDrain(): void {
    const { driver } = this;
    if (!this.#ownDrainAsked || this.#ownDrain === 'sent' || driver.held || driver.machine.phase !== 'attached') return;
    this.#ownDrainAsked = false;
    this.#ownDrain = 'sent';
    const missing = this.#appetite.limit - driver.machine.buffered;
    this.#appetite.beginDrain();
    const polled = driver.poll(missing);
    this.#demand();
    const report = (state: 'answered' | 'none') => {
      this.#ownDrain = state;
      this.#scheduleHandOver();
    };
    polled.then(
      () => report('answered'),
      () => report('none'),
    );
  }

  #reportOwnDrain(): void {
    if (this.#ownDrain !== 'answered' || this.driver.held) return;
    this.#ownDrain = 'none';
    this.#appetite.draining = 0;
    this.#tap.emit('receiver_flow');
    this.#tap.emit('receiver_drained');
  }

  #leaveIfEmpty(): void {
    if (this.#ended && this.driver.machine.buffered === 0) this.gate.leave(this);
  }

  #timeoutError(unanswered: string): GateError {
    const address = JSON.stringify(this.#tap.source.asked.address ?? this.#link.name);
    const limit = `${this.gate.settings.drainTimeoutMs} ms (drainTimeoutMs)`;
    return new GateError('TIMEOUT', `The broker did not answer the ${unanswered} of ${address} within ${limit}`);
  }
}
