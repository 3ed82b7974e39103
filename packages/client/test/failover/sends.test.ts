import { queue } from 'rhea-jms';
import { expect, test } from 'vitest';
import { range } from '../../../testing/test/numbers';
import { decodeMessage } from '../../src/codec/decode-message';
import { failure, proxyTo, startPeer, takeDown, watch } from './watched';

const orders = queue('orders');
const sentTo = (peer) => peer.received.ofType('transfer').map(({ payload }) => decodeMessage(payload, 'auto'));

async function producing(options?, defaults?) {
  const peer = await startPeer(defaults);
  const proxy = await proxyTo(peer);
  const client = await watch(proxy.url, options);
  const session = await client.connection.createSession();
  return { peer, proxy, client, session, producer: await session.createProducer(orders), link: await peer.link() };
}

test('one withheld outcome times out as unknown, and holds up no later send', async () => {
  const { peer, client, producer } = await producing({ sendTimeoutMs: 3000 });
  peer.once('transfer', () => {});
  const first = failure(producer.send('withheld'));
  for (let batch = 0; batch < 50; batch++) await Promise.all(range(100).map((n) => producer.send({ n })));
  expect(await first).toMatchObject({ name: 'TimeoutError', code: 'SEND_OUTCOME_UNKNOWN', retryable: false });
  await producer.send('later');
  expect(client.connection.stats()).toMatchObject({ pendingSends: 0, pendingSendBytes: 0 });
});

test('a send that is cut off before its outcome rejects with a typed error, and is not sent late', async () => {
  const { peer, proxy, client, producer } = await producing({ sendTimeoutMs: 1000 });
  peer.once('transfer', () => {
    proxy.refuse();
    proxy.cut();
  });
  const error = await failure(producer.send('cut'));
  expect(error).toMatchObject({ name: 'TimeoutError', code: 'SEND_OUTCOME_UNKNOWN' });
  expect(error).toMatchObject({ messageId: expect.stringMatching(/^ID:/), destination: { kind: 'queue' } });
  expect(error.cause).toMatchObject({ name: 'ConnectionError' });
  proxy.heal();
  await client.restored();
  await producer.send('next');
  expect(sentTo(peer).map(({ body }) => body)).toEqual(['cut', 'next']);
  expect(client.exceptions).toEqual([]);
});

test('unconfirmed sends go out again, in order and with the same ids, and confirmed ones do not', async () => {
  const { peer, proxy, producer, link } = await producing();
  const stop = peer.on('transfer', () => {});
  const sends = range(4).map((n) => producer.send({ n }));
  await expect.poll(() => link.deliveries.length).toBe(4);
  link.settle(1);
  await sends[1];
  stop();
  proxy.cut();
  const ids = (await Promise.all(sends)).map(({ messageId }) => messageId);
  expect(sentTo(peer).map(({ messageId }) => messageId)).toEqual([...ids, ids[0], ids[2], ids[3]]);
});

test('a message of many frames that is cut in the middle goes out whole', async () => {
  const { peer, proxy, producer } = await producing({}, { open: { maxFrameSize: 1024 } });
  const body = Buffer.alloc(100_000, 'abcdefg');
  void proxy.cutAfter(50_000, 'toBroker');
  await producer.send(body);
  expect(peer.connections.map(({ links }) => links[0].deliveries.length)).toEqual([0, 1]);
  expect(decodeMessage(peer.connections[1].links[0].deliveries[0].payload, 'auto').body.equals(body)).toBe(true);
});

test('sends and creations that are made offline wait for the broker', async () => {
  const { peer, proxy, client, session, producer } = await producing();
  await takeDown(proxy, client);
  const waiting = [
    producer.send('first'),
    producer.send('second'),
    session.createProducer(orders),
    session.createConsumer(orders),
    session.createTemporaryQueue(),
    client.connection.createSession(),
    client.connection.createListenerPool(orders, { onMessage() {} }),
  ];
  proxy.heal();
  await Promise.all(waiting);
  expect(sentTo(peer).map(({ body }) => body)).toEqual(['first', 'second']);
});

