import { queue } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import { decodeMessage } from '../../src/codec/decode-message';
import { decodeValue } from '../../src/codec/value';
import { creditedLink, encoded, failure, startPeer, watch } from './watched';

const [orders, invoices] = [queue('orders'), queue('invoices')];
const forbidden = { condition: 'amqp:unauthorized-access' };
const bodyOf = ({ payload }) => decodeMessage(payload, 'auto').body;
const codesOf = async (sends) => (await Promise.allSettled(sends)).map(({ reason }) => reason?.code ?? 'sent');

/** Gives the list of commits. */
function coordinate(peer) {
  const commits = [];
  peer.on('transfer', ({ frame, link, answer }) => {
    if (link.attach.target?.type !== 'coordinator') return answer();
    const [id, fail] = decodeValue(frame.payload, 0, frame.payload.length).value.value.value;
    if (id && !fail) commits.push(id);
    link.settle(frame.deliveryId, id ? undefined : { type: 'declared', txnId: Buffer.from([frame.deliveryId]) });
  });
  return commits;
}

/** A session with a listener and a producer. */
async function working(acknowledge = 'auto', options?) {
  const peer = await startPeer({ open: { offeredCapabilities: ['ANONYMOUS-RELAY'] } });
  const commits = coordinate(peer);
  const client = await watch(peer.url, options);
  const session = await client.connection.createSession({ acknowledge });
  const messages = [];
  (await session.createConsumer(orders)).setMessageListener((message) => void messages.push(message));
  const producer = await session.createProducer(invoices);
  await client.connection.start();
  const link = await creditedLink(peer);
  return {
    ...{ peer, client, session, producer, messages, link, commits },
    endSession: (error?) => {
      link.detached = true;
      peer.connections[0].endSession(link.wire.channel, error);
    },
    async stillConsumes() {
      await expect.poll(() => client.connection.stats().consumers[0].link).toBe('attached');
      (await creditedLink(peer)).deliver(encoded('after'));
      await expect.poll(() => messages.at(-1)?.body).toBe('after');
      expect(client.interruptions).toEqual([]);
    },
  };
}

/** As RabbitMQ does: the refusal overtakes the confirmations of what came before, and what follows is not read. */
function refuseMessages(peer, isRefused, scope = 'session') {
  const [stored, ended] = [[], new WeakSet()];
  peer.on('transfer', ({ frame, link, connection, answer }) => {
    if (ended.has(link)) return;
    if (!isRefused(bodyOf(frame))) {
      stored.push(bodyOf(frame));
      return void setImmediate(answer);
    }
    ended.add(link);
    if (scope === 'link') link.detach(forbidden);
    else connection.endSession(frame.channel, forbidden);
  });
  return stored;
}

describe('a session that the broker ends', () => {
  test.for([
    ['an error', { condition: 'amqp:internal-error' }, {}],
    ['no error', undefined, {}],
    ['reconnect: false', forbidden, { reconnect: false }],
  ])('with %s is begun again with its links, and reported once', async ([, error, options]) => {
    const { client, session, producer, endSession, stillConsumes } = await working('auto', options);
    endSession(error);
    await expect.poll(() => client.exceptions).toMatchObject([{ condition: error?.condition }]);
    await stillConsumes();
    await producer.send('after');
    await (await session.createProducer(orders)).send('new');
    expect(client.exceptions).toHaveLength(1);
  });

  test('sends its unconfirmed messages again, in order and ahead of later ones', async () => {
    const { peer, producer, endSession } = await working();
    const confirm = peer.on('transfer', () => {});
    const sends = [...'abc'].map((body) => producer.send(body));
    await expect.poll(() => peer.received.ofType('transfer').length).toBe(3);
    confirm();
    endSession({ condition: 'amqp:internal-error' });
    await peer.received.waitFor('end');
    await Promise.all([...sends, producer.send('d')]);
    expect(peer.received.ofType('transfer').map(bodyOf).join('')).toBe('abcabcd');
  });

  test('makes what it had handed over stale', async () => {
    const { link, messages, endSession, stillConsumes } = await working('individual');
    link.deliver(encoded('before'));
    await expect.poll(() => messages.length).toBe(1);
    endSession();
    await stillConsumes();
    await expect(messages[0].acknowledge()).rejects.toMatchObject({ code: 'STALE_DELIVERY' });
    await messages[1].acknowledge();
  });

  test('closes only the link that is now refused', async () => {
    const { peer, client, producer, endSession, stillConsumes } = await working();
    peer.on('attach', ({ frame, connection, answer }) =>
      frame.target?.address === 'invoices' ? connection.endSession(frame.channel, forbidden) : answer(),
    );
    endSession(forbidden);
    await expect.poll(() => client.exceptions.length).toBe(2);
    await expect(producer.send('late')).rejects.toMatchObject({ code: 'ILLEGAL_STATE', cause: { code: 'SECURITY' } });
    await stillConsumes();
  });

  test('over one attach fails that call alone, also among others that are attaching', async () => {
    const { peer, client, session, stillConsumes } = await working();
    peer.on('attach', ({ frame, connection, answer }) =>
      frame.target?.address === 'b' ? connection.endSession(frame.channel, forbidden) : setImmediate(answer),
    );
    const made = [...'abc'].map((name) => session.createProducer(queue(name)));
    expect(await codesOf(made)).toEqual(['sent', 'SECURITY', 'sent']);
    await stillConsumes();
    expect(client.exceptions).toEqual([]);
  });

  test('makes its temporary destinations again', async () => {
    const { peer, session } = await working();
    await session.createTemporaryQueue();
    const made = () => peer.connections[0].links.filter(({ attach }) => attach.target?.dynamic);
    peer.connections[0].endSession(made()[0].wire.channel);
    await expect.poll(() => made().length).toBe(2);
  });
});

