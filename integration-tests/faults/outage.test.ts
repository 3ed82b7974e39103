import { ConnectionFactory, queue } from 'rhea-jms';
import { expect, test } from 'vitest';
import { launchArtemis, launchRabbitMq } from '../src/launchers';
import { writeFigures } from './figures';

const MESSAGES = 500;
const OUTAGE_MS = 100_000;
/** A `deadLetter` brings 5 attempts in place of 20, so the breaker's probes may use up those of a few messages. */
const MOST_DEAD_LETTERS = 10;

test.for([
  ['RabbitMQ, quorum queue', launchRabbitMq, { type: 'quorum' }],
  ['Artemis', launchArtemis, true],
] as const)(
  '%s: the default breaker brings the messages through an outage of 100 s',
  async ([title, launch, declare]) => {
    await using broker = await launch();
    await using connection = await new ConnectionFactory({ url: broker.url }).createConnection();
    connection.setExceptionListener(() => {});
    const session = await connection.createSession();
    let outageEndsAt = Infinity;

    async function prepare(reader: 'consumer' | 'pool', namesDeadLetter: boolean) {
      const orders = queue<number>(`no-dlq.${reader}.${namesDeadLetter}`, { declare });
      const dead = queue<number>(`${orders.name}.dead`, { declare: true });
      const options = namesDeadLetter ? { deadLetter: dead } : {};
      const failures = Array.from({ length: MESSAGES }, () => 0);
      const [handled, deadLettered] = [new Set<number>(), new Set<number>()];
      await Promise.all(failures.map((_, n) => session.send(orders, n)));
      function onMessage({ body: n }: { body: number }) {
        if (Date.now() > outageEndsAt) return void handled.add(n);
        (failures[n] as number)++;
        throw new Error('The database is down.');
      }
      if (reader === 'pool') await connection.createListenerPool(orders, { ...options, onMessage });
      else (await session.createConsumer(orders, options)).setMessageListener(onMessage);
      await connection.createListenerPool(dead, { onMessage: ({ body }) => void deadLettered.add(body) });
      return () => ({
        reader,
        namesDeadLetter,
        missing: MESSAGES - new Set([...handled, ...deadLettered]).size,
        deadLettered: deadLettered.size,
        mostFailures: Math.max(...failures),
      });
    }

    const readers: Awaited<ReturnType<typeof prepare>>[] = [];
    for (const reader of ['consumer', 'pool'] as const)
      readers.push(await prepare(reader, false), await prepare(reader, true));
    const results = () => readers.map((result) => result());
    outageEndsAt = Date.now() + OUTAGE_MS;
    await connection.start();
    await expect
      .poll(results, { timeout: 3 * OUTAGE_MS, interval: 500 })
      .toMatchObject(readers.map(() => ({ missing: 0 })));
    writeFigures('outage', title, { readers: results() });
    for (const { namesDeadLetter, deadLettered } of results())
      expect(deadLettered).toBeLessThanOrEqual(namesDeadLetter ? MOST_DEAD_LETTERS : 0);
  },
);
