import { waitRules } from '@rhea-jms/client/connection/wait-options';
import {
  anything,
  callable,
  either,
  infinity,
  integer,
  milliseconds,
  nonEmptyText,
  oneOf,
  type Rules,
  text,
} from '@rhea-jms/client/options/check';
import type { Destination, WaitOptions } from 'rhea-jms';

/** Which of a queue's messages a call is about. */
export interface SelectionOptions extends WaitOptions {
  /** At most this many, from the head of the queue. Default: 1000 for `peek`, and otherwise all. */
  readonly max?: number | undefined;
  /** A JMS selector. It works on RabbitMQ too. */
  readonly selector?: string | null | undefined;
  /** Only the first message with this `messageId`, or up to `max` of them. */
  readonly id?: string | undefined;
}

/** Which messages `peek` shows. */
export interface PeekOptions extends SelectionOptions {
  /** Shows the messages that are delayed or wait for a retry, instead of those that are ready. */
  readonly waiting?: boolean | undefined;
}

/** Which messages `purge` deletes. */
export interface PurgeOptions extends SelectionOptions {
  /** Called as the work goes on, with how many messages are done and how many the queue had. */
  readonly onProgress?: ((done: number, depth: number) => void) | undefined;
}

/** Which messages `replay` moves, and where to. */
export interface ReplayOptions extends PurgeOptions {
  /** A queue, stream or exchange for all of them. Default: where each came from. */
  readonly to?: Destination | undefined;
  /**
   * A new body for the message with `id`. A string or bytes keep the message's kind. Any other value is encoded as
   * `send` would encode it.
   */
  readonly body?: unknown;
}

/** How long `pools`, `pause` and `resume` wait for answers. */
export interface PoolCommandOptions extends WaitOptions {
  /**
   * How many processes must answer, or else the call fails. By default it collects answers until a second passes with
   * none.
   */
  readonly replicas?: number | undefined;
  /** The longest time to wait for answers. Default: 5000. */
  readonly timeoutMs?: number | undefined;
}

export const poolCommandRules: Rules<PoolCommandOptions> = {
  ...waitRules,
  replicas: integer(1),
  timeoutMs: milliseconds,
};
const selectionRules: Rules<SelectionOptions> = {
  ...waitRules,
  max: either(integer(0), infinity),
  selector: either(text, oneOf(null)),
  id: nonEmptyText,
};
export const peekRules: Rules<PeekOptions> = { ...selectionRules, waiting: oneOf(true, false) };
export const purgeRules: Rules<PurgeOptions> = { ...selectionRules, onProgress: callable };
export const replayRules: Rules<ReplayOptions> = { ...purgeRules, to: anything, body: anything };
