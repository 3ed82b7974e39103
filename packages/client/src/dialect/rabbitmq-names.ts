import { unescape as percentDecoded } from 'node:querystring';
import type { AddressKind } from '../message/content';
import type { Destination, Topic } from '../message/destination';
import { InvalidDestinationError } from '../message/errors';
import type { Subscription } from './dialect';
import { destinationNamed } from './naming';

export const TOPIC_EXCHANGE = 'amq.topic';
const MAX_NAME_BYTES = 255;

function escaped(text: string, special: RegExp): string {
  return text.replace(special, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`);
}

function withinLimit(name: string, what: string): string {
  if (Buffer.byteLength(name) <= MAX_NAME_BYTES) return name;
  throw new InvalidDestinationError(
    `The ${what} ${JSON.stringify(name)} is over RabbitMQ's limit of ${MAX_NAME_BYTES} bytes.`,
  );
}

/** `*` and `#` are escaped, so that a binding matches only the name as it was written. */
export function routingKeyOf({ name, wildcard }: Topic): string {
  return withinLimit(escaped(name, wildcard ? /%/g : /[%*#]/g), 'topic name');
}

export function queuePath(name: string): string {
  // RabbitMQ strips these when it declares a queue, which would then answer to another name.
  if (/[\r\n]/.test(name))
    throw new InvalidDestinationError(`The queue name ${JSON.stringify(name)} holds a line break.`);
  return `/queues/${encodeURIComponent(withinLimit(name, 'queue name'))}`;
}

export function addressOf(destination: Destination): string {
  if (destination.kind === 'queue' || destination.kind === 'stream') return queuePath(destination.name);
  const [exchange, key] =
    destination.kind === 'topic'
      ? [TOPIC_EXCHANGE, routingKeyOf(destination)]
      : [withinLimit(destination.name, 'exchange name'), withinLimit(destination.routingKey, 'routing key')];
  return `/exchanges/${encodeURIComponent(exchange)}${key === '' ? '' : `/${encodeURIComponent(key)}`}`;
}

const ADDRESS = /^\/(queues|exchanges)\/([^/]+)(?:\/([^/]*))?$/;

/** What an address of `addressOf` names, and the routing key that a message sent there has. */
export function nodeAt(address: string): { kind: 'queue' | 'exchange'; name: string; routingKey: string } {
  const [, area, first = '', second = ''] = ADDRESS.exec(address) ?? [];
  const name = percentDecoded(first);
  if (area === 'queues') return { kind: 'queue', name, routingKey: name };
  return { kind: 'exchange', name, routingKey: percentDecoded(second) };
}

/** The reverse of `addressOf`. Any other address is taken for a name. */
export function destinationAt(address: string, kind: AddressKind | undefined): Destination {
  if (!ADDRESS.test(address)) return destinationNamed(address, kind ?? 'queue');
  const temporary = kind?.startsWith('temporary') ?? false;
  const { kind: node, name, routingKey } = nodeAt(address);
  if (node === 'queue') return destinationNamed(name, temporary ? 'temporary-queue' : 'queue');
  // A key that no topic name gives must stay a key, or a reply would go elsewhere.
  if (name !== TOPIC_EXCHANGE || routingKey === '' || /[*#]|%(?!2[35A])/.test(routingKey)) {
    return Object.freeze({ kind: 'exchange', name, routingKey, temporary: false });
  }
  return destinationNamed(percentDecoded(routingKey), temporary ? 'temporary-topic' : 'topic');
}

/** A stored format: a change would strand the messages of existing subscriptions. */
export function subscriptionQueueName(
  { name, durable }: Pick<Subscription, 'name' | 'durable'>,
  clientId: string | undefined,
): string {
  const parts = [clientId ?? '', name].map(escapedPart);
  return withinLimit(`rhea-jms.${durable ? 'durable' : 'shared'}:${parts.join(':')}`, 'subscription queue name');
}

export function clientIdQueueName(clientId: string): string {
  return withinLimit(`rhea-jms.client:${escapedPart(clientId)}`, 'client id queue name');
}

function escapedPart(part: string): string {
  return part.replace(/[%:\r\n]/g, encodeURIComponent);
}
