import type { MessageContent } from '../message/content';
import { opaque, type Value, whole } from './values';

type Reader = (content: MessageContent) => Value;

/**
 * The names that JMS keeps outside the properties, with the values it gives an absent field. The delivery count is
 * not among them: a filter whose answer changed on redelivery would discard a message that it had let through.
 */
const headers = new Map<string, Reader>([
  ['JMSDeliveryMode', ({ durable }) => (durable ? 'PERSISTENT' : 'NON_PERSISTENT')],
  ['JMSPriority', ({ priority }) => whole('int', priority ?? 4)],
  ['JMSMessageID', ({ messageId }) => messageId ?? null],
  ['JMSCorrelationID', ({ correlationId }) => correlationId ?? null],
  ['JMSType', ({ subject }) => subject ?? null],
  ['JMSTimestamp', ({ timestamp }) => whole('long', timestamp ?? 0)],
  ['JMSExpiration', ({ absoluteExpiryTime }) => whole('long', absoluteExpiryTime ?? 0)],
  ['JMSXGroupID', ({ groupId }) => groupId ?? null],
  ['JMSXGroupSeq', ({ groupSequence }) => whole('int', groupSequence ?? 0)],
  ['JMSXUserID', ({ userId }) => userId ?? null],
]);

const numericHeaders = ['JMSPriority', 'JMSTimestamp', 'JMSExpiration', 'JMSXGroupSeq'];

export function headerTypeOf(name: string): 'a number' | 'a string' | undefined {
  if (!headers.has(name)) return undefined;
  return numericHeaders.includes(name) ? 'a number' : 'a string';
}

export function compileIdentifier(name: string): Reader {
  return headers.get(name) ?? ((content) => readProperty(content, name));
}

/** The wire type decides, since a JavaScript number does not say whether it was an int, a long or a double. */
function readProperty(content: MessageContent, name: string): Value {
  const type = content.propertyType(name);
  if (type === undefined) return null;
  const value = content.properties[name] ?? null;
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value !== 'number' && typeof value !== 'bigint') return opaque;
  if (type === 'float' || type === 'double') return { type, value: Number(value) };
  return { type: type === 'byte' || type === 'short' || type === 'int' ? 'int' : 'long', value: BigInt(value) };
}
