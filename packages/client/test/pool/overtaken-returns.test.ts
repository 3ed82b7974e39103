import { queue } from 'rhea-jms';
import { expect, test } from 'vitest';
import { encodeMessage } from '../../src/codec/encode-message';
import { startRabbitMq43 } from '../dialect/rabbitmq-4.3-peer';
import { startPeer, watch } from '../failover/watched';

/** A pool on a peer that answers each flow with the next batch of `script`. A body that begins with "g" has a group. */
async function poolOn(product: string, script: string[][], options, work = (_body, _begun) => {}) {
  const peer = await (product === 'RabbitMQ' ? startRabbitMq43() : startPeer({ open: { properties: { product } } }));
  peer.on('flow', ({ link, frame }) => {
    if (!link || link.attach.name === 'management') return;
    const batch = (link.credit > 0 && script.shift()) || [];
    for (const body of batch) link.deliver(encodeMessage(body, body[0] === 'g' ? { groupId: 'g' } : {}));
    if (frame.drain && (link.credit > 0 || product === 'RabbitMQ')) link.answerDrain();
  });
  const { connection } = await watch(peer.url);
  const begun: unknown[] = [];
  const pool = await connection.createListenerPool(queue('orders'), {
    ...options,
    redelivery: { initialDelayMs: 1 },
    onMessage({ body }) {
      begun.push(body);
      return work(body, begun);
    },
  });
  await connection.start();
  return { peer, pool, begun };
}

function failFirst(_body, begun) {
  if (begun.length === 1) throw new Error('The database is down.');
}

test('a failed message does not go back, so Artemis cannot requeue it late', async () => {
  const { peer, begun } = await poolOn('apache-activemq-artemis', [['a'], ['b']], { maxSession: 1 }, failFirst);
  await expect.poll(() => begun).toEqual(['a', 'a', 'b']);
  expect(peer.received.ofType('disposition').filter(({ state }) => state?.type !== 'accepted')).toEqual([]);
});

test("a pool goes on while RabbitMQ 4.3's delayed retry keeps what a pause gave back, and takes it later", async () => {
  const script = [['a', 'b']];
  const { peer, pool, begun } = await poolOn('RabbitMQ', script, { maxSession: 1, prefetch: 1 }, async (body) => {
    if (body !== 'a') return;
    await expect.poll(() => pool.stats().buffered).toBe(1);
    await pool.pause();
    script.push(['c']);
    await pool.resume();
  });
  await expect.poll(() => begun).toEqual(['a', 'c']);
  const link = peer.connections[0].links.find(({ attach }) => attach.source?.address === '/queues/orders');
  await expect.poll(() => link.credit).toBeGreaterThan(0);
  link.deliver(encodeMessage('b', {}));
  await expect.poll(() => begun).toEqual(['a', 'c', 'b']);
});

test('a pool does not wait for a message that it gave back, and takes it when it comes', async () => {
  const script = [[], ['a', 'b'], ['c', 'd'], []];
  const { pool, begun } = await poolOn('another broker', script, { maxSession: 1, prefetch: 1 }, async (body) => {
    if (body !== 'c') return;
    await pool.pause();
    script.push(['a', 'd']);
    await pool.resume();
  });
  await pool.pause();
  await pool.resume();
  await expect.poll(() => begun).toEqual(['c', 'a', 'd']);
});

test('a pool fetches again when a newer message overtakes one that its pause gave back', async () => {
  const script = [[], ['a'], ['b'], ['a'], ['b']];
  const { pool, begun } = await poolOn('apache-activemq-artemis', script, { maxSession: 1 });
  await pool.pause();
  await pool.resume();
  await expect.poll(() => begun).toEqual(['a', 'b']);
});
