import type { AddressKind } from '../message/content';

export const MESSAGE_TYPE = 'x-opt-jms-msg-type';
export const TO_KIND = 'x-opt-jms-dest';
export const REPLY_TO_KIND = 'x-opt-jms-reply-to';
export const DELIVERY_TIME = 'x-opt-delivery-time';
export const DELIVERY_DELAY = 'x-opt-delivery-delay';
/** The expiry and delivery times by the sender's clock, for a message that gives its broker only relative times. */
export const SENDERS_EXPIRATION = 'x-opt-rhea-jms-expiration';
export const SENDERS_DELIVERY_TIME = 'x-opt-rhea-jms-delay-until';

/** What older JMS clients send instead of the kinds above: words such as `queue,temporary`. */
export const LEGACY_TO_KIND = 'x-opt-to-type';
export const LEGACY_REPLY_TO_KIND = 'x-opt-reply-type';

/** Whether this client writes the annotation itself. A message exposes such values through other fields. */
export function isClientAnnotation(key: string): boolean {
  return key.startsWith('x-opt-jms-') || key.startsWith('x-opt-rhea-jms-');
}

/** The values of `x-opt-jms-msg-type`. */
export enum JmsType {
  Message = 0,
  Object = 1,
  Map = 2,
  Bytes = 3,
  Stream = 4,
  Text = 5,
}

/** Each kind at the index that stands for it on the wire. */
export const addressKinds: readonly AddressKind[] = ['queue', 'topic', 'temporary-queue', 'temporary-topic'];

export function legacyAddressKind(words: unknown): AddressKind | undefined {
  if (typeof words !== 'string') return undefined;
  const kind = (['queue', 'topic'] as const).find((word) => words.includes(word));
  return kind !== undefined && words.includes('temporary') ? `temporary-${kind}` : kind;
}
