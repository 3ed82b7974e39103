import { setTimeout as sleep } from 'node:timers/promises';
import { delayAfter, FailureHistory } from './failure-history';
import type { MessageContext } from './rhea-shapes';

// Failed messages wait unsettled, and a session stalls at 2048 of those.
const MOST_WAITING = 1000;
const REST_STEP_MS = 10;
const LONGEST_REST_MS = 100;

/** A message as it came from the broker. */
export interface Arrival {
  readonly context: MessageContext;
  /** A delivery of an earlier attachment cannot be settled. */
  readonly attachment: number;
}

/** What the application gave to `consume()`. */
export interface Consumption {
  readonly concurrency: number;
  /** Runs `emit`, and gives the context as the application's library made it. */
  contextOf(raw: MessageContext, emit: () => void): unknown;
  handler(context: unknown): unknown;
  onError(error: unknown, context: unknown): void;
}

/** What a consumer needs of its receiver. */
export interface ConsumerPort {
  emit(arrival: Arrival): void;
  accept(arrival: Arrival): void;
  /** A failed message has waited, and is to be tried again. */
  retry(arrival: Arrival): void;
  /** A handler has ended. */
  changed(): void;
  /** There is room for another. */
  done(): void;
}

/** Runs the handler of `consume()`. A failed message waits aside before it goes back, so that healthy ones pass it. */
export class HandlerRunner {
  readonly concurrency: number;
  readonly running = new Set<Arrival>();
  readonly #consumption: Consumption;
  readonly #port: ConsumerPort;
  readonly #history = new FailureHistory();
  readonly #waiting = new Map<Arrival, NodeJS.Timeout>();
  #busy = 0;
  #failuresInARow = 0;

  constructor(consumption: Consumption, port: ConsumerPort) {
    this.concurrency = consumption.concurrency;
    this.#consumption = consumption;
    this.#port = port;
  }

  get hasRoom(): boolean {
    return this.#busy < this.concurrency && this.#waiting.size < MOST_WAITING;
  }

  /** Messages that have failed and have not gone back yet. */
  get waiting(): number {
    return this.#waiting.size;
  }

  /** Throws only what another listener of the receiver throws. */
  run(arrival: Arrival): void {
    let context: unknown = arrival.context;
    this.#busy++;
    this.running.add(arrival);
    try {
      context = this.#consumption.contextOf(arrival.context, () => this.#port.emit(arrival));
    } finally {
      void this.#handle(arrival, context);
    }
  }

  /** Ends the wait of every failed message. */
  retryNow(): void {
    for (const arrival of this.#waiting.keys()) this.#retry(arrival);
  }

  async #handle(arrival: Arrival, context: unknown): Promise<void> {
    let restMs = 0;
    try {
      await this.#consumption.handler(context);
      this.#failuresInARow = 0;
      if (!hasOutcome(arrival)) this.#port.accept(arrival);
    } catch (error) {
      this.#consumption.onError(error, context);
      if (!hasOutcome(arrival)) restMs = this.#setAside(arrival);
    }
    this.running.delete(arrival);
    this.#port.changed();
    if (restMs > 0) await sleep(restMs);
    this.#busy--;
    this.#port.done();
  }

  /** Says how long to rest: a worker that fails on everything must not rush through the queue. */
  #setAside(arrival: Arrival): number {
    const failures = this.#history.record(arrival.context.message);
    this.#waiting.set(arrival, setTimeout(() => this.#retry(arrival), delayAfter(failures)).unref());
    // A known poison message says nothing of the worker's health.
    return failures > 1 ? 0 : Math.min(this.#failuresInARow++ * REST_STEP_MS, LONGEST_REST_MS);
  }

  #retry(arrival: Arrival): void {
    clearTimeout(this.#waiting.get(arrival));
    this.#waiting.delete(arrival);
    this.#port.retry(arrival);
    this.#port.changed();
  }
}

const hasOutcome = ({ context: { delivery } }: Arrival) => delivery.settled || delivery.state !== undefined;
