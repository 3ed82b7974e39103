/** What a listener's result means to the sender of a request. */
import { errorText } from '@rhea-jms/flow';
import type { Destination, Message, Session } from 'rhea-jms';
import { logger } from './failures';

export async function reply(session: Session, request: Message, result: unknown, label: string): Promise<void> {
  if (result !== undefined && result !== null && !isSendResult(result))
    return void (await session.reply(request, result));
  if (request.answered || request.declined) return;
  if (result === null) return void (await session.reply(request, null));
  if (mayOnlyObserve(request)) return;
  // The method has done its work and has nothing to tell, so it must not run again for this.
  await session
    .reply(request, null)
    .catch((error) => logger.warn(`The empty reply of ${label} was not sent. ${errorText(error)}`));
}

/** An empty reply would overtake that of another subscriber, or pass a dead letter off as a success. */
function mayOnlyObserve({ source, destination, deadLetter }: Message): boolean {
  return source.kind !== 'queue' || destination.kind === 'topic' || deadLetter !== undefined;
}

/** A listener that ends in `return session.reply(…)` or `return template.send(…)` has no more to say. */
function isSendResult(result: unknown): boolean {
  const { destination } = result as { destination?: Partial<Destination> };
  if (typeof destination?.kind !== 'string' || typeof destination.temporary !== 'boolean') return false;
  return (
    Object.keys(result as object)
      .sort()
      .join() === 'deliveryTime,destination,expiration,messageId,timestamp'
  );
}
