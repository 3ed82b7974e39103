import { ConfigurationError } from '../../message/errors';
import { checkOptions } from '../../options/check';
import { type MessageOptions, messageRules } from './send-options';

/** JMS programs set these as properties, or other clients let them, and a property holds all that they need. */
const mapped = new Map<string, keyof MessageOptions>([
  ['JMSXGroupID', 'groupId'],
  ['JMSXGroupSeq', 'groupSequence'],
  ['_AMQ_GROUP_ID', 'groupId'],
  ['_AMQ_GROUP_SEQUENCE', 'groupSequence'],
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
  ['_AMQ_SCHED_DELIVERY', 'deliveryDelayMs'],
]);

/** Sets the headers that are given as properties, where no broker or selector would look for them. */
export function withHeadersFromProperties(options: MessageOptions): MessageOptions {
  let result = options;
  for (const name in options.properties) {
    const value = options.properties[name];
    const option = mapped.get(name) ?? refused.get(name);
    if (option === undefined || value === undefined || value === null) continue;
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
