import type { Arrival } from './consumer';
import type { GatedReceiver } from './gated-receiver';

/** Gets a failed message its next attempt: from the broker where that will send it again, and otherwise here. */
export function retryFailed(arrival: Arrival, receiver: GatedReceiver): void {
  const { source } = receiver;
  const { shutdown } = receiver.gate;
  const { delivery } = arrival.context;
  const isOnlyCopy = source.isOnlyCopy(arrival);
  const canSettle = source.canSettle(arrival);
  // A subscription that is about to end sends nothing again, and a stream never does.
  const linkRedelivers = !delivery.remote_settled && source.rules.kind !== 'stream' && !(shutdown && isOnlyCopy);
  const comesAgain = canSettle ? linkRedelivers : !isOnlyCopy;
  const hadLastChance = shutdown?.handedOver.delete(delivery) && isOnlyCopy;
  if (!comesAgain && !hadLastChance) {
    receiver.requeue(arrival);
    return;
  }
  if (canSettle) delivery.modified({ delivery_failed: true });
  if (shutdown) shutdown[comesAgain ? 'returned' : 'abandoned']++;
  if (comesAgain) return;
  const reason = 'its handler failed during the shutdown, and the broker will not send it again';
  receiver.warn('MESSAGES_GIVEN_UP', `A message of ${receiver.label} was given up: ${reason}`);
}
