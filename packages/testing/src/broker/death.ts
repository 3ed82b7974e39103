import { isAboutJourney, TEST_BROKER_DEATH } from '@rhea-jms/client/brokers/broker-marks';
import { Field, HeaderField, MessageParts } from '@rhea-jms/client/codec/message-parts';
import type { AmqpValue } from '@rhea-jms/client/message/typed';
import { StoredMessage } from './stored-message';

/** Why a queue gives a message up. */
export interface Death {
  readonly reason: 'rejected' | 'expired';
  readonly error?: string | undefined;
  readonly attempts: number;
  readonly subscriptionQueue?: string | undefined;
}

export type DeadLetterHandler = (message: StoredMessage, death: Death) => void;

/** The message as a dead letter: it says why, and no longer expires. */
export function deadLetterFrom(
  message: StoredMessage,
  death: Death,
  source: string,
  sourceKind: 'queue' | 'topic',
): StoredMessage {
  const parts = new MessageParts(message.encode(0));
  if (parts.wrapped) return message.withoutExpiry();
  for (const key of parts.annotations.keys()) if (isAboutJourney(key)) parts.annotations.delete(key);
  const { error = null, subscriptionQueue = null } = death;
  const record = { ...death, error, source, sourceKind, subscriptionQueue, time: Date.now() };
  parts.annotations.write(TEST_BROKER_DEATH, new Map<AmqpValue, AmqpValue>(Object.entries(record)));
  parts.header.delete(HeaderField.TimeToLive);
  parts.fields.delete(Field.AbsoluteExpiryTime);
  return new StoredMessage(parts.encode(), message.origin);
}
