import { Node } from '../destination';
import { batchedDispatch, type Consumer, type MessageSource } from '../queue';
import type { QueueDeclaration } from './declaration';
import type { PublishedMessage } from './published-message';

/** What a consumer's attach asks of the queue. */
export interface ConsumerArguments {
  readonly priority: number;
  readonly streamOffset: string | number | Date;
}

/** A queue or a stream of the virtual host. */
export abstract class HostedQueue extends Node implements MessageSource {
  readonly scheduleDispatch = batchedDispatch(() => this.dispatch());

  constructor(
    name: string,
    readonly declaration: QueueDeclaration,
  ) {
    super(name);
  }

  abstract get consumerCount(): number;
  /** The messages that are not out with a consumer, in their order. */
  abstract waiting(): PublishedMessage[];
  /** Returns whether the queue accepted the message. */
  abstract put(message: PublishedMessage): boolean;
  abstract addConsumer(consumer: Consumer, consumerArguments: ConsumerArguments): void;
  abstract removeConsumer(consumer: Consumer): void;
  abstract hasMessageFor(consumer: Consumer): boolean;
  abstract dispatch(): void;
}
