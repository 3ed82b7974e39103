import { RejectError, topic } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  connect,
  errorsOf,
  fail,
  fill,
  fullJmsBrokers,
  latch,
  memory,
  numbersOf,
  quickly,
  uniqueName,
} from '../../../src/kit';
import { contentsOf, newQueue } from './queues';
import { callbacks, pairs, pool, read } from './readers';

const transacted = callbacks.filter(({ acknowledge }) => acknowledge === 'transacted');

describe.each(pairs(transacted, fullJmsBrokers))('%s', (_, target, reader) => {
  test.for([
    ['a throw', fail],
    ['a rollback', ({ session }) => session.rollback().then(fail)],
  ])('a send that is still to come after %s is refused, and joins no later transaction', async ([, end]) => {
    const [source, invoices, secondRun] = [await newQueue(target, 1), await newQueue(target), latch()];
    let late: Promise<unknown>;
    const worker = await read(target, reader, source, {}, async (_n, context) => {
      const { run, session } = context;
      if (run === 1) {
        late = secondRun.opened.then(() => session.send(invoices, { n: 1 })).catch(({ code }) => code);
        return end(context);
      }
      secondRun.open();
      await late;
      await session.send(invoices, { n: 2 });
    });
    await worker.untilHandled(1);
    await worker.connection.close();
    expect([await late, numbersOf(await contentsOf(target, invoices.name))]).toEqual(['ILLEGAL_STATE', [2]]);
  });
});

test("a send after a transacted pool's listener has returned is refused", async () => {
  const [source, committed] = [await newQueue(memory, 1), latch()];
  let late: Promise<unknown>;
  const worker = await read(memory, transacted[0], source, {}, (_n, { session }) => {
    late = committed.opened.then(() => session.send(source, { n: 1 })).catch(({ code }) => code);
  });
  await worker.untilStats({ acknowledged: 1, running: 0 });
  committed.open();
  expect(await late).toBe('ILLEGAL_STATE');
});

test('a listener that throws a revoked proxy has failed like any other', async () => {
  const { proxy, revoke } = Proxy.revocable({}, {});
  revoke();
  const worker = await read(memory, pool, await newQueue(memory, 1), { redelivery: { maxAttempts: 1 } }, () => {
    throw proxy;
  });
  await worker.untilStats({ deadLettered: 1 });
});

test('a message that is given up where there is no queue for it is reported', async () => {
  const news = topic(uniqueName());
  const worker = await read(memory, pool, news, {}, () => Promise.reject(new RejectError('no')));
  await fill(memory, news, 1);
  await expect.poll(() => worker.errors).toMatchObject([{ code: 'ATTEMPTS_EXHAUSTED' }]);
});

test("a timed listener's signal is its own, also when it is copied or first read after the timeout", async () => {
  const [source, contexts] = [await newQueue(memory, 1), []];
  const connection = await connect(memory);
  errorsOf(connection);
  await connection.createListenerPool(source, {
    listenerTimeoutMs: 5,
    redelivery: quickly,
    onMessage: (_message, context) => contexts.push(context) === 1 && new Promise(() => {}),
  });
  await connection.start();
  await expect.poll(() => contexts.length).toBe(2);
  expect(contexts.map((context) => ({ ...context }).signal.aborted)).toEqual([true, false]);
});
