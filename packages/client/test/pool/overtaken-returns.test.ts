import { setTimeout } from 'node:timers/promises';
import { queue } from 'rhea-jms';
import { expect, test } from 'vitest';
import { encodeMessage } from '../../src/codec/encode-message';
import { creditedLink, startPeer, watch } from '../failover/watched';

/** A pool on a peer that answers each flow with the next batch of `script`. A body that begins with "g" has a group. */
async function poolOn(product: string, script: string[][], options, work = (_body, _begun) => {}) {
  const peer = await startPeer({ open: { properties: { product } } });
  peer.on('flow', ({ link, frame }) => {
    if (!link) return;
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

test('a pool waits for a failed message that Artemis requeues late', async () => {
  const { begun } = await poolOn(
    'apache-activemq-artemis',
    [['a'], ['b'], [], ['c'], ['a']],
    { maxSession: 1 },
    failFirst,
  );
  await expect.poll(() => begun).toEqual(['a', 'a', 'b', 'c']);
});

test('a pool goes on when a failed message never comes again', async () => {
  const { begun } = await poolOn('apache-activemq-artemis', [['a'], ['b']], { maxSession: 1 }, failFirst);
  await expect.poll(() => begun).toEqual(['a', 'b']);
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
  (await creditedLink(peer)).deliver(encodeMessage('b', {}));
  await expect.poll(() => begun).toEqual(['a', 'c', 'b']);
});

test('frequent pauses do not keep a pool waiting for such a message', async () => {
  const options = { maxSession: 1, prefetchedOnStop: 'keep' };
  const { pool, begun } = await poolOn('apache-activemq-artemis', [['a'], ['b']], options, failFirst);
  await expect.poll(() => pool.stats().buffered).toBe(1);
  await expect
    .poll(
      async () => {
        await pool.resume();
        await setTimeout(30);
        await pool.pause();
        return begun;
      },
      { interval: 100 },
    )
    .toEqual(['a', 'b']);
});

test('a message that a pool had taken to be gone still has its place when it comes', async () => {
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

test('a pool keeps the place of the message that ends the drain of a pause', async () => {
  const { pool, begun } = await poolOn('another broker', [[], ['a'], ['b'], ['a']], { maxSession: 1 });
  await pool.pause();
  await pool.resume();
  await expect.poll(() => begun).toEqual(['a', 'b']);
});

test('a pool keeps the order of what was buffered when its connection was lost', async () => {
  const script = [['a', 'b', 'c']];
  const untilResent = () => expect.poll(() => peer.connections.length > 1 && script.length).toBe(0);
  const { peer, pool, begun } = await poolOn('another broker', script, { maxSession: 1, prefetch: 4 }, untilResent);
  await expect.poll(() => pool.stats()).toMatchObject({ running: 1, buffered: 2 });
  script.push(['c', 'a', 'b']);
  peer.connections[0].destroy();
  await expect.poll(() => begun).toEqual(['a', 'a', 'b', 'c']);
});

test('a pool looks for a grouped message behind all the others that it gave back', async () => {
  const loose = Array.from({ length: 50 }, (_, n) => `loose ${n}`);
  const oneByOne = ['g2', ...loose, 'g1'].map((body) => [body]);
  const { pool, begun } = await poolOn('another broker', [[], [...loose, 'g1'], ...oneByOne], { maxSession: 60 });
  await pool.pause();
  pool.setMaxSession(2);
  await pool.resume();
  await expect.poll(() => begun.length).toBe(52);
  expect(begun.filter((body) => !loose.includes(body as string))).toEqual(['g1', 'g2']);
});
