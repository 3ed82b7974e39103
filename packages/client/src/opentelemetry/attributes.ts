/** The names and values of the OpenTelemetry semantic conventions for messaging. */
import type { Attributes } from '@opentelemetry/api';
import type { BrokerAddress } from '../jms/diagnostics';
import type { Destination } from '../message/destination';
import { JmsError } from '../message/errors';

export type OperationName = 'send' | 'receive' | 'process';

/** What the events of sends, receives and listeners have in common. */
export interface Route {
  readonly broker: BrokerAddress;
  readonly destination: Destination;
  readonly subscription?: string | undefined;
}

export interface MessageIds {
  readonly messageId: string | undefined;
  readonly correlationId: string | undefined;
}

const systems: Record<BrokerAddress['family'], string> = {
  rabbitmq: 'rabbitmq',
  artemis: 'activemq',
  activemq: 'activemq',
  generic: 'amqp',
};

export function brokerAttributes({ family, host, port }: BrokerAddress): Attributes {
  return { 'messaging.system': systems[family], 'server.address': host, 'server.port': port };
}

/** Each distinct value makes a time series, so ids, routing keys and temporary names stay out. */
export function metricAttributes(name: OperationName, { broker, destination, subscription }: Route): Attributes {
  const attributes = brokerAttributes(broker);
  attributes['messaging.operation.name'] = name;
  attributes['messaging.operation.type'] = name;
  if (!destination.temporary) attributes['messaging.destination.name'] = destination.name;
  if (subscription !== undefined) attributes['messaging.destination.subscription.name'] = subscription;
  return attributes;
}

export function spanAttributes(name: OperationName, route: Route, ids: MessageIds): Attributes {
  const { destination } = route;
  const attributes = metricAttributes(name, route);
  attributes['messaging.destination.name'] = destination.name;
  if (destination.temporary) attributes['messaging.destination.temporary'] = true;
  if (destination.kind === 'exchange' && destination.routingKey !== '')
    attributes['messaging.rabbitmq.destination.routing_key'] = destination.routingKey;
  if (ids.messageId !== undefined) attributes['messaging.message.id'] = ids.messageId;
  if (ids.correlationId !== undefined) attributes['messaging.message.conversation_id'] = ids.correlationId;
  return attributes;
}

export function spanName(name: OperationName, { destination }: Route): string {
  return destination.temporary || destination.name === '' ? name : `${name} ${destination.name}`;
}

export function errorType(error: unknown): string {
  if (error instanceof JmsError) return error.code;
  // A subclass of Error often keeps the name 'Error'.
  return error instanceof Error ? error.constructor.name || error.name : '_OTHER';
}
