import { encodeFrame } from '@rhea-jms/testing/wire/frames';
import { queue } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import { range } from '../../../testing/test/numbers';
import { data, hex, labelled, properties, value } from '../codec/wire';
import { creditedLink, encoded, listen, startPeer, watch } from '../failover/watched';

const orders = queue('orders');
const ARRAY_BOMB = 'f0 00000005 00f42400 40';

async function listening(options?, defaults?) {
  const peer = await startPeer(defaults);
  const client = await watch(peer.url, options);
  const { consumer, bodies } = await listen(client.connection, orders);
  await client.connection.start();
  return { peer, client, consumer, bodies, link: await creditedLink(peer) };
}

function frameAround(body) {
  const frame = Buffer.concat([hex('00000000 02000000'), body]);
  frame.writeUInt32BE(frame.length);
  return frame;
}

describe('the connection and the consumer outlive', () => {
  test.for([
    ['bytes that are no AMQP', hex('ff ff ff ff')],
    ['a message that is cut short', encoded('a'.repeat(50)).subarray(0, -10)],
    ['the 17-byte array of 16 million nulls', hex(`00537045 005377 ${ARRAY_BOMB}`)],
    ['that array in the annotations', hex(`005372 c10e02 a30161 ${ARRAY_BOMB} 00537740`)],
    ['100,000 levels of nesting', hex(`005377 ${'0044'.repeat(100_000)} 40`)],
    ['JSON that is none', Buffer.concat([labelled('application/json'), data('{"a":')])],
    ['JSON of 100,000 levels', Buffer.concat([labelled('application/json'), data('['.repeat(100_000))])],
  ])('%s, which is dead-lettered', async ([, payload]) => {
    const { peer, client, bodies, link } = await listening();
    const id = link.deliver(payload);
    link.deliver(encoded('good'));
    await expect.poll(() => bodies).toEqual(['good']);
    const { state } = await peer.received.waitFor('disposition', ({ first }) => first === id);
    expect(state).toMatchObject({ type: 'accepted' });
    expect(client.connection.stats().consumers).toMatchObject([{ deadLettered: 1, acknowledged: 1 }]);
    await expect.poll(() => client.exceptions).toMatchObject([{ name: 'MessageFormatError' }]);
    expect(client.interruptions).toEqual([]);
  });

  test.for([undefined, 100])('a message past maxMessageBytes, with %s bytes a frame', async (bytesPerFrame) => {
    const { client, bodies, link } = await listening({ maxMessageBytes: 10_000 });
    link.deliver(encoded('x'.repeat(10_000)), { bytesPerFrame });
    link.deliver(encoded('good'));
    await expect.poll(() => bodies).toEqual(['good']);
    await expect.poll(() => client.exceptions).toMatchObject([{ code: 'MESSAGE_TOO_LARGE' }]);
    expect(client.interruptions).toEqual([]);
  });

  test('a message in 10,000 frames of one byte', async () => {
    const { bodies, link } = await listening();
    const text = range(2500).join(' ');
    link.deliver(encoded(text), { bytesPerFrame: 1 });
    await expect.poll(() => bodies).toEqual([text]);
  });

  test('a __proto__ key in properties, maps and JSON, which stays data', async () => {
    const { consumer, link } = await listening();
    const messages = [];
    consumer.setMessageListener((message) => void messages.push(message));
    const polluting = new Map([['polluted', true]]);
    link.deliver(Buffer.concat([properties(['__proto__', 'p']), value(new Map([['__proto__', polluting]]))]));
    link.deliver(Buffer.concat([labelled('application/json'), data('{"__proto__":{"polluted":true}}')]));
    await expect.poll(() => messages.length).toBe(2);
    expect(Object.entries(messages[0].properties)).toEqual([['__proto__', 'p']]);
    expect(messages[0].body.get('__proto__')).toEqual(polluting);
    expect(Object.keys(messages[1].body)).toEqual(['__proto__']);
    expect([{}.polluted, messages[1].body.polluted]).toEqual([undefined, undefined]);
  });

  test('aborted transfers, whose credit is given again', async () => {
    const { peer, client, bodies, link } = await listening({ prefetch: 1 });
    for (const bytesPerFrame of [10, undefined, 10]) {
      (await creditedLink(peer)).deliver(encoded('x'.repeat(100)), { aborted: true, bytesPerFrame });
    }
    await creditedLink(peer);
    const id = link.deliver(encoded('good'));
    await peer.received.waitFor('disposition');
    expect(peer.received.ofType('disposition')).toMatchObject([{ first: id }]);
    expect([bodies, client.interruptions, client.exceptions]).toEqual([['good'], [], []]);
  });

  test('a disposition of four billion deliveries, which settles those in it', async () => {
    const { peer, client } = await listening();
    const producer = await (await client.connection.createSession()).createProducer(orders);
    const { wire, deliveries } = await peer.link(({ role }) => role === 'sender');
    peer.withhold('transfer');
    const sends = range(3).map((n) => producer.send({ n }));
    await expect.poll(() => deliveries.length).toBe(3);
    const huge = { type: 'disposition', first: 1, last: 2 ** 32 - 1, settled: true, state: { type: 'accepted' } };
    wire.send({ ...huge, role: 'sender' });
    wire.send({ ...huge, role: 'receiver' });
    await Promise.all(sends.slice(1));
    expect(client.connection.stats().pendingSends).toBe(1);
    wire.send({ ...huge, role: 'receiver', first: 2 ** 31, last: 0 });
    await sends[0];
    expect(client.interruptions).toEqual([]);
  });

  test('delivery ids and delivery counts that wrap at 2^32', async () => {
    const firstId = 2 ** 32 - 25;
    const peer = await startPeer({ firstId });
    peer.on('attach', ({ answer }) => answer({ initialDeliveryCount: 2 ** 32 - 13 }));
    const client = await watch(peer.url, { prefetch: 10 });
    const { bodies } = await listen(client.connection, orders);
    await client.connection.start();
    for (let n = 0; n < 50; ) {
      const link = await creditedLink(peer);
      expect(link.credit).toBeLessThanOrEqual(10);
      while (link.credit > 0 && n < 50) link.deliver(encoded([n++]));
    }
    await expect.poll(() => bodies.flat()).toEqual(range(50));
    await client.connection.stop();
    await client.connection.createSession();
    const settled = peer.received
      .ofType('disposition')
      .flatMap(({ first, last = first }) => range(last - first + 1).map((offset) => first + offset));
    expect(settled).toEqual(range(50).map((n) => (firstId + n) % 2 ** 32));
    expect(client.interruptions).toEqual([]);
  });
});

