import rhea from 'rhea';
import { ConfigurationError, InvalidDestinationError, InvalidSelectorError, queue, stream, topic } from 'rhea-jms';
import { createAdmin } from 'rhea-jms/admin';
import { describe, expect, test } from 'vitest';
import {
  accounts,
  activemqTarget,
  artemis,
  artemisTarget,
  backlog,
  classic,
  connect,
  connectPlain,
  eachBroker,
  fill,
  memory,
  newVhost,
  next,
  numbersOf,
  open,
  quorum,
  quorums,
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
    if (target !== activemqTarget) expect(await admin.info(dead)).toEqual({ depth: 300, waiting: 0, consumers: 0 });
    expect(numbersOf(await remainder(target, dead, 300))).toEqual(range(300));
  });

  test('purge deletes what is selected, or all that waits', async () => {
    const { admin, dead, numbersIn } = await withDeadLetters(target, 8);
    expect(await admin.purge(dead, { selector: "deadLetterError = 'timeout'", max: 3 })).toBe(3);
    expect(await numbersIn(dead)).toEqual([0, 2, 4, 6, 7]);
    const consumer = await (await open(target, { acknowledge: 'client' })).createConsumer(dead, { prefetch: 0 });
    await next(consumer);
    expect(await admin.info(dead)).toEqual({ depth: 4, waiting: 0, consumers: 1 });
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

describe.each(quorums)('$name, which counts each look', (target) => {
  test.for([0, 3, -1])('keeps its messages, their order and their story under a limit of %i', async (limit) => {
    const declared = queue(uniqueName(), { declare: { type: 'quorum', arguments: { 'x-delivery-limit': limit } } });
    const { admin, dead, orders, numbersIn } = await withDeadLetters(target, 8, declared);
    for (const max of [2, 8, 1, 5, 3]) expect(numbersOf(await admin.peek(dead, { max }))).toEqual(range(max));
    expect(await admin.replay(dead, { selector: 'n = 3' })).toBe(1);
    expect(await admin.purge(dead, { selector: 'n = 5' })).toBe(1);
    expect((await admin.peek(dead))[0]).toMatchObject({ deadLetter: { source: orders, attempts: 3, time: DIED_AT } });
    expect([await numbersIn(orders), await numbersIn(dead)]).toEqual([[3], [0, 1, 2, 4, 6, 7]]);
  });

  test('keeps a message that is too large for the look, and its place', async () => {
    const orders = queue(uniqueName(), { declare: { type: 'quorum', arguments: { 'x-delivery-limit': 3 } } });
    const session = await open(target);
    for (const n of range(5)) await session.send(orders, Buffer.alloc(n === 2 ? 50_000 : 1), { properties: { n } });
    const admin = await createAdmin(await connect(target, { maxMessageBytes: 20_000 }));
    const looks = [() => admin.peek(orders), () => admin.purge(orders, { selector: 'n = 9' })];
    for (const look of [...looks, ...looks, ...looks])
      await expect(look()).rejects.toMatchObject({ code: 'MESSAGE_TOO_LARGE' });
    const left = await (await createAdmin(await connect(target))).peek(orders);
    expect(left.map(({ properties }) => properties.n)).toEqual(range(5));
  });

  test('a connection that closes while messages are copied loses none, and does not blame the queue', async () => {
    const { admin, dead, numbersIn } = await withDeadLetters(target, 100, target.queue());
    await admin.peek(dead);
    const connection = await connect(target);
    const visit = ({ properties }) => void (properties.n === 50 && connection.close());
    const error = await (await createAdmin(connection)).peekEach(dead, visit).catch((thrown) => thrown);
    expect(error.message).toMatch(/^The (connection|session) (is|was) closed/);
    await connection.close();
    // The depth leaves out what the broker has yet to take back from the connection.
    await expect.poll(async () => (await admin.info(dead)).depth).toBe(100);
    expect((await numbersIn(dead)).toSorted((a, b) => a - b)).toEqual(range(100));
  });
});

describe.runIf(quorum)('a RabbitMQ quorum queue', () => {
  test('loses nothing to a limit that only a policy sets, with partitions or to a user who may only read', async () => {
    const vhost = await newVhost({ policy: { 'delivery-limit': 3 }, permissions: ['', '', '.*'] });
    const admin = await createAdmin(await connect(vhost));
    const [plain, ledger] = [quorum.queue(), quorum.queue('ledger', { partitions: 2 })];
    for (const each of [plain, ledger]) {
      await fill(vhost, each, 6, { optionsOf: (n) => ({ messageId: `ID:${n}`, groupId: 'one' }) });
      const named = queue(each.name);
      for (const _ of range(5)) {
        expect(numbersOf(await admin.peek(named, { max: 4 }))).toEqual(range(4));
        expect(await admin.replay(named, { selector: 'n > 9' })).toBe(0);
        expect(await admin.purge(named, { id: 'ID:9' })).toBe(0);
      }
    }
    const reader = await createAdmin(await connect(vhost.limited));
    for (const _ of range(5)) await expect(reader.peek(queue(plain.name))).rejects.toThrow('permission to write');
    for (const { name } of [plain, ledger]) expect(numbersOf(await admin.peek(queue(name)))).toEqual(range(6));
  });

  test('that is full loses nothing either', async () => {
    const full = { 'x-delivery-limit': 2, 'x-max-length': 4, 'x-overflow': 'reject-publish' };
    const declared = queue(uniqueName(), { declare: { type: 'quorum', arguments: full } });
    const { dead, numbersIn } = await withDeadLetters(quorum, 5, declared);
    for (const _ of range(6)) expect(await numbersIn(dead)).toEqual(range(5));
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

describe.runIf(artemisTarget)('Artemis', () => {
  const asRestricted = () => connect({ url: `amqp://127.0.0.1:${artemisTarget.port}` }, accounts.restricted);

  test.for(['may', 'may not'])('a mistyped name is refused to one who %s manage, and not made', async (may) => {
    const { dead, orders, connection, numbersIn } = await withDeadLetters(artemisTarget, 2);
    const admin = await createAdmin(may === 'may' ? connection : await asRestricted());
    const typo = queue(uniqueName());
    for (const call of [() => admin.peek(typo), () => admin.purge(typo), () => admin.replay(dead, { to: typo })])
      await expect(call()).rejects.toThrow(`There is no queue "${typo.name}".`);
    await expect(admin.purge(queue(`${uniqueName()}::${dead.name}`))).rejects.toThrow(InvalidDestinationError);
    expect(await artemis.admin.hasQueue(typo.name)).toBe(false);
    expect([await numbersIn(dead), await numbersIn(orders)]).toEqual([[0, 1], []]);
  });

  test('a queue that is paused, or whose group another consumer owns, says why it gives nothing', async () => {
    const { admin, dead, orders, numbersIn } = await withDeadLetters(artemisTarget, 2);
    await artemis.admin.manage(`queue.${dead.name}`, 'pause');
    await expect(admin.replay(dead)).rejects.toThrow('is paused on the broker');
    await expect((await createAdmin(await asRestricted())).purge(dead, { max: 1 })).rejects.toThrow('paused');
    expect(await numbersIn(dead)).toEqual([0, 1]);
    await fill(artemisTarget, orders, 2, { optionsOf: () => ({ groupId: 'one' }) });
    await next(await (await open(artemisTarget)).createConsumer(orders, { prefetch: 0 }));
    await expect(admin.purge(orders, { max: 1 })).rejects.toThrow('does not hand over');
  });

  test('a search by id costs the other messages no attempt', async () => {
    const { admin, dead } = await withDeadLetters(artemisTarget, 2);
    for (const _ of range(3)) expect(await admin.purge(dead, { id: 'ID:none' })).toBe(0);
    expect((await remainder(artemisTarget, dead, 2)).map((message) => message.deliveryCount)).toEqual([1, 1]);
  });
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
