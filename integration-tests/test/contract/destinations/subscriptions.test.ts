import { ConfigurationError, IllegalStateError, InvalidDestinationError, topic } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  artemisTarget,
  bodiesUpToMarker,
  classics,
  eachBroker,
  newTopic,
  next,
  open,
  present,
  proxyTo,
  range,
  sendAll,
  takeBodies,
  uniqueName,
  withActiveMq,
} from '../../../src/kit';

const sharedKinds = ['createSharedConsumer', 'createSharedDurableConsumer'] as const;
const durableKinds = ['createDurableConsumer', 'createSharedDurableConsumer'] as const;

describe.each(withActiveMq(eachBroker))('$name', (target) => {
  test('each subscriber gets what is published while it is open, also when stopped', async () => {
    const [news, publisher] = [newTopic(), await open(target)];
    await publisher.send(news, 'for nobody');
    const stopped = await open(target, { autoStart: false, detachAfterMs: 0 });
    const subscribers = [await publisher.createConsumer(news), await stopped.createConsumer(news)];
    await sendAll(publisher, news, range(5));
    await stopped.start();
    await stopped.stop();
    await sendAll(publisher, news, range(5, 5));
    await stopped.start();
    for (const subscriber of subscribers) expect(await takeBodies(subscriber, 10)).toEqual(range(10));
  });

  test('a queue keeps what is sent before it has consumers, and they split it', async () => {
    const [orders, session] = [target.queue(), await open(target, { prefetch: 0 })];
    await sendAll(session, orders, range(10));
    const [first, second] = [await session.createConsumer(orders), await session.createConsumer(orders)];
    expect([...(await takeBodies(first, 4)), ...(await takeBodies(second, 6))]).toEqual(range(10));
    expect(await bodiesUpToMarker(session, orders, first)).toEqual([]);
  });

  test.each(['plain', 'durable'])("noLocal hides only the connection's own messages (%s)", async (kind) => {
    const [news, own, other] = [newTopic(), await open(target, { clientId: uniqueName() }), await open(target)];
    const deaf = await (kind === 'plain'
      ? own.createConsumer(news, { noLocal: true })
      : own.createDurableConsumer(news, 'name', { noLocal: true }));
    const hearing = await own.createConsumer(news);
    await own.send(news, 'own');
    await (await (await own.connection.createSession()).createProducer(news)).send('own, other session');
    await other.send(news, 'foreign');
    expect(await bodiesUpToMarker(other, news, deaf)).toEqual(['foreign']);
    expect(await takeBodies(hearing, 3)).toEqual(['own', 'own, other session', 'foreign']);
  });

  test('noLocal holds after a reconnect', async () => {
    const proxy = await proxyTo(target);
    const [news, own, other] = [newTopic(), await open(proxy), await open(target)];
    const deaf = await own.createConsumer(news, { noLocal: true });
    const restored = new Promise((resolve) => own.connection.on('restored', resolve));
    proxy.cut();
    await restored;
    await own.send(news, 'own');
    expect(await bodiesUpToMarker(other, news, deaf)).toEqual([]);
  });

  test('noLocal is refused on a queue and on a shared subscription', async () => {
    const session = await open(target);
    await expect(session.createConsumer(target.queue(), { noLocal: true })).rejects.toThrow(ConfigurationError);
    await expect(session.createSharedConsumer(newTopic(), 'n', { noLocal: true })).rejects.toThrow(ConfigurationError);
  });

  describe.each(target.family === 'activemq' ? [durableKinds[0]] : durableKinds)('%s', (create) => {
    test('it collects with no consumer, and outlives the connection', async () => {
      const [news, clientId, publisher] = [newTopic(), uniqueName(), await open(target)];
      const first = await open(target, { clientId });
      await (await first[create](news, 'name')).close();
      await sendAll(publisher, news, range(3));
      expect((await next(await first[create](news, 'name'))).body).toBe(0);
      await first.close();
      await sendAll(publisher, news, range(2, 3));
      const again = await (await open(target, { clientId }))[create](news, 'name');
      expect(await bodiesUpToMarker(publisher, news, again)).toEqual([1, 2, 3, 4]);
    });

    test('it loses nothing over a stop that detaches, or a cut', async () => {
      const proxy = await proxyTo(target);
      const [news, publisher] = [newTopic(), await open(target)];
      const session = await open(proxy, { clientId: uniqueName(), detachAfterMs: 0 });
      const consumer = await session[create](news, 'name');
      await sendAll(publisher, news, range(2));
      await session.stop();
      await sendAll(publisher, news, range(2, 2));
      proxy.cut();
      await sendAll(publisher, news, range(2, 4));
      await session.start();
      expect(await bodiesUpToMarker(publisher, news, consumer)).toEqual(range(6));
    });

    test.each(['topic', 'selector'])('reopening it with another %s replaces it if it is empty', async (changed) => {
      const [before, session] = [newTopic(), await open(target, { clientId: uniqueName() })];
      await (await session[create](before, 'name')).close();
      const after = changed === 'topic' ? newTopic() : before;
      const consumer = await session[create](after, 'name', { selector: changed === 'topic' ? null : 'skip IS NULL' });
      await session.send(before, 'unwanted', { properties: { skip: true } });
      expect(await bodiesUpToMarker(session, after, consumer)).toEqual([]);
    });

    test('unsubscribe deletes it and its backlog, but not while it is in use', async () => {
      const [news, session] = [newTopic(), await open(target, { clientId: uniqueName() })];
      const consumer = await session[create](news, 'name');
      await expect(session.unsubscribe('name')).rejects.toThrow(IllegalStateError);
      await consumer.close();
      await session.send(news, 'backlog');
      await session.unsubscribe('name');
      await expect(session.unsubscribe('name')).rejects.toThrow(InvalidDestinationError);
      expect(await bodiesUpToMarker(session, news, await session[create](news, 'name'))).toEqual([]);
    });
  });

  test('an unshared durable subscription has one consumer at a time', async () => {
    const [news, session] = [newTopic(), await open(target, { clientId: uniqueName() })];
    const first = await session.createDurableConsumer(news, 'name');
    const otherSession = await session.connection.createSession();
    await expect(otherSession.createDurableConsumer(news, 'name')).rejects.toThrow(IllegalStateError);
    expect(await bodiesUpToMarker(session, news, first)).toEqual([]);
    await first.close();
    expect(await bodiesUpToMarker(session, news, await otherSession.createDurableConsumer(news, 'name'))).toEqual([]);
  });

  test.each(['a|b', '', 'a\0b', 7])('the subscription name %j is refused', async (name) => {
    const session = await open(target);
    await expect(session.createSharedConsumer(newTopic(), name as string)).rejects.toThrow(ConfigurationError);
    await expect(session.unsubscribe(name as string)).rejects.toThrow(ConfigurationError);
  });

  test('only a lasting topic can have a durable subscription', async () => {
    const session = await open(target);
    for (const source of [target.queue(), await session.createTemporaryTopic()]) {
      await expect(session.createSharedDurableConsumer(source as never, 'n')).rejects.toThrow(InvalidDestinationError);
    }
  });

  test("a failed message comes again to its subscriber, and not to the topic's others", async () => {
    const [news, session] = [newTopic(), await open(target, { acknowledge: 'individual' })];
    const [failing, other] = [await session.createConsumer(news), await session.createConsumer(news)];
    await session.send(news, 'once');
    await (await next(failing)).retry();
    expect(await next(failing)).toMatchObject({ body: 'once', deliveryCount: 2, destination: news });
    expect(await bodiesUpToMarker(session, news, other)).toEqual(['once']);
  });
});

