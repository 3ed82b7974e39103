import { brokerHeaderProperties } from '../brokers/conventions';
import { ConfigurationError } from '../message/errors';
import { checkOptions } from '../options/check';
import { type MessageOptions, messageRules } from './send-options';

/**
 * Properties that stand for headers. JMS programs and other clients set the headers this way, so we map them to
 * options.
 */
const mapped = new Map<string, keyof MessageOptions>([
  ['JMSXGroupID', 'groupId'],
  ['JMSXGroupSeq', 'groupSequence'],
  ...brokerHeaderProperties.mapped,
  ['JMSType', 'type'],
  ['JMSCorrelationID', 'correlationId'],
  ['JMSPriority', 'priority'],
]);

const refused = new Map<string, keyof MessageOptions>([
  ['JMSXUserID', 'userId'],
  ['JMSMessageID', 'messageId'],
  ['JMSReplyTo', 'replyTo'],
  ['JMSDeliveryMode', 'persistent'],
  ['JMSExpiration', 'timeToLiveMs'],
  ['JMSDeliveryTime', 'deliveryDelayMs'],
  ...brokerHeaderProperties.refused,
]);

/** These are refused as properties, since a consumer or a selector would see the header of that name instead. */
const reserved = new Set(['JMSDestination', 'JMSTimestamp', 'JMSRedelivered', 'JMSXDeliveryCount']);

/**
 * Turns headers that are given as properties into options, since no broker or selector would find them among the
 * properties.
 */
export function withHeadersFromProperties(options: MessageOptions): MessageOptions {
  let result = options;
  for (const name in options.properties) {
    const value = options.properties[name];
    const option = mapped.get(name) ?? refused.get(name);
    if (value === undefined || value === null) continue;
    if (reserved.has(name))
      throw new ConfigurationError(
        `The property "${name}" has the name of a header that is set for you. Give it another name.`,
      );
    if (option === undefined) continue;
    const header = { [option]: value instanceof Object && 'value' in value ? value.value : value };
    if (refused.has(name) || (result[option] ?? header[option]) !== header[option])
      throw new ConfigurationError(
        `The property "${name}" has the name of a header. Use the option "${option}" alone.`,
      );
    checkOptions<MessageOptions>(`a send, given as the property "${name}",`, header, messageRules);
    result = { ...result, ...header };
  }
  return result;
}
