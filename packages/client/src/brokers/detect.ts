import { type BrokerFamily, familyOf, traitsOf } from '@rhea-jms/flow';
import type { ConnectionSettings, Endpoint } from '../options/settings';
import { ActiveMqDialect } from './activemq/dialect';
import { ArtemisDialect } from './artemis/dialect';
import type { Dialect, DialectContext } from './dialect';
import { GenericDialect } from './generic/dialect';
import type { PeerInfo } from './link-spec';
import { RabbitMqDialect } from './rabbitmq/dialect';

export { deniesPermission, hasAllConsumers } from './artemis/refusals';

const dialects = {
  generic: GenericDialect,
  artemis: ArtemisDialect,
  activemq: ActiveMqDialect,
  rabbitmq: RabbitMqDialect,
} satisfies Record<BrokerFamily, unknown>;

/** The open's hostname, which is sent before the broker has said what it is. */
export function hostnameFor({ host, vhost, bareVhost }: Endpoint, dialect: ConnectionSettings['dialect']): string {
  if (vhost === undefined) return host;
  return (dialect === 'auto' && !bareVhost) || dialect === 'rabbitmq' ? `vhost:${vhost}` : vhost;
}

/** Whether a broker that has refused the open may have done so for RabbitMQ's way to name a virtual host. */
export function mayWantBareVhost(
  peer: PeerInfo | undefined,
  { vhost, bareVhost }: Endpoint,
  dialect: ConnectionSettings['dialect'],
): boolean {
  if (peer === undefined || vhost === undefined || bareVhost || dialect !== 'auto') return false;
  return familyOf(peer.properties.get('product')) === 'generic';
}

/**
 * A name alone would not do, since the nodes of a cluster may each give their own, and a container that is made again gives
 * a new one. Nor would an address, since replicas may reach one broker by different ones.
 */
export function brokerIdsOf(peer: PeerInfo, reached: Endpoint, configured: readonly Endpoint[]): string[] {
  const name = peer.properties.get('cluster_name') ?? peer.containerId;
  // Every ActiveMQ Classic is called "localhost" until it is named.
  const names = typeof name === 'string' && name !== '' && name !== 'localhost' ? [name] : [];
  const within = (broker: string, { vhost }: Endpoint) => (vhost === undefined ? broker : `${broker}/${vhost}`);
  const addresses = configured.map((endpoint) => within(`${endpoint.host}:${endpoint.port}`, endpoint));
  return [...new Set([...names.map((name) => within(name, reached)), ...addresses])];
}

export function dialectFor(
  peer: PeerInfo,
  endpoint: Endpoint,
  settings: ConnectionSettings,
  containerId: string,
  links: Pick<DialectContext, 'linkPair' | 'prober'>,
): Dialect {
  const family = settings.dialect === 'auto' ? familyOf(peer.properties.get('product')) : settings.dialect;
  const traits = traitsOf(family, peer.properties.get('version'));
  const prefixes = { queue: settings.queuePrefix, topic: settings.topicPrefix };
  const dialect = new dialects[family]({ peer, traits, containerId, clientId: settings.clientId, prefixes, ...links });
  if (endpoint.vhost !== undefined && !endpoint.bareVhost && settings.dialect !== 'generic')
    dialect.require('virtual hosts');
  if (settings.duplicateDetection) dialect.require('duplicate detection');
  return dialect;
}
