// The peer plays what the source of RabbitMQ 4.3 does with sends, and what 4.1 does in a race that a broker would not repeat.

import { queue, ResourceAllocationError, topic } from 'rhea-jms';
import { expect, test } from 'vitest';
import { encodeMessage } from '../../src/codec/encode-message';
import { creditedLink, encoded, failure, startPeer, watch } from '../failover/watched';

const orders = queue('orders');

const startNode = (version) =>
  startPeer({ open: { properties: { product: 'RabbitMQ', version }, offeredCapabilities: ['ANONYMOUS-RELAY'] } });

const rejections = {
  maxlen: ['amqp:resource-limit-exceeded', "queue 'audit' exceeded maximum length"],
  'property-limit-exceeded': ['amqp:resource-limit-exceeded', "message property limit exceeded for queue 'audit'"],
  unavailable: ['amqp:precondition-failed', "queue 'audit' is unavailable"],
};

function rejectNext(node, reason?) {
  const [condition, description] = rejections[reason] ?? [];
  const error = reason && { type: 'error', condition, description, info: { queue: 'audit', reason } };
  node.once('transfer', ({ link, frame }) => link.settle(frame.deliveryId, { type: 'rejected', error }));
}

test.each([
  ['maxlen', true, true],
  ['property-limit-exceeded', false, true],
  ['unavailable', true, false],
])('4.3: a rejection for %s names the queue, and says whether to try again', async (reason, retryable, overLimit) => {
  const node = await startNode('4.3.5');
  const session = await (await watch(node.url)).connection.createSession();
  rejectNext(node, reason);
  const [rejected, next] = await Promise.all([failure(session.send(topic('news'), 1)), session.send(topic('news'), 2)]);
  const [condition, description] = rejections[reason];
  // Not RESOURCE_ALLOCATION, which would say that no other subscriber has it.
  expect(rejected).toMatchObject({ code: 'SEND_REJECTED', retryable, condition });
  expect(rejected).toMatchObject({
    messageId: expect.stringMatching(/^ID:/),
    destination: { name: expect.any(String) },
  });
  expect(rejected.message).toContain(description);
  expect(rejected instanceof ResourceAllocationError).toBe(overLimit);
  expect([next.destination.name, node.received.ofType('transfer').length]).toEqual(['news', 2]);
});

test('in a rolling upgrade, a full queue has one code on both versions, and no send is dropped between nodes', async () => {
  const [older, newer] = [await startNode('4.2.5'), await startNode('4.3.5')];
  const client = await watch([older.url, newer.url]);
  const producer = await (await client.connection.createSession()).createProducer(orders);
  rejectNext(older);
  expect(await failure(producer.send('full'))).toMatchObject({ code: 'SEND_REJECTED', condition: undefined });

  older.once('transfer', ({ connection, frame }) => {
    const forced = {
      condition: 'amqp:internal-error',
      description: 'Connection forced: "Node was put into maintenance mode"',
    };
    connection.endSession(frame.channel, forced);
    connection.close(forced);
  });
  await Promise.all([...'abc'].map((body) => producer.send(body)));
  const payloads = (node) => node.received.ofType('transfer').map(({ payload }) => payload);
  expect(payloads(newer)).toHaveLength(3);
  expect(payloads(newer)[0]).toEqual(payloads(older)[1]);

  rejectNext(newer, 'maxlen');
  expect(await failure(producer.send('full'))).toMatchObject({ code: 'SEND_REJECTED', retryable: true });
  expect([client.exceptions, client.interruptions.length]).toEqual([[], 1]);
});

test('4.4: the product name has no "jms" in it, for which topics would need a commercial plugin', async () => {
  const node = await startNode('4.4.0');
  await watch(node.url);
  expect(node.received.ofType('open')).toMatchObject([{ properties: { product: 'rhea' } }]);
});

test('4.1: a queue that goes after it was looked up ends the session, which costs only its producer', async () => {
  const [newer, older] = [await startNode('4.2.5'), await startNode('4.1.3')];
  older.on('attach', ({ frame, connection, answer }) =>
    frame.target?.address === '/queues/gone'
      ? connection.endSession(frame.channel, { condition: 'amqp:not-found' })
      : answer(),
  );
  older.on('transfer', ({ link, connection, answer }) => {
    if (link.attach.target?.address !== '/management') return answer();
    const replies = connection.links.findLast(
      ({ attach }) => attach.role === 'receiver' && attach.name === 'management',
    );
    replies.deliver(encodeMessage(null, { subject: '200' }));
  });
  const client = await watch([newer.url, older.url]);
  const session = await client.connection.createSession();
  const [gone, kept] = [await session.createProducer(queue('gone')), await session.createProducer(orders)];
  const consumer = await session.createConsumer(orders);
  await client.connection.start();
  newer.connections[0].destroy();
  await client.restored();

  await expect.poll(() => client.exceptions).toMatchObject([{ code: 'INVALID_DESTINATION' }]);
  await expect(gone.send('a')).rejects.toMatchObject({ code: 'INVALID_DESTINATION' });
  await kept.send('a');
  await expect.poll(() => client.connection.stats().consumers[0].link).toBe('attached');
  (await creditedLink(older)).deliver(encoded('after'));
  expect((await consumer.receive()).body).toBe('after');
  await expect(session.createProducer(queue('gone'))).rejects.toMatchObject({ code: 'INVALID_DESTINATION' });
  await session.send(queue('gone'), 'the relay is not refused');
  await kept.send('b');
  expect(client.exceptions).toHaveLength(1);
});
