import { Deadline } from '../async/deadline';
import { closedError } from '../connection/runtime';
import type { TemporaryDestination } from '../connection/temporary';
import type { BodyFormat, Destination } from '../message/destination';
import type { JmsError } from '../message/errors';
import { Message } from '../message/message';
import { withoutCopies } from '../options/consumer-options';
import { NoAcknowledger } from '../receive/acknowledge/automatic';
import { Source } from '../receive/receiver';
import type { SessionCore } from './session-core';

const REPLY_PREFETCH = 1000;
const replyOwner = { acknowledger: new NoAcknowledger(), closed: false };

export interface ReplyReader {
  replied(reply: Message): void;
  /** The connection is lost. The queue comes back with another name. */
  lost(): void;
  failed(error: JmsError): void;
}

/** A temporary queue and its source, which has no holds and no dispatcher, so that a listener can wait for a reply. */
export class ReplyQueue {
  destination: (Destination & TemporaryDestination) | undefined;
  readonly #session: SessionCore;
  readonly #reader: ReplyReader;
  #source: Source | undefined;
  #readDue = false;
  #closed = false;
  #closing: Promise<void> | undefined;

  constructor(session: SessionCore, reader: ReplyReader) {
    this.#session = session;
    this.#reader = reader;
  }

  async open(format: BodyFormat | undefined, signal: AbortSignal | undefined): Promise<void> {
    const { runtime, sessionKeeper } = this.#session;
    const destination = Object.assign(await runtime.temporaries.create('queue', signal), format && { format });
    this.destination = destination;
    if (this.#closed) {
      this.end();
      throw closedError('requestor', undefined);
    }
    const fetch = () => this.#source?.want(REPLY_PREFETCH, REPLY_PREFETCH / 2);
    const reader = {
      changed: () => this.#scheduleRead(),
      freed: fetch,
      ended: (error: JmsError | undefined) => error && this.#reader.failed(error),
    };
    const settings = { ...withoutCopies(runtime.settings.consumer), prefetch: REPLY_PREFETCH };
    this.#source = new Source(runtime, sessionKeeper, { destination, presettled: true }, settings, reader);
    fetch();
    await this.#source.open(signal);
  }

  /** It never rejects. */
  close(): Promise<void> {
    this.#closed = true;
    this.#closing ??= this.#close();
    return this.#closing;
  }

  end(): void {
    this.#closed = true;
    this.#source?.link.abandon();
    void this.destination?.delete().catch(() => {});
  }

  async #close(): Promise<void> {
    const deadline = new Deadline(this.#session.runtime.settings.closeTimeoutMs);
    await this.#source?.close(deadline);
    await deadline.allow(this.destination?.delete().catch(() => {}));
    this.end();
  }

  #scheduleRead(): void {
    if (this.#readDue) return;
    this.#readDue = true;
    queueMicrotask(this.#read);
  }

  readonly #read = (): void => {
    this.#readDue = false;
    const replies = (this.#source as Source).deliveries;
    for (let incoming = replies.take(); incoming !== undefined; incoming = replies.take()) {
      replyOwner.acknowledger.handedOver(incoming);
      replies.done(incoming);
      this.#reader.replied(new Message(incoming, replyOwner));
    }
    if (this.#session.runtime.failover.epoch === undefined) this.#reader.lost();
  };
}
