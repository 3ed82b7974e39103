/** Before RabbitMQ 4.3 a quorum queue counts every return of a message towards the limit at which it drops it. */
import type { Delivery } from '@rhea-jms/client/amqp/receiving-link';
import { peekDelivery } from '@rhea-jms/client/codec/decode-message';
import { describeDestination } from '@rhea-jms/client/message/destination';
import { IllegalStateError } from 'rhea-jms';
import type { QueueState } from './brokers/queue-manager';

/** What a look leaves to every message. It is half of the default limit. */
export const RESERVED_RETURNS = 10;

/** How often a quorum queue has had the message back. */
export function returnsOf({ bytes }: Delivery): number {
  const peek = bytes && peekDelivery(bytes);
  return Number(peek?.annotation('x-acquired-count') ?? peek?.annotation('x-delivery-count') ?? 0);
}

export function wornError({ queue, returnLimit }: QueueState): IllegalStateError {
  return new IllegalStateError(
    `A look at the ${describeDestination(queue)} would spend the last attempts of its messages: before RabbitMQ 4.3 a quorum queue counts each look towards its delivery limit of ${returnLimit}. Replay them, or move them to a queue whose x-delivery-limit is -1.`,
  );
}
