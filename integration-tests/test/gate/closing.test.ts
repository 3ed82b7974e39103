import { once } from 'node:events';
import { createGate } from 'rhea-jms/gate';
import { describe, expect, test } from 'vitest';
import { connect, inbox, rheas } from '../../../packages/gate/test/libraries';
import { sites } from '../../src/kit';

describe.each(sites)('$name', (site) => {
  describe.each(rheas)('$name', ({ rhea }) => {
    test.each(['connection', 'session'])('the %s closes cleanly straight after stop() and idle()', async (closed) => {
      const queue = await site.queue(1);
      const gate = createGate({ detachAfterMs: 0 });
      const deliveries = [];
      const receiver = gate.openReceiver(await connect(rhea, site), { source: queue.address, autoaccept: false });
      receiver.on('message', ({ delivery }) => deliveries.push(delivery));
      await gate.start();
      await expect.poll(() => deliveries.length).toBe(1);
      await gate.stop();
      // This lets the link detach, which on Artemis begins with an attach.
      deliveries[0].accept();
      await gate.idle();
      const parent = receiver[closed];
      parent.close();
      await once(parent, `${closed}_close`);
      expect(parent.error).toBeFalsy();
      await expect.poll(queue.consumers).toBe(0);
      expect(await queue.depth()).toBe(0);
    });

    test('the connection closes cleanly while a start attaches the link again', async () => {
      const queue = await site.queue(1);
      const gate = createGate({ detachAfterMs: 0 });
      const connection = await connect(rhea, site);
      const got = inbox();
      await once(gate.openReceiver(connection, queue.address).on('message', got), 'receiver_open');
      await gate.stop();
      await gate.start();
      await new Promise(process.nextTick);
      connection.close();
      await once(connection, 'connection_close');
      expect(connection.error).toBeFalsy();
      expect([got.bodies, await queue.depth()]).toEqual([[], 1]);
    });
  });
});