describe.each(eachBroker)('$name', (target) => {
  test('unsubscribe fails while another connection uses the subscription', async () => {
    const [news, name, user, remover] = [newTopic(), uniqueName(), await open(target), await open(target)];
    const consumer = await user.createSharedDurableConsumer(news, name, { prefetch: 0 });
    await user.send(news, 'kept');
    await expect(remover.unsubscribe(name)).rejects.toThrow(IllegalStateError);
    expect((await next(consumer)).body).toBe('kept');
    await consumer.close();
    await remover.unsubscribe(name);
    await expect(remover.unsubscribe(name)).rejects.toThrow(InvalidDestinationError);
  });

  describe.each(sharedKinds)('%s', (create) => {
    test('its consumers split its messages, and a client id makes another subscription', async () => {
      const [news, name] = [newTopic(), uniqueName()];
      const [here, there] = [await open(target, { prefetch: 0 }), await open(target, { prefetch: 0 })];
      const named = await open(target, { prefetch: 0, clientId: uniqueName() });
      const groups = [
        await Promise.all([here[create](news, name), here[create](news, name), there[create](news, name)]),
        await Promise.all(range(3).map(() => named[create](news, name))),
      ];
      await sendAll(here, news, range(6));
      for (const group of groups) {
        const bodies: unknown[] = [];
        for (const consumer of group) bodies.push(...(await takeBodies(consumer, 2)));
        expect(bodies).toEqual(range(6));
      }
    });

    test.each(['topic', 'selector'])('joining it with another %s fails, and costs it nothing', async (changed) => {
      const [news, name] = [newTopic(), uniqueName()];
      const [first, second] = [await open(target, { autoStart: false }), await open(target)];
      const consumer = await first[create](news, name);
      await second.send(news, 'kept');
      for (const session of [first, second]) {
        const joining =
          changed === 'topic' ? session[create](newTopic(), name) : session[create](news, name, { selector: 'a = 1' });
        await expect(joining).rejects.toThrow(IllegalStateError);
      }
      await first.start();
      expect(await bodiesUpToMarker(second, news, consumer)).toEqual(['kept']);
    });
  });

  test('a refused consumer takes no other subscription of its connection with it', async () => {
    const [news, name, owner, joiner] = [newTopic(), uniqueName(), await open(target), await open(target)];
    await owner.createSharedConsumer(news, name);
    const [refused, innocent] = [
      joiner.createSharedConsumer(newTopic(), name).catch((error) => error),
      joiner.createSharedConsumer(news, uniqueName()),
    ];
    expect(await refused).toBeInstanceOf(IllegalStateError);
    expect(await bodiesUpToMarker(owner, news, await innocent)).toEqual([]);
  });

  test('a shared subscription that is not durable ends with its last consumer', async () => {
    const [news, name] = [newTopic(), uniqueName()];
    const [here, there] = [await open(target, { prefetch: 0 }), await open(target, { prefetch: 0 })];
    const [first, last] = [await here.createSharedConsumer(news, name), await there.createSharedConsumer(news, name)];
    await sendAll(here, news, ['read', 'unread']);
    await first.close();
    expect((await next(last)).body).toBe('read');
    await last.close();
    await here.send(news, 'for nobody');
    expect(await bodiesUpToMarker(here, news, await here.createSharedConsumer(news, name))).toEqual([]);
  });

  test('an idle durable subscription that is opened as the other kind keeps its backlog', async () => {
    const [news, session] = [newTopic(), await open(target, { clientId: uniqueName() })];
    await (await session.createDurableConsumer(news, 'name')).close();
    await session.send(news, 'backlog');
    let consumer = session.createSharedDurableConsumer(news, 'name');
    // Artemis keeps no record of the kind.
    if (target.family !== 'artemis') {
      await expect(consumer).rejects.toThrow(IllegalStateError);
      consumer = session.createDurableConsumer(news, 'name');
    }
    expect((await next(await consumer)).body).toBe('backlog');
  });

  test('shared and unshared durable cannot have one name; durable and not durable are apart', async () => {
    const [news, session] = [newTopic(), await open(target, { clientId: uniqueName() })];
    const unshared = await session.createDurableConsumer(news, 'one');
    await expect(session.createSharedDurableConsumer(news, 'one')).rejects.toThrow(IllegalStateError);
    const shared = await session.createSharedDurableConsumer(news, 'two');
    await expect(session.createDurableConsumer(news, 'two')).rejects.toThrow(IllegalStateError);
    const passing = [await session.createSharedConsumer(news, 'one'), await session.createSharedConsumer(news, 'two')];
    await session.send(news, 'for all');
    for (const consumer of [unshared, shared, ...passing]) expect((await next(consumer)).body).toBe('for all');
  });
});

