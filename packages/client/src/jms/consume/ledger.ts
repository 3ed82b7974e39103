import type { DeliveryState } from '../../amqp/outcomes';
import type { Delivery, ReceivingLink } from '../../amqp/receiving-link';
import type { Dialect, SourceRequest } from '../../dialect/dialect';
import type { MessageContent } from '../../message/content';
import type { MessageFormatError } from '../../message/errors';
import { FailureCounts } from '../failure-counts';
import type { Checked } from '../schema';
import type { CreditControl } from './credit-control';

/** Where a delivery is. One that an asynchronous schema is `checking` has not been seen, and counts as buffered. */
export type Stage = 'buffered' | 'checking' | 'inUse' | 'backingOff' | 'done';

/** What the broker is told of a delivery. */
export type Settlement = 'accepted' | 'failed' | 'released' | 'rejected';

/** `stale`: the broker had already taken it back. `requeued`: a new record has taken its place in the buffer. */
export type Outcome = Settlement | 'stale' | 'requeued';

/** What can be asked of a delivery's source by those who decide its outcome. */
export interface Origin {
  readonly request: SourceRequest;
  readonly dialect: Dialect;
  readonly control: CreditControl;
  /** Whether the broker will deliver the message again, whatever it is told now. */
  isStale(incoming: Incoming): boolean;
  /** Only the first outcome of a delivery counts. */
  settle(incoming: Incoming, outcome: Settlement, state?: DeliveryState): void;
  /** Has the messages come again: from the broker, or from the buffer where the broker would not send them. */
  giveBack(messages: readonly Incoming[], outcome: 'failed' | 'released'): void;
  /** Puts the messages back in the buffer, and tells the broker nothing. */
  requeue(messages: readonly Incoming[], failed: boolean): void;
  /** Gives back those of these that are unseen and may go. Only with no credit, or they come straight back. */
  returnUnseen(messages: readonly Incoming[]): void;
  /**
   * Stops delivery and takes the credit away. The function that it gives waits until that is done, gives back `seen`
   * as failed and behind them the buffer, and lets delivery go on.
   */
  holdForReturn(): (seen: readonly Incoming[]) => Promise<void>;
}

/** The one record of a delivery. Only the ledger changes its `stage` and `outcome`. */
export class Incoming {
  readonly origin: Origin;
  readonly delivery: Delivery;
  readonly arrivedAt: number;
  /** Failures that the broker has not been told of. */
  readonly localFailures: number;
  stage: Stage = 'buffered';
  outcome: Outcome | undefined = undefined;
  /** The buffer hands over the lowest position first. */
  position: number;
  /** Its position when it first came. This differs from `position` only outside a pool. */
  firstPosition: number;
  /** Whether it is known to have been here before. */
  cameBack = false;
  /** Set in a pool, which runs the messages of a group one after another. */
  group: string | undefined = undefined;
  /** Set by screening, as are the next four. */
  content!: MessageContent;
  unreadable: MessageFormatError | undefined = undefined;
  checked: Checked | undefined = undefined;
  /** From 1. Only failures raise it. */
  attempt = 1;
  redelivered = false;
  /** Whether a `messages()` loop has it. */
  inLoop = false;
  #key: string | undefined = undefined;

  constructor(origin: Origin, delivery: Delivery, arrivedAt: number, position: number, localFailures: number) {
    this.origin = origin;
    this.delivery = delivery;
    this.arrivedAt = arrivedAt;
    this.position = this.firstPosition = position;
    this.localFailures = localFailures;
  }

  /** The same for every delivery of one message. Only for one that could be read. */
  get key(): string {
    this.#key ??= FailureCounts.keyOf(this.delivery.link.reply.address ?? '', this.delivery.bytes as Buffer);
    return this.#key;
  }

  /** A new record for the next try of the same delivery. */
  again(failed: boolean): Incoming {
    const { origin, delivery, arrivedAt, position, localFailures, firstPosition, cameBack, group, attempt } = this;
    const again = new Incoming(origin, delivery, arrivedAt, position, localFailures + (failed ? 1 : 0));
    return Object.assign(again, { firstPosition, cameBack, group, attempt });
  }

  /** 0 for never. */
  get expiration(): number {
    const { absoluteExpiryTime, timeToLiveMs } = this.content;
    if (absoluteExpiryTime && this.origin.dialect.hasShedExpiry(this.content)) return 0;
    return absoluteExpiryTime ?? (timeToLiveMs ? this.arrivedAt + timeToLiveMs : 0);
  }
}

export function isUnseen({ stage }: Incoming): boolean {
  return stage === 'buffered' || stage === 'checking';
}

/** The deliveries of one source. Every count is kept here, by one rule that is applied at each change of a record. */
export class Ledger {
  /** Those that are not yet both done and settled, in the order in which they were entered. */
  readonly open = new Set<Incoming>();
  readonly totals = { received: 0, delivered: 0, accepted: 0, failed: 0, released: 0, rejected: 0 };
  buffered = 0;
  /** In use or backing off. */
  busy = 0;
  backingOff = 0;
  /** Handed over on the present link, with no outcome yet. */
  unsettled = 0;
  link: ReceivingLink | undefined;

  enter(incoming: Incoming): void {
    this.open.add(incoming);
    this.#count(incoming, 1);
  }

  update(incoming: Incoming, stage: Stage, outcome = incoming.outcome): void {
    this.#count(incoming, -1);
    incoming.stage = stage;
    incoming.outcome = outcome;
    this.#count(incoming, 1);
    if (stage === 'done' && outcome !== undefined) this.open.delete(incoming);
  }

  /** Deliveries of earlier links owe this one no outcome. */
  linkChanged(link: ReceivingLink | undefined): void {
    this.link = link;
    this.unsettled = 0;
  }

  #count(incoming: Incoming, by: 1 | -1): void {
    const { stage, outcome, delivery } = incoming;
    if (isUnseen(incoming)) this.buffered += by;
    else if (outcome === undefined && delivery.link === this.link) this.unsettled += by;
    if (stage === 'inUse' || stage === 'backingOff') this.busy += by;
    if (stage === 'backingOff') this.backingOff += by;
  }
}
