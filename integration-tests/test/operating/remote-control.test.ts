import { hostname } from 'node:os';
import { ConfigurationError, TimeoutError, topic } from 'rhea-jms';
import { createAdmin } from 'rhea-jms/admin';
import { describe, expect, test } from 'vitest';
import { connect, eachBroker, fail, fill, latch, memory, open, proxyTo, startPool, uniqueName } from '../../src/kit';

describe.each(eachBroker)('$name', (target) => {
  test('pause and resume reach every replica of that pool, stopped or reconnected, and no other', async () => {
    const [name, orders, proxy, busy] = [uniqueName('billing'), target.queue(), await proxyTo(target), latch()];
    const controlled = { name, remoteControl: true };
    const working = await startPool(proxy, orders, controlled, () => busy.opened);
    const stopped = await startPool(target, orders, { ...controlled, start: false });
    const others = await Promise.all(
      [{ name }, { name: uniqueName(), remoteControl: true }].map((options) =>
        working.connection.createListenerPool(target.queue(), { ...options, onMessage() {} }),
      ),
    );
    const restored = new Promise((resolve) => working.connection.once('restored', resolve));
    proxy.cut();
    await restored;
    await fill(target, orders, 1);
    await working.untilStats({ running: 1 });

    const admin = await createAdmin(await connect(target));
    const replica = {
      name,
      host: hostname(),
      pid: process.pid,
      destination: orders.name,
      state: 'paused',
      failures: 0,
    };
    expect((await admin.pause(name)).sort((a, b) => a.running - b.running)).toEqual([
      { ...replica, running: 0, holds: ['stopped', 'paused'] },
      { ...replica, running: 1, holds: ['paused'] },
    ]);
    expect([working.pool, stopped.pool, ...others].map(({ state }) => state)).toEqual([
      'paused',
      'paused',
      'running',
      'running',
    ]);
    busy.open();
    await fill(target, orders, 1, { from: 1 });
    expect(await admin.resume(name)).toMatchObject([{ state: 'running' }, { state: 'running' }]);
    await working.untilHandled(2);
    expect([working.errors, working.connection.stats().consumers]).toEqual([[], []]);
  });
});

test('pools lists all that answer, and resume ends a pause that failures caused', async () => {
  const [orders, admin] = [memory.queue(), await createAdmin(await connect(memory))];
  const options = { name: 'billing', remoteControl: true, maxSequentialMessageFailure: 2 };
  const { connection, untilStats } = await startPool(memory, orders, options, fail);
  await connection.createListenerPool(memory.queue(), { name: 'audit', remoteControl: true, onMessage() {} });
  await fill(memory, orders, 1);
  await untilStats({ state: 'paused', name: 'billing' });
  expect(await admin.pools()).toMatchObject([
    { name: 'audit', state: 'running' },
    { name: 'billing', state: 'paused', failures: 2, holds: ['failing'] },
  ]);
  expect(await admin.resume('billing', { replicas: 1 })).toMatchObject([{ state: 'running', failures: 0 }]);
});

test('too few answers are a failure, as after the pool has closed', async () => {
  const admin = await createAdmin(await connect(memory));
  const options = { name: 'billing', remoteControl: true, onMessage() {} };
  const { pool, connection } = await startPool(memory, memory.queue(), options);
  const twin = await startPool(memory, memory.queue(), options);
  await expect(admin.pools('billing', { replicas: 2, timeoutMs: 500 })).rejects.toThrow(/Only 1 of 2 processes/);
  await twin.pool.close();
  await pool.close();
  await expect(admin.pause('billing', { timeoutMs: 50 })).rejects.toThrow(TimeoutError);
  await connection.createListenerPool(memory.queue(), options);
  expect(await admin.pools('billing', { replicas: 1 })).toMatchObject([{ state: 'paused' }]);
  await admin.resume('billing', { replicas: 1 });
});

test('a pool takes no notice of what is no command, and answers only to a temporary queue', async () => {
  const [session, orders] = [await open(memory), memory.queue()];
  const { pool, errors } = await startPool(memory, orders, { name: 'billing', remoteControl: true, start: false });
  for (const body of [
    null,
    'pause',
    { command: 'pause' },
    { command: 'explode', pool: 'billing' },
    { command: 'pools' },
  ])
    await session.send(topic('rhea-jms.control'), body, { replyTo: orders });
  await (await createAdmin(session.connection)).pools('billing', { replicas: 1 });
  expect([pool.state, errors, await memory.admin.depth(orders.name)]).toEqual(['running', [], 0]);
});

test('remote control and its commands need a name', async () => {
  await expect(startPool(memory, memory.queue(), { remoteControl: true })).rejects.toThrow('needs a "name"');
  await expect((await createAdmin(await connect(memory))).pause()).rejects.toThrow(ConfigurationError);
});

test('a pool emits closed once, with the error if it was the broker that closed it', async () => {
  const [orders, events] = [memory.queue(), []];
  const pools = [await startPool(memory, memory.queue()), await startPool(memory, orders)];
  for (const { pool } of pools) pool.on('closed', (event) => events.push(event));
  await pools[0].pool.close();
  expect(events).toEqual([{ error: undefined }]);
  await memory.admin.deleteQueue(orders.name);
  await expect.poll(() => events.length).toBe(2);
  await Promise.all(pools.map(({ connection }) => connection.close()));
  expect(events).toEqual([{ error: undefined }, { error: expect.objectContaining({ code: 'INVALID_DESTINATION' }) }]);
});
