import { ConfigurationError } from '../message/errors';
import {
  callable,
  checkOptions,
  either,
  flag,
  infinity,
  integer,
  millisecondsFrom,
  nonEmptyText,
  oneOf,
  type Rules,
  record,
} from '../options/check';
import { partitionsRule } from '../options/destinations';
import type { Message } from '../receive/message';
import { type ConsumerOptions, consumerRules, type ListenerContext } from '../session/consumer';
import { checkDeployOptions, type DeployOptions, deployRules } from './deploy-options';

/** The named subscription through which pools share a topic. */
export interface PoolSubscription extends DeployOptions {
  /** The same in every process that is to share it. */
  readonly name: string;
  /** Whether it collects messages while no pool is open. Default: false. */
  readonly durable?: boolean | undefined;
  /** Keeps each group in order across replicas, of which this many can have work. It needs `durable`. Default: none. */
  readonly partitions?: number | undefined;
}

/** How often a pool's listener may be called. */
export interface RateLimitOptions {
  /** The most calls that begin within any `perMs`. A retry is a call, and so is a whole batch. */
  readonly max: number;
  /** The length of the window. */
  readonly perMs: number;
  /** Counts the calls of all the replicas that have this pool's `name`. Default: false. */
  readonly shared?: boolean | undefined;
}

/** The options of `createListenerPool`. */
export interface ListenerPoolOptions<Body = unknown> extends ConsumerOptions {
  /** Handles one message. It has failed if it throws or rejects. */
  readonly onMessage: (message: Message<Body>, context: ListenerContext) => unknown;
  /** The same in every replica. It names the pool to operators, and in `stats()`, `health()` and metrics. */
  readonly name?: string | undefined;
  /** Answers `pools`, `pause` and `resume` of `rhea-jms/admin`, through the broker. It needs `name`. Default: false. */
  readonly remoteControl?: boolean | undefined;
  /** How many listeners may run at once; 1 is strictly in order. Default: 15. */
  readonly maxSession?: number | undefined;
  /** Limits how often listeners begin. The messages that must wait for that stay on the broker. Default: no limit. */
  readonly rateLimit?: RateLimitOptions | undefined;
  /**
   * How many messages to hold beyond those that lanes can start. Default: 'auto', whatever the factory's. That holds what
   * hides the round trip to the broker, and nothing for a slow listener.
   */
  readonly prefetch?: number | 'auto' | undefined;
  /** Replaces the default breaker: the pool pauses after this many failures in a row, or with `Infinity` never. */
  readonly maxSequentialMessageFailure?: number | undefined;
  /** After such a pause, tries one message this much later, and less often if that fails. Default: waits for `resume`. */
  readonly resumeAfterMs?: number | undefined;
  /** On a topic. Without it the pool has a subscription of its own, which ends with it. */
  readonly subscription?: PoolSubscription | undefined;
  /** Gives each message a transaction, committed if the listener succeeds and rolled back if it fails. */
  readonly transacted?: boolean | undefined;
  /**
   * Names a message's group, whose messages run in order. `false` has no groups. It sees the body before a schema does,
   * and a throw fails the message. Default: the `groupId`.
   */
  readonly groupBy?: false | ((message: Message<Body>) => string | number | bigint | null | undefined) | undefined;
}

/** When a batch begins. */
export interface BatchOptions {
  /** The most messages in a batch. Default: 100. */
  readonly size?: number | undefined;
  /** How long its first message waits for the batch to fill. Default: 200. */
  readonly waitMs?: number | undefined;
}

/** The options of `createListenerPool`, for a listener that takes several messages at once. */
export interface BatchPoolOptions<Body = unknown> extends Omit<ListenerPoolOptions<Body>, 'onMessage' | 'prefetch'> {
  /** Handles a batch. If it throws or rejects, it gets each of the messages again as a batch of one. */
  readonly onBatch: (messages: Message<Body>[], context: ListenerContext) => unknown;
  /** The pool holds up to `size` messages for each of its `maxSession` batches. */
  readonly batch?: BatchOptions | undefined;
  /** How many messages to hold beyond those. Default: 0. */
  readonly prefetch?: number | undefined;
}

