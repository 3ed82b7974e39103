import { Chain } from '@rhea-jms/flow';
import type { ReceivingLink } from '../amqp/receiving-link';
import { type GroupHold, MessageBuffer } from './buffer';
import type { Incoming, Stage } from './incoming';
import type { Prefetch } from './prefetch';

export function isBuffered({ stage }: Incoming): boolean {
  return stage === 'buffered' || stage === 'checking';
}

/** The deliveries of one receiver. The buffer and every count follow from the stage of each, by the rules here. */
export class Ledger {
  readonly buffer = new MessageBuffer<Incoming>();
  readonly totals = {
    received: 0,
    delivered: 0,
    acknowledged: 0,
    failed: 0,
    released: 0,
    rejected: 0,
    retried: 0,
    deadLettered: 0,
  };
  /** Whether listeners run side by side, as in a pool, so that a group must wait while one has its message. */
  concurrent = false;
  /** Whether all messages wait for one that has failed. */
  serial = false;
  buffered = 0;
  inUse = 0;
  waiting = 0;
  parked = 0;
  /** Out of the buffer on the present link, with no outcome yet. */
  unsettled = 0;
  link: ReceivingLink | undefined;
  /** Those that are not yet both settled and out of use. */
  readonly #open = new Chain<Incoming>();
  readonly #prefetch: Prefetch;
  readonly #changed: (event: 'freed' | 'requeued' | 'settled') => void;

  constructor(prefetch: Prefetch, changed: (event: 'freed' | 'requeued' | 'settled') => void) {
    this.#prefetch = prefetch;
    this.#changed = changed;
  }

  get size(): number {
    return this.#open.size;
  }

  /** Those that take up a lane and credit. Failed ones make room for others, for as long as memory allows. */
  get busy(): number {
    if (this.waiting + this.parked === 0) return this.inUse;
    const inTheWay = this.serial ? this.waiting : 0;
    return this.inUse + inTheWay + Math.max(0, this.waiting + this.parked - inTheWay - this.#prefetch.maxSetAside);
  }

  /** What it shares with the messages that must stay in order with it. In a serial pool, that is all of them. */
  lineOf({ group }: Incoming): string | undefined {
    return this.serial && this.concurrent ? '' : group;
  }

  /** Whether later messages were promised not to pass it. */
  isOrdered(incoming: Incoming): boolean {
    return this.lineOf(incoming) !== undefined;
  }

  /** The open deliveries that match, in their order. */
  select(matches: (incoming: Incoming) => boolean): Incoming[] {
    return this.#open
      .toArray()
      .filter(matches)
      .sort((one, other) => one.position - other.position);
  }

  enter(incoming: Incoming): void {
    incoming.inLedger = this.#open.add(incoming);
    this.#count(incoming, 1);
    this.buffer.add(incoming);
  }

  handOver(incoming: Incoming): void {
    this.#update(incoming, 'handedOver', 1);
    incoming.handedOverAt = Date.now();
    incoming.overdue = false;
    this.totals.delivered++;
  }

  /** The application is no longer busy with it, though it may have no outcome yet. */
  done(incoming: Incoming): void {
    const { stage } = incoming;
    this.#update(incoming, stage === 'due' ? 'buffered' : stage, -1);
    if (stage === 'due') this.#changed('requeued');
    this.#changed('freed');
  }

  /** Takes it out of the buffer, or out of the application's hands, until `requeue` or `settled`. */
  suspend(incoming: Incoming, stage: 'checking' | 'waiting' | 'parked', isBarrier = false): void {
    this.#update(incoming, stage, 0, stage === 'waiting' && (isBarrier || this.serial));
    if (stage !== 'checking') this.#changed('freed');
  }

  /** Gives it its old place in the buffer. */
  requeue(incoming: Incoming): void {
    if (incoming.stage !== 'checking') incoming.forgetContent();
    if (this.concurrent && incoming.uses > 0) return this.#update(incoming, 'due', 0);
    this.#update(incoming, 'buffered', 0);
    this.#changed('requeued');
  }

  settled(incoming: Incoming): void {
    const { stage } = incoming;
    this.#update(incoming, 'settled', 0);
    if (stage !== 'buffered' && stage !== 'checking') this.#changed('settled');
    if (stage === 'waiting' || stage === 'parked') this.#changed('freed');
  }

  /** Keeps those that must follow this message waiting, until the function that it gives is called. */
  holdFollowers({ group }: Incoming): () => void {
    const barriers = this.serial && this.concurrent ? 1 : 0;
    this.buffer.hold(group, 'waiting', 1);
    this.buffer.barriers += barriers;
    return () => {
      this.buffer.hold(group, 'waiting', -1);
      this.buffer.barriers -= barriers;
      this.#changed('requeued');
    };
  }

  /** Deliveries of earlier links owe this one no outcome. */
  linkChanged(link: ReceivingLink | undefined): void {
    this.link = link;
    this.unsettled = 0;
  }

  #update(incoming: Incoming, stage: Stage, uses: number, isBarrier = false): void {
    const { buffer } = this;
    const { group } = incoming;
    const held = this.#holdOf(incoming);
    this.#count(incoming, -1);
    incoming.stage = stage;
    incoming.uses += uses;
    incoming.isBarrier = isBarrier || (incoming.isBarrier && stage === 'waiting');
    this.#count(incoming, 1);
    // The new hold comes first and the old one goes last, so that the group is never free between them.
    const holds = this.#holdOf(incoming);
    if (holds && holds !== held) buffer.hold(group, holds, 1);
    if (stage === 'buffered' && !incoming.inBuffer) buffer.add(incoming);
    else if (stage !== 'buffered' && incoming.inBuffer) buffer.remove(incoming);
    if (held && holds !== held) buffer.hold(group, held, -1);
    if (stage === 'settled' && incoming.uses === 0) this.#open.remove(incoming.inLedger);
  }

  #holdOf({ group, stage, uses, unreadable }: Incoming): GroupHold | undefined {
    // No listener will get a message that cannot be read, so it has no turn for others to wait for.
    if (group === undefined || unreadable) return undefined;
    if (stage === 'waiting' || stage === 'parked') return 'waiting';
    return stage === 'checking' || (this.concurrent && uses > 0) ? 'running' : undefined;
  }

  #count(incoming: Incoming, by: 1 | -1): void {
    const { stage, uses, delivery } = incoming;
    if (isBuffered(incoming)) this.buffered += by;
    else if (stage !== 'settled' && delivery.link === this.link) this.unsettled += by;
    if (uses > 0) this.inUse += by;
    else if (stage === 'waiting') this.waiting += by;
    else if (stage === 'parked') this.parked += by;
    if (incoming.isBarrier) this.buffer.barriers += by;
  }
}
