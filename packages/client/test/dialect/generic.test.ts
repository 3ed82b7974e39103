import { queue, topic } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import { failure, startPeer, watch } from '../failover/watched';

const [orders, news] = [queue('orders'), topic('news')];

/** A started connection to a peer that offers nothing unless it is told to. */
async function setUp(defaults?) {
  const peer = await startPeer(defaults);
  const { connection, exceptions } = await watch(peer.url);
  await connection.start();
  return { peer, exceptions, session: await connection.createSession() };
}

describe('a broker that is not known', () => {
  test.each([
    ['selectors', (session) => session.createConsumer(orders, { selector: 'a = 1' })],
    ['noLocal', (session) => session.createConsumer(news, { noLocal: true })],
    ['queue browsers', (session) => session.createBrowser(orders)],
    ['shared subscriptions', (session) => session.createSharedConsumer(news, 'name')],
  ])('and does not confirm %s is refused, and gets no credit', async (feature, create) => {
    const { peer, session } = await setUp();
    peer.on('attach', ({ frame, answer }) => answer({ source: { type: 'source', address: frame.source.address } }));
    expect(await failure(create(session))).toMatchObject({ name: 'UnsupportedFeatureError', feature });
    await peer.received.waitFor('detach');
    expect(peer.received.ofType('flow').filter(({ linkCredit }) => linkCredit)).toEqual([]);
  });

  test('may offer shared subscriptions on the link alone', async () => {
    const { peer, session } = await setUp();
    peer.on('attach', ({ frame, answer }) => answer({ offeredCapabilities: frame.desiredCapabilities }));
    await session.createSharedConsumer(news, 'name');
    expect((await peer.link()).attach.desiredCapabilities).toEqual(['SHARED-SUBS']);
  });

  test('and does not offer delivery delay is sent nothing delayed', async () => {
    const { peer, session } = await setUp();
    expect(await failure(session.send(orders, 'a', { deliveryDelayMs: 1 }))).toMatchObject({
      name: 'UnsupportedFeatureError',
    });
    await expect(session.createProducer(orders, { deliveryDelayMs: 1 })).rejects.toThrow('delivery delay');
    expect(peer.received.ofType('transfer')).toEqual([]);
  });

  test('and offers delivery delay only on a link is asked there', async () => {
    const { peer, session } = await setUp();
    peer.on('attach', ({ frame, answer }) => answer({ offeredCapabilities: frame.desiredCapabilities }));
    await session.send(orders, 'a', { deliveryDelayMs: 1 });
    expect(peer.received.ofType('transfer')).toHaveLength(1);
  });

  test('and has no anonymous relay gets a link for each destination, of which few stay open', async () => {
    const { peer, session } = await setUp();
    const names = Array.from({ length: 20 }, (_, n) => `queue ${n}`);
    for (const name of names) for (const body of [1, 2]) await session.send(queue(name), body);
    const links = peer.connections[0].links;
    expect(links.map(({ attach, deliveries }) => [attach.target.address, deliveries.length])).toEqual(
      names.map((name) => [name, 2]),
    );
    await expect.poll(() => links.filter(({ detached }) => !detached).length).toBe(8);
  });
});

describe('outcomes', () => {
  test.each([
    [{ type: 'rejected' }, 'SEND_REJECTED'],
    [{ type: 'released' }, 'SEND_RELEASED'],
    [{ type: 'modified', deliveryFailed: true }, 'SEND_REJECTED'],
  ])('%j fails the send, and is told to nobody else', async (outcome, code) => {
    const { peer, session, exceptions } = await setUp();
    peer.once('transfer', ({ link, delivery }) => link.settle(delivery.deliveryId, outcome));
    expect(await failure(session.send(orders, 'a'))).toMatchObject({ code });
    await session.send(orders, 'b');
    expect(exceptions).toEqual([]);
  });

  test('each send settles when its own outcome arrives, in whatever order', async () => {
    const { peer, session } = await setUp();
    const [producer, link, ended] = [await session.createProducer(orders), await peer.link(), []];
    peer.withhold('transfer');
    const sends = [0, 1, 2].map((n) =>
      producer.send(n).then(
        () => ended.push(`${n} accepted`),
        () => ended.push(`${n} failed`),
      ),
    );
    await expect.poll(() => link.deliveries.length).toBe(3);
    for (const [n, type] of [
      [2, 'accepted'],
      [0, 'rejected'],
      [1, 'accepted'],
    ]) {
      link.settle(link.deliveries[n].deliveryId, { type });
      await sends[n];
    }
    expect(ended).toEqual(['2 accepted', '0 failed', '1 accepted']);
  });

  test('with no credit a send waits, until credit comes or the link is closed', async () => {
    const { peer, session } = await setUp({ credit: 0 });
    const [producer, link] = [await session.createProducer(orders), await peer.link()];
    const [first, second] = [producer.send(1), failure(producer.send(2))];
    link.grant(1);
    await first;
    link.detach({ condition: 'amqp:resource-deleted' });
    expect(await second).toMatchObject({ name: 'InvalidDestinationError' });
    expect(link.deliveries).toHaveLength(1);
  });
});

describe('a coordinator', () => {
  /** A transacted session on a peer that declares every transaction. */
  async function transacted() {
    const peer = await startPeer();
    const isDeclare = ({ link, delivery }) =>
      link.attach.target?.type === 'coordinator' && delivery.payload.includes(DECLARE);
    let count = 0;
    peer.on('transfer', (exchange) => {
      if (!isDeclare(exchange)) return exchange.answer();
      exchange.link.settle(exchange.delivery.deliveryId, { type: 'declared', txnId: Buffer.of(++count) });
    });
    const { connection } = await watch(peer.url);
    const session = await connection.createSession({ acknowledge: 'transacted' });
    return { peer, session, coordinator: await peer.link(), producer: await session.createProducer(orders) };
  }
  const DECLARE = Buffer.of(0x00, 0x53, 0x31);
  const closure = { condition: 'amqp:transaction:rollback' };

  test.each(['before the commit', 'during the commit'])(
    'that is closed %s gives a rolled-back error, and the session goes on',
    async (when) => {
      const { peer, session, coordinator, producer } = await transacted();
      await producer.send('lost');
      if (when === 'before the commit') {
        coordinator.detach(closure);
        await peer.received.waitFor('detach');
      } else peer.once('transfer', () => coordinator.detach(closure));
      expect(await failure(session.commit())).toMatchObject({ name: 'TransactionRolledBackError' });
      await producer.send('kept');
      await session.commit();
      const [lost, kept] = peer.received.ofType('transfer').flatMap(({ state }) => state?.txnId ?? []);
      expect(kept).not.toEqual(lost);
      expect(peer.received.ofType('attach').filter(({ target }) => target?.type === 'coordinator')).toHaveLength(2);
    },
  );

  test('that is not implemented is an UnsupportedFeatureError', async () => {
    const peer = await startPeer();
    peer.on('attach', ({ link }) => link.refuse({ condition: 'amqp:not-implemented' }));
    const { connection } = await watch(peer.url);
    expect(await failure(connection.createSession({ acknowledge: 'transacted' }))).toMatchObject({
      name: 'UnsupportedFeatureError',
      feature: 'transactions',
    });
  });
});
