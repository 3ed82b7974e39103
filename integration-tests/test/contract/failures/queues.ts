import { type Message, queue } from 'rhea-jms';
import { expect, onTestFinished } from 'vitest';
import {
  emptyOut,
  type Filling,
  fill,
  numbersOf,
  quorum,
  range,
  sorted,
  type Target,
  uniqueName,
} from '../../../src/kit';

export const HOUR_MS = 3_600_000;
/** A `redelivery` whose waits outlast any test. */
export const forAnHour = { initialDelayMs: HOUR_MS, maxDelayMs: HOUR_MS };
export const oneGroup = () => ({ groupId: 'customer-7' });

interface Setting extends Filling {
  /** Chooses Artemis's address settings. By default it has no dead-letter address, and so drops what it gives up. */
  readonly prefix?: string;
  /** RabbitMQ's queue arguments. */
  readonly arguments?: Record<string, unknown>;
}

/** A new queue that holds `count` messages, and whose broker keeps nothing that it gives up. */
export async function newQueue(target: Target, count = 0, { prefix = 'no-dlq', optionsOf, ...rest }: Setting = {}) {
  const name = uniqueName(prefix);
  const source = queue(name, { declare: target.queueType ? { type: target.queueType, ...rest } : true });
  // An idle quorum queue is not free, and the other test files share the broker.
  if (target === quorum)
    for (const each of [name, `${name}.dead`]) onTestFinished(() => target.admin.deleteQueue(each));
  await fill(target, source, count, { optionsOf });
  return source;
}

/** Undefined if there is no such queue. */
export function depthOf(target: Target, name: string): Promise<number | undefined> {
  return target.admin.depth(name).catch((error) => {
    if (!/no queue|not exist/.test(error.message)) throw error;
    return undefined;
  });
}

/** Empties a queue, and does not create it if it is missing. */
export async function contentsOf(target: Target, name: string): Promise<Message[]> {
  return (await depthOf(target, name)) ? emptyOut(target, queue(name)) : [];
}

/** Waits for a queue to hold `count` messages, and takes them. */
export async function arrivalsIn(target: Target, name: string, count: number): Promise<Message[]> {
  await expect.poll(() => depthOf(target, name), { message: `the depth of ${name}` }).toBe(count);
  return emptyOut(target, queue(name));
}

/** Closes the reader, and gives the numbers of the messages that its queue still has. */
export async function leftBy({ connection }, target: Target, source: { name: string }) {
  await connection.close();
  return numbersOf(await emptyOut(target, queue(source.name)));
}

/** Waits until each of the messages 0 to `count` - 1 has been handled or is in one of these queues. */
export async function untilAccountedFor(target: Target, count: number, handled: () => number[], ...names: string[]) {
  const found = [];
  async function accounted() {
    for (const name of names) found.push(...numbersOf(await contentsOf(target, name)));
    return sorted([...new Set([...handled(), ...found])]);
  }
  await expect.poll(accounted).toEqual(range(count));
}
