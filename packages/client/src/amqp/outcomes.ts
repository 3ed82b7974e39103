import type { BrokerTraits } from '@rhea-jms/flow';
import { encodeValue } from '../codec/value';
import { type AmqpValue, described, symbol } from '../message/typed';
import { type Condition, conditionOf } from './conditions';
import { compositeOf, Type } from './performatives';

/** A delivery state, encoded once. Deliveries share a disposition frame only when they share the same object. */
export type DeliveryState = Buffer;

export const accepted: DeliveryState = encodeValue(described(Type.accepted, []));
export const released: DeliveryState = encodeValue(described(Type.released, []));
const modified: DeliveryState = encodeValue(described(Type.modified, []));

/** The outcome that returns a message to its place in the queue, without counting a delivery attempt. */
export const returnedTo = (broker: BrokerTraits): DeliveryState => (broker.returnsAsModified ? modified : released);

/** Counts as a delivery attempt. */
export const failed: DeliveryState = encodeValue(described(Type.modified, [true]));
/** Counts as an attempt, and is not offered to this link again. */
export const undeliverable: DeliveryState = encodeValue(described(Type.modified, [true, true]));

/** Counts as no attempt, and is not offered to this link again. */
export const notHere: DeliveryState = encodeValue(described(Type.modified, [false, true]));

/** Keeps a disposition within the smallest frame that AMQP allows. */
const MAX_REASON_CHARS = 120;

export function rejected(reason: string | undefined): DeliveryState {
  const error = reason
    ? described(Type.error, [symbol('amqp:internal-error'), reason.slice(0, MAX_REASON_CHARS)])
    : null;
  return encodeValue(described(Type.rejected, [error]));
}

export function sentIn(transactionId: Uint8Array): DeliveryState {
  return encodeValue(described(Type['transactional-state'], [transactionId]));
}

export function acceptedIn(transactionId: Uint8Array): DeliveryState {
  return encodeValue(described(Type['transactional-state'], [transactionId, described(Type.accepted, [])]));
}

/** What a broker made of a message that we sent. */
export type Outcome =
  | { readonly kind: 'accepted' | 'released' | 'modified' | 'none' }
  | { readonly kind: 'rejected'; readonly condition: Condition | undefined }
  | { readonly kind: 'declared'; readonly transactionId: Uint8Array };

export const acceptedOutcome: Outcome = { kind: 'accepted' };

export function outcomeOf(state: AmqpValue | undefined): Outcome {
  const composite = compositeOf(state);
  const first = composite?.fields[0];
  switch (composite?.type) {
    case Type.accepted:
      return acceptedOutcome;
    case Type.released:
      return { kind: 'released' };
    case Type.modified:
      return { kind: 'modified' };
    case Type.rejected:
      return { kind: 'rejected', condition: conditionOf(first) };
    case Type.declared:
      return first instanceof Uint8Array ? { kind: 'declared', transactionId: Buffer.from(first) } : { kind: 'none' };
    case Type['transactional-state']:
      return outcomeOf(composite.fields[1]);
    default:
      return { kind: 'none' };
  }
}
