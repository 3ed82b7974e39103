import { expect, test } from 'vitest';
import { eachBroker, freeze, proxyTo, watchConnection } from '../../src/kit';

// One test for all brokers, since each takes the seconds of the check.
test('after a freeze in which the network forgot the socket, and the broker did not, a send succeeds', async () => {
  const clients = await Promise.all(
    eachBroker.map(async (target) => {
      const [forgetful, sound] = [await proxyTo(target), await proxyTo(target)];
      const client = await watchConnection([forgetful.url, sound.url]);
      const orders = target.queue();
      const producer = await (await client.connection.createSession()).createProducer(orders);
      return { ...client, target, forgetful, orders, producer };
    }),
  );
  for (const { forgetful } of clients) forgetful.blackHole();
  freeze(35_000);
  await Promise.all(clients.map(({ producer }) => producer.send('after')));
  for (const { target, orders, interruptions } of clients) {
    await expect.poll(() => target.admin.depth(orders.name)).toBe(1);
    expect(interruptions).toMatchObject([{ message: expect.stringContaining('stood still') }]);
  }
});