test('an offline send that must declare its queue waits for sendTimeoutMs, not connectTimeoutMs', async () => {
  const { peer, proxy, client, session } = await producing({ connectTimeoutMs: 1000 });
  await takeDown(proxy, client);
  const sending = Promise.allSettled([session.send(queue('invoices', { declare: true }), 'late')]);
  expect(await failure(client.connection.createSession())).toMatchObject({ code: 'TIMEOUT' });
  proxy.heal();
  expect(await sending).toMatchObject([{ status: 'fulfilled' }]);
  expect(sentTo(peer).map(({ body }) => body)).toEqual(['late']);
});

test('they fail by their timeouts or signals, and leave nothing behind', async () => {
  const { peer, proxy, client, session, producer } = await producing({ sendTimeoutMs: 1000, connectTimeoutMs: 1000 });
  await takeDown(proxy, client);
  const aborting = new AbortController();
  const calls = (options?) => [
    producer.send('never', options),
    session.createConsumer(orders, options),
    client.connection.createSession(options),
  ];
  const [timedOut, aborted] = [calls().map(failure), calls({ signal: aborting.signal }).map(failure)];
  aborting.abort();
  for (const error of await Promise.all(aborted)) expect(error.code).toBe('ABORTED');
  for (const error of await Promise.all(timedOut)) expect(error).toMatchObject({ code: 'TIMEOUT', retryable: true });
  proxy.heal();
  await client.restored();
  await producer.send('next');
  expect(sentTo(peer).map(({ body }) => body)).toEqual(['next']);
  expect(peer.connections[1].links).toHaveLength(1);
});

test('waiting sends are bounded by maxPendingSendBytes', async () => {
  const { proxy, client, producer } = await producing({ maxPendingSendBytes: 105_000 });
  await takeDown(proxy, client);
  const send = () => producer.send(Buffer.alloc(10_000));
  const waiting = range(10).map(send);
  const error = await failure(send());
  expect(error).toMatchObject({ name: 'ResourceAllocationError', retryable: true });
  expect(error.message).toContain('maxPendingSendBytes');
  expect(client.connection.stats().pendingSends).toBe(10);
  proxy.heal();
  await Promise.all(waiting);
  await send();
});

test("a broker's drain is answered, and later credit is used", async () => {
  const { peer, producer, link } = await producing({}, { credit: 0 });
  const waiting = producer.send('uses one');
  link.grant(5, true);
  await waiting;
  const answer = await peer.received.waitFor('flow', ({ drain }) => drain);
  expect(answer).toMatchObject({ deliveryCount: 5, linkCredit: 0 });
  const next = producer.send('waits');
  link.sendFlow({ deliveryCount: 5, linkCredit: 1 });
  await next;
});

test('a session window that shuts in mid-message holds the rest until it opens', async () => {
  const { session, producer, link } = await producing({}, { open: { maxFrameSize: 512 } });
  link.wire.incomingWindow = 2;
  link.grant(10);
  await session.createProducer(orders);
  const sends = [producer.send(Buffer.alloc(5000, 1)), producer.send('behind')];
  await session.createProducer(orders);
  expect(link.deliveries).toEqual([]);
  link.wire.incomingWindow = 1000;
  link.grant(10);
  await Promise.all(sends);
  expect(link.deliveries.map(({ payload }) => decodeMessage(payload, 'auto').body.length)).toEqual([5000, 6]);
});

test('close does not wait for sends that have no broker, and says which may have arrived', async () => {
  const { peer, proxy, client, producer } = await producing({ closeTimeoutMs: 600_000, sendTimeoutMs: 600_000 });
  peer.withhold('transfer');
  const written = failure(producer.send('written'));
  await peer.received.waitFor('transfer');
  await takeDown(proxy, client);
  const unwritten = failure(producer.send('unwritten'));
  await client.connection.close();
  expect(await written).toMatchObject({ code: 'SEND_OUTCOME_UNKNOWN', messageId: expect.stringMatching(/^ID:/) });
  expect(await unwritten).toMatchObject({ name: 'IllegalStateError' });
});
