import { accepted, type DeliveryState, failed, rejected, released, undeliverable } from '../../amqp/outcomes';
import { doublingDelay } from '../../failover/back-off';
import { describeDestination } from '../../message/destination';
import { JmsError } from '../../message/errors';
import type { Feed } from './feed';
import { Incoming, type Verdict } from './incoming';
import { type Finding, failureKeyOf } from './screening';

/** Gives a feed's messages their outcomes, and brings them again itself where the broker will not. */
export class Settler {
  readonly #feed: Feed;
  readonly #backOffs = new Set<() => void>();
  readonly #counts = { accepted: 0, failed: 0, released: 0, rejected: 0 };

  constructor(feed: Feed) {
    this.#feed = feed;
  }

  stats() {
    const { accepted: acknowledged, ...others } = this.#counts;
    return { backingOff: this.#backOffs.size, acknowledged, ...others };
  }

  /** Whether the source will deliver the message again, whatever is said of it now. */
  isStale({ delivery }: Incoming): boolean {
    const feed = this.#feed;
    return feed.isStream ? !delivery.link.open : delivery.stale && feed.plan.outlivesLink;
  }

  accept(incoming: Incoming, state: DeliveryState = accepted): void {
    this.#settle(incoming, 'accepted', state);
  }

  reject(incoming: Incoming, reason: string | undefined): void {
    this.#settle(incoming, 'rejected', rejected(reason));
  }

  /** Has the messages come again, in order. `failed` counts as an attempt. */
  giveBack(messages: readonly Incoming[], verdict: 'failed' | 'released'): void {
    const open = messages.filter((incoming) => incoming.verdict === undefined);
    const local = open.filter((incoming) => this.#comesAgainOnlyHere(incoming));
    this.requeue(local, verdict === 'failed');
    for (const incoming of open) this.#settle(incoming, verdict, verdict === 'failed' ? failed : released);
  }

  /** Puts the messages back at the front of the buffer, and tells the broker nothing. */
  requeue(messages: readonly Incoming[], counted: boolean): void {
    const feed = this.#feed;
    if (messages.length === 0) return;
    const again: Incoming[] = [];
    for (const incoming of messages) {
      const { delivery, arrivedAt, sequence, localFailures } = incoming;
      // A closing feed hands nothing over again.
      if (this.isStale(incoming) || feed.driver.machine.holds.has('closing')) {
        this.#settle(incoming, counted ? 'failed' : 'released', counted ? failed : released);
        continue;
      }
      incoming.verdict = 'requeued';
      if (!delivery.link.open) delivery.unsettled = false;
      again.push(new Incoming(feed, delivery, arrivedAt, sequence, localFailures + (counted ? 1 : 0)));
    }
    if (again.length > 0) feed.requeue(again);
  }

  /** Follows the redelivery settings for a message that failed: rejects it, or gives it back after a delay. */
  redeliver(
    incoming: Incoming,
    reason: string,
    then: () => void,
    giveBack = () => this.giveBack([incoming], 'failed'),
  ): void {
    const { settings, driver } = this.#feed;
    const { redelivery } = settings;
    if (incoming.attempt >= redelivery.maxAttempts) {
      this.reject(incoming, `${reason}, at attempt ${incoming.attempt}`);
      return then();
    }
    const finish = () => {
      clearTimeout(timer);
      this.#backOffs.delete(finish);
      giveBack();
      then();
    };
    const timer = setTimeout(finish, doublingDelay(redelivery, incoming.attempt));
    this.#backOffs.add(finish);
    if (driver.machine.inactive || driver.machine.holds.has('closing') || this.isStale(incoming)) finish();
  }

  /** Gives back now what was waiting for its delay. */
  endBackOffs(): void {
    for (const finish of this.#backOffs) finish();
  }

  /** Deals with a message that was taken and may not reach the application. */
  turnAway(incoming: Incoming, finding: Exclude<Finding, 'deliver' | 'checking'>): void {
    const { runtime, driver, request } = this.#feed;
    if (typeof finding !== 'string') runtime.report(finding);
    if (finding === 'unwanted') this.accept(incoming);
    else if (finding === 'exhausted') this.#rejectUnseen(incoming);
    else if (finding === 'expired' || finding.code !== 'SCHEMA_MISMATCH' || request.presettled) {
      this.#settle(incoming, 'rejected', undeliverable);
    } else return this.redeliver(incoming, 'The body does not fit the schema', () => driver.done());
    driver.done();
  }

  /** For a message that is still in the buffer. One that `recover` put there has failed, and the broker must hear so. */
  giveBackUnseen(incoming: Incoming): void {
    const verdict = incoming.localFailures > 0 ? 'failed' : 'released';
    incoming.delivery.settle(verdict === 'failed' ? failed : released);
    this.#counts[verdict]++;
    this.#feed.returnOrder?.gaveBack(incoming);
  }

  /** No listener has failed here, so without a report the message would vanish in silence. */
  #rejectUnseen(incoming: Incoming): void {
    const { runtime, request } = this.#feed;
    this.reject(incoming, 'The message is past maxAttempts');
    const which = `The message ${JSON.stringify(incoming.content.messageId ?? null)} from ${describeDestination(request.destination)}`;
    const why = `it came for attempt ${incoming.attempt}, which is past redelivery.maxAttempts`;
    runtime.report(new JmsError(`${which} was rejected unseen: ${why}.`, { code: 'ATTEMPTS_EXHAUSTED' }));
  }

  #comesAgainOnlyHere(incoming: Incoming): boolean {
    const { delivery } = incoming;
    return !this.isStale(incoming) && (this.#feed.isStream || !delivery.unsettled || !delivery.link.open);
  }

  #settle(incoming: Incoming, verdict: Exclude<Verdict, 'requeued' | 'stale'>, state: DeliveryState): void {
    if (incoming.verdict !== undefined) return;
    const feed = this.#feed;
    const { failover, failureCounts } = feed.runtime;
    incoming.verdict = this.isStale(incoming) ? 'stale' : verdict;
    if (verdict === 'failed' && failover.dialect.mayNotCountFailures)
      failureCounts.set(failureKeyOf(incoming), incoming.attempt);
    if (incoming.delivery.settle(state)) {
      this.#counts[verdict]++;
      if (verdict === 'failed' || verdict === 'released') feed.returnOrder?.gaveBack(incoming);
      else if (incoming.failureKey !== undefined) failureCounts.delete(incoming.failureKey);
    }
    feed.settled(incoming.delivery);
  }
}