describe('a broken protocol costs the socket, and the consumer comes back', () => {
  const transfer = { type: 'transfer', handle: 0, deliveryId: 0, deliveryTag: hex('00') };
  test.for([
    ['a frame that claims 4 GiB', hex('ffffffff 02000000')],
    ['a frame one byte past the limit', hex('00100001 02000000')],
    ['a frame shorter than its header', hex('00000004')],
    ['a body that starts past the frame', hex('00000008 ff000000')],
    ['a SASL frame', encodeFrame({ type: 'sasl-outcome', code: 0 })],
    ['an unknown performative', frameAround(hex('00537f45'))],
    ['the array of nulls in a close', frameAround(hex(`005318 c00b01 ${ARRAY_BOMB}`))],
    ['the array of nulls as a delivery tag', frameAround(hex(`005314 c00d03 43 43 ${ARRAY_BOMB}`))],
    ['a second open', encodeFrame({ type: 'open', containerId: 'again' })],
    ['an unknown channel', encodeFrame(transfer, 9)],
    ['an unknown handle', encodeFrame({ ...transfer, handle: 9 })],
    ['a delivery with no id', encodeFrame({ type: 'transfer', handle: 0 })],
    ['an attach that nobody asked for', encodeFrame({ type: 'attach', name: '__proto__', handle: 5, role: 'sender' })],
  ])('%s', async ([, bytes]) => {
    const { peer, client, bodies } = await listening();
    peer.connections[0].write(bytes);
    await client.restored();
    (await creditedLink(peer)).deliver(encoded('good'));
    await expect.poll(() => bodies).toEqual(['good']);
    expect(client.interruptions).toMatchObject([{ name: 'ConnectionError', code: 'PROTOCOL_ERROR' }]);
  });

  test('a flood of messages with no credit', async () => {
    const { client, consumer, link } = await listening();
    await consumer.pause();
    for (let n = 0; n < 2000; n++) link.deliver(encoded('unasked'));
    await client.restored();
    expect(client.interruptions[0].message).toContain('no credit');
  });
});
