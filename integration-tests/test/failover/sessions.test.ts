import { exchange, queue, topic } from 'rhea-jms';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  accounts,
  artemis,
  artemisTarget,
  backlog,
  bodiesIn,
  bounce,
  classic,
  connect,
  fill,
  listen,
  next,
  numbersOf,
  open,
  present,
  proxyTo,
  quorum,
  rabbitmq,
  range,
  takeDown,
  uniqueName,
  watchConnection,
} from '../../src/kit';

const codesOf = async (sends: Promise<unknown>[]) =>
  (await Promise.allSettled(sends)).map((result) => (result.status === 'rejected' ? result.reason.code : 'sent'));
const onlyTheEleventh = range(21).map((n) => (n === 10 ? 'SECURITY' : 'sent'));

describe.each(present(classic, quorum))('$name', (target) => {
  async function consuming(options = {}) {
    const source = await backlog(target, 0);
    const proxy = await proxyTo(target);
    const client = await watchConnection(proxy.url, options);
    const session = await client.connection.createSession();
    const seen = listen(await session.createConsumer(source));
    await client.connection.start();
    async function stillConsumes() {
      await fill(target, source, 3);
      await expect.poll(() => new Set(numbersOf(seen)).size).toBe(3);
      expect(client.interruptions).toEqual([]);
    }
    return { proxy, client, session, stillConsumes };
  }

  test('a send that crosses the deletion of its queue ends the session, and only that producer closes', async () => {
    const { proxy, client, session, stillConsumes } = await consuming();
    const [doomed, other] = [target.queue(), await backlog(target, 0)];
    const [producer, otherProducer] = [await session.createProducer(doomed), await session.createProducer(other)];
    await producer.send('before');
    proxy.blackHole('toClient');
    await target.admin.deleteQueue(doomed.name);
    // The queue's end reaches the broker's session a moment after the deletion is confirmed.
    await fill(target, other, 1);
    const sends = codesOf([producer.send('crossing'), otherProducer.send('innocent')]);
    await expect.poll(() => proxy.toBroker.ofType('transfer').at(-1)?.payload.includes('innocent')).toBe(true);
    proxy.heal();

    expect(await sends).toEqual(['INVALID_DESTINATION', 'sent']);
    expect(proxy.toClient.ofType('end')).toContainEqual(
      expect.objectContaining({ error: expect.objectContaining({ condition: 'amqp:session:unattached-handle' }) }),
    );
    await stillConsumes();
    expect(await bodiesIn(target, other)).toEqual([{ n: 0 }, 'innocent']);
    expect(client.exceptions).toEqual([]);
  });

  test('a forbidden consumer or producer fails alone, among others that are being made', async () => {
    const { client, session, stillConsumes } = await consuming(accounts.restricted);
    const allowed = queue((await backlog(target, 0)).name);
    const forbidden = queue((await backlog(target, 0, target.queue('forbidden'))).name);
    const made = [
      session.createProducer(allowed),
      session.createConsumer(forbidden),
      session.createProducer(exchange('forbidden.exchange', '')),
      session.createConsumer(allowed),
    ];
    expect(await codesOf(made)).toEqual(['sent', 'SECURITY', 'SECURITY', 'sent']);
    await stillConsumes();
    expect(client.exceptions).toEqual([]);
  });

  test('session.send declares again a queue that went missing over a reconnect', async () => {
    const proxy = await proxyTo(target);
    const client = await watchConnection(proxy.url);
    const [session, orders] = [await client.connection.createSession(), await backlog(target, 0)];
    await session.send(orders, 'before');

    proxy.blackHole();
    const unconfirmed = session.send(orders, 'unconfirmed');
    await takeDown(proxy, client);
    await target.admin.deleteQueue(orders.name);
    const offline = session.send(orders, 'offline');
    proxy.heal();
    await Promise.all([unconfirmed, offline]);
    expect(await bodiesIn(target, orders)).toEqual(['unconfirmed', 'offline']);

    await target.admin.deleteQueue(orders.name);
    await bounce(proxy, client);
    await session.send(orders, 'after');
    expect(await bodiesIn(target, orders)).toEqual(['after']);
  });
});

describe.each(present(classic, quorum, artemisTarget))('$name', (target) => {
  test('one forbidden send among twenty fails alone, with none stored twice and no message delivered again', async () => {
    const [source, results] = [await backlog(target, 1), await backlog(target, 0)];
    const session = await open(target, { ...accounts.restricted, acknowledge: 'individual' });
    const held = await next(await session.createConsumer(source));
    const forbidden =
      target.family === 'rabbitmq' ? exchange('forbidden.exchange', '') : topic(uniqueName('forbidden'));
    const sends = range(21).map((n) => session.send(n === 10 ? forbidden : results, n));
    expect(await codesOf(sends)).toEqual(onlyTheEleventh);
    expect(await bodiesIn(target, results)).toEqual(range(21).filter((n) => n !== 10));
    await held.acknowledge();
  });
});

describe.each(present(classic, artemisTarget))('$name', (target) => {
  test('sends succeed whose confirmations came while the event loop was blocked past their time limit', async () => {
    const results = await backlog(target, 0);
    const producer = await (await open(target, { sendTimeoutMs: 2000 })).createProducer(results);
    const sends = codesOf(range(20).map((n) => producer.send(n)));
    await new Promise(setImmediate);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2100);
    expect(await sends).toEqual(Array(20).fill('sent'));
  });
});

