import { queue } from 'rhea-jms';
import { createAdmin } from 'rhea-jms/admin';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import {
  classics,
  connect,
  errorsOf,
  fail,
  fill,
  labelledJson,
  memory,
  open,
  quickly,
  quorums,
  range,
  sendForeign,
  sorted,
} from '../../../src/kit';
import { arrivalsIn, depthOf, forAnHour, leftBy, newQueue } from './queues';
import { brokers, everyReader, listener, pairs, pool, read } from './readers';

const schema = z.object({ n: z.number() });
const checked = ({ name }) => queue(name, { schema });
const twoAttempts = { redelivery: { ...quickly, maxAttempts: 2 } };

describe.each(pairs(everyReader))('%s', (_, target, reader) => {
  test('a message that cannot be decoded goes to <queue>.dead at once, as it came', async () => {
    const source = await newQueue(target);
    await sendForeign(target, source.name, [labelledJson('{"n":'), labelledJson('{"n":1}')]);
    const worker = await read(target, reader, source, { redelivery: forAnHour });
    expect(await arrivalsIn(target, `${source.name}.dead`, 1)).toMatchObject([
      { body: Buffer.from('{"n":'), deadLetter: { reason: 'unreadable' } },
    ]);
    await worker.untilHandled(1);
    expect(await leftBy(worker, target, source)).toEqual([]);
    expect([worker.begun, worker.reported('MESSAGE_FORMAT').length]).toEqual([[1], 1]);
  });

  test('one that fails its schema is never seen, and ends in <queue>.dead', async () => {
    const source = await newQueue(target);
    await sendForeign(target, source.name, [labelledJson('{"n":"0"}'), labelledJson('{"n":1}')]);
    const worker = await read(target, reader, checked(source), twoAttempts);
    expect(await arrivalsIn(target, `${source.name}.dead`, 1)).toMatchObject([{ body: { n: '0' } }]);
    await worker.untilHandled(1);
    expect(await leftBy(worker, target, source)).toEqual([]);
    expect(worker.begun).toEqual([1]);
    expect(worker.reported('SCHEMA_MISMATCH')).not.toEqual([]);
  });
});

test('a message that cannot be decoded is reported once, and not again when it is given up', async () => {
  const source = await newQueue(memory);
  await sendForeign(memory, source.name, [labelledJson('{"n":')]);
  const worker = await read(memory, pool, source);
  await worker.untilStats({ deadLettered: 1 });
  await worker.connection.close();
  expect(worker.errors).toMatchObject([{ code: 'MESSAGE_FORMAT', destination: { name: source.name } }]);
});

describe('a message over maxMessageBytes is reported once and stays on the broker, while others flow', () => {
  async function passesOver(target, reader, options) {
    const source = await newQueue(target);
    const sender = await open(target);
    await sender.send(source, { n: -1, padding: 'x'.repeat(5000) });
    const worker = await read(target, reader, source, { ...options, factory: { maxMessageBytes: 2000 } });
    // One at a time, so that a message which kept going back would have its turn more often than a broker allows.
    for (const n of range(25)) {
      await sender.send(source, { n });
      await expect.poll(() => worker.handled, { interval: 2 }).toContain(n);
    }
    expect(await leftBy(worker, target, source)).toEqual([-1]);
    expect(worker.errors.map(({ code }) => code)).toEqual(['MESSAGE_TOO_LARGE']);
  }

  test.for(pairs(everyReader))('%s', ([, target, reader]) => passesOver(target, reader, {}));

  test.for(brokers)('in a pool with one lane and a deadLetter: $name', async (target) => {
    await passesOver(target, pool, { maxSession: 1, deadLetter: await newQueue(target), ...twoAttempts });
  });
});

describe.each(pairs([pool, listener], [...classics, ...quorums]))('through a wait queue: %s', (_, target, reader) => {
  async function afterWaiting(text) {
    const [source, deadLetter] = [await newQueue(target), await newQueue(target)];
    const waiting = await newQueue(target, 0, {
      arguments: { 'x-message-ttl': 1, 'x-dead-letter-exchange': '', 'x-dead-letter-routing-key': source.name },
    });
    await sendForeign(target, waiting.name, [labelledJson(text)]);
    return { source, deadLetter };
  }

  test.for([
    ['a body that fails the schema', '{"n":"0"}', checked, { n: '0' }],
    ['broken JSON, for a schema,', '{"n":', checked, Buffer.from('{"n":')],
    ['broken JSON, with no schema,', '{"n":', (source) => source, Buffer.from('{"n":')],
  ])('%s does not reach the listener', async ([, text, typed, body]) => {
    const { source, deadLetter } = await afterWaiting(text);
    const worker = await read(target, reader, typed(source), { deadLetter, ...twoAttempts });
    await expect.poll(() => worker.begun.length + worker.stats().deadLettered).toBe(1);
    expect(worker.begun).toEqual([]);
    expect(await arrivalsIn(target, deadLetter.name, 1)).toMatchObject([{ body }]);
  });

  test('a message that only waited is no dead letter', async () => {
    const { source } = await afterWaiting('{"n":0}');
    const records = [];
    await read(target, reader, checked(source), {}, (_n, { message }) => records.push(message.deadLetter));
    await expect.poll(() => records).toEqual([undefined]);
  });
});

test.for(brokers)("a destination's schema applies to a real dead letter too: $name", async (target) => {
  const [source, deadLetter] = [await newQueue(target), await newQueue(target)];
  await sendForeign(target, source.name, [labelledJson('{"n":"0"}')]);
  await read(target, pool, source, { deadLetter, redelivery: { maxAttempts: 1 } }, fail);
  await expect.poll(() => depthOf(target, deadLetter.name)).toBe(1);
  await fill(target, deadLetter, 1, { from: 1 });
  const worker = await read(target, listener, checked(deadLetter), { redelivery: forAnHour });
  await expect.poll(() => worker.handled).toContain(1);
  expect(worker.begun).toEqual([1]);
  expect(worker.reported('SCHEMA_MISMATCH')).toHaveLength(1);
});

describe.each(brokers)('a message from admin.peek() on $name', (target) => {
  test.for(['acknowledge', 'release', 'retry', 'reject'])('refuses %s(), and stays where it is', async (verb) => {
    const [source, connection] = [await newQueue(target, 2), await connect(target)];
    const [message] = await (await createAdmin(connection)).peek(source);
    await expect(async () => message[verb]()).rejects.toMatchObject({ code: 'ILLEGAL_STATE' });
    expect(sorted(await leftBy({ connection }, target, source))).toEqual([0, 1]);
  });

  test('reports a release() that is not awaited, and throws nothing', async () => {
    const [source, connection] = [await newQueue(target, 1), await connect(target)];
    const errors = errorsOf(connection);
    const [message] = await (await createAdmin(connection)).peek(source);
    void message.release();
    await expect.poll(() => errors).toMatchObject([{ code: 'ILLEGAL_STATE' }]);
  });
});
