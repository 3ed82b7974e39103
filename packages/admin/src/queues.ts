import { throwIfAborted } from '@rhea-jms/client/async/abort';
import { REPLAY_MARK } from '@rhea-jms/client/brokers/broker-marks';
import type { MessageContent } from '@rhea-jms/client/message/content';
import { describeDestination } from '@rhea-jms/client/message/destination';
import { compileSelector } from '@rhea-jms/client/selector';
import type { AdminPort } from '@rhea-jms/client/session/admin-port';
import {
  type Connection,
  IllegalStateError,
  InvalidDestinationError,
  JmsError,
  type Queue,
  queue,
  SecurityError,
  UnsupportedFeatureError,
} from 'rhea-jms';
import { managerOf } from './brokers';
import { artemisLacks } from './brokers/artemis-lookup';
import type { QueueInfo, QueueState } from './brokers/queue-manager';
import type { PeekOptions, PurgeOptions, SelectionOptions } from './options';
import { checkReadable, contentOf, Pass, type PassPlan, UNKNOWN_DEPTH } from './pass';

interface Removal extends Pick<PassPlan, 'handle' | 'allOrStop'> {
  /** The word that follows "were" in an error, such as "replayed". */
  readonly verb: string;
}

type Choice = Pick<PassPlan, 'selector' | 'filter' | 'max' | 'signal'>;
type Visit = (content: MessageContent, bodyHidden: boolean) => unknown;

/** Carries out the calls on queues, using the broker's management API and passes over the messages. */
export class Queues {
  readonly #connection: Connection;
  readonly #port: AdminPort;

  constructor(connection: Connection, port: AdminPort) {
    this.#connection = connection;
    this.#port = port;
  }

