import rhea from 'rhea';
import { ConfigurationError, InvalidDestinationError, InvalidSelectorError, queue, stream, topic } from 'rhea-jms';
import { createAdmin } from 'rhea-jms/admin';
import { describe, expect, test } from 'vitest';
import {
  accounts,
  activemqTarget,
  artemisTarget,
  backlog,
  classic,
  connect,
  connectPlain,
  eachBroker,
  fill,
  memory,
  next,
  numbersOf,
  open,
  quorum,
  range,
  remainder,
  sendPlain,
  targets,
  terminus,
  uniqueName,
} from '../../src/kit';
import { DIED_AT, withDeadLetters } from './dead-letters';

describe.each(targets)('$name', (target) => {
  test('peek leaves the queue as it was, however far each look goes', async () => {
    const { admin, dead, orders } = await withDeadLetters(target, 300);
    for (const max of [200, 3, 1]) expect(numbersOf(await admin.peek(dead, { max }))).toEqual(range(max));
    const odd = await admin.peek(dead, { selector: "deadLetterError = 'timeout' AND n > 100", max: 2 });
    expect(numbersOf(odd)).toEqual([101, 103]);
    const deadLetter = { reason: 'attempts', error: 'timeout', source: orders, attempts: 3, time: DIED_AT };
    expect(odd[0]).toMatchObject({ deadLetter, deliveryCount: 1, destination: dead });
    expect(await admin.peek(orders)).toEqual([]);
    expect(await admin.info(dead)).toEqual({ depth: 300, consumers: 0 });
    expect(numbersOf(await remainder(target, dead, 300))).toEqual(range(300));
  });

  test('purge deletes what is selected, or all that waits', async () => {
    const { admin, dead, numbersIn } = await withDeadLetters(target, 8);
    expect(await admin.purge(dead, { selector: "deadLetterError = 'timeout'", max: 3 })).toBe(3);
    expect(await numbersIn(dead)).toEqual([0, 2, 4, 6, 7]);
    const consumer = await (await open(target, { acknowledge: 'client' })).createConsumer(dead, { prefetch: 0 });
    await next(consumer);
    expect(await admin.info(dead)).toEqual({ depth: 4, consumers: 1 });
    expect(await admin.purge(dead)).toBe(4);
    expect((await admin.info(dead)).depth).toBe(0);
  });
});

describe.each(eachBroker)('$name', (target) => {
  test('peek shows a message that no consumer can read, and replay moves it', async () => {
    const { admin, dead, orders } = await withDeadLetters(target, 0);
    const plain = await connectPlain({ host: '127.0.0.1', port: target.port });
    const body = rhea.message.data_section(Buffer.from('{"a": NaN}'));
    const unreadable = { body, content_type: 'application/json', application_properties: { n: 1 } };
    await sendPlain(plain, terminus({ kind: target.family }, dead.name), [unreadable, 'fine']);
    expect(await admin.replay(dead, { selector: 'n = 1', to: orders })).toBe(1);
    expect(await admin.peek(orders)).toMatchObject([{ body: Buffer.from('{"a": NaN}'), properties: { n: 1 } }]);
  });

  test('a missing queue is named, and not made', async () => {
    const [admin, missing] = [await createAdmin(await connect(target)), target.queue()];
    for (const call of ['peek', 'replay', 'purge', 'info']) {
      const error = await admin[call](missing).catch((thrown) => thrown);
      expect(error).toBeInstanceOf(InvalidDestinationError);
      expect(error.message).toBe(`There is no queue "${missing.name}".`);
    }
  });
});

