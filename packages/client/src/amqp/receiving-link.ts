import type { LinkSpec } from '../brokers/link-spec';
import { copyOf } from '../codec/byte-reader';
import { Link, type PeerFlow } from './link';
import { type DeliveryState, released } from './outcomes';
import { PartialDelivery } from './partial-delivery';
import { protocolError } from './performatives';
import type { AmqpSession } from './session';

/** Brokers send a little more than their credit just after it is lowered. More than this would put memory at risk. */
const MAX_CREDIT_OVERRUN = 1024;
/** A grant this large is written at once, so that the broker sends more while we work through the buffer. */
const URGENT_CREDIT = 32;

/** The largest message size that a broker with a delivery limit can be configured to accept. */
const MAX_KEPT_BYTES = 512 * 2 ** 20;

/** One delivery of a message on one link. */
export class Delivery {
  readonly link: ReceivingLink;
  readonly id: number;
  /** Absent when the message is over the size limit. */
  readonly bytes: Buffer | undefined;
  /** The same as `bytes`, or the first bytes of a message that is over the limit. */
  readonly head: Buffer;
  /** Whether the broker waits for an outcome. */
  unsettled: boolean;
  /** Whether the broker has released the message itself, as it does after a consumer timeout. */
  takenBack = false;
  #withholds = false;
  #withheld: DeliveryState | undefined = undefined;

  constructor(link: ReceivingLink, id: number, head: Buffer, whole: boolean, unsettled: boolean) {
    this.link = link;
    this.id = id;
    this.bytes = whole ? head : undefined;
    this.head = head;
    this.unsettled = unsettled;
  }

  /** Whether the broker has taken the message back, so that no outcome can reach it. */
  get stale(): boolean {
    return this.unsettled && (this.takenBack || !this.link.open);
  }

  /** Returns `false` if the delivery is stale. */
  settle(state: DeliveryState): boolean {
    if (!this.unsettled) return true;
    if (this.stale) return false;
    this.unsettled = false;
    this.#withheld = state;
    if (!this.#withholds) this.release();
    return true;
  }

  /** Keeps its outcome off the wire until `release`, or the end of this turn of the event loop. */
  withhold(): void {
    this.#withholds = true;
    this.link.session.writer.releaseLater(this);
  }

  release(): void {
    const { session } = this.link;
    if (this.#withheld) session.writer.disposition(session.channel, this.id, this.#withheld);
    this.#withholds = false;
    this.#withheld = undefined;
  }

  /** RabbitMQ sends nothing more on a link until we have settled every message that it took back. */
  takeBack(settled: boolean): void {
    const { session } = this.link;
    this.takenBack = true;
    if (!settled) session.writer.disposition(session.channel, this.id, released);
  }
}

export interface DeliverySink {
  delivered(delivery: Delivery): void;
  /** The broker used up credit without a message, or answered a drain. */
  flowed(spent: number, answered: boolean): void;
  /** The broker has taken back the deliveries with these ids, of which some may be other links'. */
  takenBack?(first: number, last: number, settled: boolean): void;
  /** Whether a message that begins with `head` must be kept whole although it is over the size limit. */
  mustKeep?(head: Buffer): boolean;
}

export class ReceivingLink extends Link {
  /** Set this before the first grant. */
  sink: DeliverySink | undefined;
  readonly #maxMessageBytes: number;
  /** The delivery count at which the newest grant runs out. */
  #creditEnd: number | undefined;
  /** How many messages our grants have allowed, including grants that were later withdrawn. */
  #allowed = 0;
  #draining = false;
  #partial: PartialDelivery | undefined;

  constructor(session: AmqpSession, spec: LinkSpec, maxMessageBytes: number) {
    super(session, spec, true);
    this.#maxMessageBytes = maxMessageBytes;
  }

  flow(credit: number, drain: boolean): void {
    if (!this.open) return;
    const { session, handle, deliveryCount } = this;
    const added = (deliveryCount + credit - (this.#creditEnd ?? deliveryCount)) | 0;
    this.#creditEnd = (deliveryCount + credit) >>> 0;
    this.#allowed = Math.max(this.#allowed, credit);
    this.#draining = drain;
    session.writer.flow(session, { handle, deliveryCount, credit, drain });
    if (added >= URGENT_CREDIT && !drain) session.writer.flush();
  }

  peerFlowed({ deliveryCount, credit, drain, echo }: PeerFlow): void {
    if (!this.open) return;
    if (drain) {
      const ahead = deliveryCount < 0 ? 0 : (deliveryCount - this.deliveryCount) | 0;
      const spent = Math.max(0, ahead - (this.#partial === undefined ? 0 : 1));
      this.deliveryCount = (this.deliveryCount + spent) >>> 0;
      this.sink?.flowed(spent, credit <= 0);
    } else if (echo) {
      this.flow(Math.max(0, ((this.#creditEnd ?? this.deliveryCount) - this.deliveryCount) | 0), this.#draining);
    }
  }

  /** `id` is -1 where a frame leaves it out. `payload` is valid only during the call. */
  transferred(id: number, settled: boolean, more: boolean, aborted: boolean, payload: Buffer): void {
    // The broker requeues whatever arrives after our detach.
    if (!this.open) return;
    if (this.#partial === undefined) {
      if (id < 0) throw protocolError('a delivery has no id');
      if (!more && !aborted && payload.length <= this.#maxMessageBytes)
        return this.#complete(id, settled, copyOf(payload, 0, payload.length), true);
      const maxBytes = this.sink?.mustKeep?.(payload)
        ? Math.max(MAX_KEPT_BYTES, this.#maxMessageBytes)
        : this.#maxMessageBytes;
      this.#partial = new PartialDelivery(id, maxBytes);
    }
    const partial = this.#partial;
    partial.settled ||= settled;
    partial.add(payload);
    if (more && !aborted) return;
    this.#partial = undefined;
    if (!aborted) return this.#complete(partial.id, partial.settled, partial.bytes(), partial.whole);
    this.#count();
    this.sink?.flowed(1, false);
  }

  #complete(id: number, settled: boolean, head: Buffer, whole: boolean): void {
    this.#count();
    this.sink?.delivered(new Delivery(this, id, head, whole, !settled));
  }

  #count(): void {
    if (--this.#allowed < -MAX_CREDIT_OVERRUN) throw protocolError('messages keep coming with no credit');
    this.deliveryCount = (this.deliveryCount + 1) >>> 0;
  }
}
