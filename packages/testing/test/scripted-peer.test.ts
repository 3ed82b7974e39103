import { describe, expect, onTestFinished, test } from 'vitest';
import { startScriptedPeer } from '../src/scripted-peer';
import { protocolHeaders } from '../src/wire/frames';
import { range } from './numbers';
import { connect, dial, encode, event, exchangeBytes, linksOf } from './rhea-client';

async function startPeer(defaults?) {
  const peer = await startScriptedPeer(defaults);
  onTestFinished(() => peer.close());
  return peer;
}

async function connected(defaults?) {
  const peer = await startPeer(defaults);
  return { peer, client: await connect(peer) };
}

const error = { condition: 'amqp:not-allowed', description: 'scripted' };

describe('by default', () => {
  test('it answers a whole conversation, and records it', async () => {
    const peer = await startPeer({ open: { properties: { product: 'RabbitMQ' } } });
    const client = await connect(peer, { username: 'ann', password: 'secret' });
    expect(client.connection.properties).toEqual({ product: 'RabbitMQ' });
    const session = client.connection.create_session();
    session.begin();
    await linksOf(session).send('q', 'a');
    session.close();
    await event(session, 'session_close');
    await client.close();
    await peer.connections[0].closed;
    expect(peer.received.frames.map(({ type }) => type).join(' ')).toBe(
      'protocol-header sasl-init protocol-header open begin attach transfer detach end close',
    );
    expect((await peer.link()).deliveries[0].payload).toEqual(encode('a'));
  });

  test('it renews credit, joins frames and names dynamic nodes', async () => {
    const { peer, client } = await connected({ credit: 3, open: { maxFrameSize: 512 } });
    await client.send('q', ...range(10), 'x'.repeat(1000));
    expect((await peer.link()).deliveries.at(-1)).toMatchObject({ frameCount: 3, payload: encode('x'.repeat(1000)) });
    expect((await client.receiver({ dynamic: true })).link.source.address).toMatch(/^dynamic-/);
  });

  test('it counts credit, delivers and answers a drain', async () => {
    const { peer, client } = await connected({ firstId: 40 });
    const receiver = await client.receiver('q', { credit: 5, autoaccept: true });
    const link = await peer.link(({ source }) => source.address === 'q');
    await peer.received.waitFor('flow');
    expect(link.deliver(encode('split'), { bytesPerFrame: 2 })).toBe(40);
    expect(link.credit).toBe(4);
    expect(await peer.received.waitFor('disposition')).toMatchObject({ first: 40, state: { type: 'accepted' } });
    expect(await receiver.pull()).toEqual(['split']);
    expect([link.credit, receiver.link.delivery_count]).toEqual([0, 5]);
  });
});

describe('a script', () => {
  test('can change an answer, once', async () => {
    const peer = await startPeer();
    const login = { username: 'ann', password: 'secret' };
    peer.once('sasl-init', ({ answer }) => answer({ code: 1 }));
    expect((await dial(peer, login).ended).error.condition).toBe('amqp:unauthorized-access');
    expect((await connect(peer, login)).connection.is_open()).toBe(true);
  });

  test('can refuse links until it is removed', async () => {
    const { peer, client } = await connected();
    const off = peer.on('attach', ({ link }) => link.refuse(error));
    expect((await (await client.sender('q')).closed).description).toBe('scripted');
    expect((await (await client.receiver('q')).closed).description).toBe('scripted');
    off();
    await client.send('q', 'a');
  });

  test('can choose outcomes and credit', async () => {
    const { peer, client } = await connected({ credit: 0 });
    peer.on('transfer', ({ link, delivery }) => link.settle(delivery.deliveryId, { type: 'released' }));
    const sender = await client.sender('q');
    expect(sender.link.sendable()).toBe(false);
    (await peer.link()).grant(1);
    expect((await sender.send('a')).outcome).toBe('released');
  });

  test('can withhold an answer, and give it late', async () => {
    const { peer, client } = await connected();
    const receiver = await client.receiver('q');
    const answer = peer.withhold('flow');
    const pulled = receiver.pull(3);
    await client.send('other', 'a round trip');
    expect(receiver.link.credit).toBe(3);
    answer();
    await pulled;
    expect(receiver.link.credit).toBe(0);
  });

  test('can end a session and close a connection, and does not answer the answers', async () => {
    const { peer, client } = await connected();
    const { link } = await client.sender('q');
    const [connection] = peer.connections;
    connection.endSession(0, error);
    await peer.received.waitFor('end');
    expect(link.session.error.description).toBe('scripted');
    connection.close(error);
    await connection.closed;
    expect(client.connection.error.description).toBe('scripted');
  });

  test('can send any frame, any bytes, or drop the socket', async () => {
    const { peer, client } = await connected();
    const { link } = await client.sender('q');
    const [connection] = peer.connections;
    const windows = { nextIncomingId: 0, nextOutgoingId: 0, incomingWindow: 9, outgoingWindow: 9 };
    connection.send({ type: 'flow', ...windows, handle: 0, deliveryCount: 0, linkCredit: 7 });
    await expect.poll(() => link.credit).toBe(7);
    connection.destroy();
    await client.ended;
    peer.on('protocol-header', ({ connection }) => {
      connection.write(Buffer.from('HTTP/1.1 400'));
      connection.destroy();
    });
    expect(String(await exchangeBytes(peer, protocolHeaders.amqp))).toBe('HTTP/1.1 400');
  });

  test.each([
    ['throws', () => expect.unreachable('in the script')],
    ['rejects', async () => expect.unreachable('in the script')],
  ])('that %s makes close reject', async (_, script) => {
    const peer = await startPeer();
    peer.on('open', script);
    dial(peer);
    await peer.received.waitFor('open');
    await expect(peer.close()).rejects.toThrow(/in the script/);
  });
});
