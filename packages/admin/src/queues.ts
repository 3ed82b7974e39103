import { compileSelector } from '@rhea-jms/client/selector';
import type { AdminPort } from '@rhea-jms/client/session/admin-port';
import {
  type Connection,
  InvalidDestinationError,
  JmsError,
  queue,
  SecurityError,
  UnsupportedFeatureError,
} from 'rhea-jms';
import { managerOf } from './brokers';
import type { QueueState } from './brokers/queue-manager';
import type { PeekOptions, PurgeOptions } from './options';
import { Pass, type PassPlan } from './pass';
import { wornError } from './return-limit';

const UNKNOWN_DEPTH = Number.MAX_SAFE_INTEGER;

interface Removal extends Pick<PassPlan, 'handle' | 'allOrStop'> {
  /** Completes "were …". */
  readonly verb: string;
}

/** Joins a broker's management to passes over its queues. */
export class Queues {
  readonly #connection: Connection;
  readonly #port: AdminPort;
  /** The queues that can afford no further look, each with its depth at the time. To find that out again is a look too. */
  readonly #worn = new Map<string, number>();

  constructor(connection: Connection, port: AdminPort) {
    this.#connection = connection;
    this.#port = port;
  }

  async inspect(name: string, signal: AbortSignal | undefined): Promise<QueueState> {
    const state = await (await this.#manager(signal)).inspect(name, signal);
    if (state !== undefined) return state;
    throw new InvalidDestinationError(`There is no queue ${JSON.stringify(name)}.`, { condition: 'amqp:not-found' });
  }

  async look(name: string, options: PeekOptions, handle: PassPlan['handle']): Promise<void> {
    const choice = choiceOf(options);
    const state = await this.#stateOf(name, options.signal);
    if (this.#worn.get(name) === state.depth) throw wornError(state);
    this.#worn.delete(name);
    const pass = new Pass(this.#port, { ...choice, state, looking: true, handle });
    await pass.run().finally(() => pass.wearsOut && this.#worn.set(name, state.depth));
    if (pass.failure) throw pass.failure;
  }

  async remove(name: string, options: PurgeOptions, { verb, ...removal }: Removal): Promise<number> {
    const choice = choiceOf(options);
    const state = await this.#countedStateOf(name, options.signal);
    this.#worn.delete(name);
    const pass = new Pass(this.#port, { ...choice, ...removal, state, looking: false, onProgress: options.onProgress });
    await pass.run().catch((error: unknown) => {
      throw error instanceof JmsError && pass.done > 0
        ? explained(error, `It stopped when ${pass.done} were ${verb}.`)
        : error;
    });
    if (pass.failure === undefined) return pass.done;
    const rest = removal.allOrStop ? 'the rest' : pass.failed;
    throw explained(
      pass.failure,
      `Of the messages in ${JSON.stringify(name)}, ${pass.done} were ${verb} and ${rest} could not be.`,
    );
  }

  async purge(name: string, options: PurgeOptions): Promise<number> {
    const { selector, max, signal } = choiceOf(options);
    const state = selector || Number.isFinite(max) ? undefined : await this.#stateOf(name, signal);
    if (state === undefined || state.depth === UNKNOWN_DEPTH)
      return this.remove(name, options, { verb: 'deleted', handle() {} });
    this.#worn.delete(name);
    return (await this.#manager(signal)).purge(state.queue, signal);
  }

  #manager(signal: AbortSignal | undefined) {
    return managerOf(this.#connection, this.#port.runtime.failover, signal);
  }

  /** Where queues can be browsed, one who may not manage the broker can still read them. */
  async #stateOf(name: string, signal: AbortSignal | undefined): Promise<QueueState> {
    try {
      return await this.inspect(name, signal);
    } catch (error) {
      const unmanaged = error instanceof SecurityError || error instanceof UnsupportedFeatureError;
      if (!unmanaged || this.#port.runtime.broker.family === 'rabbitmq') throw error;
      return { queue: queue(name), depth: UNKNOWN_DEPTH, due: 0, consumers: 0 };
    }
  }

  /** A pass that removes messages needs the depth, to know when to end. */
  async #countedStateOf(name: string, signal: AbortSignal | undefined): Promise<QueueState> {
    const state = await this.#stateOf(name, signal);
    if (state.depth !== UNKNOWN_DEPTH) return state;
    const count = new Pass(this.#port, { ...choiceOf({ signal }), state, looking: true, handle() {} });
    await count.run();
    return { ...state, depth: count.done + count.failed };
  }
}

function choiceOf({ selector, max = Number.POSITIVE_INFINITY, signal }: PeekOptions) {
  const text = selector?.trim();
  return { selector: text ? { text, matches: compileSelector(text) } : undefined, max, signal };
}

/** The same kind of error, which first says how far the work has come. */
function explained(cause: Error, outcome: string): JmsError {
  const { code, retryable, condition } = cause as JmsError;
  const keepsType = cause instanceof JmsError && !(cause instanceof UnsupportedFeatureError);
  const Type = keepsType ? (cause.constructor as typeof JmsError) : JmsError;
  return new Type(`${outcome} ${cause.message}`, { code, retryable, condition, cause });
}
