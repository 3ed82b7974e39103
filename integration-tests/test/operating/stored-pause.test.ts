import { SecurityError, topic } from 'rhea-jms';
import { createAdmin } from 'rhea-jms/admin';
import { describe, expect, test } from 'vitest';
import { pauseMarkerOf } from '../../../packages/client/src/pool/stored-pause';
import {
  backlog,
  classic,
  connect,
  eachBroker,
  fill,
  memory,
  newVhost,
  open,
  proxyTo,
  range,
  startPool,
  uniqueName,
} from '../../src/kit';

/** Keeps a replica from its broker while `work` runs. */
async function whileAway(proxy, { connection }, work) {
  const restored = new Promise((resolve) => connection.once('restored', resolve));
  proxy.refuse();
  proxy.cut();
  await work();
  proxy.heal();
  await restored;
}

const eager = { reconnect: { initialDelayMs: 5, maxDelayMs: 20 } };

describe.each(eachBroker)('$name', (target) => {
  test('replicas that start during a pause take nothing, also if none ran when it began', async () => {
    const [name, orders] = [uniqueName('billing *:?'), await backlog(target, 5)];
    const admin = await createAdmin(await connect(target));
    const unanswered = () => expect(admin.pause(name, { timeoutMs: 20 })).rejects.toThrow('The pause is stored');
    await Promise.all([unanswered(), unanswered()]);
    const start = () => startPool(target, orders, { name, remoteControl: true });
    const replicas = await Promise.all(range(4).map(start));
    expect(await admin.pools(name)).toMatchObject(Array(4).fill({ state: 'paused' }));
    expect(replicas.map(({ pool }) => pool.stats().received)).toEqual([0, 0, 0, 0]);

    await admin.resume(name);
    await expect.poll(() => replicas.flatMap(({ handled }) => handled)).toHaveLength(5);
    expect((await start()).pool.state).toBe('running');
    expect(replicas.flatMap(({ errors }) => errors)).toEqual([]);
  });

  test('a replica that was away learns of a pause before it takes a message, and of its end', async () => {
    const [name, orders, proxy] = [uniqueName(), target.queue(), await proxyTo(target, { record: false })];
    const admin = await createAdmin(await connect(target));
    const worker = await startPool(proxy, orders, { name, remoteControl: true }, undefined, eager);
    await whileAway(proxy, worker, async () => {
      await expect(admin.pause(name, { timeoutMs: 20 })).rejects.toThrow('The pause is stored');
      await expect.poll(() => target.admin.consumerCount(orders.name)).toBe(0);
      await fill(target, orders, 3);
    });
    await worker.untilStats({ state: 'paused', received: 0, credit: 0 });
    await whileAway(proxy, worker, () =>
      expect(admin.resume(name, { timeoutMs: 20 })).rejects.toThrow('No pause is stored'),
    );
    await worker.untilHandled(3);
    expect(worker.events.map((event) => event.name)).toEqual(['paused', 'resumed']);
  });
});

test("a reconnect ends neither the application's pause nor one from a release that stores none", async () => {
  const [proxy, name] = [await proxyTo(memory, { record: false }), uniqueName()];
  const own = await startPool(proxy, memory.queue(), { name: uniqueName(), remoteControl: true }, undefined, eager);
  const add = (pool, source = memory.queue(), onMessage = () => {}) =>
    own.connection.createListenerPool(source, { name: pool, remoteControl: true, onMessage });
  const orders = memory.queue();
  const [commanded, running] = [await add(name), await add(uniqueName(), orders)];
  await own.pool.pause();
  await (await open(memory)).send(topic('rhea-jms.control'), { command: 'pause', pool: name });
  await expect.poll(() => commanded.state).toBe('paused');
  await whileAway(proxy, own, () => fill(memory, orders, 1));
  await expect.poll(() => running.stats().acknowledged).toBe(1);
  expect([own.pool.state, commanded.state]).toEqual(['paused', 'paused']);
});

test.runIf(classic)('an operator who may not store a pause is told what is missing, and still pauses', async () => {
  const vhost = await newVhost({ permissions: ['^(?!rhea-jms\\.paused)', '.*', '.*'] });
  const { pool, errors } = await startPool(vhost.limited, classic.queue(), { name: 'billing', remoteControl: true });
  const admin = await createAdmin(await connect(vhost.limited));
  const refusal = await admin.pause('billing', { replicas: 1 }).catch((error) => error);
  expect(refusal).toBeInstanceOf(SecurityError);
  expect(refusal.message).toContain('needs configure for the queue "rhea-jms.paused.billing"');
  expect(pool.state).toBe('paused');
  expect(await admin.resume('billing', { replicas: 1 })).toMatchObject([{ state: 'running' }]);
  expect(errors).toEqual([]);
});

test("a pause's queue has a stored name", () => {
  expect(pauseMarkerOf('billing.v2')).toBe('rhea-jms.paused.billing.v2');
  expect(pauseMarkerOf('a b')).toBe('rhea-jms.paused.c8687a08aa5d6ed2044328fa6a697ab8e96dc34291e8c2034ae8c38e6fcc6d65');
});
