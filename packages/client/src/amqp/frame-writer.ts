import type { Duplex } from 'node:stream';
import { traceFrames, tracing } from './frame-trace';
import type { DeliveryState } from './outcomes';
import { FRAME_HEADER_BYTES, Type } from './performatives';

const SLAB_BYTES = 64 * 1024;
/** A larger payload is written to the socket without being copied. */
const MAX_COPIED_BYTES = 8 * 1024;
/** Sends wait while this many bytes have not been written to the socket. */
const CONGESTION_BYTES = 2 * 2 ** 20;
/** Enough for the header and fields of any frame written here, its delivery state aside. */
export const FRAME_OVERHEAD_BYTES = 64;

export interface SessionWindows {
  readonly channel: number;
  readonly nextIncomingId: number;
  readonly nextOutgoingId: number;
}

export interface LinkFlow {
  readonly handle: number;
  readonly deliveryCount: number;
  readonly credit: number;
  readonly drain: boolean;
}

/** Link credit bounds what arrives, so the session's windows never shut. */
export const SESSION_WINDOW = 2 ** 31 - 1;

/** Writes the frames that every message causes, and gathers a tick's frames into one socket write. */
export class FrameWriter {
  readonly #socket: Duplex;
  readonly #traceLabel: string;
  readonly #onRelief: () => void;
  #slab = Buffer.allocUnsafeSlow(SLAB_BYTES);
  #sliceStart = 0;
  #at = 0;
  #slices: Uint8Array[] = [];
  #slicedBytes = 0;
  #flushDue = false;
  #lateFlushDue = false;
  #reliefAwaited = false;
  /** Outcomes that no flush may carry before the end of this turn of the event loop. */
  readonly #withheld: { release(): void }[] = [];
  #frameStart = 0;
  // The disposition that was written last, while its range can still grow.
  #rangeState: DeliveryState | undefined;
  #rangeChannel = 0;
  #rangeNext = 0;
  #rangeLastAt = 0;

  constructor(socket: Duplex, traceLabel: string, onRelief: () => void) {
    this.#socket = socket;
    this.#traceLabel = traceLabel;
    this.#onRelief = onRelief;
    socket.on('drain', () => this.#relieve());
  }

  /** If this returns `true`, `onRelief` is called when there is room again. */
  congested(): boolean {
    const unwritten = this.#socket.writableLength + this.#slicedBytes + this.#at - this.#sliceStart;
    if (unwritten < CONGESTION_BYTES) return false;
    this.#reliefAwaited = true;
    return true;
  }

  /** A whole frame that someone else encoded. */
  frame(bytes: Buffer): void {
    // It may end their link.
    this.#releaseWithheld();
    this.#reserve(0);
    this.#append(bytes);
  }

  releaseLater(outcome: { release(): void }): void {
    this.#withheld.push(outcome);
    this.#flushAtEndOfTurn();
  }

  transfer(
    channel: number,
    handle: number,
    id: number,
    settled: boolean,
    more: boolean,
    state: DeliveryState | undefined,
    payload: Uint8Array,
    restOfPayload?: Uint8Array,
  ): void {
    this.#begin(channel, Type.transfer, state === undefined ? 6 : 8, state?.length ?? 0);
    this.#uint(handle);
    this.#uint(id);
    // The delivery id serves as the tag.
    this.#slab[this.#at++] = 0xa0;
    this.#slab[this.#at++] = 4;
    this.#int32(id);
    this.#slab[this.#at++] = 0x43;
    this.#flag(settled);
    this.#flag(more);
    if (state !== undefined) {
      this.#slab[this.#at++] = 0x40;
      this.#copy(state);
    }
    this.#finish(payload.length + (restOfPayload?.length ?? 0));
    this.#append(payload);
    if (restOfPayload !== undefined) this.#append(restOfPayload);
  }

  disposition(channel: number, id: number, state: DeliveryState): void {
    if (state === this.#rangeState && id === this.#rangeNext && channel === this.#rangeChannel) {
      this.#patch32(this.#rangeLastAt, id);
    } else {
      this.#begin(channel, Type.disposition, 5, state.length, false);
      this.#flag(true);
      this.#uint(id);
      this.#rangeLastAt = this.#at + 1;
      this.#uint(id);
      this.#flag(true);
      this.#copy(state);
      this.#finish(0);
      this.#rangeState = state;
      this.#rangeChannel = channel;
    }
    // This does not wrap at 2^32, so a range never spans the point where ids wrap.
    this.#rangeNext = id + 1;
  }

  /** Settles sends that the broker has given an outcome and left unsettled. */
  settleSent(channel: number, first: number, last: number): void {
    this.#begin(channel, Type.disposition, 4, 0);
    this.#flag(false);
    this.#uint(first);
    this.#uint(last);
    this.#flag(true);
    this.#finish(0);
  }

  flow(session: SessionWindows, link: LinkFlow | undefined): void {
    this.#begin(session.channel, Type.flow, link === undefined ? 4 : 9, 0);
    this.#uint(session.nextIncomingId);
    this.#uint(SESSION_WINDOW);
    this.#uint(session.nextOutgoingId);
    this.#uint(SESSION_WINDOW);
    if (link !== undefined) {
      this.#uint(link.handle);
      this.#uint(link.deliveryCount);
      this.#uint(link.credit);
      this.#slab[this.#at++] = 0x40;
      this.#flag(link.drain);
    }
    this.#finish(0);
  }

  flush(): void {
    this.#slice();
    const slices = this.#slices;
    if (slices.length === 0) return;
    this.#slices = [];
    this.#slicedBytes = 0;
    const socket = this.#socket;
    if (!socket.writable) return;
    if (tracing()) traceFrames(`${this.#traceLabel} ->`, Buffer.concat(slices));
    if (slices.length > 1) socket.cork();
    for (const slice of slices) socket.write(slice);
    if (slices.length > 1) socket.uncork();
    if (this.#reliefAwaited && !socket.writableNeedDrain) setImmediate(() => this.#relieve());
  }

  #relieve(): void {
    if (!this.#reliefAwaited) return;
    this.#reliefAwaited = false;
    this.#onRelief();
  }

  readonly #flushTick = (): void => {
    this.#flushDue = false;
    this.flush();
  };

  readonly #flushTurn = (): void => {
    this.#releaseWithheld();
    this.#lateFlushDue = false;
    this.flush();
  };

