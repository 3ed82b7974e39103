import { describe, expect, test } from 'vitest';
import { byGroup, fill, inGroups, numbersOf, quorums, range, remainder, startedReader } from '../../../src/kit';

const inTwoGroups = { optionsOf: inGroups(2) };

describe.each(quorums)('$name, which redelivers in the order of return', (target) => {
  test.for(['consumer', 'session', 'connection'])(
    'keeps each group in order if a loop ends while its %s closes',
    async (closes) => {
      // The end of the loop's body falls on each of the close's last steps in turn.
      for (const microtasks of range(12)) {
        const orders = target.queue();
        await fill(target, orders, 20, inTwoGroups);
        const reader = await startedReader(target, orders, { acknowledge: 'individual', prefetch: 100 });
        await expect.poll(() => reader.stats().buffered).toBe(20);
        let closed: Promise<void> | undefined;
        for await (const message of reader.consumer.messages()) {
          const rejected = message.reject();
          closed = reader[closes].close();
          await rejected;
          for (const _ of range(microtasks)) await undefined;
        }
        await closed;
        await reader.connection.close();
        expect(byGroup(numbersOf(await remainder(target, orders, 19)), 2)).toEqual(byGroup(range(19, 1), 2));
      }
    },
  );

  describe.each(['auto', 'client', 'individual'])('in %s mode', (acknowledge) => {
    test.for([['session'], ['connection'], ['consumer', 'session']])(
      "keeps a loop's message ahead of an earlier reader's returns, if its %s closes during the body",
      async (closes) => {
        const orders = target.queue();
        await fill(target, orders, 20, inTwoGroups);
        const earlier = await startedReader(target, orders, { prefetch: 100 });
        await expect.poll(() => earlier.stats().buffered).toBe(20);
        await earlier.connection.close();
        const reader = await startedReader(target, orders, { acknowledge, prefetch: 0 });
        for await (const _ of reader.consumer.messages()) for (const each of closes) await reader[each].close();
        await reader.connection.close();
        expect(byGroup(numbersOf(await remainder(target, orders, 20)), 2)).toEqual(byGroup(range(20), 2));
      },
    );
  });
});
