// Real libraries that make their receivers themselves, unchanged, under one adopt().

import 'reflect-metadata';
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import rhea from 'rhea';
import { ConnectionFactory, queue as jmsQueue } from 'rhea-jms';
import { createGate } from 'rhea-jms/gate';
import { describe, expect, onTestFinished, test } from 'vitest';
import { artemisSites, range, sites, sorted, uniqueName } from '../../src/kit';

const load = createRequire(import.meta.url);

function gateOver(module) {
  const gate = createGate();
  onTestFinished(gate.adopt(module));
  return gate;
}

/** The answer to the stop's drain shows that the broker has the accepts, so that a cut brings no message back. */
async function stopAfterAccepts(gate) {
  await gate.idle();
  await gate.stop();
}

describe.each(sites)('$name', (site) => {
  test('nest-amqp starts, stops, reconnects and shuts down', async () => {
    const { Module } = load('@nestjs/common');
    const { NestFactory } = load('@nestjs/core');
    const { Listen, QueueModule } = load('@team-supercharge/nest-amqp');
    const queue = await site.queue(10);
    const finished = [];
    let ended: Promise<unknown> | undefined;
    let begun = 0;
    class Orders {
      async ship(_body, _control, { correlation_id }) {
        if (++begun === 25) ended = gate.shutdown();
        await sleep(2);
        finished.push(correlation_id);
      }
    }
    const ship = Object.getOwnPropertyDescriptor(Orders.prototype, 'ship');
    Listen(queue.address, { parallelMessageProcessing: 3 })(Orders.prototype, 'ship', ship);
    const containerId = uniqueName();
    const proxy = await site.proxy();
    const url = site.url.replace(/\d+$/, String(proxy.port));
    const connectionOptions = { container_id: containerId, initial_reconnect_delay: 10 };
    class App {}
    Module({ imports: [QueueModule.forRoot(url, { connectionOptions })], providers: [Orders] })(App);

    const gate = gateOver(rhea);
    const app = await NestFactory.createApplicationContext(App, { logger: false });
    onTestFinished(() => app.close());
    expect([gate.stats().receivers, await queue.depth(), begun]).toEqual([1, 10, 0]);
    await gate.start();
    await expect.poll(() => finished.length).toBe(10);
    await stopAfterAccepts(gate);

    // RabbitMQ closes with an error, and nest-amqp then makes new receivers. After Artemis's cut, rhea reconnects.
    proxy.toBroker.clear();
    await site.admin.closeConnections(containerId);
    await proxy.toBroker.waitFor('open');
    await proxy.toBroker.waitFor(
      'attach',
      ({ source }) => source?.address === queue.address && !source.capabilities?.length,
    );
    await queue.send(range(40));
    expect([await queue.depth(), begun]).toEqual([40, 10]);
    await gate.start();
    await expect.poll(() => ended !== undefined).toBe(true);
    expect([await ended, finished.length]).toEqual([expect.objectContaining({ abandoned: 0 }), 25]);
    await expect.poll(queue.depth).toBe(25);
  });

  test('the JMS client in the same process is not gated', async () => {
    const queue = await site.queue(1);
    const gate = gateOver(rhea);
    const connection = await new ConnectionFactory({ url: site.url }).createConnection();
    onTestFinished(() => connection.close());
    const session = await connection.createSession();
    const consumer = await session.createConsumer(jmsQueue(queue.address.replace('/queues/', '')));
    await connection.start();
    expect([(await consumer.receive()).body, gate.stats().receivers]).toEqual([0, 0]);
  });
});

// moleculer's topic:// addresses need a broker of the ActiveMQ family.
describe.each(artemisSites)('$name', (site) => {
  test('moleculer holds its requests while stopped, also on the connection that it makes after losing one', async () => {
    const { ServiceBroker } = load('moleculer');
    const namespace = uniqueName().replace(/\W/g, '');
    function node(nodeID, port) {
      const url = `amqp10://${site.login.username}:${site.login.password}@127.0.0.1:${port}`;
      // With rhea's reconnect off, moleculer makes a new container, connection and receivers.
      const transporter = { type: 'AMQP10', options: { url, connectionOptions: { reconnect: false } } };
      const broker = new ServiceBroker({ namespace, nodeID, transporter, logger: false });
      onTestFinished(() => broker.stop());
      return broker;
    }
    const requests = `MOL-${namespace}.REQ.worker`;
    await site.admin.createQueue(requests);
    onTestFinished(() => site.admin.deleteQueue(requests));
    const proxy = await site.proxy();
    const [caller, worker] = [node('caller', site.port), node('worker', proxy.port)];
    const shipped = [];
    worker.createService({ name: 'orders', actions: { ship: ({ params }) => shipped.push(params.id) && params.id } });
    await caller.start();
    // moleculer is on rhea-promise 2, and so on another copy of rhea than ours.
    const gate = gateOver(createRequire(load.resolve('moleculer'))('rhea-promise'));
    await worker.start();
    await caller.waitForServices('orders', 20_000, 20);

    async function answeredOnlyAfterStart(ids) {
      const answers = Promise.all(ids.map((id) => caller.call('orders.ship', { id })));
      await expect.poll(() => site.admin.depth(requests)).toBe(ids.length);
      expect(sorted(shipped)).toEqual(range(ids[0]));
      await gate.start();
      expect(await answers).toEqual(ids);
    }
    await answeredOnlyAfterStart(range(3));
    await stopAfterAccepts(gate);
    const connectedAgain = new Promise((resolve) => worker.localBus.once('$transporter.connected', resolve));
    proxy.cut();
    await connectedAgain;
    await answeredOnlyAfterStart(range(3, 3));
    expect(await gate.shutdown()).toMatchObject({ returned: 0, abandoned: 0 });
  });
});
