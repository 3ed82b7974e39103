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

  /** With the messages of its partitions. */
  async inspect(name: string, signal: AbortSignal | undefined): Promise<QueueState> {
    const state = await this.#inspectAlone(name, signal);
    const parts = await this.#partsOf(state, signal);
    return { ...state, depth: parts.reduce((sum, { depth }) => sum + depth, 0) };
  }

  async look(name: string, options: PeekOptions, handle: PassPlan['handle']): Promise<void> {
    const choice = choiceOf(options);
    let { max } = choice;
    for (const state of await this.#partsOf(await this.#stateOf(name, options.signal), options.signal)) {
      const part = state.queue.name;
      if (this.#worn.get(part) === state.depth) throw wornError(state);
      this.#worn.delete(part);
      const pass = new Pass(this.#port, { ...choice, max, state, looking: true, handle });
      await pass.run().finally(() => pass.wearsOut && this.#worn.set(part, state.depth));
      if (pass.failure) throw pass.failure;
      max -= pass.done;
    }
  }

  async remove(name: string, options: PurgeOptions, { verb, ...removal }: Removal): Promise<number> {
    const choice = choiceOf(options);
    const parts = await this.#partsOf(await this.#countedStateOf(name, options.signal), options.signal);
    const depth = parts.reduce((sum, part) => sum + part.depth, 0);
    const onProgress = (doneInPart: number) => options.onProgress?.(done + doneInPart, depth);
    let done = 0;
    for (const state of parts) {
      this.#worn.delete(state.queue.name);
      const pass = new Pass(this.#port, {
        ...choice,
        ...removal,
        max: choice.max - done,
        state,
        looking: false,
        onProgress,
      });
      await pass.run().catch((error: unknown) => {
        throw error instanceof JmsError && done + pass.done > 0
          ? explained(error, `It stopped when ${done + pass.done} were ${verb}.`)
          : error;
      });
      done += pass.done;
      if (pass.failure === undefined) continue;
      const rest = removal.allOrStop || parts.length > 1 ? 'the rest' : pass.failed;
      throw explained(
        pass.failure,
        `Of the messages in ${JSON.stringify(name)}, ${done} were ${verb} and ${rest} could not be.`,
      );
    }
    return done;
  }

  async purge(name: string, options: PurgeOptions): Promise<number> {
    const { selector, max, signal } = choiceOf(options);
    const state = selector || Number.isFinite(max) ? undefined : await this.#stateOf(name, signal);
    if (state === undefined || state.depth === UNKNOWN_DEPTH)
      return this.remove(name, options, { verb: 'deleted', handle() {} });
    let done = 0;
    for (const part of await this.#partsOf(state, signal)) {
      this.#worn.delete(part.queue.name);
      done += await (await this.#manager(signal)).purge(part.queue, signal);
    }
    return done;
  }

  async #inspectAlone(name: string, signal: AbortSignal | undefined): Promise<QueueState> {
    const state = await (await this.#manager(signal)).inspect(name, signal);
    if (state !== undefined) return state;
    throw new InvalidDestinationError(`There is no queue ${JSON.stringify(name)}.`, { condition: 'amqp:not-found' });
  }

  /** Its partitions and then itself, since what is still on its way to them is newer. */
  async #partsOf(state: QueueState, signal: AbortSignal | undefined): Promise<QueueState[]> {
    return [...(await Promise.all((state.partitions ?? []).map((name) => this.#inspectAlone(name, signal)))), state];
  }

  #manager(signal: AbortSignal | undefined) {
    return managerOf(this.#connection, this.#port.runtime.failover, signal);
  }

  /** Where queues can be browsed, one who may not manage the broker can still read them. */
  async #stateOf(name: string, signal: AbortSignal | undefined): Promise<QueueState> {
    try {
      return await this.#inspectAlone(name, signal);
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