describe.runIf(quorum)('a quorum queue that counts each look', () => {
  const refusal = /would spend the last attempts .+ delivery limit of \d+/;
  const limitedTo = (limit) =>
    queue(uniqueName(), { declare: { type: 'quorum', arguments: { 'x-delivery-limit': limit } } });

  test('is refused at no cost once half of its attempts are gone', async () => {
    const { admin, dead, numbersIn } = await withDeadLetters(quorum, 3);
    for (const _ of range(10)) expect(await numbersIn(dead)).toEqual([0, 1, 2]);
    for (const _ of range(15)) await expect(admin.peek(dead)).rejects.toThrow(refusal);
    const left = await remainder(quorum, dead, 3);
    expect(left.map((message) => [message.body.n, message.annotation('x-delivery-count')])).toEqual(
      range(3).map((n) => [n, 10]),
    );
  });

  test('loses nothing to operators who each have to find that out, or who keep selecting', async () => {
    const { admin, connection, dead } = await withDeadLetters(quorum, 1, limitedTo(11));
    const look = async () => (await createAdmin(connection)).peek(dead).catch((error) => error.message);
    const looks = [];
    for (const _ of range(13)) looks.push(await look());
    expect(looks.slice(1, 11)).toEqual(range(10).map(() => expect.stringMatching(refusal)));
    for (const _ of range(13)) expect(await admin.replay(dead, { selector: 'n > 0' })).toBe(0);
    expect(numbersOf(await remainder(quorum, dead, 1))).toEqual([0]);
  });

  test('is not touched if its limit is low, and has no such trouble with none', async () => {
    const low = await withDeadLetters(quorum, 1, limitedTo(3));
    await expect(low.admin.peek(low.dead)).rejects.toThrow(refusal);
    expect((await remainder(quorum, low.dead, 1))[0].redelivered).toBe(false);
    const unlimited = await withDeadLetters(quorum, 1, limitedTo(-1));
    for (const _ of range(22)) expect(await unlimited.numbersIn(unlimited.dead)).toEqual([0]);
  });

  test('does not count the returns that a dead letter had in its source', async () => {
    const [dead, session] = [quorum.queue(), await open(quorum, { acknowledge: 'individual' })];
    const { admin, numbersIn } = await withDeadLetters(quorum, 0, dead);
    const toDead = { 'x-dead-letter-exchange': '', 'x-dead-letter-routing-key': dead.name, 'x-delivery-limit': 12 };
    const source = await backlog(quorum, 1, queue(uniqueName(), { declare: { type: 'quorum', arguments: toDead } }));
    for (const _ of range(13)) {
      await using _consumer = await session.createConsumer(source, { deadLetter: 'broker', prefetch: 1 });
      await expect.poll(() => session.connection.stats().consumers[0].buffered).toBe(1);
    }
    await expect.poll(async () => (await admin.info(dead)).depth).toBe(1);
    expect(await numbersIn(dead)).toEqual([0]);
  });
});

test.runIf(classic)('RabbitMQ: a stream, and a queue that has its single active consumer, are refused', async () => {
  const [admin, session] = [await createAdmin(await connect(classic)), await open(classic)];
  const log = stream(uniqueName(), { declare: true });
  const single = queue(uniqueName(), { declare: { arguments: { 'x-single-active-consumer': true } } });
  await fill(classic, log, 1);
  await session.createConsumer(single);
  await expect(admin.peek(queue(log.name))).rejects.toThrow('is a stream');
  await expect(admin.peek(single)).rejects.toThrow('single active consumer');
});

test.runIf(artemisTarget)('Artemis: one who may not manage the broker is told so, and can still replay', async () => {
  const { dead, orders, numbersIn } = await withDeadLetters(artemisTarget, 3);
  const admin = await createAdmin(
    await connect({ url: `amqp://127.0.0.1:${artemisTarget.port}` }, accounts.restricted),
  );
  await expect(admin.info(dead)).rejects.toMatchObject({
    code: 'SECURITY',
    message: expect.stringContaining('manage permission'),
  });
  expect([await admin.replay(dead, { max: 2 }), await admin.purge(dead)]).toEqual([2, 1]);
  expect(await numbersIn(orders)).toEqual([0, 1]);
});

test.runIf(activemqTarget)('ActiveMQ Classic has all but info', async () => {
  const [admin, orders] = [await createAdmin(await connect(activemqTarget)), await backlog(activemqTarget, 3)];
  await expect(admin.info(orders)).rejects.toMatchObject({ code: 'UNSUPPORTED_FEATURE' });
  expect(numbersOf(await admin.peek(orders))).toEqual([0, 1, 2]);
  expect(await admin.purge(orders)).toBe(3);
});

test('what cannot be meant is refused by name', async () => {
  const { admin, dead } = await withDeadLetters(memory, 1);
  await expect(createAdmin(await open(memory))).rejects.toThrow('context.connection');
  await expect(admin.peek(dead, { limit: 1 })).rejects.toThrow(ConfigurationError);
  await expect(admin.peek(dead.name)).rejects.toThrow('Use queue(name)');
  await expect(admin.purge(topic('news'))).rejects.toThrow('Only a queue');
  await expect(admin.purge(dead, { selector: 'n >' })).rejects.toThrow(InvalidSelectorError);
  await expect(admin.replay(dead, { to: topic('news') })).rejects.toThrow('no subscriber');
  await expect(admin.replay(dead, { signal: AbortSignal.abort() })).rejects.toMatchObject({ code: 'ABORTED' });
  const small = await createAdmin(await connect(memory, { maxMessageBytes: 250 }));
  await expect(small.replay(dead)).rejects.toMatchObject({ code: 'MESSAGE_TOO_LARGE' });
  expect((await admin.info(dead)).depth).toBe(1);
});
