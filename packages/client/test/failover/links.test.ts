import { queue } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import { encodeMessage } from '../../src/codec/encode-message';
import { asArtemis, consuming } from '../receiving/scripted';
import { creditedLink, encoded, failure, listen, startPeer, watch } from './watched';

const orders = queue('orders');
const forced = { condition: 'amqp:link:detach-forced' };
const receivers = (peer) => peer.received.ofType('attach').filter(({ role }) => role === 'receiver');

async function listening(options?, peerOptions?) {
  const peer = await startPeer(peerOptions);
  const client = await watch(peer.url, options);
  const { consumer, bodies } = await listen(client.connection, orders);
  await client.connection.start();
  return { peer, client, consumer, bodies, link: await creditedLink(peer) };
}

describe('a link that the broker detaches', () => {
  test.for([
    ['with an error', forced, true],
    ['with no error', undefined, true],
    ['without closing it', forced, false],
  ])('%s is reported, and comes back', async ([, error, closed]) => {
    const { peer, client, bodies, link } = await listening();
    link.detach(error, closed);
    (await creditedLink(peer)).deliver(encoded('after'));
    await expect.poll(() => bodies).toEqual(['after']);
    expect(client.exceptions).toMatchObject([{ condition: error?.condition }]);
    expect([client.interruptions, peer.connections.length]).toEqual([[], 1]);
  });

  test('is tried less and less often while it is refused, and reported once', async () => {
    const { peer, client, bodies, link } = await listening({ reconnect: { initialDelayMs: 20 } });
    const times = [];
    const allow = peer.on('attach', (exchange) => {
      exchange.link.refuse({ condition: 'amqp:internal-error' });
      if (times.push(performance.now()) === 4) allow();
    });
    link.detach(forced);
    await expect.poll(() => client.connection.stats().consumers[0].linkError).toBeDefined();
    (await creditedLink(peer)).deliver(encoded('after'));
    await expect.poll(() => bodies).toEqual(['after']);
    expect(times[3] - times[2]).toBeGreaterThan(20 * 2 ** 3 * 0.7);
    expect(client.exceptions).toHaveLength(1);
    expect(client.connection.stats().consumers[0].linkError).toBeUndefined();
  });

  test('stays paused if it was', async () => {
    const { peer, client, consumer, link } = await listening();
    await consumer.pause();
    peer.received.clear();
    link.detach(forced);
    await peer.received.waitFor('attach');
    await expect.poll(() => client.connection.stats().consumers[0].link).toBe('attached');
    await client.connection.createSession();
    expect(peer.received.ofType('flow')).toEqual([]);
  });

  test.for([
    ['amqp:resource-deleted', 'InvalidDestinationError'],
    ['amqp:not-found', 'InvalidDestinationError'],
    ['amqp:unauthorized-access', 'SecurityError'],
  ])('with %s is closed and reported', async ([condition, name]) => {
    const { peer, client, link } = await listening();
    link.detach({ condition });
    await expect.poll(() => client.exceptions).toMatchObject([{ name, condition }]);
    await client.connection.createSession();
    expect([receivers(peer).length, client.connection.stats().consumers]).toEqual([1, []]);
  });

  test('comes back if Artemis calls its queue deleted only because it is ending the session', async () => {
    const { peer, client, bodies, link } = await listening({}, asArtemis);
    link.detach({ condition: 'amqp:resource-deleted' });
    await peer.received.waitFor('detach');
    await client.connection.createSession();
    peer.connections[0].endSession(link.wire.channel);
    (await creditedLink(peer)).deliver(encoded('after'));
    await expect.poll(() => bodies).toEqual(['after']);
    await expect.poll(() => client.exceptions).toMatchObject([{ message: 'The broker ended the session.' }]);
  });

  test('marks what the application had as redelivered, though the broker does not', async () => {
    const { peer, consumer, link, credited } = await consuming({ acknowledge: 'client', prefetch: 10 }, asArtemis);
    const [seen, unseen] = ['seen', 'unseen'].map((messageId) => encodeMessage(messageId, { messageId }));
    await credited();
    for (const message of [seen, unseen]) link.deliver(message);
    expect(await consumer.receive()).toMatchObject({ body: 'seen', redelivered: false });
    link.detach(forced);
    await peer.received.waitFor('detach');
    const again = await creditedLink(peer);
    for (const message of [seen, unseen]) again.deliver(message);
    expect(await consumer.receive()).toMatchObject({ body: 'seen', redelivered: true, deliveryCount: 2 });
    expect(await consumer.receive()).toMatchObject({ body: 'unseen', redelivered: false });
  });

  test("sends the producer's unconfirmed message again", async () => {
    const peer = await startPeer();
    const { connection } = await watch(peer.url);
    const producer = await (await connection.createSession()).createProducer(orders);
    peer.once('transfer', ({ link }) => link.detach(forced));
    await producer.send('twice');
    const [first, second] = peer.received.ofType('transfer');
    expect(second.payload).toEqual(first.payload);
  });
});

