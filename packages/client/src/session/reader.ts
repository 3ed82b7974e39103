import { Deadline } from '../async/deadline';
import type { JmsError } from '../message/errors';
import { withoutCopies } from '../options/consumer-options';
import { NoAcknowledger } from '../receive/acknowledge/automatic';
import type { Attempt } from '../receive/attempt';
import type { Message } from '../receive/message';
import { Receiver } from '../receive/receiver';
import { Receives } from '../receive/receives';
import { Screening } from '../receive/screening';
import type { SourceChoice } from '../receive/source-request';
import type { SessionChild, SessionCore } from './session-core';

const DEFAULT_WINDOW = 1000;
const acknowledger = new NoAcknowledger();

/** None of these may throw. */
export interface ReaderEvents {
  /** Gets each message. Without it, they wait for `next`. */
  received?(message: Message): void;
  /** Called each time that its link attaches. */
  attached?(): void;
  /** The connection is lost. */
  lost?(): void;
  /** The broker has closed the link for good. */
  failed?(error: JmsError): void;
}

/** Reads messages that need no outcome: replies, commands and a browser's copies. No stop or pause holds it up. */
export class Reader implements SessionChild {
  readonly receiver: Receiver;
  closed = false;
  error: JmsError | undefined;
  readonly #session: SessionCore;
  readonly #events: ReaderEvents;
  readonly #screening: Screening;
  readonly #receives: Receives;
  #readDue = false;

  constructor(session: SessionCore, choice: SourceChoice, events: ReaderEvents, window = DEFAULT_WINDOW) {
    const { runtime, sessionKeeper } = session;
    const settings = { ...withoutCopies(runtime.settings.consumer), prefetch: window };
    this.#session = session;
    this.#events = events;
    this.receiver = new Receiver(runtime, sessionKeeper, { ...choice, presettled: true }, settings, {
      changed: () => (events.received ? this.#scheduleRead() : this.#receives.changed()),
      freed: () => this.#fetch(),
      attached: () => events.attached?.(),
      ended: (error) => {
        session.children.delete(this);
        if (error === undefined) return;
        this.end(error);
        events.failed?.(error);
      },
    });
    this.#screening = new Screening(this.receiver);
    this.#receives = new Receives(this.receiver, this.#screening, { handOver, waitingChanged() {} });
    if (events.received) this.#fetch();
  }

  /** Attaches the link, and has the session close this reader when it closes. */
  async open(signal: AbortSignal | undefined): Promise<this> {
    await this.#session.adopt(this, () => this.receiver.open(signal));
    return this;
  }

  async next(timeoutMs: number): Promise<Message | null> {
    this.#fetch();
    return (await this.#receives.next(timeoutMs, undefined))?.message ?? null;
  }

  closeBegan(): void {
    this.closed = true;
    this.#receives.endAll(undefined);
  }

  close(deadline = new Deadline(this.receiver.runtime.settings.closeTimeoutMs)): Promise<void> {
    this.closeBegan();
    return this.receiver.close(deadline);
  }

  end(error: JmsError | undefined): void {
    this.error ??= error;
    this.receiver.link.abandon();
    this.closeBegan();
  }

  #fetch(): void {
    const window = Math.max(1, this.receiver.prefetch.size);
    this.receiver.want(window, Math.floor(window / 2));
  }

  #scheduleRead(): void {
    if (this.#readDue) return;
    this.#readDue = true;
    queueMicrotask(this.#read);
  }

  readonly #read = (): void => {
    for (let attempt = this.#screening.take(); attempt; attempt = this.#screening.take())
      this.#events.received?.(handOver(attempt));
    this.#readDue = false;
    if (this.receiver.runtime.failover.epoch === undefined) this.#events.lost?.();
  };
}

function handOver(attempt: Attempt): Message {
  const message = acknowledger.handOver(attempt);
  attempt.receiver.ledger.done(attempt.incoming);
  return message;
}
