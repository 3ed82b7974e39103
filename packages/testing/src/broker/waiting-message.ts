import { plainConventions } from '@rhea-jms/client/brokers/generic/conventions';
import { destinationNamed } from '@rhea-jms/client/brokers/naming';
import { rabbitMqConventions } from '@rhea-jms/client/brokers/rabbitmq/conventions';
import { destinationAt } from '@rhea-jms/client/brokers/rabbitmq/names';
import { decodeOrBytes } from '@rhea-jms/client/codec/decode-as-bytes';
import type { AddressKind } from '@rhea-jms/client/message/content';
import { deadLetterOf } from '@rhea-jms/client/send/dead-letters';
import type { Destination, Message } from 'rhea-jms';
import type { BrokerSettings } from './options';

/** A message in a queue, with the fields that a consumer would read. It is plain data. */
export type WaitingMessage<Body = unknown> = Pick<
  Message<Body>,
  | 'kind'
  | 'body'
  | 'properties'
  | 'annotations'
  | 'messageId'
  | 'correlationId'
  | 'destination'
  | 'replyTo'
  | 'type'
  | 'groupId'
  | 'groupSequence'
  | 'contentType'
  | 'contentEncoding'
  | 'userId'
  | 'persistent'
  | 'priority'
  | 'timestamp'
  | 'expiration'
  | 'deliveryTime'
  | 'deadLetter'
>;

const DEFAULT_PRIORITY = 4;

/** It reads a copy, so that a test which changes the body does not change the queue. */
export function waitingMessage(
  bytes: Buffer,
  queue: Destination,
  { like, maxMessageBytes }: BrokerSettings,
): WaitingMessage {
  const conventions = like ? rabbitMqConventions : plainConventions;
  const content = decodeOrBytes(Buffer.from(bytes), 'auto', {
    conventions,
    format: queue.format,
    maxBodyBytes: maxMessageBytes,
  });
  const at = (address: string, kind: AddressKind | undefined) =>
    like ? destinationAt(address, kind, queue) : destinationNamed(address, kind ?? 'queue');
  const { kind, body, properties, annotations, messageId, correlationId, groupId, groupSequence } = content;
  const { contentType, contentEncoding, userId, to, replyTo, timestamp = 0 } = content;
  return {
    ...{ kind, body, properties, annotations, messageId, correlationId, groupId, groupSequence },
    ...{ contentType, contentEncoding, userId, timestamp },
    destination: to ? at(to, content.toKind) : queue,
    replyTo: replyTo ? at(replyTo, content.replyToKind) : undefined,
    type: content.subject,
    persistent: content.durable ?? false,
    priority: content.priority ?? DEFAULT_PRIORITY,
    expiration: content.absoluteExpiryTime ?? 0,
    deliveryTime: content.deliveryTime ?? timestamp,
    deadLetter: deadLetterOf(content),
  };
}
