import { ConnectionFactory, queue } from 'rhea-jms';
import { expect, test } from 'vitest';
import { launchArtemis, launchRabbitMq } from '../src/launchers';
import { writeFigures } from './figures';

const MESSAGES = 500;
const OUTAGE_MS = 100_000;

test.for([
  ['RabbitMQ, quorum queue', launchRabbitMq, { type: 'quorum' }],
  ['Artemis', launchArtemis, true],
] as const)('%s: listeners that fail for 100 s use up the attempts of no message', async ([title, launch, declare]) => {
  await using broker = await launch();
  await using connection = await new ConnectionFactory({ url: broker.url }).createConnection();
  connection.setExceptionListener(() => {});
  const session = await connection.createSession();
  let outageEndsAt = Infinity;

  async function prepare(reader: 'consumer' | 'pool') {
    const orders = queue<number>(`no-dlq.${reader}`, { declare });
    const failures = Array.from({ length: MESSAGES }, () => 0);
    const handled = new Set<number>();
    await Promise.all(failures.map((_, n) => session.send(orders, n)));
    function onMessage({ body: n }: { body: number }) {
      if (Date.now() > outageEndsAt) return void handled.add(n);
      (failures[n] as number)++;
      throw new Error('The database is down.');
    }
    if (reader === 'pool') await connection.createListenerPool(orders, { onMessage });
    else (await session.createConsumer(orders)).setMessageListener(onMessage);
    return () => ({ reader, handled: handled.size, mostFailures: Math.max(...failures) });
  }

  const readers = [await prepare('consumer'), await prepare('pool')];
  const results = () => readers.map((result) => result());
  outageEndsAt = Date.now() + OUTAGE_MS;
  await connection.start();
  await expect
    .poll(results, { timeout: 3 * OUTAGE_MS, interval: 500 })
    .toMatchObject([{ handled: MESSAGES }, { handled: MESSAGES }]);
  writeFigures('outage', title, { readers: results() });
});
