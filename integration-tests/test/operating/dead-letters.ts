import { type Queue, queue } from 'rhea-jms';
import { createAdmin } from 'rhea-jms/admin';
import { onTestFinished } from 'vitest';
import { connect, fill, numbersOf, type Target } from '../../src/kit';

export const DIED_AT = Date.UTC(2030, 0, 2, 3, 4, 5);

/** The properties of a dead letter from `source`. Odd numbers failed otherwise than even ones. */
export function deathOf(source: Queue, n: number) {
  return {
    deadLetterReason: 'attempts',
    deadLetterError: n % 2 ? 'timeout' : 'no such customer',
    deadLetterSource: source.name,
    deadLetterSourceKind: 'queue',
    deadLetterAttempts: 3,
    deadLetterTime: BigInt(DIED_AT),
  };
}

/** An empty queue `orders`, a queue `dead` with `count` of its dead letters, and an admin on a stopped connection. */
export async function withDeadLetters(target: Target, count: number, declared = target.queue()) {
  const [source, connection] = [target.queue(), await connect(target)];
  const [orders, dead] = [queue(source.name), queue(declared.name)];
  onTestFinished(async () => void (await Promise.all([orders.name, dead.name].map(target.admin.deleteQueue))));
  await fill(target, source, 0);
  await fill(target, declared, count, { optionsOf: (n) => ({ properties: { n, ...deathOf(source, n) } }) });
  const admin = await createAdmin(connection);
  return { orders, dead, connection, admin, numbersIn: async (which: Queue) => numbersOf(await admin.peek(which)) };
}
