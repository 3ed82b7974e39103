import { type Token, tokenize } from '../../selector/tokens';

const headerNames = new Map([
  ['JMSDeliveryMode', 'AMQDurable'],
  ['JMSPriority', 'AMQPriority'],
  ['JMSTimestamp', 'AMQTimestamp'],
  ['JMSMessageID', 'AMQUserID'],
  ['JMSExpiration', 'AMQExpiration'],
]);
const deliveryModes = new Map([
  ['PERSISTENT', "'DURABLE'"],
  ['NON_PERSISTENT', "'NON_DURABLE'"],
]);

/**
 * The selector as Artemis must be given it on a topic. There it does not translate the names of JMS headers, and it
 * appends noLocal with a bare AND. A selector that neither fault touches comes back unchanged.
 */
export function selectorForTopic(text: string, noLocal: boolean): string {
  const tokens = tokenize(text);
  const namesMode = tokens.some((token) => token.kind === 'identifier' && token.text === 'JMSDeliveryMode');
  let written = '';
  let copiedTo = 0;
  for (const { kind, text: word, at } of tokens) {
    const names = kind === 'identifier' ? headerNames : kind === 'string' && namesMode ? deliveryModes : undefined;
    const replacement = names?.get(word);
    if (replacement === undefined) continue;
    written += text.slice(copiedTo, at) + replacement;
    copiedTo = at + word.length + (text.startsWith(word, at) ? 0 : 2);
  }
  written += text.slice(copiedTo);
  return noLocal && hasBareOr(tokens) ? `(${written})` : written;
}

function hasBareOr(tokens: readonly Token[]): boolean {
  let depth = 0;
  for (const { kind, text } of tokens) {
    if (kind !== 'symbol') continue;
    if (text === 'OR' && depth === 0) return true;
    if (text === '(') depth++;
    else if (text === ')') depth--;
  }
  return false;
}
