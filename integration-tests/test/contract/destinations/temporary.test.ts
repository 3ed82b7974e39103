import { IllegalStateError, InvalidDestinationError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import { artemis, classics, eachBroker, memory, next, open, present, withActiveMq } from '../../../src/kit';

describe.each(withActiveMq(eachBroker))('$name', (target) => {
  describe.each(['createTemporaryQueue', 'createTemporaryTopic'] as const)('%s', (create) => {
    const kind = create === 'createTemporaryQueue' ? 'queue' : 'topic';

    test('each has a name of its own, and outlives its session', async () => {
      const context = await open(target);
      const session = await context.connection.createSession();
      const [first, second] = await Promise.all([session[create](), session[create]()]);
      expect(first).toMatchObject({ kind, temporary: true });
      expect(first.name).not.toBe(second.name);
      await session.close();
      for (const body of ['one consumer', 'and the next']) {
        await using consumer = await context.createConsumer(first);
        await context.send(second, 'elsewhere');
        await context.send(first, body);
        expect((await next(consumer)).body).toBe(body);
      }
    });

    test('any connection may send to it, and only its own may consume', async () => {
      const [requests, owner, other] = [target.queue(), await open(target), await open(target)];
      const temporary = await owner[create]();
      const replies = await owner.createConsumer(temporary);
      await owner.send(requests, 'question', { replyTo: temporary });
      const { replyTo = requests } = await next(await other.createConsumer(requests));
      expect(replyTo).toEqual({ kind, name: temporary.name, temporary: true });
      await expect(other.createConsumer(replyTo)).rejects.toThrow(InvalidDestinationError);
      await other.send(replyTo, 'anonymous');
      await (await other.createProducer(replyTo)).send('bound');
      for (const body of ['anonymous', 'bound'])
        expect(await next(replies)).toMatchObject({ body, destination: replyTo });
    });

    test('delete fails while it has a consumer, and a send after delete fails', async () => {
      const session = await open(target);
      const temporary = await session[create]();
      const [producer, consumer] = [await session.createProducer(temporary), await session.createConsumer(temporary)];
      await expect(temporary.delete()).rejects.toThrow(IllegalStateError);
      await consumer.close();
      await temporary.delete();
      await temporary.delete();
      await expect(producer.send('late')).rejects.toThrow(InvalidDestinationError);
      await expect(session.send(temporary, 'late')).rejects.toThrow(InvalidDestinationError);
      await expect(session.createProducer(temporary)).rejects.toThrow(InvalidDestinationError);
      await expect(session.createConsumer(temporary)).rejects.toThrow(InvalidDestinationError);
    });
  });
});

describe.each(present(memory, ...classics))('$name', (target) => {
  test.each(['delete', 'its connection'])('a temporary queue ends with %s, also for others', async (end) => {
    const [owner, other] = [await open(target), await open(target)];
    const temporary = await owner.createTemporaryQueue();
    const named = { ...temporary };
    await other.send(named, 'in time');
    await (end === 'delete' ? temporary.delete() : owner.close());
    const code = target.family === 'rabbitmq' ? 'SEND_RELEASED' : 'INVALID_DESTINATION';
    await expect.poll(() => other.send(named, 'late').catch((error) => error.code)).toBe(code);
    await expect(other.createProducer(named)).rejects.toThrow(InvalidDestinationError);
  });
});

describe.each(artemis ? [artemis] : [])('Artemis', (broker) => {
  test.each(['delete', 'its connection'])('temporary destinations end with %s', async (end) => {
    const owner = await open(broker);
    const made = [await owner.createTemporaryQueue(), await owner.createTemporaryTopic()];
    const existing = async () => {
      const addresses = (await broker.admin.manage('broker', 'getAddressNames')) as string[];
      return made.filter(({ name }) => addresses.includes(name));
    };
    expect(await existing()).toEqual(made);
    await (end === 'delete' ? Promise.all(made.map((temporary) => temporary.delete())) : owner.close());
    await expect.poll(existing).toEqual([]);
  });
});