/** Either kind, once checked. */
export type PoolOptions = Partial<ListenerPoolOptions> & Partial<Pick<BatchPoolOptions, 'onBatch' | 'batch'>>;

const MAX_BATCH_SIZE = 10_000;

export const maxSessionRule = integer(1, 100_000);

const poolRules: Rules<PoolOptions> = {
  ...consumerRules,
  prefetch: either(integer(0, 2 ** 30), oneOf('auto')),
  onMessage: callable,
  onBatch: callable,
  batch: record,
  groupBy: either({ expected: 'false', accepts: (value) => value === false }, callable),
  name: nonEmptyText,
  remoteControl: flag,
  maxSession: maxSessionRule,
  rateLimit: record,
  maxSequentialMessageFailure: either(integer(1), infinity),
  resumeAfterMs: millisecondsFrom(1),
  subscription: record,
  transacted: flag,
};

const meansMaxSession = 'Did you mean "maxSession"?';

function checkRateLimit({ rateLimit, name }: PoolOptions): void {
  if (rateLimit === undefined) return;
  checkOptions('rateLimit', rateLimit, { max: integer(1, 1_000_000), perMs: millisecondsFrom(1), shared: flag });
  if (rateLimit.max === undefined || rateLimit.perMs === undefined)
    throw new ConfigurationError('The option "rateLimit" needs "max" and "perMs", such as { max: 20, perMs: 1000 }.');
  if (rateLimit.shared && name === undefined)
    throw new ConfigurationError('A shared "rateLimit" needs the option "name", by which replicas find each other.');
}

/** Each would keep a group with a replica that is not delivering, or name groups that the broker does not know. */
const NOT_WITH_PARTITIONS = ['groupBy', 'consumerPriority', 'detachAfterMs', 'prefetchedOnStop', 'maxReturns'] as const;

export function checkPartitionedOptions(options: PoolOptions): void {
  if (options.subscription && !options.subscription.durable)
    throw new ConfigurationError('The option "partitions" of a subscription needs durable: true.');
  const given = NOT_WITH_PARTITIONS.find((name) => options[name] !== undefined);
  if (given === undefined) return;
  throw new ConfigurationError(
    `With "partitions", leave out "${given}": groups go by their groupId, and move to the replicas that are running.`,
  );
}

export function checkPoolOptions(options: PoolOptions | undefined): asserts options is PoolOptions {
  checkOptions('createListenerPool()', options, poolRules, {
    concurrency: meansMaxSession,
    maxConcurrency: meansMaxSession,
  });
  if (options === undefined || (options.onMessage === undefined) === (options.onBatch === undefined))
    throw new ConfigurationError('createListenerPool() needs the option "onMessage", or "onBatch" in its place.');
  checkOptions<BatchOptions>('batch', options.batch, { size: integer(1, MAX_BATCH_SIZE), waitMs: millisecondsFrom(0) });
  if (options.batch !== undefined && options.onBatch === undefined)
    throw new ConfigurationError('The option "batch" needs "onBatch" in place of "onMessage".');
  if (options.onBatch !== undefined && options.prefetch === 'auto')
    throw new ConfigurationError(
      'With "onBatch", "prefetch" must be a number: "batch.size" says what the pool fetches.',
    );
  if (options.remoteControl && options.name === undefined)
    throw new ConfigurationError('The option "remoteControl" needs a "name", by which commands find the pool.');
  checkRateLimit(options);
  checkOptions<PoolSubscription>('subscription', options.subscription, {
    name: nonEmptyText,
    durable: flag,
    partitions: partitionsRule,
    ...deployRules,
  });
  if (options.subscription !== undefined && options.subscription.name === undefined)
    throw new ConfigurationError('The option "subscription" needs a "name".');
  if (options.subscription) checkDeployOptions(options.subscription);
  if (options.resumeAfterMs !== undefined && options.maxSequentialMessageFailure === undefined) {
    throw new ConfigurationError(
      'The option "resumeAfterMs" needs "maxSequentialMessageFailure": without it the pool chooses its own waits.',
    );
  }
}
