import { adminPortOf } from '@rhea-jms/client/connection/admin-port-key';
import { signalOf } from '@rhea-jms/client/connection/wait-options';
import { checkArguments } from '@rhea-jms/client/message/check-arguments';
import { describeDestination } from '@rhea-jms/client/message/destination';
import { checkOptions, describeType, nonEmptyText } from '@rhea-jms/client/options/check';
import { checkDestination } from '@rhea-jms/client/options/destinations';
import type { ControlCommand, PoolReport } from '@rhea-jms/client/pool/control-protocol';
import { LAST_ERROR } from '@rhea-jms/client/send/dead-letters';
import type { AdminPort } from '@rhea-jms/client/session/admin-port';
import {
  ConfigurationError,
  type Connection,
  type Destination,
  InvalidDestinationError,
  type Message,
  type Queue,
  type WaitOptions,
} from 'rhea-jms';
import type { QueueInfo } from './brokers/queue-manager';
import { bodyReplacer } from './new-body';
import {
  type PeekOptions,
  type PoolCommandOptions,
  type PurgeOptions,
  peekRules,
  poolCommandRules,
  purgeRules,
  type ReplayOptions,
  replayRules,
} from './options';
import { commandPools, pausePools } from './pools';
import { Queues } from './queues';
import { replayer } from './replay';

const DEFAULT_PEEK_MAX = 1000;

/**
 * A message from `peek`, which is still in its queue. Its `deliveryCount` is the one that its next delivery will have.
 */
export interface PeekedMessage extends Message {
  /** Why its last attempt failed, if it was sent back for a retry. */
  readonly lastError: string | undefined;
  /** Whether the broker left out the body. Artemis does so for a delayed message. */
  readonly bodyHidden: boolean;
}

/**
 * Manages queues and pools over a connection, which need not be started. It keeps nothing open, so it has no `close`.
 */
export class Admin {
  readonly #port: AdminPort;
  readonly #queues: Queues;

  /** @internal */
  constructor(connection: Connection, port: AdminPort) {
    this.#port = port;
    this.#queues = new Queues(connection, port);
  }

  /** Asks the broker about a queue. Like the other calls, it never creates one that is missing. */
  async info(queue: Queue, options?: WaitOptions): Promise<QueueInfo> {
    checkArguments('info()', arguments, 2);
    const signal = signalOf('info()', options);
    return this.#queues.info(nameOf(queue), signal);
  }

  /**
   * Resolves to the queue under the name that a consumer or producer must use, and rejects if it does not exist. It
   * needs no permission to manage the broker.
   */
  async find(queue: Queue, options?: WaitOptions): Promise<Queue> {
    checkArguments('find()', arguments, 2);
    const signal = signalOf('find()', options);
    return this.#queues.find(nameOf(queue), signal);
  }

  /**
   * Resolves to the messages at the head of a queue, and leaves them there. A message that cannot be decoded has its
   * bytes as its body.
   */
  async peek(queue: Queue, options: PeekOptions = {}): Promise<PeekedMessage[]> {
    checkArguments('peek()', arguments, 2);
    checkOptions('peek()', options, peekRules);
    const messages: PeekedMessage[] = [];
    await this.#peek(queue, (message) => messages.push(message), options);
    return options.waiting ? messages.sort((one, other) => one.deliveryTime - other.deliveryTime) : messages;
  }

  /**
   * Like `peek`, but calls `visit` with one message at a time and waits for it, so memory use stays constant. Resolves
   * to the number of messages.
   */
  async peekEach(queue: Queue, visit: (message: PeekedMessage) => unknown, options: PeekOptions = {}): Promise<number> {
    checkArguments('peekEach()', arguments, 3);
    checkOptions('peekEach()', options, peekRules);
    if (typeof visit !== 'function')
      throw new ConfigurationError(`peekEach() takes a function, not ${describeType(visit)}.`);
    return this.#peek(queue, visit, options);
  }

  /**
   * Sends each dead letter back to where it came from, and removes it once the broker confirms the copy. Resolves to
   * the number replayed. Messages that cannot be sent stay in the queue, and the call rejects after the others are
   * done.
   */
  async replay(queue: Queue, options: ReplayOptions = {}): Promise<number> {
    checkArguments('replay()', arguments, 2);
    checkOptions('replay()', options, replayRules);
    const { to, id, body, signal } = options;
    if (body !== undefined && id === undefined)
      throw new ConfigurationError('replay() takes "body" only with the "id" of the message that is to get it.');
    if (to !== undefined) checkDestination(to);
    if (to?.kind === 'topic') {
      const problem = `The ${describeDestination(to)} would drop the messages while it has no subscriber. Use a queue.`;
      throw new InvalidDestinationError(problem);
    }
    const find = (target: Destination) =>
      target.kind === 'queue' && !target.declare && !target.temporary
        ? this.#queues.find(target.name, signal).then(({ name }) => ({ ...target, name }))
        : Promise.resolve(target);
    // A mistyped name must fail before any message is taken.
    const handle = replayer(to && (await find(to)), find, body === undefined ? undefined : bodyReplacer(body));
    return this.#queues.remove(nameOf(queue), options, { verb: 'replayed', handle, allOrStop: to !== undefined });
  }

