import { queue } from 'rhea-jms';
import { startTestBroker } from 'rhea-jms/testing';
import { afterAll, expect, test } from 'vitest';
import { failure, proxyTo, startPeer, takeDown, watch } from './watched';

const LIMIT_MS = 1000;
const limits = {
  sendTimeoutMs: LIMIT_MS,
  connectTimeoutMs: LIMIT_MS,
  drainTimeoutMs: LIMIT_MS,
  closeTimeoutMs: LIMIT_MS,
};

const broker = await startTestBroker();
afterAll(() => broker.close());

const block = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, LIMIT_MS * 1.1);

test('sends succeed whose confirmations arrived while the event loop was blocked', async () => {
  const peer = await startPeer();
  const { connection } = await watch(peer.url, limits);
  const producer = await (await connection.createSession()).createProducer(queue('orders'));
  const confirm = peer.withhold('transfer');
  const sends = Array.from({ length: 20 }, (_, n) => producer.send(n));
  await expect.poll(() => peer.received.ofType('transfer').length).toBe(20);
  setImmediate(() => {
    confirm();
    process.nextTick(block);
  });
  expect(await Promise.all(sends)).toHaveLength(20);
});

test('no call runs out of time because the event loop was blocked before the broker could answer', async () => {
  const proxy = await proxyTo(broker);
  const [calling, stopping, closing, offline] = await Promise.all(
    [broker, broker, broker, proxy].map(({ url }) => watch(url, limits)),
  );
  const session = await calling.connection.createSession();
  const transacted = await calling.connection.createSession({ acknowledge: 'transacted' });
  await transacted.send(queue('committed'), 'a');
  const questions = await session.createConsumer(queue('questions'));
  questions.setMessageListener((request) => session.reply(request, 'answer'));
  const requestor = await session.createRequestor(queue('questions'));
  await (await stopping.connection.createSession()).createConsumer(queue('idle'));
  await Promise.all([calling.connection.start(), stopping.connection.start()]);
  const lastSession = await closing.connection.createSession();
  await takeDown(proxy, offline);

  const calls = Promise.all([
    requestor.request('question', { timeoutMs: LIMIT_MS, timeToLiveMs: 0 }),
    session.send(queue('sent'), 'a'),
    session.createProducer(queue('sent')),
    calling.connection.createSession(),
    transacted.commit(),
    stopping.connection.stop(),
    lastSession.send(queue('sent'), 'b'),
    closing.connection.close(),
    offline.connection.createSession(),
    watch(broker.url, limits),
  ]);
  process.nextTick(() => {
    block();
    proxy.heal();
  });
  const [reply] = await calls;
  expect([reply.body, broker.depth('sent'), broker.depth('committed')]).toEqual(['answer', 2, 1]);
});

test('a send that the broker never confirms still runs out of time after a block', async () => {
  const peer = await startPeer();
  const { connection } = await watch(peer.url, limits);
  const producer = await (await connection.createSession()).createProducer(queue('orders'));
  peer.withhold('transfer');
  const before = failure(producer.send('before'));
  block();
  const after = failure(producer.send('after'));
  expect([(await before).code, (await after).code]).toEqual(['SEND_OUTCOME_UNKNOWN', 'SEND_OUTCOME_UNKNOWN']);
});