  #flushAtEndOfTurn(): void {
    if (!this.#lateFlushDue) setImmediate(this.#flushTurn);
    this.#lateFlushDue = true;
  }

  #releaseWithheld(): void {
    for (const outcome of this.#withheld.splice(0)) outcome.release();
  }

  /** Nothing waits for an outcome, so those of one turn of the event loop go in one write. */
  #reserve(bytes: number, isUrgent = true): void {
    this.#rangeState = undefined;
    if (isUrgent && !this.#flushDue) {
      this.#flushDue = true;
      process.nextTick(this.#flushTick);
    } else if (!this.#flushDue) this.#flushAtEndOfTurn();
    if (this.#at + bytes <= this.#slab.length) return;
    this.#slice();
    this.#slab = Buffer.allocUnsafeSlow(Math.max(SLAB_BYTES, bytes));
    this.#sliceStart = this.#at = 0;
  }

  #slice(): void {
    this.#rangeState = undefined;
    if (this.#at === this.#sliceStart) return;
    this.#slices.push(this.#slab.subarray(this.#sliceStart, this.#at));
    this.#slicedBytes += this.#at - this.#sliceStart;
    this.#sliceStart = this.#at;
  }

  #append(bytes: Uint8Array): void {
    if (bytes.length <= MAX_COPIED_BYTES) {
      this.#reserve(bytes.length);
      this.#copy(bytes);
    } else {
      this.#slice();
      this.#slices.push(bytes);
      this.#slicedBytes += bytes.length;
    }
  }

  #begin(channel: number, type: number, fieldCount: number, stateBytes: number, isUrgent = true): void {
    this.#reserve(FRAME_OVERHEAD_BYTES + stateBytes, isUrgent);
    this.#frameStart = this.#at;
    this.#at += 4;
    this.#int32(0x0200_0000 | channel);
    this.#int32(0x0053_00d0 | (type << 8));
    this.#at += 4;
    this.#int32(fieldCount);
  }

  #finish(payloadBytes: number): void {
    const listSizeAt = this.#frameStart + FRAME_HEADER_BYTES + 4;
    this.#patch32(this.#frameStart, this.#at - this.#frameStart + payloadBytes);
    this.#patch32(listSizeAt, this.#at - listSizeAt - 4);
  }

  #copy(bytes: Uint8Array): void {
    this.#slab.set(bytes, this.#at);
    this.#at += bytes.length;
  }

  #flag(value: boolean): void {
    this.#slab[this.#at++] = value ? 0x41 : 0x42;
  }

  #uint(value: number): void {
    this.#slab[this.#at++] = 0x70;
    this.#int32(value);
  }

  #int32(value: number): void {
    this.#patch32(this.#at, value);
    this.#at += 4;
  }

  #patch32(at: number, value: number): void {
    const slab = this.#slab;
    slab[at] = value >>> 24;
    slab[at + 1] = value >>> 16;
    slab[at + 2] = value >>> 8;
    slab[at + 3] = value;
  }
}