  /** Deletes the messages that wait in a queue. Resolves to the number deleted. */
  async purge(queue: Queue, options: PurgeOptions = {}): Promise<number> {
    checkArguments('purge()', arguments, 2);
    checkOptions('purge()', options, purgeRules);
    return this.#queues.purge(nameOf(queue), options);
  }

  /**
   * Like `info`, for a durable subscription. It must have this connection's client id, or none if the connection has
   * none.
   */
  async subscriptionInfo(name: string, options?: WaitOptions): Promise<QueueInfo> {
    checkArguments('subscriptionInfo()', arguments, 2);
    const signal = signalOf('subscriptionInfo()', options);
    if (nonEmptyText.accepts(name)) return this.#queues.subscriptionInfo(name, signal);
    throw new ConfigurationError(`subscriptionInfo() takes the name of a subscription, not ${describeType(name)}.`);
  }

  /** Deletes a durable subscription with its messages. It rejects while the subscription has a consumer. */
  async unsubscribe(name: string, options?: WaitOptions): Promise<void> {
    checkArguments('unsubscribe()', arguments, 2);
    await this.#port.runtime.subscriptions.unsubscribe(name, signalOf('unsubscribe()', options));
  }

  /**
   * Asks the running pools that have `remoteControl` for their state, or only those with `name`. Rejects with
   * `TimeoutError` if none answers.
   */
  async pools(name?: string, options?: PoolCommandOptions): Promise<PoolReport[]> {
    checkArguments('pools()', arguments, 2);
    return this.#command('pools', name, options);
  }

  /**
   * Pauses every replica of a pool until `resume`, including replicas that start later. Resolves to the answers of
   * those that are running.
   */
  async pause(name: string, options?: PoolCommandOptions): Promise<PoolReport[]> {
    checkArguments('pause()', arguments, 2);
    return this.#command('pause', name, options);
  }

  /**
   * Resumes every replica of a pool, whether it was paused by a call or by failures, and clears the stored pause.
   * Resolves to the answers of the replicas that are running.
   */
  async resume(name: string, options?: PoolCommandOptions): Promise<PoolReport[]> {
    checkArguments('resume()', arguments, 2);
    return this.#command('resume', name, options);
  }

  #peek(queue: Queue, visit: (message: PeekedMessage) => unknown, options: PeekOptions): Promise<number> {
    const { max = options.id === undefined ? DEFAULT_PEEK_MAX : 1 } = options;
    return this.#queues.peek(nameOf(queue), { ...options, max }, (content, bodyHidden) => {
      const error = content.annotation(LAST_ERROR);
      const lastError = typeof error === 'string' ? error : undefined;
      return visit(Object.assign(this.#port.messageOf(content, queue), { lastError, bodyHidden }));
    });
  }

  #command(command: ControlCommand['command'], pool: string | undefined, options: PoolCommandOptions | undefined) {
    if (!nonEmptyText.accepts(pool) && !(pool === undefined && command === 'pools'))
      throw new ConfigurationError(`${command}() takes the name of a pool, not ${describeType(pool)}.`);
    checkOptions(`${command}()`, options, poolCommandRules);
    if (command === 'pools') return commandPools(this.#port, { command, pool }, options);
    return pausePools(this.#port, pool as string, command === 'pause', options);
  }
}

/**
 * Gives the operator's view of a connection's broker.
 *
 * @example
 * const admin = await createAdmin(connection);
 * await admin.replay(queue('orders.dead'), { max: 20 });
 */
export async function createAdmin(connection: Connection): Promise<Admin> {
  checkArguments('createAdmin()', arguments, 1);
  const port = (connection as { [adminPortOf]?: AdminPort } | undefined)?.[adminPortOf];
  if (port !== undefined) return new Admin(connection, port);
  throw new ConfigurationError(
    `createAdmin() needs a connection, such as context.connection, not ${describeType(connection)}.`,
  );
}

function nameOf(queue: Queue): string {
  const given: unknown = queue;
  checkDestination(given);
  if (given.kind === 'queue' || given.kind === 'stream') return given.name;
  throw new InvalidDestinationError(`Only a queue holds messages, not the ${describeDestination(given)}.`);
}
