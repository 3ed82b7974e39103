import { returnCouldDrop } from '@rhea-jms/flow';
import { accepted, type DeliveryState, failed, rejected, released } from '../amqp/outcomes';
import type { Delivery } from '../amqp/receiving-link';
import type { Dialect, SourceRequest } from '../brokers/dialect';
import type { Runtime } from '../connection/runtime';
import { JmsError, StaleDeliveryError } from '../message/errors';
import type { ConsumerSettings } from '../options/settings';
import { Order } from './buffer';
import type { CreditControl } from './credit-control';
import { Decoder } from './decoder';
import { Isolation } from './isolation';
import { Incoming, isUnseen, Ledger, type Settlement } from './ledger';
import type { Prefetch } from './prefetch';
import { Recall } from './recall';
import { annotationOf, type SourceLink } from './receiver-link';
import { type Copy, Retry, type RetryPort } from './retry';
import { screen } from './screening';

const states = { accepted, failed, released, rejected: rejected(undefined) };
const byPosition = (a: Incoming, b: Incoming) => a.position - b.position;

/** What has just changed the ledger's counts. */
export type LedgerEvent = 'arrived' | 'checked' | 'done' | 'settled' | 'requeued' | 'gaveBack';

export interface DeliveriesOwner extends CreditControl {
  readonly runtime: Runtime;
  readonly settings: ConsumerSettings;
  readonly link: SourceLink;
  readonly prefetch: Prefetch;
  replace(incoming: Incoming, copy: Copy): Promise<void>;
  ledgerChanged(event: LedgerEvent, count?: number): void;
}

/** Moves a source's deliveries from their arrival, through the buffer and the application, to their outcome. */
export class Deliveries implements RetryPort {
  readonly control: DeliveriesOwner;
  readonly request: SourceRequest;
  readonly ledger = new Ledger();
  readonly retry: Retry;
  readonly decoder: Decoder;
  /** What asynchronous schemas are looking at. */
  readonly checks = new Set<Promise<void>>();
  /** Sets a message's `group`. A pool replaces it. */
  assignGroup: (incoming: Incoming) => void = () => {};
  readonly #order = new Order();
  readonly #recall: Recall;
  readonly #isolation: Isolation;
  /** How many messages the application may have at once. */
  #capacity = 1;
  #newestOfStream: Delivery | undefined;

  constructor(owner: DeliveriesOwner) {
    this.control = owner;
    this.request = owner.link.request;
    this.retry = new Retry(this, owner.runtime, owner.settings);
    this.decoder = new Decoder(owner.runtime, owner.link);
    this.#recall = new Recall(this, this.#order);
    this.#isolation = new Isolation(owner, this.ledger);
  }

  get dialect(): Dialect {
    return this.control.runtime.failover.dialect;
  }

  get isStream(): boolean {
    return this.control.link.plan.isStream ?? false;
  }

  get brokerDeadLetters(): boolean {
    return this.control.link.plan.deadLetters ?? false;
  }

  get mayOvertake(): boolean {
    const { scope } = this.#order;
    return scope === 'arrival' ? this.control.prefetch.automatic : scope === 'groups';
  }

  /** Whether the usual demand for messages must wait. */
  get withholdsCredit(): boolean {
    return this.#recall.searching || this.#isolation.stage !== 'off';
  }

  /** Buffered messages that wait for one that is set aside, and so keep no lane busy. */
  get stalled(): number {
    return this.#order.stalled;
  }

  /** Buffered messages that wait for one of their group. */
  get blocked(): number {
    return this.#order.blocked;
  }

  /** The message whose turn it is, if one may be taken now. It has not been read or screened. */
  get next(): Incoming | undefined {
    return this.control.mayTake ? this.#order.first() : undefined;
  }