describe.each(withActiveMq(present(...classics, artemisTarget)))('$name', (target) => {
  test('wildcard: true makes * one word and # any number, and cannot be sent to', async () => {
    const [root, session] = [uniqueName(), await open(target)];
    const one = await session.createConsumer(topic(`${root}.*`, { wildcard: true }));
    const any = await session.createConsumer(topic(`${root}.#`, { wildcard: true }));
    for (const name of [`${root}.a.b`, `${root}.a`]) await session.send(topic(name), name);
    expect(await next(one)).toMatchObject({ body: `${root}.a`, destination: topic(`${root}.a`) });
    expect(await takeBodies(any, 2)).toEqual([`${root}.a.b`, `${root}.a`]);
    await expect(session.send(topic(`${root}.*`, { wildcard: true }), 1)).rejects.toThrow(InvalidDestinationError);
  });
});

describe.each(eachBroker)('a closed durable consumer on $name', (target) => {
  const endings = [
    ['client', 'acknowledged'],
    ['individual', 'released'],
    ...(target.family === 'rabbitmq'
      ? []
      : [
          ['transacted', 'committed'],
          ['transacted', 'rolled back'],
        ]),
  ];

  test.each(endings)('frees its name as soon as its %s message is %s', async (acknowledge, ending) => {
    const [news, publisher] = [newTopic(), await open(target)];
    const session = await open(target, { acknowledge, clientId: uniqueName() });
    async function closeAndSettle() {
      const consumer = await session.createDurableConsumer(news, 'audit');
      await publisher.send(news, 'news');
      const message = await next(consumer);
      await consumer.close();
      await expect(session.unsubscribe('audit')).rejects.toThrow(IllegalStateError);
      if (acknowledge === 'transacted') await (ending === 'committed' ? session.commit() : session.rollback());
      else await (ending === 'released' ? message.release() : message.acknowledge());
    }
    await closeAndSettle();
    await closeAndSettle();
    await session.unsubscribe('audit');
    await expect(session.unsubscribe('audit')).rejects.toThrow(InvalidDestinationError);
  });
});