describe.each(present(classic))("RabbitMQ's limit of sessions", (target) => {
  test('fails the creation of a pool, and every pool that was made can forward a message', async () => {
    const [news, results] = [topic(uniqueName()), target.queue()];
    const source = queue((await backlog(target, 0)).name);
    const client = await watchConnection(target.url);
    const forwarded = new Set();
    const create = (n) =>
      client.connection.createListenerPool(source, {
        maxSession: 1,
        async onMessage(message, { session, signal }) {
          // The queue is declared by this send, which needs the management links' session.
          await Promise.all([session.send(results, message), session.send(news, message)]);
          forwarded.add(n);
          await expect.poll(() => signal.aborted || forwarded.size === 63).toBe(true);
        },
      });
    for (const n of range(63)) await create(n);
    await expect(create(63)).rejects.toMatchObject({ code: 'RESOURCE_ALLOCATION' });
    await fill(target, source, 63);
    await client.connection.start();
    await expect.poll(() => forwarded.size).toBe(63);
    expect([await target.admin.depth(results.name), client.exceptions]).toEqual([63, []]);
  });

  test("a pool goes on when its listeners' session is closed, and that session's links are gone", async () => {
    const [source, results] = [await backlog(target, 1), await backlog(target, 0)];
    const proxy = await proxyTo(target);
    const connection = await connect(proxy);
    const sessions = [];
    await connection.createListenerPool(queue(source.name), {
      async onMessage(message, { session }) {
        await session.send(queue(results.name), message);
        sessions.push(session);
      },
    });
    await connection.start();
    await expect.poll(() => sessions.length).toBe(1);
    await sessions[0].close();
    await fill(target, source, 1, { from: 1 });
    await expect.poll(() => sessions.length).toBe(2);
    expect(await bodiesIn(target, results)).toEqual([{ n: 0 }, { n: 1 }]);
    const { channel } = proxy.toBroker.ofType('attach')[0];
    const countOf = (type) => proxy.toBroker.ofType(type).filter((frame) => frame.channel === channel).length;
    expect(['attach', 'detach', 'end'].map(countOf)).toEqual([3, 1, 0]);
  });
});

describe.each(present(artemis))('Artemis', ({ url, admin: { manage } }) => {
  test('a session that an operator ends rolls its transaction back, and goes on with its links', async () => {
    const [source, results] = [await backlog(artemisTarget, 1), await backlog(artemisTarget, 0)];
    const clientId = uniqueName();
    const client = await watchConnection(url, { clientId });
    const session = await client.connection.createSession({ acknowledge: 'transacted' });
    const [consumer, producer] = [await session.createConsumer(source), await session.createProducer(results)];
    await client.connection.start();
    await next(consumer);
    await producer.send('rolled back');

    const filter = JSON.stringify({ field: 'clientID', operation: 'EQUALS', value: clientId });
    const [{ connectionID }] = JSON.parse(await manage('broker', 'listConnections', filter, 1, 1)).data;
    const [{ sessionID }] = JSON.parse(await manage('broker', 'listSessionsAsJSON', connectionID));
    await manage('broker', 'closeSessionWithID', connectionID, sessionID);
    await expect.poll(() => client.exceptions).toMatchObject([{ code: 'BROKER_ERROR' }]);
    await expect(session.commit()).rejects.toMatchObject({ code: 'TRANSACTION_ROLLED_BACK' });

    expect((await next(consumer)).toJSON()).toMatchObject({ body: { n: 0 }, redelivered: true });
    await producer.send('committed');
    await session.commit();
    await session.close();
    expect([await bodiesIn(artemisTarget, source), await bodiesIn(artemisTarget, results)]).toEqual([
      [],
      ['committed'],
    ]);
    expect([client.exceptions.length, client.interruptions]).toEqual([1, []]);
  });
});

describe.each(present(rabbitmq))('RabbitMQ', (broker) => {
  test('a send to a forbidden topic ends the session, and fails alone', async () => {
    const vhost = uniqueName();
    const { rabbitmqctl } = broker.admin;
    await rabbitmqctl('add_vhost', vhost);
    onTestFinished(async () => void (await rabbitmqctl('delete_vhost', vhost)));
    await rabbitmqctl('set_permissions', '--vhost', vhost, 'test', '.*', '.*', '.*');
    await rabbitmqctl('set_topic_permissions', '--vhost', vhost, 'test', 'amq.topic', '^open', '.*');
    const client = await watchConnection(broker.url, { vhost });
    const session = await client.connection.createSession();
    const news = await session.createSharedDurableConsumer(topic('*', { wildcard: true }), 'all');
    const seen = listen(news);
    await client.connection.start();

    const sends = range(21).map((n) => session.send(topic(n === 10 ? 'secret' : 'open'), { n }));
    expect(await codesOf(sends)).toEqual(onlyTheEleventh);
    await expect.poll(() => new Set(numbersOf(seen))).toEqual(new Set(range(21).filter((n) => n !== 10)));

    const producer = await session.createProducer(topic('secret'));
    expect(await codesOf([producer.send(1), producer.send(2)])).toEqual(['SECURITY', 'SECURITY']);
    await expect(producer.send(3)).rejects.toMatchObject({ code: 'ILLEGAL_STATE', cause: { code: 'SECURITY' } });
    await session.send(topic('open'), { n: 21 });
    await expect.poll(() => numbersOf(seen)).toContain(21);
    expect([client.exceptions, client.interruptions]).toEqual([[], []]);
  });
});
