import { setTimeout as sleep } from 'node:timers/promises';
import { type CreditDriver, errorText, returnCouldDrop } from '@rhea-jms/flow';
import { peekDelivery } from '../codec/decode-message';
import { JmsError } from '../message/errors';
import type { Breaker } from './breaker';
import type { Incoming } from './incoming';
import { isBuffered, type Ledger } from './ledger';
import { copyAtCount, type Leaving, wayBack } from './policy';
import type { Prefetch } from './prefetch';
import type { ReceiverLink } from './receiver-link';
import { EarlierReturns, Overtaking } from './return-order';
import type { Settler } from './settler';

/** Gives buffered messages back to the broker, in their order, and so that no return is a message's last. */
export class Returns {
  readonly #earlierReturns = new EarlierReturns();
  #overtaking = new Overtaking();
  /** During a refetch: the message that came out of turn, and those after it. */
  #outOfTurn: Incoming[] | undefined;
  #warned = false;
  #delayed: Promise<void> | undefined;

  constructor(
    private readonly link: ReceiverLink,
    private readonly ledger: Ledger,
    private readonly settler: Settler,
    private readonly driver: CreditDriver,
    private readonly breaker: Breaker,
    private readonly prefetch: Prefetch,
  ) {}

  /** Whether the reader is stopped, paused, moving or closing, so that nothing may wait here. */
  get readerIsIdle(): boolean {
    const { holds } = this.driver.machine;
    return holds.has('stopped') || holds.has('paused') || holds.has('moving') || holds.has('closing');
  }

  /** Whether credit is being taken away, after which the whole buffer may go back. */
  get isUnderWay(): boolean {
    return this.driver.held;
  }

  /** Set while messages that were given back may be waiting in their queue, where later ones would pass them. */
  get delayed(): Promise<void> | undefined {
    return this.#delayed;
  }

