import { startTestBroker } from 'rhea-jms/testing';
import { describe, expect, test } from 'vitest';
import { connect, eachBroker, errorsOf, memory, startPool } from '../../src/kit';

const well = { live: true, ready: true, reasons: [] };
const saying = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

describe.each(eachBroker)('$name', (target) => {
  test('a pool that the broker closes ends liveness, until another takes its place', async () => {
    const orders = target.queue();
    const { connection } = await startPool(target, orders);
    expect(connection.health()).toEqual(well);
    await target.admin.deleteQueue(orders.name);
    const reasons = saying(/^The pool of queue ".+" has been closed\. .+/);
    await expect.poll(() => connection.health()).toEqual({ live: false, ready: true, reasons });
    await connection.createListenerPool(orders, { onMessage() {} });
    expect(connection.health()).toEqual(well);
  });
});

test('a listener that the broker closes ends liveness, until the application closes it too', async () => {
  const [orders, connection] = [memory.queue(), await connect(memory)];
  errorsOf(connection);
  await connection.start();
  const consumer = await (await connection.createSession()).createConsumer(orders);
  consumer.setMessageListener(() => {});
  await memory.admin.deleteQueue(orders.name);
  await expect.poll(() => connection.health().live).toBe(false);
  await consumer.close();
  expect(connection.health()).toEqual(well);
});

test('a stop and a pause of either kind show only in the reasons', async () => {
  const orders = memory.queue();
  const fail = () => Promise.reject(new Error('no database'));
  const { connection, pool } = await startPool(memory, orders, { maxSequentialMessageFailure: 2, start: false }, fail);
  await pool.pause();
  expect(connection.health()).toEqual({ ...well, reasons: saying(/connection is stopped/, /pool .+ is paused/) });
  await Promise.all([connection.start(), pool.resume()]);
  expect(connection.health()).toEqual(well);
  await (await connection.createSession()).send(orders, { n: 1 });
  await expect.poll(() => connection.health()).toEqual({ ...well, reasons: saying(/paused itself after 2 failures/) });
});

test('an interrupted connection is live and not ready, and so is a closed one', async () => {
  const seen = [];
  await using other = await startTestBroker();
  const dropped = await connect(other);
  for (const event of ['interrupted', 'restored']) dropped.on(event, () => seen.push(dropped.health()));
  other.dropConnections();
  await expect.poll(() => seen).toEqual([{ live: true, ready: false, reasons: saying(/interrupted\. .+/) }, well]);
  await dropped.close();
  expect(dropped.health()).toEqual({ live: true, ready: false, reasons: saying(/has been closed/) });
});

test('a connection that has given up is not live', async () => {
  await using broker = await startTestBroker();
  const connection = await connect(broker, { reconnect: false });
  errorsOf(connection);
  broker.dropConnections();
  await expect.poll(() => connection.health()).toEqual({ live: false, ready: false, reasons: saying(/given up\. .+/) });
});

test("a session's checks give reasons until it closes, and one that throws does not fail the probe", async () => {
  const connection = await connect(memory);
  const session = await connection.createSession();
  for (const check of [() => 'The cache is cold.', () => undefined, () => JSON.parse('{')])
    session.addHealthCheck(check);
  expect(connection.health()).toEqual({
    ...well,
    reasons: saying(/^The cache is cold\.$/, /^A health check failed\./),
  });
  await session.close();
  expect(connection.health()).toEqual(well);
});
