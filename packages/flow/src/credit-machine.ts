/**
 * A reason not to deliver. Only whoever placed a hold lifts it.
 *
 * `returning` briefly takes the credit away while messages go back to the broker, so that they are not redelivered here
 * at once. `moving` lasts until the link has detached, so that the broker switches to another consumer.
 */
export type Hold = 'stopped' | 'paused' | 'failing' | 'returning' | 'moving' | 'closing';

/** An `offline` link has no session to attach on. A `detached` link has one. */
export type LinkPhase = 'offline' | 'detached' | 'attaching' | 'attached' | 'detaching';

/**
 * What to do on the link. `grant` and `drain` send a flow with the machine's `credit`;
 * `revoke` sends a drain with no credit.
 */
export type Command = 'grant' | 'drain' | 'revoke' | 'giveBack' | 'attach' | 'detach' | 'identify';

export interface CreditPolicy {
  /**
   * The broker answers every drain, even one with no credit left. A drain is then over only when its answer arrives.
   */
  readonly answersEveryDrain: boolean;
  /** Unseen messages go back to the broker during a stop or pause. */
  readonly returnsUnseen: boolean;
  /** Other consumers get returned messages only after a detach, so messages are returned just before one. */
  readonly returnsByDetach: boolean;
  /** Detaching the link loses nothing. */
  readonly detachable: boolean;
  /** The source may be a queue or a topic, so the broker is asked before messages go back or the link detaches. */
  readonly ambiguous?: boolean;
}

/**
 * How many messages the receiver has. The owner of the messages updates these counts, and the machine only reads them.
 */
export interface MessageCounts {
  /** Messages that have arrived and have not been handed over. */
  readonly buffered: number;
  /**
   * Messages that the application is working on. Credit is refilled when this count falls, not when messages are
   * settled. Otherwise a batch larger than the prefetch window could never fill.
   */
  readonly busy: number;
  /** Messages that were handed over since the link attached, and whose outcome has not been sent to the broker. */
  readonly unsettled: number;
}

/**
 * Decides all credit for one receiving link. It does no I/O and reads no clock: the caller reports an event,
 * then calls `reconcile` and carries out its commands until there is none.
 */
export class CreditMachine {
  policy: CreditPolicy = { answersEveryDrain: false, returnsUnseen: true, returnsByDetach: false, detachable: false };
  readonly holds = new Set<Hold>();
  phase: LinkPhase = 'offline';
  /** Messages that the broker may still send. */
  credit = 0;
  drain: 'none' | 'pending' | 'unanswered' = 'none';
  /** From `renew` until the link has gone, or the broker has kept it. */
  isRenewing = false;

  readonly #counts: MessageCounts;
  #limit = 0;
  #batch = 1;
  #tolerated = 0;
  #pollCredit = 0;
  #creditBeforeReturn = 0;
  #warming: boolean;
  #detachDue = false;
  #bufferReviewed = false;
  #returnsOutstanding = 0;
  #identifying = false;

  /** With `warm`, the link prefetches before the first start: that `stopped` hold blocks delivery but not credit. */
  constructor(counts: MessageCounts, warm = false) {
    this.#counts = counts;
    this.#warming = warm;
  }

  get buffered(): number {
    return this.#counts.buffered;
  }

  get busy(): number {
    return this.#counts.busy;
  }

  get unsettled(): number {
    return this.#counts.unsettled;
  }

