import { IllegalStateError, topic } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  bodiesUpToMarker,
  classic,
  newTopic,
  next,
  open,
  present,
  proxyTo,
  rabbitmq,
  range,
  uniqueName,
} from '../../src/kit';

describe.each(rabbitmq ? [rabbitmq] : [])('RabbitMQ', (broker) => {
  const { admin } = broker;

  test('the stored format: a subscription queue written by hand is taken up with its backlog', async () => {
    const id = uniqueName();
    const name = `rhea-jms.durable:${id}%3A%25:audit%3A1`;
    const key = `${id}.%2A.%23.%25`;
    await admin.createQueue(name, {
      'x-rhea-jms-topic': key,
      'x-rhea-jms-selector': 'skip IS NULL',
      'x-rhea-jms-no-local': 'true',
      'x-rhea-jms-shared': 'false',
    });
    await admin.withChannel((channel) => channel.bindQueue(name, 'amq.topic', key));
    const [news, publisher] = [topic(`${id}.*.#.%`), await open(broker)];
    await publisher.send(news, 'backlog');
    const session = await open(broker, { clientId: `${id}:%` });
    const consumer = await session.createDurableConsumer(news, 'audit:1', {
      selector: ' skip IS NULL ',
      noLocal: true,
    });
    expect(await bodiesUpToMarker(publisher, news, consumer)).toEqual(['backlog']);
    expect(await admin.consumerCount(name)).toBe(1);
    await expect(admin.hasQueue(`rhea-jms.client:${id}%3A%25`)).rejects.toThrow('RESOURCE_LOCKED');
  });

  test('the stored format: shared subscriptions with no client id, and what their queues record', async () => {
    const [news, name, session] = [newTopic(), uniqueName(), await open(broker)];
    await session.createSharedDurableConsumer(news, name);
    await session.createSharedConsumer(news, name, { selector: 'a = 1' });
    const listing = await admin.rabbitmqctl(
      'list_queues',
      '--formatter',
      'json',
      'name',
      'durable',
      'auto_delete',
      'arguments',
    );
    const rows: { name: string; arguments: [string, string, unknown][] }[] = JSON.parse(listing);
    const described = (queueName: string) => {
      const row = rows.find((candidate) => candidate.name === queueName);
      return { ...row, arguments: Object.fromEntries(row?.arguments.map(([key, , value]) => [key, value]) ?? []) };
    };
    const recorded = { 'x-rhea-jms-topic': news.name, 'x-rhea-jms-no-local': 'false', 'x-rhea-jms-shared': 'true' };
    expect(described(`rhea-jms.durable::${name}`)).toMatchObject({
      durable: true,
      auto_delete: false,
      arguments: { ...recorded, 'x-rhea-jms-selector': '' },
    });
    expect(described(`rhea-jms.shared::${name}`)).toMatchObject({
      auto_delete: true,
      arguments: { ...recorded, 'x-rhea-jms-selector': 'a = 1' },
    });
  });

  test.each(['consumer', 'session', 'connection'] as const)(
    'a subscriber whose %s closes fails no publisher',
    async (closed) => {
      const [news, publisher] = [newTopic('a+b &é'), await open(broker)];
      const failures: unknown[] = [];
      let publishing = true;
      const published = (async () => {
        while (publishing) await publisher.send(news, 'a').catch((error) => failures.push(error));
      })();
      try {
        for (const n of range(10)) {
          const { connection } = await open(broker);
          const session = await connection.createSession();
          const consumer = await (n % 2
            ? session.createConsumer(news)
            : session.createSharedConsumer(news, uniqueName()));
          await connection.start();
          await next(consumer);
          await { consumer, session, connection }[closed].close();
        }
      } finally {
        publishing = false;
        await published;
      }
      expect(failures).toEqual([]);
    },
  );

  test('a shared subscription goes on collecting when one of its consumers leaves, each message once', async () => {
    const [news, name, session] = [newTopic(), uniqueName(), await open(broker, { prefetch: 0 })];
    const [leaving, staying] = [
      await session.createSharedConsumer(news, name),
      await session.createSharedConsumer(news, name),
    ];
    await session.send(news, 'before');
    await leaving.close();
    expect(await bodiesUpToMarker(session, news, staying)).toEqual(['before']);
  });
});

describe.each(present(classic))('RabbitMQ', (target) => {
  test("a plain subscriber's queue goes with it", async () => {
    const proxy = await proxyTo(target);
    const consumer = await (await open(proxy)).createConsumer(newTopic());
    const name = decodeURIComponent(proxy.toBroker.ofType('attach').at(-1)?.source?.address ?? '').replace(
      '/queues/',
      '',
    );
    expect(name).toMatch(/^rhea-jms\.subscriber:[\da-f-]{36}$/);
    await consumer.close();
    await expect.poll(() => rabbitmq?.admin.hasQueue(name)).toBe(false);
  });

  test('a consumer that reconnects does not discard the subscription of its successor', async () => {
    const [news, name, proxy] = [newTopic(), uniqueName(), await proxyTo(target)];
    const [old, successor] = [await open(proxy), await open(target)];
    const refusal = (await old.createSharedDurableConsumer(news, name, { selector: 'a = 1' }))
      .receive()
      .catch((error) => error);
    proxy.refuse();
    proxy.cut();
    await expect.poll(() => target.admin.consumerCount(`rhea-jms.durable::${name}`)).toBe(0);
    await (await successor.createSharedDurableConsumer(news, name)).close();
    await successor.send(news, 'backlog');
    proxy.heal();
    expect(await refusal).toBeInstanceOf(IllegalStateError);
    expect((await next(await successor.createSharedDurableConsumer(news, name))).body).toBe('backlog');
  });
});
