import { once } from 'node:events';
import { RejectError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  artemisTarget,
  attemptsOf,
  fail,
  fill,
  listen,
  memory,
  next,
  numbersOf,
  present,
  proxyTo,
  quickly,
  sorted,
  startedReader,
} from '../../../src/kit';
import { arrivalsIn, contentsOf, depthOf, leftBy, newQueue } from './queues';
import { brokers, callbacks, everyReader, listeners, loops, pairs, pools, read } from './readers';

const transactional = present(memory, artemisTarget);
const inMode = (readers, ...modes) => readers.filter(({ acknowledge }) => modes.includes(acknowledge));
const timeOut = ({ signal }) => once(signal, 'abort');

function refuse(): never {
  throw new RejectError('no such account');
}

describe.each(brokers)('in client mode on $name', (target) => {
  test.for([
    ['throws', {}, fail],
    ['times out', { listenerTimeoutMs: 200 }, timeOut],
  ])('acknowledging 3 does not cover a 2 whose listener %s', async ([, options, failure]) => {
    const source = await newQueue(target);
    await fill(target, source, 3, { from: 1 });
    const reading = { acknowledge: 'client', redelivery: quickly, prefetch: 10, ...options };
    const { consumer } = await startedReader(target, source, reading);
    const seen = [];
    consumer.setMessageListener((message, context) => {
      const { n } = message.body;
      const isFirst = !seen.includes(n);
      seen.push(n);
      if (n === 2 && isFirst) return failure(context);
      if (n === 3) void message.acknowledge();
    });
    await expect.poll(() => sorted(seen).filter((n) => n > 1)).toEqual([2, 2, 3]);
  });
});

describe.each(pairs(inMode(loops, 'client', 'individual', 'transacted')))(
  'the message of a loop that ended early: %s',
  (_, target, { acknowledge }) => {
    async function breakAtFirst() {
      const source = await newQueue(target, 2);
      const opened = await startedReader(target, source, { acknowledge, redelivery: quickly });
      for await (const message of opened.consumer.messages()) return { ...opened, source, message };
    }

    test('fails when the session is next asked for a message', async () => {
      const { consumer } = await breakAtFirst();
      expect(attemptsOf([await next(consumer)])).toEqual([[0, 2]]);
    });

    test('does not fail if it is acknowledged or committed first', async () => {
      const opened = await breakAtFirst();
      const finish = (message) => (acknowledge === 'transacted' ? opened.session.commit() : message.acknowledge());
      await finish(opened.message);
      const second = await next(opened.consumer);
      expect(attemptsOf([second])).toEqual([[1, 1]]);
      await finish(second);
      expect(await leftBy(opened, target, opened.source)).toEqual([]);
    });
  },
);

describe('a delivery is settled once', () => {
  describe.each([
    ['acknowledge', inMode(listeners, 'individual', 'client'), 0],
    ['reject', [pools[0], ...inMode(listeners, 'auto', 'individual')], 1],
  ])('a throw after %s() changes nothing', (verb, readers, deadLetters) => {
    test.for(pairs(readers))('%s', async ([, target, reader]) => {
      const [source, deadLetter] = [await newQueue(target, 1), await newQueue(target)];
      const options = { deadLetter, redelivery: { delaysMs: [0] } };
      const worker = await read(
        target,
        reader,
        source,
        options,
        (n, { message }) => n === 0 && message[verb]().then(fail),
      );
      await expect.poll(() => worker.reported('LISTENER_FAILED')).toHaveLength(1);
      await fill(target, source, 1, { from: 1 });
      await worker.untilHandled(1);
      expect(worker.stats()).toMatchObject({ retried: 0, backingOff: 0 });
      expect(await leftBy(worker, target, source)).toEqual([]);
      expect([worker.begun, await depthOf(target, deadLetter.name)]).toEqual([[0, 1], deadLetters]);
    });
  });

  test.for(pairs([pools[0], ...inMode(listeners, 'auto', 'individual')]))(
    'a throw after retry() makes no second retry: %s',
    async ([, target, reader]) => {
      const source = await newQueue(target, 1);
      const worker = await read(target, reader, source, { redelivery: { delaysMs: [0] } }, (_n, { message, run }) => {
        if (run === 1) return message.retry().then(fail);
      });
      await worker.untilStats({ acknowledged: 1, retried: 1, unacknowledged: 0 });
      expect(await leftBy(worker, target, source)).toEqual([]);
      expect(worker.begun).toEqual([0, 0]);
    },
  );
});

