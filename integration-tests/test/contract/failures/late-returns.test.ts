import { describe, expect, test } from 'vitest';
import {
  byGroup,
  fail,
  fill,
  inGroups,
  latch,
  numbersOf,
  range,
  remainder,
  startedReader,
  startPool,
  take,
  targets,
} from '../../../src/kit';

const COUNT = 12;

const poolStops = {
  pause: ({ pool }) => pool.pause(),
  stop: ({ connection }) => connection.stop(),
  close: ({ pool }) => pool.close(),
};

const readerStops = {
  stop: ({ connection }) => connection.stop(),
  "consumer's close": ({ consumer }) => consumer.close(),
};

async function releaseEach(reader, messages) {
  for (const message of messages) {
    await message.release();
    // A round trip lets each return take effect by itself.
    await reader.connection.createSession();
  }
}

const waysBack = [
  ['client', 'recover()', ({ session }) => session.recover()],
  ['client', "the session's close", ({ session }) => session.close()],
  ['transacted', 'rollback()', ({ session }) => session.rollback()],
  ['individual', 'release() of each', releaseEach],
  ['individual', 'release() from the last', (reader, messages) => releaseEach(reader, messages.toReversed())],
];

describe.each(targets)('messages that go back after their reader has stopped, on $name', (target) => {
  async function twoGroups() {
    const orders = target.queue();
    await fill(target, orders, COUNT, { optionsOf: inGroups(2) });
    return orders;
  }

  async function expectGroupsInOrder(orders) {
    expect(byGroup(numbersOf(await remainder(target, orders, COUNT)), 2)).toEqual(byGroup(range(COUNT), 2));
  }

  describe.each([1, 2])('from a pool with maxSession %i', (maxSession) => {
    test.each(Object.keys(poolStops))('keep their order if a batch fails during a %s', async (name) => {
      const [orders, mayFail] = [await twoGroups(), latch()];
      const options = { maxSession, prefetch: 0, batch: { size: 4, waitMs: 10_000 } };
      const worker = await startPool(target, orders, options, () => mayFail.opened.then(fail));
      await worker.untilStats({ unacknowledged: 4 });
      const stopped = poolStops[name](worker);
      await worker.untilStats({ credit: 0 });
      mayFail.open();
      await stopped;
      await worker.connection.close();
      await expectGroupsInOrder(orders);
    });
  });

  describe.each(Object.keys(readerStops))('after a %s', (name) => {
    const ways = waysBack.filter(([mode]) => mode !== 'transacted' || target.family !== 'rabbitmq');
    test.each(ways)('keep their order in %s mode with %s', async (acknowledge, _, giveBack) => {
      const orders = await twoGroups();
      const reader = await startedReader(target, orders, { acknowledge, prefetch: 0 });
      const messages = await take(reader.consumer, 6);
      await readerStops[name](reader);
      await giveBack(reader, messages);
      await reader.connection.close();
      await expectGroupsInOrder(orders);
    });

    test('wait for a later one of their group, and go when that is acknowledged', async () => {
      const orders = target.queue();
      await fill(target, orders, 2, { optionsOf: inGroups(1) });
      const reader = await startedReader(target, orders, { acknowledge: 'individual', prefetch: 0, detachAfterMs: 0 });
      const [first, second] = await take(reader.consumer, 2);
      await readerStops[name](reader);
      await first.release();
      await second.acknowledge();
      expect(numbersOf(await remainder(target, orders, 1))).toEqual([0]);
    });
  });
});
