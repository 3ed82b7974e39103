import type { Delivery } from '../amqp/receiving-link';
import { Deadline } from '../async/deadline';
import type { JmsError } from '../message/errors';
import { withoutCopies } from '../options/consumer-options';
import { NoAcknowledger } from '../receive/acknowledge/automatic';
import type { Attempt } from '../receive/attempt';
import { isBuffered } from '../receive/ledger';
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
  /** Gets each message. Without it, they wait for `next` or `take`. */
  received?(message: Message): void;
  /** Called each time that its link attaches. */
  attached?(): void;
  /** The connection is lost. */
  lost?(): void;
  /** The broker has closed the link for good. */
  failed?(error: JmsError): void;
}

/**
 * Reads messages that are not a listener's work: replies, commands, a browser's copies and what an operator looks at.
 * No stop or pause holds it up. They come settled, unless `choice` says otherwise.
 */
export class Reader implements SessionChild {
  readonly receiver: Receiver;
  closed = false;
  error: JmsError | undefined;
  readonly #session: SessionCore;
  readonly #events: ReaderEvents;
  readonly #screening: Screening;
  readonly #receives: Receives;
  #readDue = false;

  /** With a `window` of 0, it fetches only for `take`. */
  constructor(session: SessionCore, choice: SourceChoice, events: ReaderEvents, window = DEFAULT_WINDOW) {
    const { runtime, sessionKeeper } = session;
    const settings = { ...withoutCopies(runtime.settings.consumer), prefetch: window };
    this.#session = session;
    this.#events = events;
    this.receiver = new Receiver(runtime, sessionKeeper, { presettled: true, ...choice }, settings, {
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

  /**
   * Gives up to `count` of the messages that the broker has now, as they came, so also expired and unreadable ones.
   * Nothing of them stays here, and their outcomes are the caller's to send.
   */
  async take(count: number): Promise<Delivery[]> {
    const { driver, ledger } = this.receiver;
    if (ledger.buffered === 0) await driver.poll(count);
    if (this.error) throw this.error;
    const taken = ledger.select(isBuffered).slice(0, count);
    for (const incoming of taken) ledger.settled(incoming);
    ledger.buffer.sweep();
    return taken.map(({ delivery }) => delivery);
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
    const window = this.receiver.prefetch.size;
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
