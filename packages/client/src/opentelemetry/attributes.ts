/** The names and values of the OpenTelemetry semantic conventions for messaging. */
import type { Attributes } from '@opentelemetry/api';
import { exchangeAndKey, messagingSystems, ROUTING_KEY_ATTRIBUTE } from '../brokers/telemetry';
import type { BrokerAddress } from '../connection/diagnostics';
import { JmsError } from '../index';
import type { Destination } from '../message/destination';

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

export function brokerAttributes({ family, host, port }: BrokerAddress): Attributes {
  return { 'messaging.system': messagingSystems[family], 'server.address': host, 'server.port': port };
}

/** Each distinct value makes a time series, so `label` is the destination's name as `BoundedNames` gives it. */
export function routeAttributes({ broker, subscription }: Route, label: string | undefined): Attributes {
  const attributes = brokerAttributes(broker);
  if (label !== undefined) attributes['messaging.destination.name'] = label;
  if (subscription !== undefined) attributes['messaging.destination.subscription.name'] = subscription;
  return attributes;
}

export function metricAttributes(name: OperationName, route: Route, label: string | undefined): Attributes {
  const attributes = routeAttributes(route, label);
  attributes['messaging.operation.name'] = name;
  attributes['messaging.operation.type'] = name;
  return attributes;
}

export function spanAttributes(name: OperationName, route: Route, ids: MessageIds): Attributes {
  const attributes = metricAttributes(name, route, destinationName(route));
  if (route.destination.temporary) attributes['messaging.destination.temporary'] = true;
  const [, routingKey] = exchangeAndKey(route.broker.family, route.destination) ?? [];
  if (routingKey) attributes[ROUTING_KEY_ATTRIBUTE] = routingKey;
  if (ids.messageId !== undefined) attributes['messaging.message.id'] = ids.messageId;
  if (ids.correlationId !== undefined) attributes['messaging.message.conversation_id'] = ids.correlationId;
  return attributes;
}

export function spanName(name: OperationName, label: string | undefined): string {
  return label === undefined ? name : `${name} ${label}`;
}

/** The conventions for RabbitMQ name a destination `exchange:key`, and a queue by itself. */
export function destinationName(route: Route): string {
  return exchangeAndKey(route.broker.family, route.destination)?.filter(Boolean).join(':') ?? route.destination.name;
}

export function errorType(error: unknown): string {
  if (error instanceof JmsError) return error.code;
  // A subclass of Error often keeps the name 'Error'.
  return error instanceof Error ? error.constructor.name || error.name : '_OTHER';
}
