import type { Destination } from '../../message/destination';
import { exchangeOf } from './names';

export const ROUTING_KEY_ATTRIBUTE = 'messaging.rabbitmq.destination.routing_key';

/** A topic is a routing key of a topic exchange. */
export function exchangeAndKeyOf(destination: Destination): [string, string] | undefined {
  if (destination.kind === 'exchange') return [destination.name, destination.routingKey];
  return destination.kind === 'topic' ? [exchangeOf(destination), destination.name] : undefined;
}
