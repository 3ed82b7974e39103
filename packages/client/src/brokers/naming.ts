import type { AddressKind } from '../message/content';
import type { Destination } from '../message/destination';
import type { PeerInfo } from './link-spec';

/** Names a broker in an error. What it says of itself is shown only if it is plain. */
export function brokerName(name: string, { properties }: PeerInfo): string {
  const version = properties.get('version');
  return typeof version === 'string' && /^[\w.+-]{1,30}$/.test(version) ? `${name} ${version}` : name;
}

export function addressKindOf({ kind, temporary }: Destination): AddressKind {
  const plain = kind === 'topic' ? 'topic' : 'queue';
  return temporary ? `temporary-${plain}` : plain;
}

/** The destination that a received message names. */
export function destinationNamed(name: string, kind: AddressKind): Destination {
  return Object.freeze({
    kind: kind.endsWith('topic') ? 'topic' : 'queue',
    name,
    temporary: kind.startsWith('temporary'),
  });
}

/** What Artemis, and the in-memory broker after it, calls the queue of a named subscription. */
export function subscriptionQueueName(name: string, clientId: string | undefined, durable: boolean): string {
  const volatile = durable ? '' : ':shared-volatile';
  return clientId === undefined ? `${name}${volatile}:global` : `${clientId}.${name}${volatile}`;
}
