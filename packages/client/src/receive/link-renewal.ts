import { isOneMessage } from '../codec/decode-message';
import type { Incoming } from './incoming';
import type { Receiver } from './receiver';

/** After a crash, the broker is left this long to deliver what it can. It is also how often a busy receiver is looked at. */
const AFTER_CRASH_MS = 1000;
const LISTENERS_POLL_MS = 10;
/** A garbled delivery that comes this soon after another is taken to be what its sender wrote. */
const BELIEVED_WITHIN_MS = 60_000;

/**
 * For a broker that can garble or drop a delivery while it passes a crashed consumer's messages to this one. The broker
 * still has the whole message, and delivers it again when the link detaches. So the receiver gets a new link.
 */
export class LinkRenewal {
  isUnderWay = false;
  readonly #receiver: Receiver;
  #timer: NodeJS.Timeout | undefined;
  #holdsBuffer = false;
  #garbledAt = Number.NEGATIVE_INFINITY;

  constructor(receiver: Receiver) {
    this.#receiver = receiver;
  }

  /** After a garbled delivery nothing more is handed over, since its neighbours may have each other's bytes. */
  arrived({ delivery: { bytes } }: Incoming): void {
    if (!this.#applies || bytes === undefined || isOneMessage(bytes)) return;
    const { ledger } = this.#receiver;
    const isBelieved = performance.now() - this.#garbledAt < BELIEVED_WITHIN_MS;
    this.#garbledAt = performance.now();
    if (isBelieved || this.#holdsBuffer) return;
    this.#holdsBuffer = true;
    ledger.buffer.barriers++;
    if (ledger.inUse === 0) this.#renew();
    else this.#renewWhen(() => ledger.inUse === 0, LISTENERS_POLL_MS);
  }

  /** A dropped delivery leaves no trace. So after any message that has failed elsewhere, an idle link is renewed. */
  tookOver({ unreadable }: Incoming): void {
    // One that is too large is only passed over, and would come again on every new link.
    if (this.#applies && !unreadable && this.#timer === undefined)
      this.#renewWhen(() => this.#receiver.ledger.size === 0, AFTER_CRASH_MS);
  }

  /** The link has gone, or has to stay. */
  end(): void {
    const { ledger, returns } = this.#receiver;
    clearInterval(this.#timer);
    this.#timer = undefined;
    if (this.#holdsBuffer) {
      ledger.buffer.barriers--;
      returns.forgetOrder();
    }
    this.#holdsBuffer = this.isUnderWay = false;
  }

  get #applies(): boolean {
    const { link, driver } = this.#receiver;
    return link.dialect.misdeliversAfterCrash === true && driver.machine.policy.detachable;
  }

  #renewWhen(isDue: () => boolean, everyMs: number): void {
    clearInterval(this.#timer);
    this.#timer = setInterval(() => isDue() && this.#renew(), everyMs).unref();
  }

  #renew(): void {
    const { retrier, driver } = this.#receiver;
    clearInterval(this.#timer);
    this.isUnderWay = true;
    // Failed messages go back with the buffer, ahead of their groups.
    retrier.endWaits(() => true);
    void driver.renew();
  }
}
