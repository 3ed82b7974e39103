import { deadSubscriptionQueueOf } from '@rhea-jms/client/brokers/broker-marks';
import { QUALIFIER } from '@rhea-jms/client/brokers/generic/dialect';
import type { MessageParts } from '@rhea-jms/client/codec/message-parts';
import type { MessageContent } from '@rhea-jms/client/message/content';
import { describeDestination } from '@rhea-jms/client/message/destination';
import { deadLetterOf, deadLetterProperties, eraseDeadLetter } from '@rhea-jms/client/send/dead-letters';
import { setExpiration } from '@rhea-jms/client/send/resending';
import { type Destination, InvalidDestinationError, queue } from 'rhea-jms';
import type { PassPlan } from './pass';

const WAY_OUT = 'Name a queue for it with "to".';

/** Sends each message to `to`, or else to where it came from. `checkExists` rejects if a queue may not be there. */
export function replayer(
  to: Destination | undefined,
  checkExists: (name: string) => Promise<unknown>,
): PassPlan['handle'] {
  /** By name, each destination's verdict so far. One that has refused a message gets no more. */
  const verdicts = new Map<string, Promise<unknown>>();
  return async (taken, sendCopy) => {
    const target = to ?? sourceOf(taken.content);
    const { name } = target;
    // Artemis would make a missing subscription's queue, which would then collect the topic's messages for ever.
    if (!verdicts.has(name))
      verdicts.set(name, !to && name.includes(QUALIFIER) ? checkExists(name) : Promise.resolve());
    await verdicts.get(name);
    const sending = sendCopy(taken, target, revive);
    await sending.catch((error: unknown) => {
      verdicts.set(name, sending);
      throw error;
    });
  };
}

function sourceOf(content: MessageContent): Destination {
  const source = deadLetterOf(content)?.source;
  if (source === undefined) throw new InvalidDestinationError(`A message does not say where it came from. ${WAY_OUT}`);
  if (source.kind === 'queue') return source;
  const own = deadSubscriptionQueueOf(content) ?? content.properties[deadLetterProperties.subscriptionQueue];
  if (typeof own === 'string') return queue(own);
  throw new InvalidDestinationError(
    `A message came from the ${describeDestination(source)}, where every reader would get it again. ${WAY_OUT}`,
  );
}

/** The copy is no dead letter, and must not expire again at once. */
function revive(parts: MessageParts): void {
  if (parts.properties.has(deadLetterProperties.reason)) setExpiration(parts, 0);
  eraseDeadLetter(parts);
}
