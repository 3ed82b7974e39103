import { unescape as percentDecoded } from 'node:querystring';
import type { AddressKind } from '../../message/content';
import { type Destination, exchangeName, type Queue, type Stream, type Topic } from '../../message/destination';
import { InvalidDestinationError } from '../../message/errors';
import { type Annotated, FIRST_ADDRESS } from '../broker-marks';
import type { Subscription } from '../dialect';
import { destinationNamed } from '../naming';
import { rabbitMqDeathOf } from './marks';

export const TOPIC_EXCHANGE = 'amq.topic';
const MAX_NAME_BYTES = 255;

function escaped(text: string, special: RegExp): string {
  return text.replace(special, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** Requests and replies name one reply queue again and again. */
function rememberingLatest<Result>(convert: (text: string) => Result): (text: string) => Result {
  let latest: { text: string; result: Result } | undefined;
  return (text) => {
    if (latest?.text !== text) latest = { text, result: convert(text) };
    return latest.result;
  };
}

function withinLimit(name: string, what: string): string {
  if (Buffer.byteLength(name) <= MAX_NAME_BYTES) return name;
  throw new InvalidDestinationError(
    `The ${what} ${JSON.stringify(name)} is over RabbitMQ's limit of ${MAX_NAME_BYTES} bytes.`,
  );
}

/** `*` and `#` are escaped, so that a binding matches only the name as it was written. */
export function routingKeyOf({ name, wildcard }: Topic): string {
  checkNotAnAddress(name);
  return withinLimit(escaped(name, wildcard ? /%/g : /[%*#]/g), 'topic name');
}

/** The reverse of `routingKeyOf` and `exchangeOf`. */
export function topicOf(exchange: string, key: string): Topic {
  const topic = { kind: 'topic', name: percentDecoded(key), temporary: false, wildcard: /[*#]/.test(key) } as const;
  return exchange === TOPIC_EXCHANGE ? topic : { ...topic, exchange };
}

export function exchangeOf({ exchange = TOPIC_EXCHANGE }: Topic): string {
  return exchangeName(exchange);
}

/** For a name that RabbitMQ would take as it is, and so keep its messages where nobody looks. */
function checkNotAnAddress(name: string): void {
  if (!/^\/(queues?|exchanges?|topic|amq\/queue)\/./.test(name)) return;
  throw new InvalidDestinationError(
    `${JSON.stringify(name)} is an address, not a name. Give queue(), topic() or exchange() the plain name.`,
  );
}

export function exchangePath(name: string): string {
  return `/exchanges/${encodeURIComponent(withinLimit(name, 'exchange name'))}`;
}

export const queuePath = rememberingLatest((name): string => {
  // RabbitMQ strips these when it declares a queue, which would then answer to another name.
  if (/[\r\n]/.test(name))
    throw new InvalidDestinationError(`The queue name ${JSON.stringify(name)} holds a line break.`);
  return `/queues/${encodeURIComponent(withinLimit(name, 'queue name'))}`;
});

export function addressOf(destination: Destination): string {
  if (destination.kind === 'queue' || destination.kind === 'stream') {
    checkDeclarable(destination);
    return queuePath(destination.name);
  }
  const [exchange, key] =
    destination.kind === 'topic'
      ? [exchangeOf(destination), routingKeyOf(destination)]
      : [destination.name, withinLimit(destination.routingKey, 'routing key')];
  return `${exchangePath(exchange)}${key === '' ? '' : `/${encodeURIComponent(key)}`}`;
}

/** A queue that exists may have any name. */
function checkDeclarable({ name, declare }: Queue | Stream): void {
  if (declare === undefined) return;
  checkNotAnAddress(name);
  for (const { exchange, key = '' } of declare.bindings ?? []) {
    withinLimit(exchangeName(exchange), 'exchange name');
    withinLimit(key, 'binding key');
  }
}

/** Those that RabbitMQ, Spring AMQP and EasyNetQ name for a client, and Celery's, which are a bare UUID. */
const TEMPORARY_NAME =
  /^(amq\.gen-|amq\.rabbitmq\.reply-to|spring\.gen-|easynetq\.response\.|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$)/;

const ADDRESS = /^\/(queues|exchanges)\/([^/]+)(?:\/([^/]*))?$/;

/** What an address of `addressOf` names, and the routing key that a message sent there has. */
export const nodeAt = rememberingLatest(
  (address): Readonly<{ kind: 'queue' | 'exchange'; name: string; routingKey: string }> => {
    const [, area, first = '', second = ''] = ADDRESS.exec(address) ?? [];
    const name = percentDecoded(first);
    if (area === 'queues') return { kind: 'queue', name, routingKey: name };
    return { kind: 'exchange', name, routingKey: percentDecoded(second) };
  },
);

/** The reverse of `addressOf`. Any other address is taken for a name. */
export function destinationAt(address: string, kind: AddressKind | undefined, usual: Destination): Destination {
  if (!ADDRESS.test(address)) return destinationNamed(address, kind ?? 'queue');
  const { kind: node, name, routingKey } = nodeAt(address);
  const temporary = kind?.startsWith('temporary') ?? (node === 'queue' && TEMPORARY_NAME.test(name));
  if (node === 'queue') return destinationNamed(name, temporary ? 'temporary-queue' : 'queue');
  const isTopic = name === TOPIC_EXCHANGE || kind === 'topic' || (usual.kind === 'topic' && name === exchangeOf(usual));
  // A key that no topic name gives must stay a key, or a reply would go elsewhere.
  if (!isTopic || routingKey === '' || /[*#]|%(?!2[35A])/.test(routingKey)) {
    return Object.freeze({ kind: 'exchange', name, routingKey, temporary: false });
  }
  const topic = destinationNamed(percentDecoded(routingKey), temporary ? 'temporary-topic' : 'topic');
  return name === TOPIC_EXCHANGE ? topic : Object.freeze({ ...topic, exchange: name });
}

/** Where RabbitMQ says that a message was published, unless that was straight to a queue, or as a dead letter. */
export function publishedAddressOf(message: Annotated): string | undefined {
  const first = message.annotation(FIRST_ADDRESS);
  if (typeof first === 'string') return first || undefined;
  if (rabbitMqDeathOf(message) !== undefined) return undefined;
  const [exchange, key] = [message.annotation('x-exchange'), message.annotation('x-routing-key')];
  if (typeof exchange !== 'string' || typeof key !== 'string' || exchange === '') return undefined;
  return `/exchanges/${encodeURIComponent(exchange)}/${encodeURIComponent(key)}`;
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