  /** The counts include the queue's partitions. This takes no message, so it is safe to repeat. */
  async info(name: string, signal: AbortSignal | undefined): Promise<QueueInfo> {
    const state = await this.#inspect(name, signal);
    const parts = await this.#partsOf(state, signal);
    const ladder = await (await this.#manager(signal)).ladder?.(namesOf(parts), signal).catch((error: unknown) => {
      if (!(error instanceof SecurityError)) throw error;
      return null;
    });
    const shared = total(ladder?.levels ?? [], 'depth');
    return {
      depth: total(parts, 'depth'),
      waiting: total(parts, 'delayed') + shared,
      ...(shared > 0 && { waitingIsUpperBound: true }),
      ...(ladder === null && { waitingIsUnknown: true }),
      consumers: state.consumers,
    };
  }

  async subscriptionInfo(name: string, signal: AbortSignal | undefined): Promise<QueueInfo> {
    const manager = await this.#manager(signal);
    const own = manager.subscriptionQueue(name, this.#port.runtime.settings.clientId);
    if (await manager.inspect(own, signal)) return this.info(own, signal);
    throw notFound(`durable subscription ${JSON.stringify(name)}`);
  }

  async find(name: string, signal: AbortSignal | undefined): Promise<Queue> {
    try {
      return (await this.#stateOf(name, signal)).queue;
    } catch (error) {
      if (!(error instanceof InvalidDestinationError)) throw error;
      const routes = (await this.#manager(signal)).routesToQueue?.(name, signal).catch(() => false);
      if (await routes) return queue(name);
      throw error;
    }
  }

  async peek(name: string, options: PeekOptions, visit: Visit): Promise<number> {
    const choice = choiceOf(options);
    if (options.waiting) return this.#lookAtWaiting(name, choice, visit);
    const parts = await this.#partsOf(await this.#stateOf(name, choice.signal), choice.signal);
    for (const part of parts) checkReadable(part, true);
    let done = 0;
    for (const state of parts) {
      const pass = await this.#peekIn(state, { ...choice, max: choice.max - done }, visit);
      if (this.#port.runtime.broker.family === 'rabbitmq') await this.#checkNotWithheld(state, choice, pass);
      done += pass.done;
    }
    return done;
  }

  async remove(name: string, options: PurgeOptions, { verb, ...removal }: Removal): Promise<number> {
    const choice = choiceOf(options);
    const parts = await this.#partsOf(await this.#countedStateOf(name, options.signal), options.signal);
    for (const part of parts) checkReadable(part, false);
    const depth = total(parts, 'depth');
    const onProgress = (doneInPart: number) => options.onProgress?.(done + doneInPart, depth);
    let done = 0;
    for (const state of parts) {
      const plan = { ...choice, ...removal, max: choice.max - done, state, peeking: false, onProgress };
      const pass = new Pass(this.#port, plan);
      try {
        await pass.run();
        await this.#checkNotWithheld(state, choice, pass);
      } catch (error) {
        throw error instanceof JmsError && done + pass.done > 0
          ? explained(error, `It stopped when ${done + pass.done} were ${verb}.`)
          : error;
      }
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
    const whole = !selector && options.id === undefined && !Number.isFinite(max);
    const state = whole ? await this.#stateOf(name, signal) : undefined;
    if (state === undefined || state.depth === UNKNOWN_DEPTH)
      return this.remove(name, options, { verb: 'deleted', handle() {} });
    let done = 0;
    for (const part of await this.#partsOf(state, signal))
      done += await (await this.#manager(signal)).purge(part.queue, signal);
    return done;
  }

  async #peekIn(state: QueueState, choice: Choice, visit: Visit): Promise<Pass> {
    const handle: PassPlan['handle'] = ({ content }) => visit(content, false);
    const pass = new Pass(this.#port, { ...choice, state, peeking: true, allOrStop: true, handle });
    await pass.run();
    if (pass.failed > 0) throw pass.failure;
    return pass;
  }

  async #lookAtWaiting(name: string, choice: Choice, visit: Visit): Promise<number> {
    const { selector, filter, max, signal } = choice;
    const state = await this.#inspect(name, signal);
    const manager = await this.#manager(signal);
    let done = 0;
    for await (const { bytes, bodyHidden } of manager.delayedMessages?.(state, signal) ?? []) {
      throwIfAborted(signal);
      if (done >= max) break;
      const content = contentOf(this.#port, bytes);
      if (selector?.matches(content) === false || filter?.(content) === false) continue;
      await visit(content, bodyHidden);
      done++;
    }
    const ladder = await manager.ladder?.([...(state.partitions ?? []), name], signal);
    const isNew = withoutRepeats();
    const wanted = (content: MessageContent) =>
      ladder?.leadsHere(content) === true && filter?.(content) !== false && isNew(content);
    for (const level of ladder?.levels ?? []) {
      // Ask again, since messages may have moved down while the higher levels were read.
      const now = await this.#inspect(level.queue.name, signal);
      done += (await this.#peekIn(now, { ...choice, filter: wanted, max: max - done }, visit)).done;
    }
    return done;
  }

  /**
   * A pass got fewer messages than the queue had. Throws if the broker withheld them, but not if a consumer took them.
   */
  async #checkNotWithheld(state: QueueState, choice: Choice, pass: Pass): Promise<void> {
    const { selector, filter, signal } = choice;
    if (!pass.endedShort || pass.failed > 0) return;
    if (this.#port.runtime.broker.family === 'rabbitmq') {
      // RabbitMQ has no browser, so the only sign of withheld messages is a depth that has not changed.
      if (pass.done > 0 || (await this.#inspect(state.queue.name, signal)).depth !== state.depth) return;
    } else {
      // With a selector a pass always ends short of the depth, and a message that matches now may be a new one.
      if (selector && pass.done > 0) return;
      const old = (content: MessageContent) =>
        content.annotation(REPLAY_MARK) !== pass.id && filter?.(content) !== false;
      const now = await this.#stateOf(state.queue.name, signal);
      if ((await this.#peekIn(now, { ...choice, filter: old, max: 1 }, () => {})).done === 0) return;
    }
    throw new IllegalStateError(
      `The ${describeDestination(state.queue)} has messages that the broker does not hand over, as when it is paused there, or another consumer has them, their group or the whole queue.`,
    );
  }

  async #inspect(name: string, signal: AbortSignal | undefined): Promise<QueueState> {
    const manager = await this.#manager(signal);
    const state = await manager.inspect(name, signal);
    if (state !== undefined) return state;
    const ofSubscription = async () =>
      manager.inspect(manager.subscriptionQueue(name, this.#port.runtime.settings.clientId), signal);
    const other = await ofSubscription().catch(() => undefined);
    const hint = other ? `. The subscription of that name has the queue ${JSON.stringify(other.queue.name)}` : '';
    throw notFound(`queue ${JSON.stringify(name)}${hint}`);
  }

  /** The partitions come first and the queue last, because messages that have not yet reached a partition are newer. */
  async #partsOf(state: QueueState, signal: AbortSignal | undefined): Promise<QueueState[]> {
    return [...(await Promise.all((state.partitions ?? []).map((name) => this.#inspect(name, signal)))), state];
  }

  #manager(signal: AbortSignal | undefined) {
    return managerOf(this.#connection, this.#port.runtime.failover, signal);
  }

  /** On a broker with browsers, a user without the permission to manage can still read a queue. */
  async #stateOf(name: string, signal: AbortSignal | undefined): Promise<QueueState> {
    try {
      return await this.#inspect(name, signal);
    } catch (error) {
      const { broker, failover } = this.#port.runtime;
      const unmanaged = error instanceof SecurityError || error instanceof UnsupportedFeatureError;
      if (!unmanaged || broker.family === 'rabbitmq') throw error;
      if (broker.family === 'artemis' && (await artemisLacks(failover, name, signal)))
        throw notFound(`queue ${JSON.stringify(name)}`);
      return { queue: queue(name), depth: UNKNOWN_DEPTH, delayed: 0, consumers: 0 };
    }
  }

  /** A pass that removes messages needs the depth, to know when to end. */
  async #countedStateOf(name: string, signal: AbortSignal | undefined): Promise<QueueState> {
    const state = await this.#stateOf(name, signal);
    if (state.depth !== UNKNOWN_DEPTH) return state;
    const count = new Pass(this.#port, { ...choiceOf({ signal }), state, peeking: true, handle() {} });
    await count.run();
    return { ...state, depth: count.done + count.failed };
  }
}

function choiceOf({ selector, id, max, signal }: SelectionOptions): Choice {
  const text = selector?.trim();
  return {
    selector: text ? { text, matches: compileSelector(text) } : undefined,
    filter: id === undefined ? undefined : ({ messageId }) => messageId === id,
    max: max ?? (id === undefined ? Number.POSITIVE_INFINITY : 1),
    signal,
  };
}

/** Filters out repeats. A message that moves down the ladder during a peek is read twice. */
function withoutRepeats(): (content: MessageContent) => boolean {
  const seen = new Set<string>();
  return ({ messageId, deliveryTime }) =>
    messageId === undefined || seen.size < seen.add(`${deliveryTime} ${messageId}`).size;
}

function namesOf(parts: readonly QueueState[]): string[] {
  return parts.map((part) => part.queue.name);
}

function total(parts: readonly QueueState[], count: 'depth' | 'delayed'): number {
  return parts.reduce((sum, part) => sum + part[count], 0);
}

function notFound(what: string): InvalidDestinationError {
  return new InvalidDestinationError(`There is no ${what}.`, { condition: 'amqp:not-found' });
}

/** Copies the error, and begins its message with how much of the work was done. */
function explained(cause: Error, outcome: string): JmsError {
  const { code, retryable, condition } = cause as JmsError;
  const keepsType = cause instanceof JmsError && !(cause instanceof UnsupportedFeatureError);
  const Type = keepsType ? (cause.constructor as typeof JmsError) : JmsError;
  return new Type(`${outcome} ${cause.message}`, { code, retryable, condition, cause });
}