  /** Whether a hold forbids credit. */
  get blocked(): boolean {
    return this.holds.size > (this.#warming && this.holds.has('stopped') ? 1 : 0);
  }

  /** Whether messages may be handed over. The broker has already requeued any message that arrives while we detach. */
  get delivering(): boolean {
    return this.holds.size === 0 && this.phase !== 'detaching';
  }

  /** Whether a hold may last a long time, in which case other consumers should get the buffered messages. */
  get inactive(): boolean {
    const { holds } = this;
    return (
      holds.has('paused') || holds.has('failing') || holds.has('moving') || (holds.has('stopped') && !this.#warming)
    );
  }

  /** Whether an answer from the broker is awaited. */
  get waiting(): boolean {
    return this.drain === 'pending' || this.phase === 'detaching' || this.#identifying;
  }

  /** Whether a poll has yet to be sent. */
  get pollQueued(): boolean {
    return this.#pollCredit > 0;
  }

  hold(hold: Hold): void {
    this.holds.add(hold);
    this.#pollCredit = 0;
    this.#bufferReviewed = false;
  }

  lift(hold: Hold): void {
    this.holds.delete(hold);
    if (hold === 'stopped') this.#warming = false;
    if (!this.inactive) this.#detachDue = false;
  }

  /**
   * Keeps the sum of credit, buffered messages and busy messages within `limit`, and adds credit at least `batch` at a
   * time. Credit that was already granted is taken back only if the sum is above `tolerated`.
   */
  demand(limit: number, batch: number, tolerated = limit): void {
    this.#tolerated = tolerated;
    this.#limit = limit;
    this.#batch = Math.max(1, batch);
  }

  /** Asks for what the broker has now, with at least this much credit. */
  poll(credit: number): void {
    if (this.holds.size === 0 && this.phase !== 'offline') this.#pollCredit = Math.max(this.#pollCredit, credit);
  }

  /** Fetches up to `credit` more messages despite a hold, and then asks again for the buffer to be given back. */
  fetchBeforeReturn(credit: number): void {
    this.#creditBeforeReturn = credit;
    this.#bufferReviewed = false;
  }

  online(): void {
    if (this.phase === 'offline') this.phase = 'detached';
  }

  attached(): void {
    this.phase = 'attached';
    this.isRenewing = false;
  }

  detached(): void {
    this.#forgetLink('detached');
  }

  /** The link ended although we did not detach it. */
  lost(): void {
    this.#forgetLink('offline');
    this.#pollCredit = 0;
  }

  /** Takes over credit that someone else granted. */
  adopt(credit: number): void {
    this.credit = credit;
  }

  transferred(): void {
    this.#bufferReviewed = false;
    if (this.#returnsOutstanding > 0) this.#returnsOutstanding--;
    this.flowed(1, false);
  }

  /** The broker used up `spent` credit. `answered` says whether its flow was the answer to a drain. */
  flowed(spent: number, answered: boolean): void {
    this.credit = Math.max(0, this.credit - spent);
    if (this.drain === 'none') return;
    if (this.policy.answersEveryDrain ? answered : this.credit === 0) {
      this.credit = 0;
      this.drain = 'none';
    }
  }

  drainTimedOut(): void {
    if (this.drain === 'pending') this.drain = 'unanswered';
  }

  /** Lets a drain that was not answered be tried again. */
  retryDrain(): void {
    if (this.drain === 'unanswered' && this.blocked) this.drain = 'none';
  }

  detachTimerFired(): void {
    this.#detachDue = this.inactive;
  }

  /** Has a held link give its buffer back, detach whatever is still unsettled, and attach again. */
  renew(): void {
    this.isRenewing ||= this.phase === 'attached' && this.policy.detachable;
    this.#bufferReviewed = false;
  }

  /** Messages that were handed over have been put back in the buffer. */
  requeued(): void {
    this.#bufferReviewed = false;
  }

  /** The policy is no longer ambiguous. */
  identified(): void {
    this.#identifying = false;
  }

  gaveBack(count: number): void {
    this.#returnsOutstanding += count;
  }

  /** Returns the next command, if there is one. The machine assumes that the caller carries it out. */
  reconcile(): Command | undefined {
    if (this.phase === 'attached') {
      if (this.drain === 'pending') return undefined;
      return this.blocked ? this.#windDown() : this.#supply();
    }
    if (this.phase !== 'detached' || this.#wantsDetach() || this.holds.has('closing')) return undefined;
    this.phase = 'attaching';
    return 'attach';
  }

  #supply(): Command | undefined {
    if (this.#pollCredit > 0) {
      this.credit = Math.max(this.credit, this.#pollCredit);
      this.#pollCredit = 0;
      this.drain = 'pending';
      return 'drain';
    }
    const free = this.#limit - this.busy - this.buffered - this.credit;
    const excess = this.#limit - free > this.#tolerated;
    if (free < 0) return excess && this.credit > 0 && this.drain === 'none' ? this.#takeCreditBack() : undefined;
    const starved = free > 0 && this.credit + this.buffered === 0;
    // The broker may still see the old drain flag, and only a new flow clears it.
    const mustCancelDrain = this.drain === 'unanswered' && this.credit + free > 0;
    if (free < this.#batch && !starved && !mustCancelDrain) return undefined;
    this.credit += free;
    this.drain = 'none';
    return 'grant';
  }

  #windDown(): Command | undefined {
    if (this.#creditBeforeReturn > 0) {
      this.credit = this.#creditBeforeReturn;
      this.#creditBeforeReturn = 0;
      this.drain = 'pending';
      return 'drain';
    }
    if (this.credit > 0 && this.drain === 'none') return this.#takeCreditBack();
    const reachesOthers = !this.policy.returnsByDetach || (this.#wantsDetach() && this.unsettled === 0);
    const leaves = this.isRenewing || this.holds.has('closing');
    const returns = leaves || (this.inactive && this.policy.returnsUnseen && reachesOthers);
    // With credit still open, a returned message would come straight back.
    if (returns && this.credit === 0 && this.buffered > 0 && !this.#bufferReviewed) {
      if (this.policy.ambiguous) return this.#identify();
      this.#bufferReviewed = true;
      return 'giveBack';
    }
    if (this.isRenewing && !this.holds.has('closing')) return this.#detach();
    if (!this.#wantsDetach() || this.buffered > 0 || this.unsettled > 0) return undefined;
    return this.policy.ambiguous ? this.#identify() : this.#detach();
  }

  #detach(): Command {
    this.phase = 'detaching';
    return 'detach';
  }

  #identify(): Command | undefined {
    if (this.#identifying) return undefined;
    this.#identifying = true;
    return 'identify';
  }

  #takeCreditBack(): Command {
    this.drain = 'pending';
    // A quorum queue redelivers messages in the order in which they were returned. To keep their order, fetch all that
    // we returned earlier before returning any more.
    return this.policy.answersEveryDrain && this.#returnsOutstanding === 0 ? 'revoke' : 'drain';
  }

  #wantsDetach(): boolean {
    return this.#detachDue && this.policy.detachable && !this.holds.has('closing');
  }

  #forgetLink(phase: LinkPhase): void {
    this.phase = phase;
    this.lift('moving');
    this.credit = this.#creditBeforeReturn = 0;
    this.drain = 'none';
    this.#identifying = this.isRenewing = false;
  }
}
