import { queue, RejectError, topic } from 'rhea-jms';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  accounts,
  artemisTarget,
  backlogWithDeadLetters,
  classic,
  classics,
  deadLetterQueueOf,
  fail,
  fill,
  memory,
  newTopic,
  numbersOf,
  present,
  quickly,
  quorums,
  range,
  sorted,
  uniqueName,
  urlFor,
} from '../../../src/kit';
import { arrivalsIn, contentsOf, depthOf, leftBy, newQueue, untilAccountedFor } from './queues';
import { brokers, callbacks, decliners, everyReader, listener, pairs, pool, read } from './readers';

function refuse(): never {
  throw new RejectError('no such customer');
}

const twoAttempts = { redelivery: { ...quickly, maxAttempts: 2 } };
const naming = (name) => ({ message: expect.stringContaining(name) });

describe.each([
  ['throws RejectError', callbacks, {}, refuse, { reason: 'rejected', error: 'no such customer' }],
  ['calls reject()', decliners, {}, (message) => message.reject('no'), { reason: 'rejected', error: 'no' }],
  ['spends maxAttempts', everyReader, twoAttempts, fail, { reason: 'attempts', attempts: 2 }],
  ['spends delaysMs', everyReader, { redelivery: { delaysMs: [1] } }, fail, { reason: 'attempts', attempts: 2 }],
])('with no deadLetter, a reader that %s', (_, readers, options, giveUp, story) => {
  test.for(pairs(readers))('leaves the message in <queue>.dead, and says so once: %s', async ([, target, reader]) => {
    const source = await newQueue(target, 1);
    const dead = `${source.name}.dead`;
    const worker = await read(target, reader, source, options, (_n, { message }) => giveUp(message));
    expect(await arrivalsIn(target, dead, 1)).toMatchObject([
      { body: { n: 0 }, deadLetter: { ...story, source: { name: source.name } } },
    ]);
    await worker.untilStats({ deadLettered: 1, rejected: 1, unacknowledged: 0 });
    expect(await leftBy(worker, target, source)).toEqual([]);
    expect(worker.reported('ATTEMPTS_EXHAUSTED')).toMatchObject([naming(dead)]);
  });
});

describe.each(pairs([pool, listener]))('with no deadLetter: %s', (_, target, reader) => {
  test.for([
    ['rejected', {}, refuse],
    ['out of attempts', twoAttempts, fail],
  ])('20 messages that are all %s are all in <queue>.dead', async ([, options, giveUp]) => {
    const source = await newQueue(target, 20);
    await read(target, reader, source, options, giveUp);
    expect(sorted(numbersOf(await arrivalsIn(target, `${source.name}.dead`, 20)))).toEqual(range(20));
  });

  test('a message that always fails gets 20 attempts, whatever the broker allows', async () => {
    const source = await newQueue(target, 1);
    const worker = await read(target, reader, source, {}, fail);
    const [letter] = await arrivalsIn(target, `${source.name}.dead`, 1);
    expect([worker.runsOf(0), letter.deadLetter.attempts]).toEqual([20, 20]);
  });

  test('a message that fails 19 times is handled, and no <queue>.dead is made', async () => {
    const source = await newQueue(target, 1);
    const worker = await read(target, reader, source, {}, (_n, { run }) => run < 20 && fail());
    await worker.untilHandled(1);
    expect(await leftBy(worker, target, source)).toEqual([]);
    expect(await depthOf(target, `${source.name}.dead`)).toBeUndefined();
  });

  test("a subscription's message goes to <subscription>.dead, and its other subscribers see nothing of it", async () => {
    const [news, name] = [newTopic('no-dlq'), uniqueName('billing')];
    const bystander = await read(target, reader, news);
    const worker = await read(target, reader, news, { subscription: { name, durable: true } }, refuse);
    await fill(target, news, 1);
    const [letter] = await arrivalsIn(target, `${name}.dead`, 1);
    expect(letter).toMatchObject({ body: { n: 0 }, deadLetter: { source: { kind: 'topic', name: news.name } } });
    await worker.connection.close();
    expect(worker.reported('ATTEMPTS_EXHAUSTED')).toMatchObject([naming(`${name}.dead`)]);
    await fill(target, news, 1, { from: 1 });
    await bystander.untilHandled(2);
    expect(bystander.begun).toEqual([0, 1]);
  });

  test('a subscription that ends with its consumer gets no dead-letter queue', async () => {
    const news = newTopic('no-dlq');
    const worker = await read(target, reader, news, {}, refuse);
    await fill(target, news, 1);
    await worker.untilStats({ rejected: 1, deadLettered: 0, unacknowledged: 0 });
    expect(await depthOf(target, `${news.name}.dead`)).toBeUndefined();
  });
});

test.for(present(memory, artemisTarget))(
  'a route that the client cannot see gets the original: $name',
  async (target) => {
    const source = await newQueue(target, 1, { prefix: 'test' });
    await read(target, pool, source, {}, refuse);
    await expect.poll(() => depthOf(target, deadLetterQueueOf(source.name))).toBe(1);
    expect(numbersOf(await arrivalsIn(target, `${source.name}.dead`, 1))).toEqual([0]);
  },
);

