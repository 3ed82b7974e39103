// RabbitMQ 4.3 and Qpid Broker-J do not run in these tests. The peer plays what their sources do with deliveries.

import rhea from 'rhea';
import { RejectError, StaleDeliveryError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import { consuming } from './scripted';

const asRabbitMq = (version) => ({ open: { properties: { product: 'RabbitMQ', version } } });
const counted = (annotations, delivery_count = 0) =>
  rhea.message.encode({ body: 'a', first_acquirer: false, delivery_count, message_annotations: annotations });

const settledIds = (peer) =>
  peer.received
    .ofType('disposition')
    .flatMap(({ first, last = first }) => Array.from({ length: last - first + 1 }, (_, at) => first + at));

describe('a consumer timeout of RabbitMQ 4.3', () => {
  test('is answered, empties the buffer of what was taken, and makes a late acknowledgement stale', async () => {
    const options = { prefetch: 5, acknowledge: 'individual' };
    const { peer, consumer, link, deliver, roundTrip } = await consuming(options, asRabbitMq('4.3.5'));
    const ids = deliver('seen', 'taken', 'kept');
    const seen = await consumer.receive();
    const state = { type: 'released' };
    link.wire.send({ type: 'disposition', role: 'sender', first: ids[0], last: ids[1], settled: false, state });
    await expect.poll(() => settledIds(peer)).toEqual(ids.slice(0, 2));
    await expect(seen.acknowledge()).rejects.toThrow(StaleDeliveryError);
    expect((await consumer.receive()).body).toBe('kept');
    await roundTrip();
    expect(settledIds(peer)).toEqual(ids.slice(0, 2));
  });

  test('of a message whose listener still runs is reported, and its success is not sent', async () => {
    const { peer, client, consumer, link, deliver, stats, credited } = await consuming({}, asRabbitMq('4.3.5'));
    let finish = () => {};
    consumer.setMessageListener(() => new Promise((resolve) => (finish = resolve)));
    const [first] = deliver('slow');
    await expect.poll(() => stats().running).toBe(1);
    link.wire.send({ type: 'disposition', role: 'sender', first, settled: false, state: { type: 'released' } });
    await expect.poll(() => client.exceptions).toMatchObject([{ code: 'STALE_DELIVERY' }]);
    finish();
    await credited();
    expect([settledIds(peer), stats().acknowledged]).toEqual([[first], 0]);
  });

  test('of a message that backs off is answered at once, since the link gets nothing until then', async () => {
    const options = { redelivery: { initialDelayMs: 600_000, maxDelayMs: 600_000 } };
    const { peer, consumer, link, deliver, stats, credited } = await consuming(options, asRabbitMq('4.3.5'));
    consumer.setMessageListener(({ body }) => body === 'bad' && Promise.reject(new Error('down')));
    const [first] = deliver('bad');
    await expect.poll(() => stats().backingOff).toBe(1);
    link.wire.send({ type: 'disposition', role: 'sender', first, settled: false, state: { type: 'released' } });
    await expect.poll(() => settledIds(peer)).toEqual([first]);
    await credited();
    deliver('good');
    await expect.poll(stats).toMatchObject({ backingOff: 0, acknowledged: 1 });
  });
});

test.each([
  ['4.3 gives back a message whose returns are free', { 'x-acquired-count': 5, 'x-delivery-count': 2 }, 0],
  ['4.3 in mid-upgrade keeps a message whose queue still counts returns', { 'x-delivery-count': 2 }, 1],
])('a stop on RabbitMQ %s', async (_name, annotations, kept) => {
  const { connection, link, stats } = await consuming({ prefetch: 1 }, asRabbitMq('4.3.5'));
  link.deliver(counted(annotations));
  await expect.poll(() => stats().buffered).toBe(1);
  await connection.stop();
  expect(stats()).toMatchObject({ kept, released: 1 - kept });
});

test.each([
  ['returns that were no failures', { 'x-acquired-count': 7 }, 0],
  ['the count of 1 that a classic queue gives its whole backlog after a crash', {}, 1],
])('on RabbitMQ 4.3 the prefetch grows in spite of %s', async (_name, annotations, count) => {
  const { consumer, link } = await consuming({}, asRabbitMq('4.3.5'));
  const attempts = [];
  consumer.setMessageListener(({ deliveryCount }) => attempts.push(deliveryCount));
  link.deliver(counted(annotations, count));
  await expect.poll(() => link.credit).toBeGreaterThan(1);
  expect(attempts).toEqual([2]);
});

test('on RabbitMQ 4.3 the count that a dead letter brings from a classic queue spends no attempt here', async () => {
  const { client, consumer, link } = await consuming({ redelivery: { maxAttempts: 1 } }, asRabbitMq('4.3.5'));
  const death = { queue: 'earlier', reason: 'rejected', count: 1 };
  const marks = { 'x-first-death-reason': 'rejected', 'x-first-death-queue': 'earlier', 'x-opt-deaths': [death] };
  link.deliver(counted(marks, 9));
  expect(await consumer.receive()).toMatchObject({ body: 'a', deadLetter: { source: { name: 'earlier' } } });
  expect(client.exceptions).toEqual([]);
});

test('the flows by which RabbitMQ 4.3 names its single active consumer take no credit, and end no drain', async () => {
  const options = { prefetch: 5 };
  const { peer, connection, consumer, link, deliver, stats, flows } = await consuming(options, asRabbitMq('4.3.5'));
  const report = (active) => link.sendFlow({ properties: { 'rabbitmq:active': active } });
  report(false);
  report(true);
  deliver('first');
  expect((await consumer.receive()).body).toBe('first');
  expect([flows(), stats().credit]).toEqual([['grant 5'], 4]);
  peer.once('flow', () => {
    report(false);
    deliver('in the drain');
    link.answerDrain();
  });
  await connection.stop();
  expect(stats()).toMatchObject({ credit: 0, buffered: 0, released: 1 });
});

test('a close with prefetch 0 does not advise prefetch 0, whatever its drain has fetched', async () => {
  const { peer, client, consumer, link, credited } = await consuming({ prefetch: 0 }, asRabbitMq('4.2.5'));
  consumer.setMessageListener(() => {});
  await credited();
  peer.once('flow', () => {
    link.deliver(counted({ 'x-delivery-count': 5 }));
    link.answerDrain();
  });
  await consumer.close();
  expect([peer.received.ofType('disposition'), client.exceptions]).toMatchObject([
    [{ state: { type: 'modified' } }],
    [],
  ]);
});

test('a rejected message that comes straight back is rejected again only after a wait that doubles', async () => {
  const { peer, consumer, link } = await consuming({ prefetch: 10, deadLetter: 'broker' });
  const times = [];
  consumer.setMessageListener(() => Promise.reject(new RejectError('no')));
  const again = () => link.deliver(rhea.message.encode({ body: 'a', message_id: 'same' }));
  peer.on('disposition', () => times.push(performance.now()) < 3 && again());
  again();
  await expect.poll(() => times.length).toBe(3);
  expect([times[1] - times[0] > 90, times[2] - times[1] > 190]).toEqual([true, true]);
});
