import { ConnectionFactory, queue } from 'rhea-jms';
import { expect, test } from 'vitest';
import { launchRabbitMq } from '../src/launchers';

test('what a new quorum queue has confirmed outlasts a SIGKILL right behind it', async () => {
  await using broker = await launchRabbitMq();
  const orders = queue('orders', { declare: { type: 'quorum' } });
  const context = await new ConnectionFactory({ url: broker.url, reconnect: false }).createContext();
  context.connection.setExceptionListener(() => {});
  await Promise.all(Array.from({ length: 20 }, (_, n) => context.send(orders, n)));
  await broker.kill('SIGKILL');
  await context.close();
  await broker.restart();
  await expect.poll(() => broker.admin.depth(orders.name)).toBe(20);
});
