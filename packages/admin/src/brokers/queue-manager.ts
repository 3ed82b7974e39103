import type { Queue } from 'rhea-jms';

/** What `admin.info` says of a queue. */
export interface QueueInfo {
  /** The messages that wait in it. Those that are out with a consumer do not count. */
  readonly depth: number;
  /** The consumers that are attached to it, stopped ones too. */
  readonly consumers: number;
}

export interface QueueState extends QueueInfo {
  /** The queue, by the name that a link needs. */
  readonly queue: Queue;
  /** Those of `depth` that are not delayed. */
  readonly due: number;
  /** How often a message may be given back before the broker drops it, where even a look counts. */
  readonly returnLimit?: number | undefined;
  /** What is given back comes first, in the order of return and not in its old place. */
  readonly requeuesInOrderOfReturn?: boolean | undefined;
  /** The queues that hold its messages besides itself. They are no part of `depth`. */
  readonly partitions?: readonly string[] | undefined;
  /** Why its messages cannot be taken one by one just now, as a clause. */
  readonly obstacle?: string | undefined;
}

/** What only a broker's own management can do. */
export interface QueueManager {
  /** Gives nothing if there is no such queue. */
  inspect(name: string, signal: AbortSignal | undefined): Promise<QueueState | undefined>;
  /** Deletes the messages that wait in a queue, and gives their number. */
  purge(queue: Queue, signal: AbortSignal | undefined): Promise<number>;
}
