import { setTimeout as sleep } from 'node:timers/promises';
import { ConnectionFactory, queue, topic } from 'rhea-jms';
import { expect, test } from 'vitest';
import { launchArtemis, launchRabbitMq, launchRabbitMqCluster } from '../src/launchers';
import { writeFigures } from './figures';

const PATIENCE = { timeout: 10 * 60_000, interval: 200 };

/** Sends numbered messages with delays, and notes by how much each first delivery was late. */
async function delayedTraffic(url, destination) {
  const context = await new ConnectionFactory({ url, sendTimeoutMs: 120_000 }).createContext();
  context.connection.setExceptionListener(() => {});
  const lateness = new Map<number, number>();
  const report = { sent: 0, early: 0, duplicates: 0 };
  const consumer = await (await context.connection.createSession()).createConsumer(destination);
  consumer.setMessageListener(({ body, deliveryTime }) => {
    const late = Date.now() - deliveryTime;
    if (late < 0) report.early++;
    if (lateness.has(body)) report.duplicates++;
    else lateness.set(body, late);
  });
  await context.connection.start();
  const send = (deliveryDelayMs, priority = 4) =>
    context.send(destination, report.sent++, { deliveryDelayMs, priority });
  return {
    send,
    /** Delays from 1 ms to 20 s, so that a fault finds messages in every level and between levels. */
    sendSpread: (count) =>
      Promise.all(Array.from({ length: count }, (_, n) => send(1 + ((n * 7919) % 20_000), n % 10))),
    async allCame(title) {
      await expect.poll(() => lateness.size, PATIENCE).toBe(report.sent);
      const sorted = [...lateness.values()].sort((one, other) => one - other);
      const lateMs = { least: sorted[0], median: sorted[sorted.length >> 1], most: sorted.at(-1) };
      writeFigures('delay', title, { ...report, lateMs });
      expect(report.early).toBe(0);
      return lateMs;
    },
    [Symbol.asyncDispose]: () => context.close(),
  };
}

test('on an idle RabbitMQ a delayed message is under a second late, whatever its priority', async () => {
  await using broker = await launchRabbitMq();
  for (const destination of [queue('delayed', { declare: true }), topic('delayed')]) {
    await using traffic = await delayedTraffic(broker.url, destination);
    for (let n = 0; n < 100; n++) {
      await traffic.send(1 + ((n * 7919) % 16_000), n % 10);
      await sleep(100);
    }
    expect((await traffic.allCame(`Idle, ${destination.kind}`)).most).toBeLessThan(1000);
  }
});

test.for([
  ['RabbitMQ, quorum queue', launchRabbitMq, { type: 'quorum' }],
  ['RabbitMQ, classic queue', launchRabbitMq, { type: 'classic' }],
  ['Artemis', launchArtemis, true],
] as const)('%s: delayed messages outlast SIGKILL', async ([title, launch, declare]) => {
  await using broker = await launch();
  await using traffic = await delayedTraffic(broker.url, queue('delayed', { declare }));
  for (let round = 0; round < 3; round++) {
    await traffic.sendSpread(1000);
    const unconfirmed = traffic.sendSpread(200);
    await broker.kill('SIGKILL');
    await broker.restart();
    await unconfirmed;
  }
  await traffic.allCame(title);
});

test('delayed messages come while the RabbitMQ node that led their levels is dead', async () => {
  await using cluster = await launchRabbitMqCluster();
  const url = cluster.nodes.map((node) => node.url);
  await using traffic = await delayedTraffic(url, queue('delayed', { declare: { type: 'quorum' } }));
  for (let round = 1; round <= 2; round++) {
    await traffic.sendSpread(1000);
    const leader = await cluster.leaderOf('rhea-jms.delay.06');
    await leader.kill('SIGKILL');
    await traffic.sendSpread(200);
    await traffic.allCame(`Three RabbitMQ nodes, loss ${round}`);
    await leader.restart();
  }
});