describe.each([...classics, ...quorums])('a queue with its own dead-letter exchange: $name', (target) => {
  /** Its reader does not declare it, and so has to ask the broker. The exchange routes by the key that was sent with. */
  async function routedByKey() {
    const key = uniqueName('order');
    const source = await newQueue(target, 0, {
      arguments: { 'x-dead-letter-exchange': 'amq.direct' },
      bindings: [{ exchange: 'amq.topic', key }],
    });
    const parked = await newQueue(target, 0, { bindings: [{ exchange: 'amq.direct', key }] });
    await fill(target, topic(key), 1);
    return { source: queue(source.name), parked };
  }

  test.for([
    ['a rejected message', {}, refuse],
    ['one that is out of attempts', twoAttempts, fail],
  ])('gets %s, and no copy is made', async ([, options, giveUp]) => {
    const { source, parked } = await routedByKey();
    const worker = await read(target, pool, source, options, giveUp);
    expect(numbersOf(await arrivalsIn(target, parked.name, 1))).toEqual([0]);
    await worker.untilStats({ rejected: 1, deadLettered: 0 });
    expect(await depthOf(target, `${source.name}.dead`)).toBeUndefined();
  });

  test('does not lose a retry by delaysMs, which no longer has its routing key', async () => {
    const { source, parked } = await routedByKey();
    await read(target, pool, source, { redelivery: { delaysMs: [1] } }, fail);
    await untilAccountedFor(target, 1, () => [], parked.name, `${source.name}.dead`);
  });
});

describe("deadLetter: 'broker'", () => {
  async function leavesItToTheBroker(target, reader, limited, giveUp) {
    const { source, dead } = await backlogWithDeadLetters(target, 1, limited);
    const worker = await read(target, reader, source, { deadLetter: 'broker' }, giveUp);
    await expect.poll(() => depthOf(target, dead)).toBe(1);
    expect(worker.stats()).toMatchObject({ deadLettered: 0 });
    expect(await leftBy(worker, target, source)).toEqual([]);
    expect(await depthOf(target, `${source.name}.dead`)).toBeUndefined();
    return worker;
  }

  test.for(pairs(everyReader, present(...quorums, artemisTarget)))(
    'gives each failure back, and the broker counts to its own limit: %s',
    async ([, target, reader]) => {
      const counts = new Set();
      await leavesItToTheBroker(target, reader, true, (_n, { message }) => counts.add(message.deliveryCount) && fail());
      expect([...counts]).toEqual([1, 2, 3]);
    },
  );

  test.for(pairs([pool, listener]))('rejects at a RejectError, with no copy: %s', async ([, target, reader]) => {
    expect((await leavesItToTheBroker(target, reader, false, refuse)).begun).toEqual([0]);
  });

  test.for(brokers)('makes no <queue>.dead though the broker has no route: $name', async (target) => {
    const source = await newQueue(target, 1);
    const worker = await read(target, pool, source, { deadLetter: 'broker' }, refuse);
    await worker.untilStats({ rejected: 1, deadLettered: 0 });
    expect(await depthOf(target, `${source.name}.dead`)).toBeUndefined();
  });
});

describe.each(present(classic, artemisTarget))('a user who may not make the dead-letter queue: $name', (target) => {
  test.for([pool, listener])('keeps the message, and is told the way out: $name', async (reader) => {
    // The user may read this subscription, and is refused on the queue that is named after it.
    const subscription = { name: uniqueName('forbidden'), durable: true };
    const [news, dead] = [newTopic('no-dlq'), `${subscription.name}.dead`];
    const restricted = { url: urlFor({ host: '127.0.0.1', port: target.port }, accounts.restricted) };
    const worker = await read(restricted, reader, news, { subscription }, (n) => n === 0 && refuse());
    await fill(target, news, 1);
    await expect.poll(() => worker.reported('COPY_FAILED')).toMatchObject([naming(dead)]);
    expect(worker.reported('COPY_FAILED')).toMatchObject([naming('deadLetter')]);
    expect(worker.connection.health().reasons).toContainEqual(expect.stringContaining('deadLetter'));

    await fill(target, news, 3, { from: 1 });
    await worker.untilHandled(3);
    expect(worker.stats()).toMatchObject({ deadLettered: 0, rejected: 0 });
    expect([worker.runsOf(0), worker.reported('COPY_FAILED').length]).toEqual([1, 1]);
    await worker.connection.close();
    expect(await contentsOf(target, dead)).toEqual([]);

    const deadLetter = target.queue();
    onTestFinished(() => target.admin.deleteQueue(deadLetter.name));
    const corrected = await read(restricted, reader, news, { subscription, deadLetter }, refuse);
    expect(numbersOf(await arrivalsIn(target, deadLetter.name, 1))).toEqual([0]);
    expect(corrected.connection.health().reasons).toEqual([]);
  });
});
