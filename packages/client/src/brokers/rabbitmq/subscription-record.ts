/** A subscription's definition, as its queue's arguments keep it. */
import type { QueueDeclaration } from '../../message/destination';
import type { SourceRequest, Subscription } from '../dialect';
import type { Definition } from '../redefinition';
import type { Arguments } from './ladder-parts';
import { TOPIC_EXCHANGE } from './names';
import { entranceDeclaration } from './partitions';

export const SHARED = 'x-rhea-jms-shared';
const TOPIC = 'x-rhea-jms-topic';
const EXCHANGE = 'x-rhea-jms-exchange';
const KEY = 'x-rhea-jms-key';
const SELECTOR = 'x-rhea-jms-selector';
const NO_LOCAL = 'x-rhea-jms-no-local';

/**
 * A stored format, kept in the queue's arguments. On another exchange the topic is empty, which no topic is, so that a
 * release that knows only `amq.topic` sees a difference too.
 */
export function recordOf(
  { exchange, key }: { exchange: string; key: string },
  { selector, noLocal, subscription, partitions }: SourceRequest,
): Arguments {
  const entrance = partitions && entranceDeclaration(declarationOf(subscription) ?? {}, partitions);
  return {
    ...(entrance && { 'x-queue-type': entrance.type as string, ...entrance.arguments }),
    ...(exchange === TOPIC_EXCHANGE ? { [TOPIC]: key } : { [TOPIC]: '', [EXCHANGE]: exchange, [KEY]: key }),
    [SELECTOR]: selector?.text ?? '',
    [NO_LOCAL]: String(noLocal),
    [SHARED]: String(subscription?.shared),
  };
}

export function bindingIn(item: (key: string) => unknown): { exchange: string; key: string } {
  return { exchange: String(item(EXCHANGE) ?? TOPIC_EXCHANGE), key: String(item(KEY) ?? item(TOPIC)) };
}

export function definitionIn(item: (key: string) => unknown): Definition {
  const { exchange, key } = bindingIn(item);
  return {
    topic: `the topic ${JSON.stringify(key)} of ${JSON.stringify(exchange)}`,
    selector: String(item(SELECTOR) ?? ''),
    noLocal: item(NO_LOCAL) === 'true',
  };
}

export function declarationOf(subscription: Subscription | undefined): QueueDeclaration | undefined {
  return typeof subscription?.declare === 'object' ? subscription.declare : undefined;
}
