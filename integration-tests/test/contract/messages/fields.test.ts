import { ConfigurationError, UnsupportedFeatureError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import { artemisTarget, bodiesIn, eachBroker, next, open, present, takeBodies, withActiveMq } from '../../../src/kit';

describe.each(withActiveMq(eachBroker))('$name', (target) => {
  test.each([
    ['json', [{ id: 7 }, 'text', 5, null]],
    ['text', ['é', '']],
    ['bytes', [Buffer.of(0xff, 0)]],
  ] as const)("a body comes back as it was sent in the format '%s'", async (format, bodies) => {
    const [orders, session] = [target.queue('format', { format }), await open(target)];
    for (const body of bodies) await session.send(orders, body);
    expect(await takeBodies(await session.createConsumer(orders), bodies.length)).toEqual(bodies);
  });

  test('a send with no producer carries a Date', async () => {
    const [orders, session, properties] = [target.queue(), await open(target), { time: new Date(5) }];
    await session.send(orders, 'a', { properties });
    expect((await next(await session.createConsumer(orders))).properties).toEqual(properties);
  });
});

describe.each(eachBroker)('$name', (target) => {
  async function echo(body, options?) {
    const [orders, session] = [target.queue(), await open(target)];
    await session.send(orders, body, options);
    return next(await session.createConsumer(orders));
  }

  test('annotations, the content encoding, the user id and a Date are carried', async () => {
    const given = { contentEncoding: 'br', userId: 'test', annotations: { 'x-note': 1 } };
    const properties = { time: new Date(5), raw: Buffer.of(1) };
    const message = await echo(Buffer.of(1), { ...given, properties });
    expect(message).toMatchObject(given);
    expect(message.properties).toEqual(properties);
    expect((await echo('again', { annotations: message.annotations })).annotation('x-note')).toBe(1);
    for (const annotations of [{ note: 1 }, { 'x-opt-jms-dest': 1 }])
      await expect(echo('a', { annotations })).rejects.toThrow(ConfigurationError);
  });

  test("a header's name as a property sets the header, or is refused with the option's name", async () => {
    const properties = { JMSXGroupID: 'g', JMSXGroupSeq: 2, JMSType: 't', JMSCorrelationID: 'c', JMSPriority: 7 };
    const headers = { groupId: 'g', groupSequence: 2, type: 't', correlationId: 'c', priority: 7 };
    expect(await echo('a', { properties })).toMatchObject(headers);
    await expect(echo('a', { properties, groupId: 'h' })).rejects.toThrow('"groupId"');
    await expect(echo('a', { properties: { JMSXGroupID: 1 } })).rejects.toThrow('"groupId"');
    await expect(echo('a', { properties: { JMSReplyTo: 'q' } })).rejects.toThrow('"replyTo"');
    await expect(echo('a', { properties: { JMSTimestamp: 1 } })).rejects.toThrow('another name');
  });

  test('JSON.stringify shows maps and large numbers', async () => {
    const body = new Map<string, unknown>([
      ['lines', [new Map([[1, 'a']])]],
      ['total', Number.NaN],
    ]);
    const logged = JSON.parse(JSON.stringify(await echo(body, { properties: { id: 2n ** 60n } })));
    expect(logged).toMatchObject({
      body: { lines: [[[1, 'a']]], total: 'NaN' },
      properties: { id: String(2n ** 60n) },
    });
  });
});

describe.each(eachBroker.filter(({ family }) => family !== 'artemis'))('$name', (target) => {
  test('deduplicationId is refused', async () => {
    const send = (await open(target)).send(target.queue(), 1, { deduplicationId: 'a' });
    await expect(send).rejects.toThrow(UnsupportedFeatureError);
  });
});

describe.each(present(artemisTarget))('$name', (target) => {
  test('the ids that it keeps for an OpenWire sender can be read, and stay out of a forward', async () => {
    const [orders, session] = [target.queue(), await open(target)];
    const consumer = await session.createConsumer(orders);
    await session.send(orders, 'a', { properties: { __HDR_COMMAND_ID: 5, own: 1 } });
    const message = await next(consumer);
    await session.send(orders, message);
    const { properties } = await next(consumer);
    expect([message.properties.__HDR_COMMAND_ID, properties.__HDR_COMMAND_ID, properties.own]).toEqual([
      5,
      undefined,
      1,
    ]);
  });

  test('a second message with one deduplicationId is dropped', async () => {
    const [orders, session] = [target.queue(), await open(target)];
    for (const [body, deduplicationId] of ['aa', 'ba', 'cc']) await session.send(orders, body, { deduplicationId });
    expect(await bodiesIn(target, orders)).toEqual(['a', 'c']);
  });

  test('under duplicateDetection, a message that is sent again on purpose arrives', async () => {
    const [orders, session] = [target.queue(), await open(target, { duplicateDetection: true })];
    const consumer = await session.createConsumer(orders);
    await session.send(orders, 'a');
    const message = await next(consumer);
    await session.send(orders, message, { keepHeaders: true });
    await session.send(orders, message, { messageId: message.messageId });
    await session.send(orders, message.body, { properties: message.properties });
    expect(await takeBodies(consumer, 3)).toEqual(['a', 'a', 'a']);
  });
});
