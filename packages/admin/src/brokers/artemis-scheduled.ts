import { encodeMessage } from '@rhea-jms/client/codec/encode-message';
import { DELIVERY_TIME } from '@rhea-jms/client/codec/jms-annotations';
import { EARLIER_ATTEMPTS, LAST_ERROR } from '@rhea-jms/client/send/dead-letters';

/** Artemis lists a message's headers, annotations and properties in one object. These are not properties. */
const HEADER =
  /^(x-opt-|_AMQ_|JMS)|^(address|to|replyTo|messageID|userID|type|subject|correlationId|groupId|groupSequence|replyToGroupId|contentType|contentEncoding|durable|priority|expiration|absoluteExpiryTime|timestamp|creationTime)$/;

/** The message that a row of `listScheduledMessagesAsJSON` describes, with no body. */
export function scheduledMessageOf(row: Readonly<Record<string, unknown>>): Buffer {
  const text = (key: string) => (typeof row[key] === 'string' ? row[key] : undefined);
  const number = (key: string) => (typeof row[key] === 'number' ? row[key] : undefined);
  const timestamp = number('timestamp');
  const delayMs = number('x-opt-delivery-delay');
  const properties = Object.entries(row).filter(([key, value]) => !HEADER.test(key) && typeof value !== 'object');
  return encodeMessage(null, {
    // Artemis puts a prefix of its own before the id.
    messageId: text('userID')?.replace(/^ID:/, ''),
    correlationId: text('correlationId'),
    subject: text('subject'),
    groupId: text('groupId'),
    durable: row.durable === true,
    priority: number('priority'),
    timestamp,
    deliveryTime: number('_AMQ_SCHED_DELIVERY') ?? number(DELIVERY_TIME) ?? (timestamp ?? 0) + (delayMs ?? 0),
    properties: Object.fromEntries(properties) as Record<string, string | number | boolean>,
    annotations: { [EARLIER_ATTEMPTS]: number(EARLIER_ATTEMPTS), [LAST_ERROR]: text(LAST_ERROR) },
  });
}
