import type { GatedReceiver } from './gated-receiver';
import type { Arrival } from './handlers';

/**
 * Gets a failed message its next attempt here. A broker counts each failure that it is told of, and at its limit it
 * deletes a message that has no dead-letter route. So the message goes back only as an unseen one would, with a stop.
 */
export function retryFailed(arrival: Arrival, receiver: GatedReceiver): void {
  const { source } = receiver;
  const { shutdown } = receiver.gate;
  const isOnlyCopy = source.isOnlyCopy(arrival);
  const wasLastChance = shutdown?.handedOver.delete(arrival.context.delivery);
  if (source.isTakenBack(arrival) || (!isOnlyCopy && !source.canSettle(arrival))) {
    // The broker has it again. If the link still stands, it waits for an outcome.
    source.release(arrival);
    if (shutdown) shutdown.returned++;
  } else if (!shutdown || source.rules.kind === 'stream' || (source.mustHandOver(arrival) && !wasLastChance)) {
    receiver.requeue(arrival);
  } else {
    source.release(arrival);
    shutdown[isOnlyCopy ? 'abandoned' : 'returned']++;
    const reason = 'its handler failed during the shutdown, and the broker will not send it again';
    if (isOnlyCopy) receiver.warn('MESSAGES_GIVEN_UP', `A message of ${receiver.label} was given up: ${reason}`);
  }
}
