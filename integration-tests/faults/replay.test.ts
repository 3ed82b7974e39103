import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { ConnectionFactory, queue } from 'rhea-jms';
import { expect, test } from 'vitest';
import { launchArtemis, launchRabbitMq } from '../src/launchers';
import { writeFigures } from './figures';

const COUNT = 100_000;
const PATIENCE = { timeout: 10 * 60_000, interval: 200 };
const command = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
/** Each body is a kilobyte of JSON text, so the heap cannot hold a third of them. */
const SMALL_HEAP = '--max-old-space-size=32';

test.for([
  ['RabbitMQ', launchRabbitMq],
  ['Artemis', launchArtemis],
] as const)(
  '%s: the command replays 100,000 messages in a small heap, and loses none to SIGKILL',
  async ([name, launch]) => {
    await using broker = await launch();
    await using context = await new ConnectionFactory({ url: broker.url }).createContext();
    const [orders, dead] = [queue('orders', { declare: true }), queue('orders.dead', { declare: true })];
    const properties = { deadLetterReason: 'attempts', deadLetterSource: orders.name };
    const padding = 'x'.repeat(1000);
    for (let from = 0; from < COUNT; from += 1000)
      await Promise.all(
        Array.from({ length: 1000 }, (_, n) => context.send(dead, { n: from + n, padding }, { properties })),
      );
    const seen = new Set();
    let deliveries = 0;
    (await context.createConsumer(orders)).setMessageListener(({ body }) => {
      seen.add(body.n);
      deliveries++;
    });
    const replay = () =>
      spawn(process.execPath, [SMALL_HEAP, command, 'replay', dead.name], { env: { AMQP_URL: broker.url } });

    const killed = replay();
    await expect.poll(() => seen.size, PATIENCE).toBeGreaterThan(COUNT / 10);
    killed.kill('SIGKILL');
    await expect.poll(() => broker.admin.consumerCount(dead.name), PATIENCE).toBe(0);
    const [began, second] = [performance.now(), replay()];
    const [said, complaint, [status]] = await Promise.all([
      text(second.stdout),
      text(second.stderr),
      once(second, 'close'),
    ]);
    const seconds = Math.round((performance.now() - began) / 1000);
    expect([status, complaint]).toEqual([0, '']);
    expect(await broker.admin.depth(dead.name)).toBe(0);
    await expect.poll(() => seen.size, PATIENCE).toBe(COUNT);
    writeFigures('replay', name, { said: said.trim(), seconds, duplicates: deliveries - COUNT });
  },
);
