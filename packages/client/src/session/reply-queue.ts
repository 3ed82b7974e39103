import { Deadline } from '../async/deadline';
import { closedError } from '../connection/runtime';
import type { TemporaryDestination } from '../connection/temporary';
import type { BodyFormat, Destination } from '../message/destination';
import { Reader, type ReaderEvents } from './reader';
import type { SessionCore } from './session-core';

/** A temporary queue and its reader. After a lost connection it comes back with another name. */
export class ReplyQueue {
  destination: (Destination & TemporaryDestination) | undefined;
  readonly #session: SessionCore;
  readonly #events: ReaderEvents;
  #reader: Reader | undefined;
  #closed = false;
  #closing: Promise<void> | undefined;

  constructor(session: SessionCore, events: ReaderEvents) {
    this.#session = session;
    this.#events = events;
  }

  async open(format: BodyFormat | undefined, signal: AbortSignal | undefined): Promise<void> {
    const { temporaries } = this.#session.runtime;
    const destination = Object.assign(await temporaries.create('queue', signal), format && { format });
    this.destination = destination;
    if (this.#closed) {
      this.end();
      throw closedError('requestor', undefined);
    }
    // The requestor closes it, and not the session: a listener may wait for a reply while its session closes.
    this.#reader = new Reader(this.#session, { destination }, this.#events);
    await this.#reader.receiver.open(signal);
  }

  /** It never rejects. */
  close(): Promise<void> {
    this.#closed = true;
    this.#closing ??= this.#close();
    return this.#closing;
  }

  end(): void {
    this.#closed = true;
    this.#reader?.end(undefined);
    void this.destination?.delete().catch(() => {});
  }

  async #close(): Promise<void> {
    const deadline = new Deadline(this.#session.runtime.settings.closeTimeoutMs);
    await this.#reader?.close(deadline);
    await deadline.allow(this.destination?.delete().catch(() => {}));
    this.end();
  }
}
