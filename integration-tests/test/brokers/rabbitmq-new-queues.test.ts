import { queue } from 'rhea-jms';
import { beforeEach, describe, expect, test } from 'vitest';
import { NewQueues } from '../../../packages/client/src/brokers/rabbitmq/new-queues';
import {
  classic,
  newTopic,
  newVhost,
  next,
  open,
  proxyTo,
  quorum,
  rabbitmq,
  takeBodies,
  uniqueName,
} from '../../src/kit';

/** Says which of the two ended first. */
const firstOf = (named: Record<string, Promise<unknown>>) =>
  Promise.race(Object.entries(named).map(([name, promise]) => promise.then(() => name)));

describe.runIf(rabbitmq)('a quorum queue that RabbitMQ has yet to save', () => {
  beforeEach(() => {
    const { unsavedMs } = NewQueues;
    NewQueues.unsavedMs = 1500;
    return () => Object.assign(NewQueues, { unsavedMs });
  });

  test('holds back the confirms of its messages, and neither its consumers nor other queues', async () => {
    const [fresh, other, session] = [quorum.queue(), classic.queue(), await open(rabbitmq)];
    const consumer = await session.createConsumer(fresh);
    const confirmed = session.send(fresh, 'first');
    const delivered = next(consumer).then(() => session.send(other, 'elsewhere'));
    expect(await firstOf({ confirmed, delivered })).toBe('delivered');
    await confirmed;
    expect(await firstOf({ saved: session.send(fresh, 'second'), unsaved: session.send(quorum.queue(), 'a') })).toBe(
      'saved',
    );
  });

  test('gets its messages again if the connection is lost meanwhile', async () => {
    const [fresh, proxy] = [quorum.queue(), await proxyTo(rabbitmq)];
    const producer = await (await open(proxy)).createProducer(fresh);
    const confirmed = producer.send('first');
    await expect.poll(() => proxy.toClient.ofType('disposition').length).toBe(1);
    proxy.cut();
    await confirmed;
    expect(await takeBodies(await (await open(rabbitmq)).createConsumer(fresh), 2)).toEqual(['first', 'first']);
  });

  test("is also one of the virtual host's default type, a subscription's, or a dead-letter queue", async () => {
    const vhost = await newVhost({ defaultQueueType: 'quorum' });
    const [session, reader] = [await open(vhost), await open(vhost)];
    const withDeadLetters = queue(uniqueName(), { declare: { deadLetterQueue: uniqueName() } });
    const [plain, news, dead] = [
      queue(uniqueName(), { declare: true }),
      newTopic(),
      withDeadLetters.declare.deadLetterQueue,
    ];
    await vhost.admin.createQueue(withDeadLetters.name, {
      'x-dead-letter-exchange': '',
      'x-dead-letter-routing-key': dead,
    });
    const waits = {
      send: session.send(plain, 'a'),
      subscription: session.createSharedDurableConsumer(news, 'audit'),
      deadLetters: session.createConsumer(withDeadLetters),
    };
    async function allInUse() {
      for (const name of [plain.name, 'rhea-jms.durable::audit', dead])
        await expect.poll(() => vhost.admin.hasQueue(name)).toBe(true);
      await next(await reader.createConsumer(queue(plain.name)));
    }
    expect(await firstOf({ ...waits, inUse: allInUse() })).toBe('inUse');
    await Promise.all(Object.values(waits));
  });

  test('fails no send whose timeout is shorter than the wait', async () => {
    const session = await open(rabbitmq, { sendTimeoutMs: 1000 });
    await expect((await session.createProducer(quorum.queue())).send('a')).resolves.toHaveProperty('messageId');
  });
});
