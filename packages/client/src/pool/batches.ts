import type { Incoming } from '../receive/ledger';
import type { Source } from '../receive/receiver';
import { screen } from '../receive/screening';
import type { BatchOptions } from './pool-options';

const DEFAULT_SIZE = 100;
const DEFAULT_WAIT_MS = 200;

/** Says when a batch begins. Until then its messages stay in the buffer, so a stop gives them back like any others. */
export class Batches {
  readonly size: number;
  readonly #source: Source;
  readonly #waitMs: number;
  readonly #wake: () => void;
  /** The wait of the message that is to begin the next batch. */
  #wait: { readonly first: Incoming; readonly timer: NodeJS.Timeout; over: boolean } | undefined;
  #schema: 'unasked' | 'checking' | 'answered' = 'unasked';

  constructor(source: Source, options: BatchOptions | undefined, wake: () => void) {
    this.size = options?.size ?? DEFAULT_SIZE;
    this.#waitMs = options?.waitMs ?? DEFAULT_WAIT_MS;
    this.#source = source;
    this.#wake = wake;
  }

  /** Empty if no batch is due. */
  take(): Incoming[] {
    const { deliveries } = this.#source;
    // No more will come while the source withholds credit, so there is nothing to wait for.
    if (!deliveries.withholdsCredit && !(this.#due() && this.#checked())) return [];
    if (this.#schema === 'answered') this.#schema = 'unasked';
    return deliveries.takeBatch(this.size);
  }

  stopWaiting(): void {
    clearTimeout(this.#wait?.timer);
    this.#wait = undefined;
  }

  #due(): boolean {
    const { deliveries } = this.#source;
    const { next: first, ledger, blocked } = deliveries;
    if (first !== this.#wait?.first) this.stopWaiting();
    if (first === undefined) return false;
    if (deliveries.decoder.read(first).goesAlone || ledger.buffered - blocked >= this.size || this.#wait?.over)
      return true;
    const leftMs = this.#waitMs - Math.max(0, Date.now() - first.arrivedAt);
    if (leftMs <= 0) return true;
    this.#wait ??= { first, timer: setTimeout(this.#waitEnded, leftMs), over: false };
    return false;
  }

  readonly #waitEnded = (): void => {
    if (this.#wait) this.#wait.over = true;
    this.#wake();
  };

  /** Has an asynchronous schema look at the whole batch first, or each answer would begin a batch of its own. */
  #checked(): boolean {
    const { deliveries, runtime, link, settings } = this.#source;
    if (this.#schema !== 'unasked') return this.#schema === 'answered';
    if (link.request.destination.schema === undefined || deliveries.next?.goesAlone) return true;
    const checks = deliveries
      .unseen()
      .filter(({ stage }) => stage === 'buffered')
      .map((incoming) => screen(deliveries.decoder.read(incoming), runtime, link.plan, settings))
      .filter((finding) => finding instanceof Promise);
    if (checks.length === 0) return true;
    this.#schema = 'checking';
    void Promise.all(checks).then(() => {
      this.#schema = 'answered';
      this.#wake();
    });
    return false;
  }
}
