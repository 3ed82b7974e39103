import { setTimeout as sleep } from 'node:timers/promises';
import { BoundedMap, type CreditDriver } from '@rhea-jms/flow';
import type { ReceivingLink } from '../amqp/receiving-link';
import { Deadline } from '../async/deadline';
import { isOneMessage } from '../codec/decode-message';
import type { Incoming } from './incoming';
import type { Ledger } from './ledger';
import type { ReceiverLink } from './receiver-link';
import type { Retrier } from './retrier';
import type { Returns } from './returns';
import type { Settler } from './settler';

/** After a crash, the broker is left this long to deliver what it can. It is also how often a busy receiver is looked at. */
const AFTER_CRASH_MS = 1000;
/** A new link has its groups dealt again, so a long run of failed messages must not bring one each. */
const BETWEEN_RENEWALS_MS = 60_000;
/** How long all other messages wait for the listeners that are running. Those that take longer are run again. */
const LISTENERS_MS = 5000;
const LISTENERS_POLL_MS = 10;
const MAX_REMEMBERED = 10_000;

/**
 * For a broker that can garble or drop a delivery while it passes a crashed consumer's messages to this one. It still has
 * the whole message, and sends it anew when the link detaches. So the receiver gets a new link.
 */
export class Misdeliveries {
  /** Garbled bytes that come a second time are what their sender wrote. */
  readonly #doubted = new BoundedMap<string, true>(MAX_REMEMBERED);
  #spoiledLink: ReceivingLink | undefined;
  #timer: NodeJS.Timeout | undefined;
  #renewedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly link: ReceiverLink,
    private readonly ledger: Ledger,
    private readonly settler: Settler,
    private readonly driver: CreditDriver,
    private readonly returns: Returns,
    private readonly retrier: Retrier,
  ) {}

  arrived(incoming: Incoming): void {
    const { bytes, link } = incoming.delivery;
    if (!this.#applies || bytes === undefined || isOneMessage(bytes) || this.#doubted.has(incoming.key)) return;
    // Empty deliveries are all alike. One that was sent empty is told apart by the header that a failure gives it.
    if (bytes.length === 0) this.settler.settle(incoming, 'failed');
    else this.#doubted.set(incoming.key, true);
    if (link !== this.#spoiledLink) void this.#leave(link);
  }

  /** A dropped delivery leaves no trace. The only sign of the crash is that other messages have been counted as failed. */
  cameAfterFailure({ link, unreadable }: Incoming): void {
    // One that is too large is only passed over, and would come again on every new link.
    const isExpected = unreadable || link.settings.deadLetter === 'broker';
    if (this.#applies && !isExpected) this.#timer ??= setInterval(this.#renewIfIdle, AFTER_CRASH_MS).unref();
  }

  cancelIdleRenewal(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  get #applies(): boolean {
    const { link, driver } = this;
    return link.dialect.misdeliversAfterCrash === true && driver.machine.policy.detachable;
  }

  /**
   * Returning the garbled delivery is not enough. Its neighbours, and all that follow on this link, may have each other's
   * bytes, so that acknowledging one would lose another.
   */
  async #leave(link: ReceivingLink): Promise<void> {
    const { driver, ledger, retrier, returns } = this;
    const [resume, deadline] = [driver.suspend(), new Deadline(LISTENERS_MS)];
    this.#spoiledLink = link;
    while (link.open && ledger.inUse > 0 && deadline.remainingMs > 0) await sleep(LISTENERS_POLL_MS);
    if (link.open) {
      // Failed messages go back ahead of their groups, and wait out the rest of their time when they come again.
      for (const incoming of ledger.select(({ stage }) => stage === 'waiting')) retrier.takenBack(incoming, false);
      retrier.endWaits(({ settlement }) => settlement !== undefined);
      await driver.renew();
    }
    returns.forgetOrder();
    this.#spoiledLink = undefined;
    resume();
  }

  readonly #renewIfIdle = (): void => {
    if (this.ledger.size > 0 || performance.now() - this.#renewedAt < BETWEEN_RENEWALS_MS) return;
    this.#renewedAt = performance.now();
    this.cancelIdleRenewal();
    void this.driver.renew();
  };
}
