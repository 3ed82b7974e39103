import { Fifo } from '@rhea-jms/flow';
import { type Payload, SplitPayload } from '../codec/payload';
import { FRAME_OVERHEAD_BYTES, type FrameWriter } from './frame-writer';
import type { Link } from './link';
import type { DeliveryState, Outcome } from './outcomes';

export interface OutcomeListener {
  /** The link that carried the message; set by `send`. */
  sentOn: Link | undefined;
  settled(outcome: Outcome): void;
}

interface Unfinished {
  readonly link: Link;
  readonly id: number;
  readonly state: DeliveryState | undefined;
  readonly settled: boolean;
  /** What is left of the message: `head`, and then `body`. */
  head: Uint8Array;
  body: Uint8Array;
}

const NOTHING = new Uint8Array(0);

/** A session's sends: their ids, the broker's window, frames, and who waits for which outcome. */
export class OutgoingTransfers {
  nextTransferId = 0;
  /**
   * Whether the broker has closed the session window. A window that our own sends have filled does not count, since it
   * reopens by itself.
   */
  blocked = false;
  readonly #writer: FrameWriter;
  readonly #channel: number;
  readonly #maxFrameBytes: number;
  /** One entry for each delivery id, from the oldest that awaits an outcome to the newest that was sent. */
  readonly #awaited = new Fifo<OutcomeListener | undefined>();
  #nextDeliveryId = 0;
  #window = 0;
  /** A message that was only partly sent when the window closed. */
  #unfinished: Unfinished | undefined;

  constructor(writer: FrameWriter, channel: number, maxFrameBytes: number) {
    this.#writer = writer;
    this.#channel = channel;
    this.#maxFrameBytes = maxFrameBytes;
  }

  get obstacle(): 'window' | 'socket' | undefined {
    if (this.#window <= 0) return 'window';
    return this.#writer.congested() ? 'socket' : undefined;
  }

  send(link: Link, bytes: Payload, state: DeliveryState | undefined, listener: OutcomeListener | undefined): number {
    const id = this.#nextDeliveryId;
    this.#nextDeliveryId = (id + 1) >>> 0;
    const settled = listener === undefined;
    if (!settled) listener.sentOn = link;
    if (!settled || this.#awaited.size > 0) this.#awaited.push(listener);
    const split = bytes instanceof SplitPayload;
    if (!split && bytes.length <= this.#room(state)) {
      this.#writer.transfer(this.#channel, link.handle, id, settled, false, state, bytes);
      this.#countFrame();
    } else {
      const [head, body] = split ? [bytes.head, bytes.body] : [bytes, NOTHING];
      this.#unfinished = { link, id, state, settled, head, body };
      this.#continue();
    }
    return id;
  }

  /** Returns whether the window was closed before this call. */
  windowMoved(nextIncomingId: number, incomingWindow: number): boolean {
    const wasShut = this.#window <= 0;
    this.blocked = incomingWindow === 0;
    this.#window = incomingWindow - Math.max(0, (this.nextTransferId - nextIncomingId) | 0);
    this.#continue();
    return wasShut;
  }

  peerSettled(first: number, last: number, outcome: Outcome): void {
    const span = (last - first) >>> 0;
    if (span < this.#awaited.size) {
      for (let offset = 0; offset <= span; offset++) this.#report((first + offset) >>> 0, outcome);
    } else {
      // Loop over our own ids, since the range could span billions.
      for (const id of this.#recentIds()) if ((id - first) >>> 0 <= span) this.#report(id, outcome);
    }
  }

  /** Stops waiting for one outcome, and returns its listener. */
  forget(id: number): OutcomeListener | undefined {
    const awaited = this.#awaited;
    const index = this.#indexOf(id);
    if (index >= awaited.size) return undefined;
    const listener = awaited.at(index);
    awaited.set(index, undefined);
    while (awaited.size > 0 && awaited.at(0) === undefined) awaited.shift();
    return listener;
  }

  forgetLink(link: Link): void {
    if (link.receiving) return;
    if (this.#unfinished?.link === link) this.#unfinished = undefined;
    for (const id of this.#recentIds()) if (this.#awaited.at(this.#indexOf(id))?.sentOn === link) this.forget(id);
  }

  #indexOf(id: number): number {
    return (id - this.#nextDeliveryId + this.#awaited.size) >>> 0;
  }

  #recentIds(): number[] {
    const { size } = this.#awaited;
    return Array.from({ length: size }, (_, index) => (this.#nextDeliveryId - size + index) >>> 0);
  }

  #report(id: number, outcome: Outcome): void {
    this.forget(id)?.settled(outcome);
  }

  #continue(): void {
    while (this.#unfinished !== undefined && this.#window > 0) {
      const { link, id, state, settled, head, body } = this.#unfinished;
      const room = this.#room(state);
      const more = head.length + body.length > room;
      const first = head.subarray(0, room);
      const second = body.subarray(0, room - first.length);
      this.#writer.transfer(this.#channel, link.handle, id, settled, more, state, first, second);
      this.#countFrame();
      if (more) Object.assign(this.#unfinished, { head: head.subarray(room), body: body.subarray(second.length) });
      else this.#unfinished = undefined;
    }
  }

  #room(state: DeliveryState | undefined): number {
    return this.#maxFrameBytes - FRAME_OVERHEAD_BYTES - (state?.length ?? 0);
  }

  #countFrame(): void {
    this.#window--;
    this.nextTransferId = (this.nextTransferId + 1) >>> 0;
  }
}