  /** For a pool: one lane keeps all messages in order, and more keep the order within each group. */
  setLanes(lanes: number, batchSize: number): void {
    this.#capacity = lanes * batchSize;
    this.#order.scope = lanes === 1 ? 'all' : 'groups';
    const { destination, subscription } = this.request;
    const { prefetch, deferPrefetchUntilStarted } = this.control.settings;
    const mayHaveLimit = destination.kind === 'queue' ? destination.declare?.type !== 'classic' : subscription?.durable;
    const crashesCount = mayHaveLimit && this.dialect.traits.hasDeliveryLimit;
    const fetchesAhead = !deferPrefetchUntilStarted || (prefetch !== 'auto' && prefetch > 0);
    if (this.#capacity > 1 && crashesCount && !fetchesAhead) this.#isolation.beginSampling();
  }

  /** Fetches the next message of a pool that gets no credit for now, once it has run the last. */
  sample(): void {
    const idle = this.#isolation.stage === 'sampling' && this.checks.size === 0 && this.#order.first() === undefined;
    if (idle && !this.#recall.searching) this.#isolation.fetchSample();
  }

  arrived(delivery: Delivery): void {
    const order = this.#order;
    const incoming = new Incoming(this, delivery, Date.now(), ++this.ledger.totals.received, 0);
    if (delivery.bytes && this.control.link.plan.isStream) this.#newestOfStream = delivery;
    this.control.prefetch.arrived(incoming);
    // Isolation and the search for a returned message decide by each arrival whether to fetch another.
    if (this.withholdsCredit) this.decoder.read(incoming);
    if (order.scope !== 'arrival' || order.expectsAny) {
      this.assignGroup(incoming);
      if (order.scope !== 'groups' || incoming.group !== undefined || this.#recall.searching) order.recognize(incoming);
    }
    this.ledger.enter(incoming);
    order.add(incoming);
    this.#isolation.arrived(incoming);
    this.control.ledgerChanged('arrived');
    this.#recall.arrived(incoming);
  }

  /** The next message that may reach the application, or `chosen`, which may pass other groups. Follow with `done`. */
  take(chosen?: Incoming, joinsBatch = false): Incoming | undefined {
    const { control } = this;
    const order = this.#order;
    const isolation = this.#isolation;
    while (control.mayTake && !this.#recall.searching && !isolation.waits && this.checks.size < this.#capacity) {
      const alone = isolation.stage === 'on';
      if (alone && this.checks.size > 0) break;
      const picked = alone ? isolation.choose(this.#firstsInLine()) : chosen;
      const passes = picked !== undefined && isUnseen(picked);
      const next = passes ? order.firstInLineWith(picked) : order.first();
      if (next?.stage !== 'buffered') break;
      const missing = order.scope === 'arrival' ? undefined : order.missingBefore(next, passes || undefined);
      if (missing && control.delivering) void this.#recall.search(missing);
      if (missing) break;
      this.decoder.read(next);
      if (joinsBatch && next.goesAlone) break;
      if (this.#capacity > 1 && isolation.begins(next, this.retry.maxAttempts)) break;
      const finding = screen(next, control.runtime, control.link.plan, control.settings);
      // A schema is the application's code, and may have stopped the connection.
      if (!control.mayTake || next.stage !== 'buffered') break;
      this.ledger.update(next, finding instanceof Promise ? 'checking' : 'inUse');
      order.taken(next);
      if (finding instanceof Promise) {
        this.#awaitCheck(next, finding);
        continue;
      }
      if (next.spentOnBroker > 0) control.prefetch.narrow();
      if (finding !== 'deliver') this.retry.turnAway(next, finding);
      else if (!this.retry.rejectsAsFatal(next)) {
        control.prefetch.taken();
        this.ledger.totals.delivered++;
        return next;
      }
      // Passing over a message is quick work too, or a selective subscriber would fetch one at a time.
      if (typeof finding === 'string') control.prefetch.finished(next);
      this.done(next);
    }
    return undefined;
  }

  /** Up to `size` messages in their order, which may have several of a group. Follow each with `done`. */
  takeBatch(size: number): Incoming[] {
    const batch: Incoming[] = [];
    for (let next = this.take(); next; next = this.take(undefined, true)) {
      this.#order.left(next);
      if (batch.push(next) === size || next.goesAlone) break;
    }
    for (const incoming of batch) this.#order.block(incoming);
    return batch;
  }

  done(incoming: Incoming): void {
    if (this.retry.holds(incoming)) {
      if (incoming.stage !== 'setAside') this.ledger.update(incoming, 'backingOff');
      // An isolated pool waits only for listeners.
      return this.control.ledgerChanged('done');
    }
    this.ledger.update(incoming, 'done');
    this.#order.left(incoming);
    this.control.ledgerChanged('done');
  }

  setAside(incoming: Incoming): void {
    if (incoming.stage !== 'backingOff' || this.ledger.setAside >= this.control.prefetch.maxSetAside) return;
    this.ledger.update(incoming, 'setAside');
    this.#order.setAside(incoming);
    this.control.ledgerChanged('done');
  }

  report(error: JmsError): void {
    this.control.runtime.report(error);
  }

  replace(incoming: Incoming, copy: Copy): Promise<void> {
    return this.control.replace(incoming, copy);
  }

  /** The messages that the application has not seen, in their order. */
  unseen(): Incoming[] {
    return this.ledger.open.toArray().filter(isUnseen).sort(byPosition);
  }

  isStale({ delivery }: Incoming): boolean {
    const { plan } = this.control.link;
    return plan.isStream ? !delivery.link.open : delivery.stale && (plan.outlivesLink || delivery.takenBack);
  }

  settle(incoming: Incoming, outcome: Settlement, state: DeliveryState = states[outcome]): void {
    if (incoming.outcome !== undefined) return;
    const unseen = isUnseen(incoming);
    this.ledger.update(incoming, unseen ? 'done' : incoming.stage, this.isStale(incoming) ? 'stale' : outcome);
    this.retry.settled(incoming, outcome);
    if (incoming.delivery.settle(state)) {
      this.ledger.totals[(outcome === 'accepted' && incoming.replacedBy) || outcome]++;
      if (outcome === 'failed' || outcome === 'released') this.#expect(incoming);
    }
    if (unseen) this.#order.left(incoming, true);
    else this.control.ledgerChanged('settled');
  }

  giveBack(messages: readonly Incoming[], outcome: 'failed' | 'released'): void {
    const onlyHere = messages.filter((incoming) => !this.isStale(incoming) && !this.#brokerRedelivers(incoming));
    this.requeue(onlyHere, outcome === 'failed');
    for (const incoming of messages) this.settle(incoming, outcome);
  }

  giveBackWithGroup(incoming: Incoming): void {
    // A group goes back once, for another consumer to take whole. After that it stays, or each failure would move it all.
    const moves = !incoming.cameBack && !this.control.inactive && this.#brokerRedelivers(incoming);
    const followers = moves ? this.#order.followers(incoming).sort(byPosition) : [];
    const resume = followers.length > 0 ? this.control.suspend() : undefined;
    this.giveBack([incoming], 'failed');
    this.returnUnseen(followers);
    resume?.();
  }

  requeue(messages: readonly Incoming[], failed: boolean): void {
    const { buffered } = this.ledger;
    for (const incoming of messages) {
      // A closing source hands nothing over again.
      if (this.isStale(incoming) || this.control.closing) this.settle(incoming, failed ? 'failed' : 'released');
      if (incoming.outcome !== undefined) continue;
      this.ledger.update(incoming, incoming.stage, 'requeued');
      if (!incoming.delivery.link.open) incoming.delivery.unsettled = false;
      const again = incoming.again(failed);
      this.ledger.enter(again);
      this.#order.add(again);
    }
    if (this.ledger.buffered > buffered) this.control.ledgerChanged('requeued');
  }

  returnUnseen(messages: readonly Incoming[], closing = false): void {
    const { buffered } = this.ledger;
    if (closing) this.#warnNearLimit(messages);
    for (const incoming of messages) {
      if (!isUnseen(incoming) || !(closing || this.#canRelease(incoming))) continue;
      // One that `recover` put in the buffer has failed, and the broker must hear so.
      this.settle(incoming, incoming.localFailures > 0 ? 'failed' : 'released');
    }
    this.#order.dropDeparted();
    if (this.ledger.buffered < buffered) this.control.ledgerChanged('gaveBack', buffered - this.ledger.buffered);
  }

  holdForReturn(unseen = () => this.unseen()): (seen: readonly Incoming[]) => Promise<void> {
    const resume = this.control.suspend();
    return async (seen) => {
      // An unanswered drain costs the order, and no message.
      await this.control.quiet().catch(() => {});
      this.giveBack(this.retry.returned(seen, 'It was rolled back'), 'failed');
      this.returnUnseen(unseen());
      resume();
    };
  }

  takenBack(first: number, last: number, settled: boolean): void {
    const { ledger, control } = this;
    const taken = ledger.open.toArray().filter(({ delivery: { id, link, unsettled, takenBack } }) => {
      return link === ledger.link && unsettled && !takenBack && (id - first) >>> 0 <= (last - first) >>> 0;
    });
    for (const incoming of taken) {
      if (incoming.outcome !== undefined) continue;
      incoming.delivery.takeBack(settled);
      this.#expect(incoming);
      if (isUnseen(incoming)) this.settle(incoming, 'released');
      else if (this.retry.holds(incoming)) this.retry.endBackOffs(incoming);
      else {
        const problem = `${incoming.label} was held for too long. The broker has taken it back, and will deliver it again.`;
        control.runtime.report(new StaleDeliveryError(problem, incoming.identity));
      }
    }
    if (taken.length === 0) return;
    control.prefetch.narrow();
    control.demandChanged();
  }

  /** The broker has its messages again, unless the link was `lost` and the only copies are here. */
  linkGone(lost: boolean): void {
    const { ledger, control } = this;
    const { plan } = control.link;
    const unfinished = ledger.open
      .toArray()
      .filter(({ outcome }) => outcome === undefined)
      .sort(byPosition);
    const oldest = unfinished.find(({ delivery }) => delivery.link === ledger.link && delivery.bytes)?.delivery;
    if (this.#newestOfStream) control.link.resumeStream(oldest ?? this.#newestOfStream, oldest === undefined);
    this.#newestOfStream = undefined;
    if (lost) this.decoder.linkLostWith(unfinished.filter((each) => !isUnseen(each) && this.isStale(each)));
    const onlyCopies = lost && !plan.isStream && (this.request.presettled || !plan.outlivesLink);
    for (const incoming of unfinished) {
      if (lost && incoming.delivery.link === ledger.link && this.isStale(incoming)) this.#expect(incoming);
      if (isUnseen(incoming) && onlyCopies) incoming.delivery.unsettled = false;
      if (!isUnseen(incoming) || onlyCopies) continue;
      ledger.update(incoming, 'done', 'stale');
      this.#order.left(incoming, true);
    }
    this.#order.dropDeparted();
    ledger.linkChanged(undefined);
  }

  #brokerRedelivers({ delivery }: Incoming): boolean {
    return delivery.unsettled && delivery.link.open && !this.control.link.plan.isStream;
  }

  #firstsInLine(): Incoming[] {
    const firsts = this.unseen().filter((each) => this.#order.firstInLineWith(each) === each);
    return firsts.map((each) => this.decoder.read(each));
  }

  /** Stops keep a message at `maxReturns`, so only closes and crashes take one past that. */
  #warnNearLimit(messages: readonly Incoming[]): void {
    const { settings, runtime, prefetch } = this.control;
    if (prefetch.automatic || settings.prefetch === 0) return;
    const near = messages.filter(
      (each) => this.#brokerRedelivers(each) && !this.#canRelease(each, settings.maxReturns + 1),
    );
    if (near.length === 0) return;
    const problem = `A close gives back ${near.length} unseen messages that have been given back before. Their queue counts each return, and drops them at its delivery limit. Use prefetch: 'auto' or 0.`;
    runtime.report(new JmsError(problem, { code: 'NEAR_DELIVERY_LIMIT', destination: this.request.destination }));
  }

  #canRelease(incoming: Incoming, maxReturns = this.control.settings.maxReturns): boolean {
    const annotation = (key: string) => annotationOf(incoming.delivery, key);
    return this.#brokerRedelivers(incoming) && !returnCouldDrop(this.dialect.traits, maxReturns, annotation);
  }

  #awaitCheck(incoming: Incoming, check: Promise<unknown>): void {
    const checked = check.then(() => {
      this.checks.delete(checked);
      if (incoming.stage === 'checking') {
        this.ledger.update(incoming, 'buffered');
        this.#order.add(incoming);
        this.#order.left(incoming);
      }
      this.control.ledgerChanged('checked');
    });
    this.checks.add(checked);
  }

  /** Keeps the place of a message that is to come again, where others could pass it. */
  #expect(incoming: Incoming): void {
    const { held, credit, closing } = this.control;
    // A plain consumer has an order to keep only after a drain, and only where the broker does not keep it.
    const drained = held && credit === 0 && incoming.delivery.link.open && this.dialect.traits.overtakesReturns;
    if (closing || (this.#order.scope === 'arrival' && !drained)) return;
    // Nothing waits for one that cannot be read. One that is too large could not even be recognized from its beginning.
    if (incoming.unreadable || incoming.delivery.bytes === undefined) return;
    this.#order.expect(incoming, this.ledger.open.size);
    this.#recall.returned();
  }
}
