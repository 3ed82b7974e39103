import type { Place } from '@rhea-jms/flow';
import type { Delivery } from '../amqp/receiving-link';
import type { History } from '../brokers/history';
import { decodeAsBytes, decodeMessage, peekDelivery } from '../codec/decode-message';
import type { MessageContent } from '../message/content';
import { describeDestination } from '../message/destination';
import { MessageFormatError, type MessageIdentity } from '../message/errors';
import { earlierAttempts } from '../send/dead-letters';
import type { Checked } from '../send/schema';
import type { Buffered } from './buffer';
import type { ReceiverLink } from './receiver-link';

const MAX_ID_CHARS = 200;
const KEY_BYTES = 128;

/**
 * Where a delivery is. One that is `checking` waits for its schema, and counts as buffered. A failed one is `waiting`
 * for a timer or a copy, is `due` while its listener has yet to end, or is `parked` where no other need wait for it.
 */
export type Stage = 'buffered' | 'checking' | 'handedOver' | 'waiting' | 'due' | 'parked' | 'settled';

/** What the broker was told of a delivery. It had already taken back one that is `stale`. */
export type Settlement = 'accepted' | 'failed' | 'released' | 'rejected' | 'stale';

/** The one record of a delivery, through all its attempts. Only the ledger changes its `stage` and `uses`. */
export class Incoming implements Buffered {
  readonly link: ReceiverLink;
  readonly delivery: Delivery;
  readonly arrivedAt = Date.now();
  position: number;
  /** Its position when it first came, where that is known. */
  firstPosition: number;
  group: string | undefined = undefined;
  stage: Stage = 'buffered';
  inBuffer = false;
  inLedger: Place<Incoming> | undefined = undefined;
  /** How many listeners or loops are busy with it. */
  uses = 0;
  settlement: Settlement | undefined = undefined;
  /** How the application has left it, once it has had it. */
  left: 'excused' | 'failed' | 'unacknowledged' | undefined = undefined;
  /** Its failed attempts with this consumer. */
  failures = 0;
  /** While it waits, all other messages wait too. */
  isBarrier = false;
  /** Its queue has refused a copy of it. */
  uncopyable = false;
  /** It has come ahead of its delivery time, and that has been reported. */
  cameEarly = false;
  /** What the pool's `groupBy` threw, which fails the message in place of its listener. */
  groupingFailure: { readonly error: unknown } | undefined = undefined;
  /** Set with `content`. */
  unreadable: MessageFormatError | undefined = undefined;
  checked: Checked | undefined = undefined;
  #content: MessageContent | undefined = undefined;
  #history: History | undefined = undefined;
  #attemptsBefore = 0;

  constructor(link: ReceiverLink, delivery: Delivery, position: number) {
    this.link = link;
    this.delivery = delivery;
    this.position = this.firstPosition = position;
  }

  /** Decoded on demand, since bytes take less memory. If it is `unreadable`, the body is its bytes. */
  get content(): MessageContent {
    this.#content ??= this.#decode();
    return this.#content;
  }

  /** What the broker and this connection know of its earlier deliveries. */
  get history(): History {
    this.#history ??= this.#readHistory();
    return this.#history;
  }

  /** The number of its present or next attempt, from 1. */
  get attempt(): number {
    this.#history ??= this.#readHistory();
    return this.#attemptsBefore + this.failures + 1;
  }

  /** Whether the broker counts its deliveries and does not write the count on it. */
  get hasHiddenCount(): boolean {
    return this.link.dialect.hidesCountOf?.(this.delivery) ?? false;
  }

  /** Whether the broker will deliver it again, whatever it is told now. */
  get isStale(): boolean {
    const { delivery, link } = this;
    return link.plan.isStream ? !delivery.link.open : delivery.stale && (link.plan.outlivesLink || delivery.takenBack);
  }

  /** Whether the broker would deliver it again if it were given back. */
  get canReturn(): boolean {
    return this.delivery.unsettled && this.delivery.link.open && !this.link.plan.isStream;
  }

  /** How long it may still be held. Only the time since its arrival counts, since the sender's clock may differ. */
  get lifetimeLeftMs(): number {
    const { timeToLiveMs, absoluteExpiryTime, timestamp } = this.content;
    const lifetimeMs = timeToLiveMs || (absoluteExpiryTime && timestamp ? absoluteExpiryTime - timestamp : 0);
    const expires = lifetimeMs > 0 && !this.link.dialect.hasShedExpiry(this.content);
    return expires ? this.arrivedAt + lifetimeMs - Date.now() : Number.POSITIVE_INFINITY;
  }

  /** The same for every delivery of it: its size and the two ends of what its sender wrote, which hold any id. */
  get key(): string {
    const { head, link } = this.delivery;
    const bare = head.subarray(peekDelivery(head).bareOffset);
    const ends = bare.toString('latin1', 0, KEY_BYTES) + bare.toString('latin1', bare.length - KEY_BYTES);
    return `${link.reply.address} ${bare.length} ${ends}`;
  }

  /** For an error about it. */
  get identity(): MessageIdentity {
    return { messageId: this.content.messageId, destination: this.link.request.destination };
  }

  /** Begins a sentence about it. */
  get label(): string {
    const id = this.content.messageId?.slice(0, MAX_ID_CHARS);
    const which = id === undefined ? 'A message' : `The message ${JSON.stringify(id)}`;
    return `${which} from ${describeDestination(this.link.request.destination)}`;
  }

  /** Each attempt gets a body of its own, since the application may have changed the last. */
  forgetContent(): void {
    this.#content = this.checked = undefined;
  }

  #readHistory(): History {
    const { dialect, plan, runtime } = this.link;
    const marks = this.#content ?? peekDelivery(this.delivery.head);
    const shown = dialect.history(marks, plan.isStream ?? false);
    this.#attemptsBefore = earlierAttempts(marks) + shown.failures;
    // With no id and no mark of a return, it could be a new message that is merely alike.
    const mayBeKnown = runtime.failureCounts.size > 0 && (shown.returned || this.content.messageId !== undefined);
    const known = mayBeKnown ? runtime.failureCounts.get(this.key) : undefined;
    if (known === undefined) return shown;
    runtime.failureCounts.delete(this.key);
    this.#attemptsBefore = Math.max(this.#attemptsBefore, known.attempts);
    return { ...shown, returned: true, counted: Math.max(shown.counted, known.counted) };
  }

  #decode(): MessageContent {
    const { runtime, request, dialect } = this.link;
    const { longs, maxMessageBytes } = runtime.settings;
    const { bytes, head } = this.delivery;
    const reading = {
      format: request.destination.format,
      conventions: dialect.conventions,
      maxBodyBytes: maxMessageBytes,
    };
    let cause: unknown;
    try {
      if (bytes !== undefined && bytes.length <= maxMessageBytes) return decodeMessage(bytes, longs, reading);
    } catch (error) {
      cause = error;
    }
    this.#content = decodeAsBytes(head, longs, reading);
    const { label, identity } = this;
    const tooLarge = `${label} is larger than maxMessageBytes (${maxMessageBytes}), and is left to a reader with a higher limit.`;
    this.unreadable ??= cause
      ? new MessageFormatError(`${label} cannot be read. ${(cause as Error).message}`, { ...identity, cause })
      : new MessageFormatError(tooLarge, { ...identity, code: 'MESSAGE_TOO_LARGE' });
    return this.#content;
  }
}
