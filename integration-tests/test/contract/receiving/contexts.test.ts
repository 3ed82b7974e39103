import { AsyncLocalStorage } from 'node:async_hooks';
import { describe, expect, onTestFinished, test } from 'vitest';
import { backlog, connect, memory, range } from '../../../src/kit';

const COUNT = 20;

const readers = {
  'a pool': (connection, source, onMessage) => connection.createListenerPool(source, { onMessage }),
  'a transacted pool': (connection, source, onMessage) =>
    connection.createListenerPool(source, { onMessage, transacted: true, maxSession: 2 }),
  'a batch pool': (connection, source, onBatch) =>
    connection.createListenerPool(source, { onBatch, batch: { size: 1 } }),
  'a consumer': async (connection, source, listener) =>
    (await (await connection.createSession()).createConsumer(source)).setMessageListener(listener),
};

describe.each(Object.entries(readers))('each listener of %s', (_name, read) => {
  test('has a second argument of its own', async () => {
    const [source, connection, contexts] = [await backlog(memory, COUNT), await connect(memory), new Set()];
    await read(connection, source, (_message, context) => void contexts.add(context));
    await connection.start();
    await expect.poll(() => contexts.size).toBe(COUNT);
  });

  test('sees neither the store in which its connection was opened, nor one that an earlier listener entered', async () => {
    const [source, tenant, seen] = [await backlog(memory, COUNT), new AsyncLocalStorage(), []];
    onTestFinished(() => tenant.disable());
    await tenant.run('the first request', async () => {
      const connection = await connect(memory);
      await read(connection, source, () => tenant.enterWith(`message ${seen.push(tenant.getStore())}`));
      await connection.start();
    });
    await expect.poll(() => seen).toEqual(range(COUNT).map(() => undefined));
  });
});
