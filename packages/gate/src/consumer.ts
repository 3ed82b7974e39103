import { setTimeout as sleep } from 'node:timers/promises';
import { type Arrival, allEnded, type Handlers } from './handlers';
import type { MessageContext } from './rhea-shapes';

const REST_STEP_MS = 10;
const LONGEST_REST_MS = 100;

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
  /** Calls the receiver's other handlers, and gives their promises. */
  emit(arrival: Arrival): PromiseLike<unknown>[];
  /** There is room for another. */
  done(): void;
}

/** Runs the handler of `consume()`, up to `concurrency` at once. */
export class HandlerRunner {
  readonly concurrency: number;
  readonly #consumption: Consumption;
  readonly #handlers: Handlers;
  readonly #port: ConsumerPort;
  #busy = 0;
  #failuresInARow = 0;

  constructor(consumption: Consumption, handlers: Handlers, port: ConsumerPort) {
    this.concurrency = consumption.concurrency;
    this.#consumption = consumption;
    this.#handlers = handlers;
    this.#port = port;
  }

  get hasRoom(): boolean {
    return this.#busy < this.concurrency;
  }

  /** Never rejects. A failure of another handler of the receiver fails the message too. */
  async run(arrival: Arrival): Promise<void> {
    const { contextOf, handler, onError } = this.#consumption;
    let context: unknown;
    const work = () => {
      const promises: unknown[] = [];
      context = contextOf(arrival.context, () => promises.push(...this.#port.emit(arrival)));
      return allEnded([...promises, (async () => handler(context))()]);
    };
    this.#busy++;
    const succeeded = await this.#handlers.follow(arrival, work, (error) => onError(error, context));
    if (succeeded) this.#failuresInARow = 0;
    // A worker that fails on everything must not rush through the queue. A known poison message says nothing of that.
    const restMs = arrival.failures === 1 && !succeeded ? this.#failuresInARow++ * REST_STEP_MS : 0;
    if (restMs > 0) await sleep(Math.min(restMs, LONGEST_REST_MS));
    this.#busy--;
    this.#port.done();
  }
}
