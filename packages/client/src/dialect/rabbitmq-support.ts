import { UnsupportedFeatureError } from '../message/errors';
import type { DialectContext } from './dialect';

const ownPrefixes = { queue: '/queues/', topic: '/exchanges/amq.topic/' };

/** Refuses, at connect, a RabbitMQ or a setting that would otherwise fail later and obscurely. */
export function checkRabbitMq(broker: string, { peer, prefixes }: DialectContext): void {
  // Before 4.0 a plugin opens the connection, but has neither these addresses nor a management node.
  if (/^3\./.test(String(peer.properties.get('version')))) {
    throw new UnsupportedFeatureError(
      'AMQP 1.0 as this client speaks it',
      broker,
      'RabbitMQ 3 is not supported. Upgrade to RabbitMQ 4.1 or later.',
    );
  }
  for (const kind of ['queue', 'topic'] as const) {
    if (!prefixes[kind] || prefixes[kind] === ownPrefixes[kind]) continue;
    const wayOut = `Remove it from the url: the client puts ${ownPrefixes[kind]} before the name of a ${kind}.`;
    throw new UnsupportedFeatureError(`jms.${kind}Prefix`, broker, wayOut);
  }
}
