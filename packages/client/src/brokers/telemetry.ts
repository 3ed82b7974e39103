/** What the OpenTelemetry conventions for messaging say of each broker. */
import type { BrokerFamily } from '@rhea-jms/flow';
import type { Destination } from '../message/destination';
import { exchangeAndKeyOf } from './rabbitmq/telemetry';

export { ROUTING_KEY_ATTRIBUTE } from './rabbitmq/telemetry';

export const messagingSystems: Record<BrokerFamily, string> = {
  rabbitmq: 'rabbitmq',
  artemis: 'activemq',
  activemq: 'activemq',
  generic: 'amqp',
};

/** The in-memory broker has exchanges too, but its topics are its own. */
export function exchangeAndKey(family: BrokerFamily, destination: Destination): [string, string] | undefined {
  return family === 'rabbitmq' || destination.kind === 'exchange' ? exchangeAndKeyOf(destination) : undefined;
}