  /** Whether the message can go back now, and lose neither its count nor its place in an order. */
  isFree(incoming: Incoming): boolean {
    if (incoming.failures > 0 || this.ledger.isOrdered(incoming) || !incoming.canReturn) return false;
    return wayBack({ ...this.#leaving(incoming), state: 'unseen' }, 'stop', this.link.settings) === 'released';
  }

  /** Whether a copy at the tail of the queue would do as well as the message. */
  mayMove(incoming: Incoming): boolean {
    const { ledger, link } = this;
    // A plain consumer hands over in the queue's order, until a message fails.
    const unordered = incoming.group === undefined && !ledger.serial && (ledger.concurrent || incoming.failures > 0);
    return unordered && link.plan.mayHaveCompetitors && this.#canCopy(incoming);
  }

  /** Whether the broker has counted it so often that a crash or two could have it dropped. */
  isNearLimit(incoming: Incoming): boolean {
    return incoming.history.counted >= Math.max(1, copyAtCount(this.link.deliveryLimit)) && this.#canCopy(incoming);
  }

  /** Resolves when no drain, detach or copy is under way. */
  async cameToRest(): Promise<void> {
    const { pending } = this.settler;
    do {
      if (pending.size > 0) await Promise.all(pending);
      await this.driver.quiet();
    } while (pending.size > 0);
  }

  /** Gives back what is held beyond `limit`, where other consumers could have it. Delivery goes on after `pauseMs`. */
  async shrinkTo(limit: () => number, pauseMs = 0): Promise<void> {
    const { ledger, driver } = this;
    const resume = driver.suspend();
    const surplus = () => ledger.select(isBuffered).slice(Math.max(0, limit() - ledger.busy));
    // Any other hold gives the whole buffer back by itself.
    const mayGiveBack = () => driver.machine.holds.size === 1 && driver.machine.policy.returnsUnseen;
    while ((await this.cameToRest().then(mayGiveBack, () => false)) && !this.giveBack(surplus()));
    if (pauseMs > 0) await sleep(pauseMs, undefined, { ref: false });
    resume();
  }

  /**
   * Gives back those of these buffered messages that may go. Only with no credit, or they come straight back. Says
   * `false` if it must first hear from the broker, and is to be called again when it has come to rest.
   */
  giveBack(messages: readonly Incoming[]): boolean {
    const { link, ledger, settler, driver } = this;
    const { holds, inactive, waiting } = driver.machine;
    const mustAsk = driver.held && messages.some(({ history }) => history.counted > 0 || link.plan.mayDelayReturns);
    const awaited = this.#delayed ?? (mustAsk && link.lookUpQueue());
    if (awaited) void settler.track(awaited.then(() => driver.requeued()));
    if (awaited || (waiting && driver.held)) return false;
    const why = holds.has('closing') ? 'close' : holds.has('failing') && this.breaker.automatic ? 'breaker' : 'stop';
    const leaving = this.#choose(messages, why);
    const returned = leaving.flatMap(({ incoming, way }) => (way === 'copy' ? [] : incoming));
    const mindsOrder = link.plan.requeuesInOrderOfReturn && returned.some((each) => ledger.isOrdered(each));
    if (mindsOrder && this.#fetchesEarlierReturns()) return false;
    const timed = returned.length > 0 ? link.timedReturn() : undefined;
    for (const { incoming, way } of leaving) {
      if (way === 'copy') void this.copyToTail(incoming, () => ledger.requeue(incoming));
      else if (way !== 'keep' && settler.settle(incoming, way, timed?.[way]) && incoming.left !== 'failed')
        ledger.totals[incoming.left === 'unacknowledged' ? 'failed' : 'released']++;
    }
    ledger.buffer.sweep();
    if (timed) this.#awaitReturn(timed.takesMs);
    if (returned.length > 0) this.#earlierReturns.returned();
    if (link.dialect.traits.overtakesReturns && driver.held && why !== 'close')
      this.#overtaking.returned(returned, ledger, inactive ? 'stop' : this.#outOfTurn ? 'refetch' : 'other');
    driver.gaveBack(returned.length);
    return true;
  }

  /** For messages that the broker has taken back: those that wait here for them must not run first. */
  giveBackFollowersOf(taken: readonly Incoming[]): void {
    const { ledger, settler } = this;
    const allFollow = ledger.serial || taken.some(({ isBarrier }) => isBarrier);
    const groups = new Set(taken.flatMap(({ group }) => group ?? []));
    const gone = new Set(taken);
    const follows = ({ group }: Incoming) => allFollow || (group !== undefined && groups.has(group));
    for (const each of ledger.select((each) => isBuffered(each) && !gone.has(each) && each.canReturn && follows(each)))
      if (settler.settle(each, 'released')) ledger.totals.released++;
  }

  /** Puts a message in the buffer, and sees whether it has come in its turn. */
  arrived(incoming: Incoming): void {
    const outOfTurn = this.#overtaking.arrived(incoming);
    // Where no order is promised, a message may have a right to come first, such as a higher priority.
    if (this.ledger.isOrdered(incoming)) incoming.position = incoming.firstPosition;
    this.ledger.enter(incoming);
    this.#earlierReturns.arrived(incoming);
    this.driver.transferred();
    if (this.#outOfTurn) this.#outOfTurn.push(incoming);
    else if (outOfTurn && incoming.inBuffer) void this.#refetch(incoming);
  }

  /** A garbled message comes back with other bytes, and would be taken for a newer one that has passed the rest. */
  forgetOrder(): void {
    this.#overtaking = new Overtaking();
  }

  /** The copy has the message's attempts, and none of the broker's count. */
  copyToTail(incoming: Incoming, refused: () => void, delayMs = 0): Promise<void> {
    const { link, ledger, settler } = this;
    ledger.suspend(incoming, 'waiting');
    const stays = (cause: unknown) => {
      if (incoming.isStale) settler.settle(incoming, 'released');
      if (incoming.settlement !== undefined) return;
      if (this.isNearLimit(incoming) && !this.#warned) {
        this.#warned = true;
        const problem = `${incoming.label} is near the delivery limit of its queue, and could not be replaced by a copy. Let this user send to that queue. ${errorText(cause)}`;
        link.runtime.report(new JmsError(problem, { ...incoming.identity, code: 'NEAR_DELIVERY_LIMIT', cause }));
      }
      incoming.uncopyable = true;
      refused();
    };
    return settler.track(settler.sendBack(incoming, delayMs).then(() => void ledger.totals.retried++, stays));
  }

  /** Says whether the rest of an earlier return must come first. With no hold there is no fetch, and the messages stay. */
  #fetchesEarlierReturns(): boolean {
    const { link, ledger, driver } = this;
    const earlier = this.#earlierReturns;
    const isMarked = link.plan.requeuesInOrderOfReturn === 'marked';
    if (isMarked && !earlier.mayRemain) return false;
    if (!driver.held) return true;
    const count = isMarked ? earlier.nextFetch() : earlier.nextUnmarkedFetch(ledger.buffered, this.prefetch.fitting);
    if (count > 0) driver.fetchBeforeReturn(count);
    return count > 0;
  }

  #awaitReturn(ms: number): void {
    const resume = this.driver.suspend();
    this.#delayed = sleep(ms).then(() => {
      this.#delayed = undefined;
      resume();
    });
    void this.settler.track(this.#delayed);
  }

  /** A drain shows whether older messages are behind the one that came out of turn. */
  async #refetch(first: Incoming): Promise<void> {
    const { machine } = this.driver;
    const { credit } = machine;
    const arrivals = [first];
    this.#outOfTurn = arrivals;
    const resume = this.driver.suspend();
    await this.driver.quiet().catch(() => {});
    const drained = !machine.inactive && machine.credit === 0;
    const pauseMs = drained ? this.#overtaking.pauseBeforeRefetch(arrivals, arrivals.length > credit) : undefined;
    if (pauseMs !== undefined) this.giveBack(arrivals.filter(isBuffered));
    this.#outOfTurn = undefined;
    if (pauseMs !== undefined) await sleep(pauseMs, undefined, { ref: false });
    resume();
  }