describe.each([
  ['throws', everyReader, {}, fail, [0, 1]],
  ['throws, with delaysMs,', everyReader, { redelivery: { delaysMs: [1] } }, fail, [0, 1]],
  ['throws at its last attempt', everyReader, { redelivery: { maxAttempts: 1 } }, fail, [1]],
  ['throws RejectError', callbacks, {}, refuse, [1]],
  ['times out', callbacks, { listenerTimeoutMs: 500 }, timeOut, [0, 1]],
])('a transaction that sends a debit and then %s is rolled back', (_, readers, options, failure, completed) => {
  test.for(pairs(inMode(readers, 'transacted'), transactional))('%s', async ([, target, reader]) => {
    const [source, ledger, deadLetter] = [await newQueue(target, 2), await newQueue(target), await newQueue(target)];
    const isGivenUp = !completed.includes(0);
    const worker = await read(target, reader, source, { deadLetter, ...options }, async (n, context) => {
      await context.session.send(ledger, `debit ${n}`);
      if (n === 0 && (isGivenUp || context.run === 1)) return failure(context);
      await context.session.send(ledger, `credit ${n}`);
    });
    await worker.untilStats({ acknowledged: completed.length, deadLettered: Number(isGivenUp), unacknowledged: 0 });
    expect(await leftBy(worker, target, source)).toEqual([]);
    const entries = (await contentsOf(target, ledger.name)).map(({ body }) => body);
    expect(entries.toSorted()).toEqual(completed.flatMap((n) => [`debit ${n}`, `credit ${n}`]).toSorted());
    expect(numbersOf(await contentsOf(target, deadLetter.name))).toEqual(isGivenUp ? [0] : []);
  });
});

test.for(transactional)('a failure rolls back the messages before it in the transaction: $name', async (target) => {
  const [source, ledger] = [await newQueue(target, 3), await newQueue(target)];
  const { session, consumer } = await startedReader(target, source, { acknowledge: 'transacted', redelivery: quickly });
  const seen = listen(consumer, async ({ body }) => {
    await session.send(ledger, body);
    if (seen.length === 2) fail();
    if (seen.length === 5) await session.commit();
  });
  expect(sorted(numbersOf(await arrivalsIn(target, ledger.name, 3)))).toEqual([0, 1, 2]);
  expect(sorted(numbersOf(seen))).toEqual([0, 0, 1, 1, 2]);
});

describe.each([
  ['with delaysMs', { delaysMs: [1] }],
  ['that waits in place', quickly],
])('a transacted pool %s makes one invoice for one order', (_, redelivery) => {
  describe.each(pairs(inMode(pools, 'transacted'), transactional))('%s', (_, target, reader) => {
    /** Order 0 is invoiced, and on its first run `then` follows. */
    async function invoicing(through, then) {
      const [source, invoices, deadLetter] = [
        await newQueue(target, 1),
        await newQueue(target),
        await newQueue(target),
      ];
      const worker = await read(through, reader, source, { deadLetter, redelivery }, async (n, { session, run }) => {
        if (n !== 0) return;
        await session.send(invoices, { n });
        if (run === 1) await then(session);
      });
      await expect.poll(() => depthOf(target, invoices.name)).toBeGreaterThan(0);
      return async function expectOneInvoice() {
        // A second copy of the order would be due before this message, and be invoiced or still on the queue.
        await fill(target, source, 1, { from: 1, optionsOf: () => ({ deliveryDelayMs: 200 }) });
        await expect.poll(() => worker.handled).toContain(1);
        await worker.untilStats({ unacknowledged: 0, backingOff: 0, running: 0 });
        const orders = await leftBy(worker, target, source);
        const [invoiced, dead] = [await contentsOf(target, invoices.name), await contentsOf(target, deadLetter.name)];
        expect({ orders, invoiced: numbersOf(invoiced), dead: numbersOf(dead) }).toEqual({
          orders: [],
          invoiced: [0],
          dead: [],
        });
      };
    }

    test.for([
      ['rollback()', (session) => session.rollback()],
      ['rollback() and then throws', (session) => session.rollback().then(fail)],
      ['commit() and then throws', (session) => session.commit().then(fail)],
      ['commit() and then throws RejectError', (session) => session.commit().then(refuse)],
    ])('when the listener calls %s', async ([, then]) => {
      const expectOneInvoice = await invoicing(target, then);
      await expectOneInvoice();
    });

    test("when the commit's answer is lost", async () => {
      const proxy = await proxyTo(target);
      const expectOneInvoice = await invoicing(proxy, () => proxy.blackHole('toClient'));
      proxy.cut();
      proxy.heal();
      await expectOneInvoice();
    });
  });
});
