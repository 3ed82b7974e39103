import type { MessageParts } from '@rhea-jms/client/codec/message-parts';
import type { MessageContent } from '@rhea-jms/client/message/content';
import type { Destination, Queue } from 'rhea-jms';

/** What `admin.info` says of a queue. */
export interface QueueInfo {
  /** The messages that are ready in it. Those that are out with a consumer do not count. */
  readonly depth: number;
  /** The messages that are delayed, or wait on the broker for a retry. */
  readonly waiting: number;
  /** Set if `waiting` may count other queues' messages too, as on RabbitMQ. `peek` with `waiting` tells them apart. */
  readonly waitingIsUpperBound?: true;
  /** The consumers that are attached to it, stopped ones too. */
  readonly consumers: number;
}

export interface QueueState extends Pick<QueueInfo, 'depth' | 'consumers'> {
  /** The queue, by the name that a link needs. */
  readonly queue: Queue;
  /** The delayed messages that the queue itself keeps. They are no part of `depth`. */
  readonly delayed: number;
  /** Set on a quorum queue: the limit that it shows. A policy may set a lower one. */
  readonly deliveryLimit?: number | undefined;
  /** The queues that hold its messages besides itself. They are no part of `depth`. */
  readonly partitions?: readonly string[] | undefined;
  /** Why its messages cannot be read just now, as a clause. */
  readonly obstacle?: string | undefined;
  /** Why they can be browsed and not taken. */
  readonly withholds?: string | undefined;
  /** Set on a level of the delay ladder, where a copy at the tail would wait anew. */
  readonly delayAgain?: DelayAgain | undefined;
}

/** How a copy of a delayed message comes when the original would have. */
export interface DelayAgain {
  readonly entrance: Destination;
  copyOf(original: MessageParts): { readonly to: Destination; change(parts: MessageParts): void };
}

/** The queues in which the delayed messages of a whole virtual host wait. */
export interface Ladder {
  /** The highest first, which is the way that messages go. */
  readonly levels: readonly QueueState[];
  /** Whether a message there is on its way to one of the queues that were asked about. */
  leadsHere(content: MessageContent): boolean;
}

/** What only a broker's own management can do. */
export interface QueueManager {
  /** Gives nothing if there is no such queue. */
  inspect(name: string, signal: AbortSignal | undefined): Promise<QueueState | undefined>;
  /** Deletes the messages that wait in a queue, and gives their number. */
  purge(queue: Queue, signal: AbortSignal | undefined): Promise<number>;
  subscriptionQueue(name: string, clientId: string | undefined): string;
  /** Set where an address may lead to queues with other names. */
  routesToQueue?(address: string, signal: AbortSignal | undefined): Promise<boolean>;
  /** Set where a queue keeps its delayed messages. */
  delayedMessages?(
    state: QueueState,
    signal: AbortSignal | undefined,
  ): AsyncIterable<{ readonly bytes: Buffer; readonly bodyHidden: boolean }>;
  /** Set where it does not. It has no levels if nothing was ever delayed for these queues. */
  ladder?(names: readonly string[], signal: AbortSignal | undefined): Promise<Ladder>;
}
