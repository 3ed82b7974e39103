import { deadSubscriptionQueueOf } from '@rhea-jms/client/brokers/broker-marks';
import { MessageParts } from '@rhea-jms/client/codec/message-parts';
import type { MessageContent } from '@rhea-jms/client/message/content';
import { describeDestination } from '@rhea-jms/client/message/destination';
import { deadLetterOf, deadLetterProperties, eraseDeadLetter } from '@rhea-jms/client/send/dead-letters';
import { setExpiration } from '@rhea-jms/client/send/resending';
import { type Destination, InvalidDestinationError, queue } from 'rhea-jms';
import { deathBeforeWait } from './cause-of-death';
import type { BodyReplacer } from './new-body';
import type { PassPlan, Taken } from './pass';

const WAY_OUT = 'Name a queue for it with "to", which is --to in the command.';

/** Sends each message to `to`, or else to where it came from. `find` rejects if a queue is not there. */
export function replayer(
  to: Destination | undefined,
  find: (source: Destination) => Promise<Destination>,
  unrecordedSourceOf: (content: MessageContent) => Destination | undefined,
  replaceBody: BodyReplacer | undefined,
): PassPlan['handle'] {
  /** The lookup of each destination, by name. Once a destination has refused a message, its entry is that refusal. */
  const targets = new Map<string, Promise<Destination>>();
  return async (taken, sendCopy) => {
    const unrecorded = unrecordedSourceOf(taken.content);
    const wanted = to ?? sourceOf(taken, unrecorded);
    // Look the queue up first. If it is missing, attaching would make Artemis create one that nobody reads.
    const found = targets.get(wanted.name) ?? (to ? Promise.resolve(to) : find(wanted).catch(sourceIsGone));
    targets.set(wanted.name, found);
    const sending = sendCopy(taken, await found, (parts) => {
      // The old expiry would kill the copy again at once.
      if (unrecorded || parts.properties.has(deadLetterProperties.reason)) setExpiration(parts, 0);
      eraseDeadLetter(parts);
      replaceBody?.(parts, taken.content);
    }).then(() => found);
    await sending.catch((error: unknown) => {
      targets.set(wanted.name, sending);
      throw error;
    });
  };
}

function sourceIsGone(cause: unknown): never {
  if (!(cause instanceof InvalidDestinationError)) throw cause;
  const problem = `A message's queue or subscription is gone. ${cause.message} ${WAY_OUT}`;
  throw new InvalidDestinationError(problem, { condition: cause.condition, cause });
}

function sourceOf({ bytes, content }: Taken, unrecorded: Destination | undefined): Destination {
  const latest = deadLetterOf(content);
  const earlier = latest?.reason === 'expired' ? deathBeforeWait(new MessageParts(bytes, true)) : undefined;
  const source = (earlier ?? latest)?.source ?? unrecorded;
  if (source === undefined) throw new InvalidDestinationError(`A message does not say where it came from. ${WAY_OUT}`);
  if (source.kind === 'queue') return source;
  const own = deadSubscriptionQueueOf(content) ?? content.properties[deadLetterProperties.subscriptionQueue];
  if (typeof own === 'string') return queue(own);
  throw new InvalidDestinationError(
    `A message came from the ${describeDestination(source)}, where every reader would get it again. ${WAY_OUT}`,
  );
}
