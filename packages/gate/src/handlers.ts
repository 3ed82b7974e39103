import type { MessageContext } from './rhea-shapes';
import { TurnoverMap } from './turnover-map';
import { hasOutcome } from './unsettled-deliveries';

const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 30_000;

/** How long a message waits after failing for this time. */
export const delayAfter = (failures: number) => Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), LONGEST_DELAY_MS);

/** Unlike `Promise.all`, it waits for every one, since one may fail while another still has the message. */
export function allEnded(promises: readonly unknown[]): unknown {
  return promises.length === 1 ? promises[0] : Promise.allSettled(promises).then(() => Promise.all(promises));
}

/** A message as it came from the broker. */
export interface Arrival {
  readonly context: MessageContext;
  /** A delivery of an earlier attachment cannot be settled. */
  readonly attachment: number;
  /** How often a handler has failed on it, here or before the broker sent it again. */
  failures?: number;
  /** How often the application had added credit when this was last handed over. */
  additions?: number;
}

/** What handlers need of their receiver. */
export interface HandlersPort {
  /** Its handlers have ended well, and left it unsettled. `atOnce` says that no frame has been written since their call. */
  succeeded(arrival: Arrival, atOnce: boolean): void;
  /** A failed message has waited, and is to be tried again. */
  retry(arrival: Arrival): void;
  /** Whether the broker will deliver it again, so that a wait would be for nothing. */
  isTakenBack(arrival: Arrival): boolean;
  /** A handler or a wait has ended. */
  changed(): void;
}

/** The running handlers of one receiver. A failed message waits aside, so that healthy ones pass it. */
export class Handlers {
  readonly running = new TurnoverMap<Arrival, Arrival>();
  readonly #waiting = new Map<Arrival, NodeJS.Timeout>();
  readonly #port: HandlersPort;

  constructor(port: HandlersPort) {
    this.#port = port;
  }

  /** Messages that have failed and have not been handed over again. */
  get waiting(): number {
    return this.#waiting.size;
  }

  get unfinished(): Arrival[] {
    return [...this.running.values(), ...this.#waiting.keys()];
  }

  /** Waits for `work`, whose end counts unless the application has settled the message. Says whether it resolved. */
  async follow(arrival: Arrival, work: () => unknown, onError: (error: unknown) => void): Promise<boolean> {
    this.running.set(arrival, arrival);
    try {
      await work();
      if (!hasOutcome(arrival.context.delivery)) this.#port.succeeded(arrival, false);
      return true;
    } catch (error) {
      onError(error);
      if (!hasOutcome(arrival.context.delivery)) this.#setAside(arrival);
      return false;
    } finally {
      this.running.delete(arrival);
      this.#port.changed();
    }
  }

  /** For handlers that have been called, and have returned these promises. With none, they have ended. */
  called(arrival: Arrival, promises: PromiseLike<unknown>[], onError: (error: unknown) => void): void {
    if (promises.length > 0) void this.follow(arrival, () => allEnded(promises), onError);
    else if (!hasOutcome(arrival.context.delivery)) this.#port.succeeded(arrival, true);
  }

  /** Ends the wait of the failed messages. */
  retryNow(which?: (arrival: Arrival) => boolean): void {
    for (const arrival of this.#waiting.keys()) if (which?.(arrival) ?? true) this.#retry(arrival);
  }

  #setAside(arrival: Arrival): void {
    if (this.#port.isTakenBack(arrival)) return this.#port.retry(arrival);
    arrival.failures = (arrival.failures ?? (Number(arrival.context.message.delivery_count) || 0)) + 1;
    this.#waiting.set(arrival, setTimeout(() => this.#retry(arrival), delayAfter(arrival.failures)).unref());
  }

  #retry(arrival: Arrival): void {
    clearTimeout(this.#waiting.get(arrival));
    this.#waiting.delete(arrival);
    // An async `onError` may have settled it meanwhile.
    if (!hasOutcome(arrival.context.delivery)) this.#port.retry(arrival);
    this.#port.changed();
  }
}
