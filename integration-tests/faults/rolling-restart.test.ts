import { setTimeout as sleep } from 'node:timers/promises';
import { ConnectionFactory, queue, topic } from 'rhea-jms';
import { createAdmin } from 'rhea-jms/admin';
import { expect, onTestFinished, test } from 'vitest';
import { range } from '../../packages/testing/test/numbers';
import { launchRabbitMqCluster } from '../src/launchers';
import { writeFigures } from './figures';

const patiently = { timeout: 120_000, interval: 100 };

/** What a service that starts on this node reads. A classic queue lives on the node where it is first declared. */
const routesOf = (home: number) => [
  { name: `classic.${home}`, destination: queue(`classic.${home}`, { declare: true }) },
  { name: `quorum.${home}`, destination: queue(`quorum.${home}`, { declare: { type: 'quorum' } }) },
  {
    name: `subscription.${home}`,
    destination: topic(`events.${home}`),
    options: { subscription: { name: `service-${home}`, durable: true } },
  },
  {
    name: `delayed.${home}`,
    destination: queue(`delayed.${home}`, { declare: { type: 'quorum' } }),
    send: { deliveryDelayMs: 1500 },
  },
  {
    name: `retried.${home}`,
    destination: queue(`retried.${home}`, { declare: { type: 'quorum' } }),
    options: { redelivery: { delaysMs: [500, 500, 500, 500, 500] } },
    failsOnce: true,
  },
];

test('every pool comes back by itself while each node of a RabbitMQ cluster restarts in turn', async () => {
  await using cluster = await launchRabbitMqCluster();
  const { nodes } = cluster;
  const reported = {};
  async function connect(first: number) {
    const url = nodes.map((_, index) => nodes[(first + index) % nodes.length].url);
    const connection = await new ConnectionFactory({ url }).createConnection();
    onTestFinished(() => connection.close());
    connection.setExceptionListener((error) => {
      reported[error.code] = (reported[error.code] ?? 0) + 1;
    });
    return connection;
  }

  const routes = nodes.flatMap((_, home) =>
    routesOf(home).map((route) => ({ ...route, confirmed: new Set(), handled: new Set() })),
  );
  // Each service reads every route, so that a queue's node is away for consumers that keep their own connection.
  const services = await Promise.all(nodes.map((_, home) => connect(home)));
  const pools = [];
  const open = async (service, { name, destination, options, failsOnce, handled }) => {
    const onMessage = ({ body, deliveryCount }) => {
      if (failsOnce && deliveryCount === 1 && body % 4 === 0) throw new Error('the first attempt');
      handled.add(body);
    };
    pools.push(await service.createListenerPool(destination, { ...options, name, remoteControl: true, onMessage }));
  };
  for (const turn of range(nodes.length))
    for (const route of routes) await open(services[(Number(route.name.at(-1)) + turn) % nodes.length], route);
  await Promise.all(services.map((service) => service.start()));

  const sender = await connect(0);
  let [next, sending] = [0, true];
  const senders = routes.map(async ({ destination, send, confirmed }) => {
    const session = await sender.createSession();
    for (; sending; await sleep(200)) {
      const n = next++;
      await session.send(destination, n, send).then(
        () => confirmed.add(n),
        // A queue whose only node is away can take nothing.
        () => {},
      );
    }
  });
  onTestFinished(() => {
    sending = false;
  });

  const unhandled = (upTo: number) =>
    routes.flatMap(({ name, confirmed, handled }) =>
      [...confirmed].filter((n) => n < upTo && !handled.has(n)).map((n) => `${name}: ${n}`),
    );
  const notReady = () => [...services, sender].flatMap((connection) => connection.health().reasons);
  async function expectAllToWork() {
    const from = next;
    const silent = () => routes.filter(({ handled }) => Math.max(...handled) < from).map(({ name }) => name);
    await expect.poll(silent, patiently).toEqual([]);
    await expect.poll(() => unhandled(from), patiently).toEqual([]);
    await expect.poll(notReady, patiently).toEqual([]);
    expect(pools.filter((pool) => pool.state === 'closed')).toEqual([]);
    const admin = await createAdmin(sender);
    const statesAfter = async (command) => (await command).map(({ state }) => state);
    const everyReplica = (state) => services.map(() => state);
    // `replicas` counts processes, and these services share one.
    const options = { timeoutMs: 30_000 };
    expect(await statesAfter(admin.pause('quorum.0', options))).toEqual(everyReplica('paused'));
    expect(await statesAfter(admin.resume('quorum.0', options))).toEqual(everyReplica('running'));
  }

  await expectAllToWork();
  for (const node of nodes) {
    await node.kill('SIGTERM');
    const from = next;
    const replicated = routes.filter(({ name }) => name.startsWith('quorum'));
    await expect.poll(() => replicated.every(({ handled }) => Math.max(...handled) > from), patiently).toBe(true);
    await node.restart();
    await expectAllToWork();
  }
  sending = false;
  await Promise.all(senders);
  await expect.poll(() => unhandled(next), patiently).toEqual([]);
  const confirmed = routes.reduce((total, route) => total + route.confirmed.size, 0);
  writeFigures('cluster', 'rolling restart', { pools: pools.length, sent: next, confirmed, reported });
});
