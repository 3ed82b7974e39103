import type { Attempt } from '../receive/attempt';
import type { Incoming } from '../receive/incoming';
import type { Receiver } from '../receive/receiver';
import type { Screening } from '../receive/screening';
import type { BatchOptions } from './pool-options';

const DEFAULT_SIZE = 100;
const DEFAULT_WAIT_MS = 200;

/** Whether it might fail a batch, and so must be a batch by itself. */
function goesAlone({ left, attempt, overdue, groupingFailure }: Incoming): boolean {
  return left !== undefined || attempt > 1 || overdue || groupingFailure !== undefined;
}

/** Says when a batch begins. Until then its messages stay in the buffer, so a stop gives them back like any others. */
export class Batches {
  readonly size: number;
  readonly #receiver: Receiver;
  readonly #screening: Screening;
  readonly #waitMs: number;
  /** The wait of the message that is to begin the next batch. */
  #wait: { readonly first: Incoming; readonly timer: NodeJS.Timeout; over: boolean } | undefined;
  #schema: 'unasked' | 'checking' | 'answered' = 'unasked';

  constructor(receiver: Receiver, screening: Screening, options: BatchOptions | undefined) {
    this.size = options?.size ?? DEFAULT_SIZE;
    this.#waitMs = options?.waitMs ?? DEFAULT_WAIT_MS;
    this.#receiver = receiver;
    this.#screening = screening;
  }

  /** Up to `size` messages in their order, which may have several of a group. Empty if no batch is due. */
  readonly take = (admits: (incoming: Incoming) => boolean): Attempt[] => {
    const { buffer } = this.#receiver.ledger;
    const batch: Attempt[] = [];
    if (!this.#due() || !this.#checked()) return batch;
    this.#schema = 'unasked';
    const joins = (incoming: Incoming) => admits(incoming) && (batch.length === 0 || !goesAlone(incoming));
    for (let next = this.#screening.take(joins); next; next = this.#screening.take(joins)) {
      // The next of its group may join the batch.
      buffer.hold(next.incoming.group, 'running', -1);
      if (batch.push(next) === this.size || goesAlone(next.incoming)) break;
    }
    for (const { incoming } of batch) buffer.hold(incoming.group, 'running', 1);
    return batch;
  };

  stopWaiting(): void {
    clearTimeout(this.#wait?.timer);
    this.#wait = undefined;
  }

  #due(): boolean {
    const { buffered, buffer } = this.#receiver.ledger;
    const first = this.#screening.next;
    if (first !== this.#wait?.first) this.stopWaiting();
    if (first === undefined) return false;
    if (goesAlone(first) || buffered - buffer.blocked >= this.size || this.#wait?.over) return true;
    const leftMs = this.#waitMs - Math.max(0, Date.now() - first.arrivedAt);
    if (leftMs <= 0) return true;
    this.#wait ??= { first, timer: setTimeout(this.#waitEnded, leftMs), over: false };
    return false;
  }

  readonly #waitEnded = (): void => {
    if (this.#wait) this.#wait.over = true;
    this.#receiver.wake();
  };

  /** Has an asynchronous schema look at the whole batch first, or each answer would begin a batch of its own. */
  #checked(): boolean {
    const { ledger, link } = this.#receiver;
    if (this.#schema !== 'unasked') return this.#schema === 'answered';
    if (link.request.destination.schema === undefined || goesAlone(this.#screening.next as Incoming)) return true;
    const checks = ledger.select(({ inBuffer }) => inBuffer).flatMap((each) => this.#screening.check(each) ?? []);
    if (checks.length === 0) return true;
    this.#schema = 'checking';
    void Promise.all(checks).then(() => {
      this.#schema = 'answered';
      this.#receiver.wake();
    });
    return false;
  }
}