describe('a broker that is shutting down', () => {
  const lastWords = {
    'ends the sessions': (connection, error) => {
      for (const channel of connection.sessions.keys()) connection.endSession(channel, error);
    },
    'detaches the links': (connection, error) => {
      for (const link of connection.links) link.detach(error);
    },
  };
  const cases = Object.keys(lastWords).flatMap((act) =>
    [undefined, 'amqp:internal-error', 'amqp:resource-deleted'].flatMap((condition) =>
      ['at once', 'when it is next asked'].map((when) => [act, condition, when]),
    ),
  );

  test.for(cases)('%s with %s, and closes %s: nothing is closed here', async ([act, condition, when]) => {
    const { peer, client, bodies } = await listening();
    const producer = await (await client.connection.createSession()).createProducer(orders);
    const [dying] = peer.connections;
    const close = () => dying.close({ condition: 'amqp:connection:forced' });
    lastWords[act](dying, condition && { condition });
    if (when === 'at once') close();
    for (const type of ['begin', 'attach']) {
      peer.on(type, ({ connection, answer }) => (connection === dying ? close() : answer()));
    }

    await client.restored();
    (await creditedLink(peer)).deliver(encoded('after'));
    await producer.send('after');
    await expect.poll(() => bodies).toEqual(['after']);
    expect(client.exceptions).toEqual([]);
  });
});

describe('on recovery', () => {
  test('a refused link is closed and reported, and the others carry on', async () => {
    const { peer, client, bodies } = await listening();
    const gone = await listen(client.connection, queue('gone'));
    peer.on('attach', ({ frame, link, answer }) =>
      frame.source.address === 'gone' ? link.refuse({ condition: 'amqp:not-found' }) : answer(),
    );
    peer.connections[0].destroy();
    await client.restored();
    (await creditedLink(peer)).deliver(encoded('after'));
    await expect.poll(() => bodies).toEqual(['after']);
    expect(client.exceptions).toMatchObject([{ name: 'InvalidDestinationError' }]);
    expect(await failure(gone.consumer.pause())).toMatchObject({ name: 'IllegalStateError' });
    expect(peer.connections).toHaveLength(2);
  });

  test('a refusal by a broker that is going down closes nothing', async () => {
    const { peer, client, bodies } = await listening();
    peer.once('attach', ({ link, connection }) => {
      link.refuse({ condition: 'amqp:not-found' });
      peer.once('begin', () => connection.destroy());
    });
    peer.connections[0].destroy();
    await client.restored();
    (await creditedLink(peer)).deliver(encoded('after'));
    await expect.poll(() => bodies).toEqual(['after']);
    expect(client.exceptions).toEqual([]);
  });

  test('restored comes only once the links are back', async () => {
    const { peer, client } = await listening();
    const answerAttaches = peer.withhold('attach');
    peer.connections[0].destroy();
    await peer.received.waitFor('attach', ({ connection }) => connection === 1);
    await client.connection.createSession();
    expect(client.restorations).toEqual([]);
    answerAttaches();
    await client.restored();
  });

  test('a creation that a loss cuts off is made on the next connection', async () => {
    const { peer, client } = await listening();
    peer.once('begin', ({ connection }) => connection.destroy());
    const session = await client.connection.createSession();
    await client.restored();
    peer.once('attach', ({ connection }) => connection.destroy());
    await (await session.createProducer(orders)).send('made');
    expect(peer.received.ofType('transfer')).toMatchObject([{ connection: 2 }]);
  });
});
