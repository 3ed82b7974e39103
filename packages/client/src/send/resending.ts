/** What every way of sending a received message again has in common. */

import {
  brokerDeathOf,
  deadSubscriptionQueueOf,
  hasShedExpiry,
  isAboutJourney,
  isReaddressed,
} from '../brokers/broker-marks';
import type { Dialect } from '../brokers/dialect';
import { Field, HeaderField, MessageParts } from '../codec/message-parts';
import { timestamp, uint } from '../message/typed';
import { EARLIER_ATTEMPTS, LAST_ERROR, writeDeadLetter } from './dead-letters';

export type ResendingDialect = Pick<Dialect, 'duplicateIdProperty' | 'fitForResending'>;

const MAX_UINT = 2 ** 32 - 1;

/** The parts of a received message, without those that describe its last delivery or its route. */
export function partsToResend(bytes: Buffer, dialect: ResendingDialect): MessageParts {
  const parts = new MessageParts(bytes);
  const { header, annotations } = parts;
  const death = brokerDeathOf(parts);
  if (death !== undefined) writeDeadLetter(parts, death, { queue: deadSubscriptionQueueOf(parts) });
  if (isReaddressed(parts)) parts.fields.write(Field.To, death?.source.name);
  if (hasShedExpiry(parts)) setExpiration(parts, 0);
  dialect.fitForResending(parts);
  for (const key of annotations.keys())
    if (key === EARLIER_ATTEMPTS || key === LAST_ERROR || isAboutJourney(key)) annotations.delete(key);
  header.delete(HeaderField.FirstAcquirer);
  header.delete(HeaderField.DeliveryCount);
  return parts;
}

/** When the message expires, or 0 for never. If it has only a time to live, that counts from `now`. */
export function expirationOf({ header, fields }: MessageParts, now: number): number {
  const timeToLiveMs = header.readNumber(HeaderField.TimeToLive);
  const expiration = fields.readNumber(Field.AbsoluteExpiryTime) || (timeToLiveMs ? now + timeToLiveMs : 0);
  // Some senders say "never" with the largest time there is.
  return Number.isSafeInteger(expiration) && expiration > 0 ? expiration : 0;
}

/** For a message that is sent long after it was composed. */
export function withLifetimeLeft(composed: Buffer, expiration: number): Buffer {
  const parts = new MessageParts(composed, true);
  setExpiration(parts, expiration);
  return parts.encode();
}

/** A broker counts the header's time to live from arrival, so that is set to the time that is left. */
export function setExpiration({ header, fields }: MessageParts, expiration: number): void {
  const left = Math.max(1, expiration - Date.now());
  header.write(HeaderField.TimeToLive, expiration > 0 && left < MAX_UINT ? uint(left) : undefined);
  fields.write(Field.AbsoluteExpiryTime, expiration > 0 ? timestamp(expiration) : undefined);
}

/**
 * Gives a copy the time to live that is left since `arrivedAt`. The absolute expiry is by the sender's clock, and
 * stays.
 */
export function keepLifetime(parts: MessageParts, arrivedAt: number): void {
  const timeToLiveMs = parts.header.readNumber(HeaderField.TimeToLive);
  if (!timeToLiveMs) return;
  const sendersEnd = parts.fields.get(Field.AbsoluteExpiryTime);
  setExpiration(parts, arrivedAt + timeToLiveMs);
  if (sendersEnd) parts.fields.set(Field.AbsoluteExpiryTime, sendersEnd);
}
