import { describe, expect, test } from 'vitest';
import {
  artemisTarget,
  bounce,
  failure,
  fill,
  memory,
  present,
  proxyTo,
  takeDown,
  watchConnection,
} from '../../src/kit';

describe.each(present(memory, artemisTarget))('$name', (target) => {
  async function transacted(options?) {
    const proxy = await proxyTo(target);
    const client = await watchConnection(proxy.url, options);
    const session = await client.connection.createSession({ acknowledge: 'transacted' });
    const [input, output] = [target.queue(), target.queue()];
    const [consumer, producer] = [await session.createConsumer(input), await session.createProducer(output)];
    await client.connection.start();
    return { proxy, client, session, input, output, consumer, producer };
  }

  /** The bodies in the queue, up to a last one that is committed now. */
  async function committedTo({ session, producer, output }) {
    await producer.send('last');
    await session.commit();
    const reader = await session.createConsumer(output);
    const bodies = [];
    for (let message = await reader.receive(); message.body !== 'last'; message = await reader.receive()) {
      bodies.push(message.body);
    }
    return bodies;
  }

  test('a transaction that sent before the cut cannot commit, and its later work does not leak', async () => {
    const parts = await transacted();
    const { proxy, client, session, producer } = parts;
    await producer.send('before');
    await bounce(proxy, client);
    expect(await failure(producer.send('after'))).toMatchObject({ name: 'TransactionRolledBackError' });
    expect(await failure(session.commit())).toMatchObject({ name: 'TransactionRolledBackError' });
    expect(await committedTo(parts)).toEqual([]);
  });

  test('nor can one that received before the cut, and the message comes again', async () => {
    const parts = await transacted();
    const { proxy, client, session, producer, consumer, input } = parts;
    await fill(target, input, 1);
    await consumer.receive();
    await bounce(proxy, client);
    const work = producer.send('after').then(() => session.commit());
    expect(await failure(work)).toMatchObject({ name: 'TransactionRolledBackError' });
    await session.rollback();
    expect((await consumer.receive()).body).toEqual({ n: 0 });
    expect(await committedTo(parts)).toEqual([]);
  });

  test('one that was empty at the cut commits', async () => {
    const parts = await transacted();
    await bounce(parts.proxy, parts.client);
    await parts.session.commit();
    await bounce(parts.proxy, parts.client);
    await parts.producer.send('after');
    await parts.session.commit();
    expect(await committedTo(parts)).toEqual(['after']);
  });

  test.for([
    ['toClient', ['maybe']],
    ['toBroker', []],
  ])('a commit that is cut off %s is in doubt, and is not repeated', async ([direction, stored]) => {
    const parts = await transacted();
    const { proxy, client, session, producer } = parts;
    await producer.send('maybe');
    void proxy.cutAfter(4, direction);
    expect(await failure(session.commit())).toMatchObject({ name: 'TransactionInDoubtError', retryable: false });
    await client.restored();
    expect(await committedTo(parts)).toEqual(stored);
  });

  test('rollback and close need no broker, and a commit fails without one', async () => {
    const long = 600_000;
    const parts = await transacted({ closeTimeoutMs: long, sendTimeoutMs: long, connectTimeoutMs: long });
    const { proxy, client, session, producer, consumer, input } = parts;
    const other = await client.connection.createSession({ acknowledge: 'transacted' });
    await other.send(parts.output, 'other');
    await fill(target, input, 1);
    await consumer.receive();
    await producer.send('before');
    await takeDown(proxy, client);
    await session.rollback();
    expect(await failure(other.commit())).toMatchObject({ name: 'TransactionRolledBackError' });
    await session.close();
    await client.connection.close();
    await expect.poll(() => target.admin.depth(input.name)).toBe(1);
    expect(await target.admin.depth(parts.output.name)).toBe(0);
  });
});
