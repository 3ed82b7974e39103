import { createGate } from 'rhea-jms/gate';
import { describe, expect, test } from 'vitest';
import { inbox, libraries } from '../../../packages/gate/test/libraries';
import { activemqSites, RECONNECT, range, sites, sorted, uniqueName } from '../../src/kit';

describe.each(sites)('$name', (site) => {
  describe.each(libraries)('$name', (library) => {
    test('nothing flows before start, and each receiver is credited once with its window', async () => {
      const [queue, empty, proxy] = await Promise.all([site.queue(5), site.queue(), site.proxy()]);
      const connection = await library.connect(proxy);
      const gate = createGate();
      const got = inbox();
      await library.open(gate, connection, { source: queue.address, credit_window: 40 }, got);
      expect(await queue.depth()).toBe(5);
      expect(proxy.linkFlows()).toEqual([]);

      await gate.start();
      await gate.start();
      await expect.poll(() => got.bodies).toEqual(range(5));
      const late = inbox();
      await library.open(gate, await library.session(connection), { source: empty.address }, late);
      await empty.send(['late']);
      await expect.poll(() => late.bodies).toEqual(['late']);
      expect(proxy.linkFlows().map(({ linkCredit }) => linkCredit)).toEqual([40, 1000]);
    });

    test('stop from a handler hands over and accepts nothing more, and start goes on in order', async () => {
      const queue = await site.queue(60);
      const gate = createGate();
      let stopped = Promise.resolve();
      const got = inbox(({ message }) => {
        if (message.body % 20 === 2) stopped = gate.stop();
      });
      await library.open(gate, await library.connect(site), { source: queue.address, credit_window: 30 }, got);
      for (const handled of [3, 23, 43]) {
        await gate.start();
        await expect.poll(() => gate.state).toBe('stopped');
        await stopped;
        expect(gate.stats()).toEqual({ receivers: 1, credit: 0, kept: 0, unsettled: 0 });
        await expect.poll(queue.depth).toBe(60 - handled);
        expect(got.bodies).toEqual(range(handled));
      }
      await gate.start();
      await expect.poll(() => got.bodies).toEqual(range(60));
    });

    test('credit that the application adds while stopped is granted on start, and outlives a stop', async () => {
      const queue = await site.queue(10);
      const gate = createGate();
      const got = inbox(({ message }) => message.body === 0 && gate.stop());
      const options = { source: queue.address, credit_window: 0 };
      const receiver = await library.open(gate, await library.connect(site), options, got);
      library.addCredit(receiver, 3);
      library.addCredit(receiver, 1);
      expect([await queue.depth(), receiver.credit]).toEqual([10, 4]);

      await gate.start();
      await expect.poll(() => got.bodies).toEqual([0]);
      await gate.stop();
      await expect.poll(queue.depth).toBe(9);
      await gate.start();
      await expect.poll(() => got.bodies).toEqual(range(4));
      expect([await queue.depth(), receiver.credit, gate.stats().credit]).toEqual([6, 0, 0]);
    });

    test("wrap drains a receiver that was opened with rhea's defaults, and close takes it out", async () => {
      const queue = await site.queue();
      const gate = createGate();
      const got = inbox();
      const receiver = await library.open(undefined, await library.connect(site), { source: queue.address }, got);
      await queue.send(['before']);
      await expect.poll(() => got.bodies).toEqual(['before']);

      expect(gate.wrap(receiver)).toBe(receiver);
      await expect.poll(() => gate.stats().credit).toBe(0);
      await queue.send(range(5));
      expect([await queue.depth(), got.bodies]).toEqual([5, ['before']]);
      await gate.start();
      await expect.poll(() => got.bodies).toEqual(['before', ...range(5)]);

      await library.close(receiver);
      expect(gate.stats()).toEqual({ receivers: 0, credit: 0, kept: 0, unsettled: 0 });
      expect(await queue.depth()).toBe(0);
    });

    test("after rhea's reconnect, started stays started and stopped stays stopped", async () => {
      const [windowed, manual, proxy] = await Promise.all([site.queue(), site.queue(), site.proxy()]);
      const connection = await library.connect(proxy, RECONNECT);
      const gate = createGate();
      const got = inbox();
      let reopened = 0;
      const receivers = [
        await library.open(gate, connection, { source: windowed.address }, got),
        await library.open(gate, connection, { source: manual.address, credit_window: 0 }, got),
      ];
      for (const receiver of receivers) receiver.on('receiver_open', () => reopened++);
      library.addCredit(receivers[1], 2);
      await gate.start();

      proxy.cut();
      await expect.poll(() => reopened).toBe(2);
      await Promise.all([windowed.send([0]), manual.send([1])]);
      await expect.poll(() => sorted(got.bodies)).toEqual([0, 1]);
      await gate.stop();

      proxy.cut();
      proxy.toBroker.clear();
      await expect.poll(() => reopened).toBe(4);
      await Promise.all([windowed.send([2]), manual.send([3])]);
      expect([proxy.linkFlows(), got.bodies.length]).toEqual([[], 2]);
      await gate.start();
      await expect.poll(() => sorted(got.bodies)).toEqual(range(4));
    });
  });
});

describe.each(activemqSites)('$name, which takes messages back only with a detach', (site) => {
  test.each(libraries)('a stop leaves them to another receiver, and a start goes on, with $name', async (library) => {
    const queue = await site.queue(10);
    const gate = createGate();
    const got = inbox(({ message }) => message.body === 0 && gate.stop());
    await library.open(gate, await library.connect(site), { source: queue.address }, got);
    await gate.start();
    await expect.poll(() => got.bodies).toEqual([0]);
    await gate.stop();

    const other = inbox();
    // ActiveMQ Classic admits one connection for each container id.
    const second = await library.connect(site, { container_id: uniqueName() });
    const receiver = await library.open(undefined, second, { source: queue.address }, other);
    await expect.poll(() => other.bodies).toEqual(range(9, 1));
    await library.close(receiver);
    await queue.send([10]);
    await gate.start();
    await expect.poll(() => got.bodies).toEqual([0, 10]);
  });
});