describe.each(['session', 'link'])('a broker that refuses a message by ending its %s', (scope) => {
  test('fails that send alone', async () => {
    const { peer, client, session, stillConsumes } = await working();
    const stored = refuseMessages(peer, (body) => body === 'x' || body === 'y', scope);
    const codes = await codesOf([...'abxcyd'].map((body) => session.send(invoices, body)));
    expect(codes).toEqual(['sent', 'sent', 'SECURITY', 'sent', 'SECURITY', 'sent']);
    expect([...new Set(stored)].join('')).toBe('abcd');
    await session.send(invoices, 'e');
    await stillConsumes();
    expect(client.exceptions).toEqual([]);
  });

  test('closes a producer with a destination, and tells the truth about its other sends', async () => {
    const { peer, producer, stillConsumes } = await working();
    refuseMessages(peer, (body) => body === 'x', scope);
    expect(await codesOf([...'axb'].map((body) => producer.send(body)))).toEqual(['sent', 'SECURITY', 'sent']);
    await expect(producer.send('late')).rejects.toMatchObject({ code: 'ILLEGAL_STATE' });
    await stillConsumes();
  });

  test('after a permission was withdrawn leaves the outcome of those in flight unknown', async () => {
    const { peer, session } = await working();
    let permitted = 2;
    const stored = refuseMessages(peer, () => permitted-- <= 0, scope);
    await session.send(invoices, 'a');
    const codes = await codesOf([...'bc'].map((body) => session.send(invoices, body)));
    expect([codes, stored]).toEqual([Array(2).fill('SEND_OUTCOME_UNKNOWN'), ['a', 'b']]);
  });
});

describe('a send that a lost connection left unconfirmed has an unknown outcome', () => {
  const refusals = {
    'its link is then refused': (peer) =>
      peer.on('attach', ({ frame, link, answer }) => (frame.role === 'sender' ? link.refuse(forbidden) : answer())),
    'it is then rejected': (peer) =>
      peer.on('transfer', ({ link, frame }) => link.settle(frame.deliveryId, { type: 'rejected' })),
    'it is then released': (peer) =>
      peer.on('transfer', ({ link, frame }) => link.settle(frame.deliveryId, { type: 'released' })),
    'the login is then refused': (peer) => peer.on('sasl-init', ({ answer }) => answer({ code: 1 })),
  };

  test.each(Object.keys(refusals))('if %s', async (refusal) => {
    const { peer, client, producer } = await working();
    peer.once('transfer', ({ connection }) => {
      refusals[refusal](peer);
      connection.destroy();
    });
    const written = failure(producer.send('written'));
    const unwritten = new Promise((resolve) =>
      client.connection.once('interrupted', () => resolve(failure(producer.send('unwritten')))),
    );
    const { code } = await unwritten;
    expect(code).not.toBe('SEND_OUTCOME_UNKNOWN');
    expect(await written).toMatchObject({ code: 'SEND_OUTCOME_UNKNOWN', retryable: false, cause: { code } });
  });
});

test('a transaction on a session that the broker ends rolls back, and the next one is sound', async () => {
  const { peer, session, producer, link, messages, endSession, stillConsumes, commits } = await working('transacted');
  link.deliver(encoded('before'));
  await expect.poll(() => messages.length).toBe(1);
  await producer.send('rolled back');
  endSession({ condition: 'amqp:internal-error' });
  await peer.received.waitFor('end');
  await expect(producer.send('too late')).rejects.toMatchObject({ code: 'TRANSACTION_ROLLED_BACK' });
  await expect(session.commit()).rejects.toMatchObject({ code: 'TRANSACTION_ROLLED_BACK' });
  expect(commits).toEqual([]);

  await stillConsumes();
  await producer.send('committed');
  await session.commit();
  expect(commits).toHaveLength(1);
});
