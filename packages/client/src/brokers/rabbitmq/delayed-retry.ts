/** From RabbitMQ 4.3, a quorum queue can delay every message that it gets back, while later ones pass. */
import { DELIVERY_TIME } from '../../codec/jms-annotations';
import { encodeValue } from '../../codec/value';
import { described, symbol, timestamp } from '../../message/typed';
import type { TimedReturn } from '../dialect';

const MODIFIED = 0x27;
/** How far the broker's clock may be from this machine's, either way. */
const CLOCK_TOLERANCE_MS = 250;

/** A policy may set it too, and cannot be seen. */
export function delaysReturns(queueArguments: ReadonlyMap<unknown, unknown>): boolean {
  return (queueArguments.get('x-delayed-retry-type') ?? 'disabled') !== 'disabled';
}

/** A delivery time overrides the queue's delay, but only if it is still to come by the broker's clock. */
export function timedReturn(): TimedReturn {
  const annotations = new Map([[symbol(DELIVERY_TIME), timestamp(Date.now() + CLOCK_TOLERANCE_MS)]]);
  const modified = (failed: boolean) => encodeValue(described(MODIFIED, [failed, false, annotations]));
  return { released: modified(false), failed: modified(true), takesMs: 2 * CLOCK_TOLERANCE_MS };
}
