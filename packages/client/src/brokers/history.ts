import type { MessageContent } from '../message/content';

/** What a broker writes on a message to show its earlier deliveries. */
export type DeliveryMarks = Pick<MessageContent, 'annotation' | 'failedDeliveries' | 'firstAcquirer'>;

/** A message's earlier deliveries from its present queue, in terms that are the same for every broker. */
export interface History {
  /** Whether it may have been out with a consumer. */
  readonly returned: boolean;
  /** The deliveries that failed, among them those that a crash ended. */
  readonly failures: number;
  /** The deliveries that count toward the limit at which the queue drops it. */
  readonly counted: number;
  /** Whether its queue had it back, and delivers such messages in the order of their return. */
  readonly requeued: boolean;
}

export const firstDelivery: History = { returned: false, failures: 0, counted: 0, requeued: false };
