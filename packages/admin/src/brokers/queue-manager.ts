import type { MessageParts } from '@rhea-jms/client/codec/message-parts';
import type { MessageContent } from '@rhea-jms/client/message/content';
import type { Destination, Queue } from 'rhea-jms';

/** What `admin.info` says of a queue. */
export interface QueueInfo {
  /** The messages that are ready in it. Those that are out with a consumer do not count. */
  readonly depth: number;
  /** The messages that are delayed, or wait on the broker for a retry. */
  readonly waiting: number;
  /**
   * Set if `waiting` may include other queues' messages, as on RabbitMQ. `peek` with `waiting` shows only this queue's.
   */
  readonly waitingIsUpperBound?: true;
  /** The number of consumers that are attached to it, including stopped ones. */
  readonly consumers: number;
}

export interface QueueState extends Pick<QueueInfo, 'depth' | 'consumers'> {
  /** The queue, by the name that a link needs. */
  readonly queue: Queue;
  /** The number of delayed messages that the queue itself keeps. `depth` does not include them. */
  readonly delayed: number;
  /** The delivery limit in a quorum queue's arguments. A policy may set a lower one. */
  readonly deliveryLimit?: number | undefined;
  /** The names of its partitions. `depth` does not include their messages. */
  readonly partitions?: readonly string[] | undefined;
  /** Why its messages cannot be read now. The text follows the queue's name in an error. */
  readonly obstacle?: string | undefined;
  /** Why its messages can be browsed but not consumed. */
  readonly withholds?: string | undefined;
  /** Set on a level of the delay ladder, where a copy sent to the tail would start that level's wait again. */
  readonly delayAgain?: DelayAgain | undefined;
}

/** How to copy a delayed message so that the copy is delivered when the original would have been. */
export interface DelayAgain {
  readonly entrance: Destination;
  copyOf(original: MessageParts): { readonly to: Destination; change(parts: MessageParts): void };
}

/** The queues in which the delayed messages of a whole virtual host wait. */
export interface Ladder {
  /** The levels from the highest to the lowest, which is the order in which messages pass through them. */
  readonly levels: readonly QueueState[];
  /** Whether a message there is on its way to one of the queues that were asked about. */
  leadsHere(content: MessageContent): boolean;
}

/** What only a broker's own management can do. */
export interface QueueManager {
  /** Resolves to `undefined` if there is no such queue. */
  inspect(name: string, signal: AbortSignal | undefined): Promise<QueueState | undefined>;
  /** Deletes the messages that wait in a queue, and gives their number. */
  purge(queue: Queue, signal: AbortSignal | undefined): Promise<number>;
  subscriptionQueue(name: string, clientId: string | undefined): string;
  /** Present on brokers where an address may route to queues with other names. */
  routesToQueue?(address: string, signal: AbortSignal | undefined): Promise<boolean>;
  /** Present on brokers where a queue keeps its own delayed messages. */
  delayedMessages?(
    state: QueueState,
    signal: AbortSignal | undefined,
  ): AsyncIterable<{ readonly bytes: Buffer; readonly bodyHidden: boolean }>;
  /**
   * Present on brokers where delayed messages wait in the ladder. It has no levels if none was ever sent to these
   * queues.
   */
  ladder?(names: readonly string[], signal: AbortSignal | undefined): Promise<Ladder>;
}