  /** Those of `messages` that may go, each with its way. A group stays whole, or its later messages could run first. */
  #choose(messages: readonly Incoming[], why: 'stop' | 'breaker' | 'close') {
    const { ledger, link } = this;
    const staying = this.#busyLines(messages, why === 'close');
    const mayGo = (incoming: Incoming) => !ledger.isOrdered(incoming) || !staying.has(ledger.lineOf(incoming));
    const ways = messages.filter(mayGo).map((incoming) => ({
      incoming,
      way: incoming.canReturn || why === 'close' ? wayBack(this.#leaving(incoming), why, link.settings) : 'keep',
    }));
    for (const { incoming, way } of ways) if (way === 'keep') staying.add(ledger.lineOf(incoming));
    return ways.filter(({ incoming, way }) => way !== 'keep' && mayGo(incoming));
  }

  /** The groups that must wait for a message that is out of the buffer, and may yet come back to it. */
  #busyLines(messages: readonly Incoming[], closing: boolean): Set<string | undefined> {
    const { ledger } = this;
    // A close waits for its listeners anyway, and a message that then fails must go back ahead of its group.
    // It does not wait for a loop, whose message is in the buffer once the session has given up on it.
    const isRunning = ({ stage, uses, left }: Incoming) =>
      uses > 0 && stage !== 'settled' && !(stage === 'buffered' && left === 'unacknowledged');
    const lines = new Set((closing ? ledger.select(isRunning) : []).map((incoming) => ledger.lineOf(incoming)));
    // A message that went back before a later one of its group would count as the newer when it came again.
    const out = ledger.select((incoming) => !isBuffered(incoming) && incoming.stage !== 'settled');
    const lastOut = new Map(out.map((incoming) => [ledger.lineOf(incoming), incoming.position]));
    for (const incoming of messages) {
      const line = ledger.lineOf(incoming);
      if (incoming.position < (lastOut.get(line) ?? 0)) lines.add(line);
    }
    return lines;
  }

  /** A copy would reset the count on which the broker's own policy rests. */
  #canCopy({ delivery, uncopyable, canReturn }: Incoming): boolean {
    return canReturn && delivery.bytes !== undefined && !uncopyable && this.link.settings.deadLetter !== 'broker';
  }

  #leaving(incoming: Incoming): Leaving {
    const { dialect, deliveryLimit } = this.link;
    const { delivery, left, history } = incoming;
    return {
      state: left === undefined || left === 'excused' ? 'unseen' : left,
      counted: incoming.hasHiddenCount ? undefined : history.counted,
      everyReturnCounts: returnCouldDrop(dialect.traits, 0, (key) => peekDelivery(delivery.head).annotation(key)),
      deliveryLimit,
      copy: this.mayMove(incoming) ? 'harmless' : this.#canCopy(incoming) ? 'reorders' : 'impossible',
    };
  }
}
