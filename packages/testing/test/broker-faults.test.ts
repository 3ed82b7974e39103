import { connect as connectSocket } from 'node:net';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { startFaultProxy } from '../src/fault-proxy';
import { encodeFrame, FrameReader, protocolHeaders } from '../src/wire/frames';
import { range } from './numbers';
import { bodiesOf, connect, encode, setUp } from './rhea-client';

const seed = 20_260_101;

test('whichever byte a consumer is cut at, every message comes back in order', async () => {
  const { broker, client } = await setUp();
  const proxy = await startFaultProxy({ port: broker.port, record: false });
  onTestFinished(() => proxy.close());
  const bodies = range(10).map((n) => String(n).repeat(n * 200));
  const cut = fc.asyncProperty(fc.nat(bodies.join('').length), async (bytes) => {
    await client.send('q', ...bodies);
    const victim = await connect(proxy, { max_frame_size: 512 });
    const receiver = await victim.receiver('q');
    proxy.cutAfter(bytes, 'toClient');
    receiver.grant(bodies.length);
    await victim.ended;
    await expect.poll(() => broker.consumerCount('q'), { interval: 1 }).toBe(0);
    expect(bodiesOf(await client.takeAll('q'))).toEqual(bodies);
  });
  await fc.assert(cut, { seed, numRuns: 30 });
});

test('a damaged conversation never gives an internal error, or harms another connection', async () => {
  const { broker, client } = await setUp();
  const windows = { nextOutgoingId: 0, incomingWindow: 9, outgoingWindow: 9 };
  const [source, target] = ['source', 'target'].map((type) => ({ type, address: 'q', capabilities: ['queue'] }));
  const message = encode({ priority: 1, group_id: 'g', message_annotations: { 'x-opt-jms-dest': 0 }, body: 'a' });
  const conversation = Buffer.concat([
    protocolHeaders.amqp,
    encodeFrame({ type: 'open', containerId: 'raw', maxFrameSize: 512, idleTimeOut: 60_000 }),
    encodeFrame({ type: 'begin', ...windows }),
    encodeFrame({ type: 'attach', name: 's', handle: 0, role: 'sender', source, target }),
    encodeFrame({ type: 'attach', name: 'r', handle: 1, role: 'receiver', source, target }),
    encodeFrame({ type: 'transfer', handle: 0, deliveryId: 0 }, 0, message),
    encodeFrame({ type: 'flow', ...windows, handle: 1, linkCredit: 5, drain: true }),
    encodeFrame({ type: 'disposition', role: 'receiver', first: 0, last: 9, state: { type: 'accepted' } }),
    encodeFrame({ type: 'detach', handle: 1, closed: true }),
    encodeFrame({ type: 'close' }),
  ]);
  const conditions = new Set();
  const changes = fc.array(fc.tuple(fc.nat(conversation.length - 1), fc.nat(255)), { minLength: 1, maxLength: 2 });
  const damage = fc.asyncProperty(fc.noBias(changes), async (pairs) => {
    const bytes = Buffer.from(conversation);
    for (const [offset, byte] of pairs) bytes[offset] = byte;
    const answer = Buffer.concat(await connectSocket(broker.port, '127.0.0.1').end(bytes).toArray());
    for (const { error } of new FrameReader(Infinity).read(answer)) conditions.add(error?.condition);
    expect(conditions).not.toContain('amqp:internal-error');
  });
  await fc.assert(damage, { seed, numRuns: 500 });
  expect(conditions).toContain('amqp:decode-error');
  await client.send('other', 'still here');
});
