import { accepted, type DeliveryState, failed, rejected, returnedTo } from '../amqp/outcomes';
import type { Destination } from '../message/destination';
import { type Death, type Original, sendDeadLetter, sendRetry } from '../send/copies';
import { type CopySession, copySessionOf } from '../send/copy-session';
import { awaitsErrorReply, sendErrorReply } from '../send/error-replies';
import type { Incoming, Settlement } from './incoming';
import type { Ledger } from './ledger';
import type { ReceiverLink } from './receiver-link';

const states = { accepted, failed, rejected: rejected(undefined) };

/** The only writer of outcomes. A delivery is settled once: in the ledger, and on its link if that still stands. */
export class Settler {
  /** What must end before the receiver has come to rest, such as copies on their way. None rejects. */
  readonly pending = new Set<Promise<unknown>>();
  readonly #link: ReceiverLink;
  readonly #ledger: Ledger;
  readonly #transacted: boolean;

  /** Where `transacted`, a copy and the acceptance of its original take effect together. */
  constructor(link: ReceiverLink, ledger: Ledger, transacted: boolean) {
    this.#link = link;
    this.#ledger = ledger;
    this.#transacted = transacted;
  }

  get copySession(): CopySession {
    return copySessionOf(this.#link.runtime, this.#transacted);
  }

  acknowledge(incoming: Incoming, state?: DeliveryState): void {
    if (this.settle(incoming, 'accepted', state)) this.#ledger.totals.acknowledged++;
  }

  reject(incoming: Incoming, state?: DeliveryState): void {
    if (this.settle(incoming, 'rejected', state)) this.#ledger.totals.rejected++;
  }

  /** Says whether the outcome counts: it is the first, and the broker has not taken the message back. */
  settle(incoming: Incoming, outcome: Exclude<Settlement, 'stale'>, state?: DeliveryState): boolean {
    if (incoming.settlement !== undefined) return false;
    const { isStale } = incoming;
    const isFinal = outcome === 'accepted' || (outcome === 'rejected' && this.#link.dialect.rejectionIsFinal);
    if (isStale || !isFinal) this.remember(incoming);
    incoming.settlement = isStale ? 'stale' : outcome;
    state ??= outcome === 'released' ? returnedTo(this.#link.dialect.traits) : states[outcome];
    const written = incoming.delivery.settle(state);
    this.#ledger.settled(incoming);
    return written && !isStale;
  }

  /** For a message whose link is going, which takes it back to the broker. */
  forget(incoming: Incoming): void {
    this.remember(incoming);
    incoming.settlement = 'stale';
    this.#ledger.settled(incoming);
  }

  /** For a message that the broker will deliver again: keeps what the broker will not show of it then. */
  remember(incoming: Incoming): void {
    const { runtime } = this.#link;
    const { isStale, stage, left, hasHiddenCount: hidden } = incoming;
    // After a lost link, Artemis may send a message that the application has had with no mark of that.
    const hadIt = isStale && (stage !== 'buffered' || left !== undefined);
    const hasCount = (left !== undefined || incoming.history.returned) && incoming.attempt > 1;
    if (!hadIt && !hidden && !hasCount) return;
    const counted = hidden ? incoming.history.counted + Number(isStale) : 0;
    runtime.failureCounts.set(incoming.key, { attempts: incoming.attempt - 1, counted });
  }

  /** Replaces the message with a copy at the tail of its queue, which is delivered after `delayMs`. */
  sendBack(incoming: Incoming, delayMs: number, error?: unknown): Promise<void> {
    return this.#replace(incoming, (session) => sendRetry(session, this.#originalOf(incoming), delayMs, error));
  }

  /** With a `rejection`, the original gets that, so that a dead-letter route on the broker still sees it. */
  async deadLetter(incoming: Incoming, to: Destination, death: Death, rejection?: DeliveryState): Promise<void> {
    const send = (session: CopySession) => sendDeadLetter(session, this.#originalOf(incoming), to, death);
    if (rejection === undefined) return this.#replace(incoming, send);
    await send(copySessionOf(this.#link.runtime, false));
    this.reject(incoming, rejection);
  }

  /** For a message that has had its last attempt. */
  tellRequestor({ content }: Incoming, error: unknown): void {
    if (awaitsErrorReply(content)) void this.track(sendErrorReply(this.#link.runtime, content, error));
  }

  /** `work` must not reject. */
  track(work: Promise<void>): Promise<void> {
    const tracked: Promise<void> = work.then(() => void this.pending.delete(tracked));
    this.pending.add(tracked);
    return tracked;
  }

  async #replace(incoming: Incoming, send: (session: CopySession) => Promise<void>): Promise<void> {
    await this.copySession.atomically(send, {
      isLost: () => incoming.delivery.stale,
      accept: (state) => incoming.delivery.unsettled && this.settle(incoming, 'accepted', state),
    });
    this.settle(incoming, 'accepted');
  }

  #originalOf({ delivery, attempt, arrivedAt }: Incoming): Original {
    return { bytes: delivery.bytes as Buffer, source: this.#link, attempts: attempt - 1, arrivedAt };
  }
}
