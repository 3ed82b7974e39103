import { queue } from 'rhea-jms';
import { expect, test } from 'vitest';
import { deferred } from '../../src/async/deferred';
import { uint } from '../../src/message/typed';
import { fields, header, sectionWithLongKey, value } from '../codec/wire';
import { creditedLink, startPeer, watch } from '../failover/watched';

const grouped = (body, ...envelope) => Buffer.concat([...envelope, fields(...Array(10).fill(null), 'g'), value(body)]);

async function poolOnRabbitMq(options, work = () => {}) {
  const peer = await startPeer({ open: { properties: { product: 'RabbitMQ' } } });
  const client = await watch(peer.url, { maxMessageBytes: 20_000 });
  const begun = [];
  const pool = await client.connection.createListenerPool(queue('orders'), {
    ...options,
    prefetch: 5,
    redelivery: { initialDelayMs: 60_000, maxDelayMs: 60_000 },
    onMessage: ({ body }) => work(begun.push(body)),
  });
  await client.connection.start();
  const codes = () => client.exceptions.map(({ code }) => code).filter((code) => code !== 'SINGLE_GROUP');
  return { ...client, peer, pool, begun, codes };
}

test.each([
  { kind: 'message', descriptor: 0x72, handled: ['next'], errors: ['MESSAGE_FORMAT'] },
  { kind: 'delivery', descriptor: 0x71, handled: ['odd', 'next'], errors: [] },
])('an overlong key in the $kind annotations stops neither the pool nor its connection', async (each) => {
  const { peer, begun, codes, interruptions } = await poolOnRabbitMq();
  const link = await creditedLink(peer);
  link.deliver(grouped('odd', sectionWithLongKey(each.descriptor, 'x-other', 1)));
  link.deliver(grouped('next'));
  await expect.poll(() => begun).toEqual(each.handled);
  expect([codes(), interruptions]).toEqual([each.errors, []]);
});

test('a pool does not search for a returned message that is too large, and comes again with a new header', async () => {
  const held = deferred();
  const { peer, pool, begun } = await poolOnRabbitMq({ maxSession: 1 }, () => held.promise);
  const large = 'x'.repeat(30_000);
  const link = await creditedLink(peer);
  for (const body of ['first', large, 'last']) link.deliver(grouped(body));
  await expect.poll(() => pool.stats()).toMatchObject({ running: 1, buffered: 2 });
  const paused = pool.pause();
  held.resolve();
  await paused;
  const drains = () => peer.received.ofType('flow').filter(({ drain }) => drain).length;
  const drainsOfPause = drains();

  await pool.resume();
  await creditedLink(peer);
  for (const body of [large, 'last']) link.deliver(grouped(body, header(true, null, null, false, uint(1))));
  await expect.poll(() => begun).toEqual(['first', 'last']);
  expect(drains()).toBe(drainsOfPause);
});
