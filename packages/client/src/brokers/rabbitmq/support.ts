import { type Destination, describeDestination } from '../../message/destination';
import { InvalidDestinationError, UnsupportedFeatureError } from '../../message/errors';
import type { DialectContext } from '../dialect';
import type { PeerInfo } from '../link-spec';
import type { RabbitMqManagement } from './management';
import { queuePath } from './names';

const ownPrefixes = { queue: '/queues/', topic: '/exchanges/amq.topic/' };

/** Refuses, at connect, a RabbitMQ or a setting that would otherwise fail later and obscurely. */
export function checkRabbitMq(broker: string, { peer, prefixes }: DialectContext): void {
  // Before 4.0 a plugin opens the connection, but has neither these addresses nor a management node.
  if (isBefore(4, 0, peer)) {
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

/** Before 4.2 a refused attach ends its session, whose other consumers would get their messages again. So it asks first. */
export async function checkExists(
  destination: Destination,
  peer: PeerInfo,
  management: RabbitMqManagement,
): Promise<void> {
  const isQueue = destination.kind === 'queue' || destination.kind === 'stream';
  if (!isQueue || destination.declare !== undefined || !isBefore(4, 2, peer)) return;
  const ask = async () => {
    const { status } = await management.request('GET', queuePath(destination.name), null);
    if (status !== 404) return;
    throw new InvalidDestinationError(`The broker has no ${describeDestination(destination)}.`, {
      condition: 'amqp:not-found',
    });
  };
  await management.unlessBlocked(ask());
}

/** A version that is not stated counts as new. */
export function isBefore(major: number, minor: number, { properties }: PeerInfo): boolean {
  const [, itsMajor, itsMinor] = /^(\d+)\.(\d+)/.exec(String(properties.get('version'))) ?? [];
  return Number(itsMajor) < major || (Number(itsMajor) === major && Number(itsMinor) < minor);
}
