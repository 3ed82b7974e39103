/** The delay ladder, as an operator sees it. */
import {
  type Band,
  DUE,
  ENTRANCE,
  FIRST_LEVEL_MARK,
  levelMark,
  levelMarks,
  levelQueue,
  MARK_PREFIX,
  overflowQueue,
  QUEUE_MARK,
  SKIP,
  TICK_MS,
} from '@rhea-jms/client/brokers/rabbitmq/delay-format';
import { DELIVERY_TIME } from '@rhea-jms/client/codec/jms-annotations';
import { HeaderField, type MessageParts } from '@rhea-jms/client/codec/message-parts';
import type { Destination } from 'rhea-jms';
import type { DelayAgain, Ladder, QueueState } from './queue-manager';

const BANDS: readonly Band[] = ['normal', 'high'];

/** Uses only the management API, so it touches no message. */
export async function ladderOf(
  names: readonly string[],
  get: (path: string) => Promise<unknown>,
  inspect: (name: string) => Promise<QueueState | undefined>,
): Promise<Ladder> {
  const exits = names.flatMap((name) => [name, overflowQueue(name)]);
  const bindings = await Promise.all(
    exits.map((name) => get(`/bindings?src=${DUE}&dstq=${encodeURIComponent(name)}&key=`)),
  );
  const levels: QueueState[] = [];
  // A level is made only after all those below it.
  for (let level = 0, more = bindings.some((found) => Array.isArray(found) && found.length > 0); more; level++) {
    const bands = await Promise.all(BANDS.map((band) => inspect(levelQueue(level, band))));
    levels.unshift(...bands.filter((state) => state !== undefined));
    more = bands.some(Boolean);
  }
  return { levels, leadsHere: (content) => names.includes(content.annotation(QUEUE_MARK) as string) };
}

/** Returns `undefined` if the queue is not a level of the ladder. */
export function delayAgainFrom(queue: string): DelayAgain | undefined {
  const level = Number.parseInt(queue.slice(ENTRANCE.length + 1), 10);
  const band = BANDS.find((each) => level >= 0 && levelQueue(level, each) === queue);
  if (band === undefined) return undefined;
  return {
    entrance: entranceWith(''),
    copyOf: (original) => ({
      to: entranceWith(String(original.annotation('x-routing-key') ?? '')),
      change({ header, annotations }) {
        // A time to live would let the message out of its first level early.
        header.delete(HeaderField.TimeToLive);
        for (const [key, value] of original.annotations) if (namesExit(key)) annotations.set(key, value);
        for (const [key, value] of Object.entries(levelMarks(delayLeftMs(original, level), 0, band)))
          annotations.write(key, value);
      },
    }),
  };
}

function entranceWith(routingKey: string): Destination {
  return { kind: 'exchange', name: ENTRANCE, routingKey, temporary: false };
}

function namesExit(key: string): boolean {
  return key.startsWith(MARK_PREFIX) && key !== FIRST_LEVEL_MARK && !/\d$/.test(key);
}

/** The due time comes from the sender's clock, so it is clamped to the range that the message's level allows. */
function delayLeftMs(message: MessageParts, level: number): number {
  let belowMs = 0;
  for (let below = 0; below < level; below++)
    if (message.annotation(levelMark(below)) !== SKIP) belowMs += TICK_MS * 2 ** below;
  const leftMs = (message.annotations.readNumber(DELIVERY_TIME) ?? Number.POSITIVE_INFINITY) - Date.now();
  return Math.min(Math.max(leftMs, belowMs), belowMs + TICK_MS * 2 ** level);
}
