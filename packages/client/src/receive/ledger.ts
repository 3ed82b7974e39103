import { Chain, type Place } from '@rhea-jms/flow';
import type { DeliveryState } from '../amqp/outcomes';
import type { Delivery, ReceivingLink } from '../amqp/receiving-link';
import type { Dialect, SourceRequest } from '../brokers/dialect';
import { FailureCounts } from '../connection/failure-counts';
import type { MessageContent } from '../message/content';
import { describeDestination } from '../message/destination';
import type { JmsError, MessageFormatError, MessageIdentity } from '../message/errors';
import type { Checked } from '../send/schema';
import type { CreditControl } from './credit-control';

/**
 * Where a delivery is. One that an asynchronous schema is `checking` has not been seen, and counts as buffered. One that
 * is `setAside` still backs off, but has given up its lane and its share of the credit.
 */
export type Stage = 'buffered' | 'checking' | 'inUse' | 'backingOff' | 'setAside' | 'done';

/** What an application may say of a message in place of acknowledging it. */
export type Choice = 'retry' | 'release' | 'reject';

const MAX_ID_CHARS = 200;

/** What the broker is told of a delivery. */
export type Settlement = 'accepted' | 'failed' | 'released' | 'rejected';

/** `stale`: the broker had already taken it back. `requeued`: a new record has taken its place in the buffer. */
export type Outcome = Settlement | 'stale' | 'requeued';

/** What becomes of messages that the application itself gives up or gives back. */
export interface Failures {
  readonly hasDeadLetter: boolean;
  /** Where a dead letter is copied, the promise resolves when the first try at that has ended. */
  reject(incoming: Incoming, error: unknown): Promise<void> | undefined;
  /** Takes over those whose attempts are spent or that are to wait on the broker, and gives the others. */
  returned(messages: readonly Incoming[], how: string): Incoming[];
}

/** What can be asked of a delivery's source by those who decide its outcome. */
export interface Origin {
  readonly request: SourceRequest;
  readonly dialect: Dialect;
  readonly control: CreditControl;
  readonly retry: Failures;
  readonly decoder: { decode(incoming: Incoming): void };
  /** A stream keeps its messages, and never redelivers. */
  readonly isStream: boolean;
  report(error: JmsError): void;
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
  /** What the pool's `groupBy` threw, which fails the message in place of its listener. */
  groupingFailure: { readonly error: unknown } | undefined = undefined;
  /** It was in a batch that failed. */
  inFailedBatch = false;
  /** Set by decoding and screening, as are the next six. */
  isRead = false;
  unreadable: MessageFormatError | undefined = undefined;
  checked: Checked | undefined = undefined;
  /** From 1. Only failures raise it. */
  attempt = 1;
  redelivered = false;
  /** How many of its deliveries the broker holds against it. */
  spentOnBroker = 0;
  /** Whether it is known to have failed on this connection, and so not to have killed a process. */
  failedHere = false;
  choice: Choice | undefined = undefined;
  /** Set when a copy is sent to take its place. */
  replacedBy: 'retried' | 'deadLettered' | undefined = undefined;
  /** Its listener has run out of time, and has no more say. */
  timedOut = false;
  /** Whether a `messages()` loop has it. */
  inLoop = false;
  inLedger: Place<Incoming> | undefined = undefined;
  /** In a transacted pool, its lane's acknowledger has it too. */
  withAcknowledgers: Place<Incoming>[] | undefined = undefined;
  #key: string | undefined = undefined;
  #content: MessageContent | undefined = undefined;

  constructor(origin: Origin, delivery: Delivery, arrivedAt: number, position: number, localFailures: number) {
    this.origin = origin;
    this.delivery = delivery;
    this.arrivedAt = arrivedAt;
    this.position = this.firstPosition = position;
    this.localFailures = localFailures;
  }

  /** Decoded on demand, since a record has none before it is read, or once a listener has finished with it. */
  get content(): MessageContent {
    if (this.#content === undefined) this.origin.decoder.decode(this);
    return this.#content as MessageContent;
  }

  set content(content: MessageContent | undefined) {
    this.#content = content;
  }

  /** The same for every delivery of one message. */
  get key(): string {
    this.#key ??= FailureCounts.keyOf(this.delivery.link.reply.address ?? '', this.delivery.head);
    return this.#key;
  }

  /** For an error about it. */
  get identity(): MessageIdentity {
    return { messageId: this.content.messageId, destination: this.origin.request.destination };
  }

  /** Begins a sentence about it. */
  get label(): string {
    const id = this.content.messageId?.slice(0, MAX_ID_CHARS);
    const which = id === undefined ? 'A message' : `The message ${JSON.stringify(id)}`;
    return `${which} from ${describeDestination(this.origin.request.destination)}`;
  }

  /** A new record for the next try of the same delivery. */
  again(failed: boolean): Incoming {
    const { origin, delivery, arrivedAt, position, localFailures, firstPosition, cameBack, group, attempt } = this;
    const again = new Incoming(origin, delivery, arrivedAt, position, localFailures + (failed ? 1 : 0));
    const { groupingFailure, inFailedBatch } = this;
    return Object.assign(again, { firstPosition, cameBack, group, attempt, groupingFailure, inFailedBatch });
  }

  /** Whether it might fail a batch, and so must be a batch by itself. */
  get goesAlone(): boolean {
    return this.inFailedBatch || this.attempt > 1 || this.groupingFailure !== undefined;
  }
}

export function isUnseen({ stage }: Incoming): boolean {
  return stage === 'buffered' || stage === 'checking';
}

/** The deliveries of one source. Every count is kept here, by one rule that is applied at each change of a record. */
export class Ledger {
  /** Those that are not yet both done and settled, in the order in which they were entered. */
  readonly open = new Chain<Incoming>();
  readonly totals = {
    received: 0,
    delivered: 0,
    accepted: 0,
    failed: 0,
    released: 0,
    rejected: 0,
    retried: 0,
    deadLettered: 0,
  };
  buffered = 0;
  inUse = 0;
  backingOff = 0;
  setAside = 0;
  /** Handed over on the present link, with no outcome yet. */
  unsettled = 0;
  link: ReceivingLink | undefined;

  /** Those that take up a lane. */
  get busy(): number {
    return this.inUse + this.backingOff;
  }

  enter(incoming: Incoming): void {
    incoming.inLedger = this.open.add(incoming);
    this.#count(incoming, 1);
  }

  update(incoming: Incoming, stage: Stage, outcome = incoming.outcome): void {
    this.#count(incoming, -1);
    incoming.stage = stage;
    incoming.outcome = outcome;
    this.#count(incoming, 1);
    if (stage === 'done' && outcome !== undefined) this.open.remove(incoming.inLedger);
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
    if (stage === 'inUse') this.inUse += by;
    else if (stage === 'backingOff') this.backingOff += by;
    else if (stage === 'setAside') this.setAside += by;
  }
}
