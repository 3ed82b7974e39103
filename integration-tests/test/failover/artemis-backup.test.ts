import { queue, topic } from 'rhea-jms';
import { expect, test } from 'vitest';
import { canLaunch, launchArtemisWithBackup, listenForBodies, range, watchConnection } from '../../src/kit';

test.for(canLaunch('artemisCluster') ? ['Artemis'] : [])(
  "knowing only the primary's address, a connection follows %s to its backup and back, and loses nothing",
  { timeout: 300_000 },
  async () => {
    await using pair = await launchArtemisWithBackup();
    const { primary, backup } = pair;
    const client = await watchConnection(primary.url, { clientId: 'shop', reconnect: { maxDelayMs: 200 } });
    const { connection } = client;
    const session = await connection.createSession();
    const [orders, news] = [queue('orders'), topic('news')];
    const { bodies } = await listenForBodies(connection, orders);
    const subscriber = await session.createDurableConsumer(news, 'audit');
    const send = (from) => Promise.all(range(50).map((n) => session.send(orders, from + n)));
    await send(0);
    await session.send(news, 'before');

    await Promise.all([send(50), primary.kill('SIGKILL')]);
    await client.restored();
    expect(connection.broker).toEqual({ host: backup.host, port: backup.port, family: 'artemis' });
    await send(100);

    await primary.restart();
    await expect.poll(() => connection.broker.port).toBe(primary.port);
    await connection.start();
    await expect.poll(() => new Set(bodies)).toEqual(new Set(range(150)));
    expect([(await subscriber.receive()).body, client.exceptions]).toEqual(['before', []]);
  },
);
