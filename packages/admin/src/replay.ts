import { deadSubscriptionQueueOf } from '@rhea-jms/client/brokers/broker-marks';
import { MessageParts } from '@rhea-jms/client/codec/message-parts';
import { describeDestination } from '@rhea-jms/client/message/destination';
import { deadLetterOf, deadLetterProperties, eraseDeadLetter } from '@rhea-jms/client/send/dead-letters';
import { setExpiration } from '@rhea-jms/client/send/resending';
import { type Destination, InvalidDestinationError, queue } from 'rhea-jms';
import { deathBeforeWait } from './cause-of-death';
import type { BodyReplacer } from './new-body';
import type { PassPlan, Taken } from './pass';

const WAY_OUT = 'Name a queue for it with "to".';

/** Sends each message to `to`, or else to where it came from. `find` rejects if a queue is not there. */
export function replayer(
  to: Destination | undefined,
  find: (source: Destination) => Promise<Destination>,
  replaceBody: BodyReplacer | undefined,
): PassPlan['handle'] {
  /** The lookup of each destination, by name. Once a destination has refused a message, its entry is that refusal. */
  const targets = new Map<string, Promise<Destination>>();
  return async (taken, sendCopy) => {
    const wanted = to ?? sourceOf(taken);
    // Look the queue up first. If it is missing, attaching would make Artemis create one that nobody reads.
    const found = targets.get(wanted.name) ?? (to ? Promise.resolve(to) : find(wanted));
    targets.set(wanted.name, found);
    const sending = sendCopy(taken, await found, (parts) => {
      clearDeath(parts);
      replaceBody?.(parts, taken.content);
    }).then(() => found);
    await sending.catch((error: unknown) => {
      targets.set(wanted.name, sending);
      throw error;
    });
  };
}

function sourceOf({ bytes, content }: Taken): Destination {
  const latest = deadLetterOf(content);
  const earlier = latest?.reason === 'expired' ? deathBeforeWait(new MessageParts(bytes, true)) : undefined;
  const source = (earlier ?? latest)?.source;
  if (source === undefined) throw new InvalidDestinationError(`A message does not say where it came from. ${WAY_OUT}`);
  if (source.kind === 'queue') return source;
  const own = deadSubscriptionQueueOf(content) ?? content.properties[deadLetterProperties.subscriptionQueue];
  if (typeof own === 'string') return queue(own);
  throw new InvalidDestinationError(
    `A message came from the ${describeDestination(source)}, where every reader would get it again. ${WAY_OUT}`,
  );
}

/** Removes the dead-letter properties, and the expiry that would kill the copy again at once. */
function clearDeath(parts: MessageParts): void {
  if (parts.properties.has(deadLetterProperties.reason)) setExpiration(parts, 0);
  eraseDeadLetter(parts);
}
