/**
 * A broker compares expiry and delivery times with its own clock. If the sender's clock is slow, messages are dropped
 * and delays cut short. So we send a time to live and a delay instead, and move the times to annotations that only
 * consumers read.
 */
import { long, uint } from '../message/typed';
import { DELIVERY_DELAY, DELIVERY_TIME, SENDERS_DELIVERY_TIME, SENDERS_EXPIRATION } from './jms-annotations';
import { Field, HeaderField, MessageParts } from './message-parts';
import { type Payload, SplitPayload } from './payload';

/** `usedMs` is taken off the lifetime. `delayMs` is what is left of the delay, if the message has one. */
export function withRelativeTimes(message: Payload, usedMs: number, delayMs: number | undefined): Payload {
  if (message instanceof SplitPayload)
    return new SplitPayload(withRelativeTimes(message.head, usedMs, delayMs) as Buffer, message.body);
  const parts = new MessageParts(message, true);
  const { header, annotations, fields } = parts;
  const timeToLiveMs = header.readNumber(HeaderField.TimeToLive);
  const expiration = fields.readNumber(Field.AbsoluteExpiryTime);
  // A lifetime of more than 49 days does not fit in the header.
  if (timeToLiveMs && expiration) {
    header.write(HeaderField.TimeToLive, uint(Math.max(1, timeToLiveMs - usedMs)));
    annotations.write(SENDERS_EXPIRATION, long(BigInt(expiration)));
    fields.delete(Field.AbsoluteExpiryTime);
  }
  const deliveryTime = annotations.get(DELIVERY_TIME);
  if (delayMs !== undefined && deliveryTime !== undefined) {
    annotations.set(SENDERS_DELIVERY_TIME, deliveryTime);
    annotations.delete(DELIVERY_TIME);
    annotations.write(DELIVERY_DELAY, delayMs > 0 ? long(delayMs) : undefined);
  }
  return parts.encode();
}
