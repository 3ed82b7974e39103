import { waitRules } from '@rhea-jms/client/connection/wait-options';
import {
  anything,
  callable,
  either,
  infinity,
  integer,
  milliseconds,
  oneOf,
  type Rules,
  text,
} from '@rhea-jms/client/options/check';
import type { Destination, WaitOptions } from 'rhea-jms';

/** Which messages `peek` shows. */
export interface PeekOptions extends WaitOptions {
  /** At most this many, from the head of the queue. Default: 1000 for `peek`, and otherwise all. */
  readonly max?: number | undefined;
  /** A JMS selector. It works on RabbitMQ too. */
  readonly selector?: string | null | undefined;
}

/** Which messages `purge` deletes. */
export interface PurgeOptions extends PeekOptions {
  /** Called as the work goes on, with how many messages are done and how many the queue had. */
  readonly onProgress?: ((done: number, depth: number) => void) | undefined;
}

/** Which messages `replay` moves, and where to. */
export interface ReplayOptions extends PurgeOptions {
  /** A queue, stream or exchange for all of them. Default: where each came from. */
  readonly to?: Destination | undefined;
}

/** How long `pools`, `pause` and `resume` wait for answers. */
export interface PoolCommandOptions extends WaitOptions {
  /** How many answers to expect. Fewer are a failure. Default: it takes those that come, until a second passes with none. */
  readonly replicas?: number | undefined;
  /** The longest wait for them. Default: 5000. */
  readonly timeoutMs?: number | undefined;
}

export const poolCommandRules: Rules<PoolCommandOptions> = {
  ...waitRules,
  replicas: integer(1),
  timeoutMs: milliseconds,
};
export const peekRules: Rules<PeekOptions> = {
  ...waitRules,
  max: either(integer(0), infinity),
  selector: either(text, oneOf(null)),
};
export const purgeRules: Rules<PurgeOptions> = { ...peekRules, onProgress: callable };
export const replayRules: Rules<ReplayOptions> = { ...purgeRules, to: anything };
