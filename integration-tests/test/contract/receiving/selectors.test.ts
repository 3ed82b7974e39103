import { InvalidSelectorError, selector, UnsupportedFeatureError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  bodiesIn,
  bodiesUpToMarker,
  classics,
  eachBroker,
  emptyOut,
  fullJmsBrokers,
  newTopic,
  next,
  open,
  quorums,
  range,
  takeBodies,
  uniqueName,
} from '../../../src/kit';

describe.each(eachBroker)('$name', (target) => {
  /** Publishes each message's index, and gives those that the selector lets through. */
  async function selected(text: string | null, messages: object[]) {
    const [news, session] = [newTopic(), await open(target)];
    const consumer = await session.createConsumer(news, { selector: text?.trim() ? `(${text}) OR last = TRUE` : text });
    for (const [at, options] of messages.entries()) await session.send(news, at, options);
    await session.send(news, 'last', { properties: { last: true }, priority: 0 });
    const bodies: unknown[] = [];
    for (let { body } = await next(consumer); body !== 'last'; { body } = await next(consumer)) bodies.push(body);
    return bodies;
  }
  const withProperties = (...all: object[]) => all.map((properties) => ({ properties }));

  test('a subscriber gets only what matches, by property or by header', async () => {
    expect(await selected("colour = 'red'", withProperties({ colour: 'blue' }, { colour: 'red' }))).toEqual([1]);
    const headers = [
      { type: 'order' },
      {},
      { correlationId: 'c' },
      { groupId: 'g' },
      { persistent: false },
      { priority: 2 },
    ];
    const text =
      "JMSType = 'order' OR JMSCorrelationID = 'c' OR JMSXGroupID = 'g' OR JMSDeliveryMode = 'NON_PERSISTENT' OR JMSPriority = 2";
    expect(await selected(text, headers)).toEqual([0, 2, 3, 4, 5]);
  });

  test('the headers of time and the message id can be selected, and a text that names one stays text', async () => {
    const messages = [{ timeToLiveMs: 3_600_000 }, { messageId: 'ID:own' }, { type: 'JMSPriority' }, {}];
    const text = `JMSTimestamp > 0 AND ("JMSExpiration" > 0 OR JMSMessageID = 'ID:own' OR JMSType = 'JMSPriority')`;
    expect(await selected(text, messages)).toEqual([0, 1, 2]);
  });

  test('noLocal holds for each side of an OR', async () => {
    const [news, own, other] = [newTopic(), await open(target), await open(target)];
    const consumer = await own.createConsumer(news, { selector: 'a = 1 OR a IS NULL', noLocal: true });
    for (const properties of [{ a: 1 }, {}]) await own.send(news, 'own', { properties });
    expect(await bodiesUpToMarker(other, news, consumer)).toEqual([]);
  });

  test('a numeric selector matches numbers of every size', async () => {
    const messages = withProperties({ n: 200 }, { n: -5 }, { n: 2 ** 31 }, { n: 1.5 }, { n: '200' }, { n: 3 });
    expect(await selected('n = 200 OR n < 2 OR n > 2147483647', messages)).toEqual([0, 1, 2, 3]);
  });

  test("the selector tag keeps a user's text as text", async () => {
    const name = "x' OR 'a' = 'a";
    expect(await selected(selector`name = ${name}`, withProperties({ name: 'x' }, { name }))).toEqual([1]);
    expect(await selected(selector`code LIKE '${'5_'}%'`, withProperties({ code: '55a' }, { code: '5_a' }))).toEqual([
      1,
    ]);
  });

  test('messages that do not match hold nothing up, however many', async () => {
    const [news, session] = [newTopic(), await open(target, { prefetch: 5 })];
    const consumer = await session.createSharedConsumer(news, uniqueName(), { selector: 'n >= 498' });
    await Promise.all(range(500).map((n) => session.send(news, n, { properties: { n } })));
    expect(await takeBodies(consumer, 2)).toEqual([498, 499]);
  });

  test.each([null, '', ' \n'])('the selector %j is none', async (text) => {
    expect(await selected(text, [{}])).toEqual([0]);
    await (await open(target)).createConsumer(target.queue(), { selector: text });
  });

  test('a malformed selector fails the creation, with its position', async () => {
    const session = await open(target);
    for (const source of [target.queue(), newTopic()]) {
      const error = await session.createConsumer(source, { selector: "region != 'EU'" }).catch((thrown) => thrown);
      expect(error).toBeInstanceOf(InvalidSelectorError);
      expect(error.message).toContain('position 8');
    }
  });

  test('a comparison with a missing property does not match, negated or not', async () => {
    const messages = withProperties({}, { region: 'US' });
    expect(await selected("region <> 'EU'", messages)).toEqual([1]);
    expect(await selected("NOT (region = 'EU')", messages)).toEqual([1]);
    expect(await selected('region IS NULL', messages)).toEqual([0]);
  });
});

describe.each(fullJmsBrokers)('$name', (target) => {
  test('on a queue, what does not match stays for others', async () => {
    const [orders, session] = [target.queue(), await open(target)];
    for (const colour of ['blue', 'red']) await session.send(orders, colour, { properties: { colour } });
    expect((await next(await session.createConsumer(orders, { selector: "colour = 'red'" }))).body).toBe('red');
    expect(await bodiesIn(target, orders)).toEqual(['blue']);
  });
});

describe.each(fullJmsBrokers.filter(({ family }) => family === 'artemis'))('$name', (target) => {
  test.each([
    ['JMSPriority > 3', false, 'AMQPriority > 3'],
    ["JMSType = 'low' OR a IS NULL", true, "(JMSType = 'low' OR a IS NULL)"],
  ])(
    'a named subscription refuses %j, which it would misread, and says what to write',
    async (text, noLocal, advised) => {
      const [news, session] = [newTopic(), await open(target, { clientId: uniqueName() })];
      const create = (selector: string) => session.createDurableConsumer(news, 'name', { selector, noLocal });
      await expect(create(text)).rejects.toThrow(UnsupportedFeatureError);
      await expect(create(text)).rejects.toThrow(advised);
      const consumer = await create(advised);
      await session.send(news, 'own and low', { priority: 0, type: 'low' });
      expect(await bodiesUpToMarker(await open(target), news, consumer)).toEqual([]);
    },
  );

  test('a selector that only the broker refuses is an InvalidSelectorError too', async () => {
    const session = await open(target);
    await expect(session.createConsumer(target.queue(), { selector: 'n = 5f' })).rejects.toThrow(InvalidSelectorError);
  });
});

describe.each([...classics, ...quorums])('$name', (target) => {
  test('a selector on a queue is refused before any message is touched', async () => {
    const [orders, session] = [target.queue(), await open(target)];
    await session.send(orders, 'blue', { properties: { colour: 'blue' } });
    await expect(session.createConsumer(orders, { selector: "colour = 'red'" })).rejects.toThrow(
      UnsupportedFeatureError,
    );
    expect(await emptyOut(target, orders)).toMatchObject([{ body: 'blue', redelivered: false }]);
  });
});
