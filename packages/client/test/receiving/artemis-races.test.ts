// A real Artemis shows each of these now and then. The peer shows them every time.

import { expect, test } from 'vitest';
import { asArtemis, consuming } from './scripted';

/** Stops a consumer that holds a, b and c, and starts it again. Each later grant is answered by the next batch. */
async function afterReturning(prefetch, ...batches) {
  const opened = await consuming({ prefetch }, asArtemis);
  const { peer, connection, consumer, deliver, stats } = opened;
  deliver('a', 'b', 'c');
  await expect.poll(() => stats().buffered).toBe(3);
  await connection.stop();
  await opened.roundTrip();
  peer.on('flow', ({ frame, answer }) => (frame.drain ? answer() : deliver(...(batches.shift() ?? ''))));
  const bodies = [];
  consumer.setMessageListener(({ body }) => void bodies.push(body));
  await connection.start();
  return { ...opened, seen: () => bodies.join('') };
}

test.each([
  ['nothing is done if returned messages come first', 10, ['abcd'], 'abcd', 0],
  ['a newer message at the head is put behind them', 10, ['dabc', 'abcd'], 'abcd', 4],
  ['so is one in their middle', 10, ['adbc', 'bcd'], 'abcd', 3],
  ['so is one that was returned with them', 10, ['cab', 'abc'], 'abc', 3],
  ['so are newer ones that use up all the credit', 3, ['def', 'abc', 'def'], 'abcdef', 3],
  ['nothing goes back if other consumers have them', 10, ['de'], 'de', 0],
  ['and a full window goes back only once', 3, ['def', 'def'], 'def', 3],
  ['a message that always comes first is let through', 10, Array(4).fill('dabc'), 'dabc', 12],
])('%s', async (_name, prefetch, batches, order, returnedAgain) => {
  const { seen, stats } = await afterReturning(prefetch, ...batches);
  await expect.poll(seen).toBe(order);
  expect(stats().released).toBe(3 + returnedAgain);
});

test('a drain that is ignored is sent again', async () => {
  const { peer, connection, flows } = await consuming({ prefetch: 100 }, asArtemis);
  peer.once('flow', () => {});
  await connection.stop();
  expect(flows().slice(0, 3)).toEqual(['grant 100', 'drain 100', 'drain 100']);
});

test('receiveNoWait asks again if an empty answer may be the end of the drain before', async () => {
  const { peer, consumer, deliver } = await consuming({ prefetch: 0 }, asArtemis);
  const answers = ['a', undefined, 'b'];
  peer.on('flow', ({ answer }) => {
    const body = answers.shift();
    return body ? deliver(body) : answer();
  });
  const next = async () => (await consumer.receiveNoWait())?.body;
  expect([await next(), await next(), await next()]).toEqual(['a', 'b', undefined]);
});
