import { IllegalStateError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  artemisTarget,
  asRestricted,
  bodiesUpToMarker,
  classics,
  memory,
  newTopic,
  next,
  open,
  present,
  proxyTo,
  range,
  statsOf,
  uniqueName,
} from '../../../src/kit';

const artemisWithoutManage = artemisTarget && asRestricted(artemisTarget);
const brokers = present(memory, ...classics, artemisTarget, artemisWithoutManage);
const durableKinds = ['createDurableConsumer', 'createSharedDurableConsumer'];
const selector = "(kind = 'a' OR kind IS NULL)";

describe.each(brokers)('$name', (target) => {
  describe.each(durableKinds)('%s, on an idle subscription with a backlog,', (create) => {
    async function withBacklog() {
      const [news, session] = [newTopic(), await open(target, { clientId: uniqueName() })];
      await (await session[create](news, 'audit', { selector })).close();
      await session.send(news, 'backlog');
      return { news, session };
    }

    test('is refused any other definition, and told both and the way out', async () => {
      const { news, session } = await withBacklog();
      const other = newTopic();
      const changes = [
        [other, { selector }, other.name],
        [news, { selector: "(kind = 'A' OR kind IS NULL)" }, "kind = 'A'"],
        [news, {}, 'no selector'],
        ...(create === 'createDurableConsumer' ? [[news, { selector, noLocal: true }, 'and noLocal']] : []),
      ];
      for (const [destination, options, asked] of changes) {
        const refusal = await session[create](destination, 'audit', options).catch((error) => error);
        expect(refusal).toBeInstanceOf(IllegalStateError);
        for (const part of [news.name, selector, asked, 'unsubscribe("audit")'])
          expect(refusal.message).toContain(part);
      }
      const consumer = await session[create](news, 'audit', { selector });
      expect(await next(consumer)).toMatchObject({ body: 'backlog', deliveryCount: 1 });
    });

    test('opens it with a selector that differs in spacing and keyword case', async () => {
      const { news, session } = await withBacklog();
      const consumer = await session[create](news, 'audit', { selector: "( kind='a'  or\nkind is null)" });
      await session.send(news, 'unwanted', { properties: { kind: 'b' } });
      expect(await bodiesUpToMarker(session, news, consumer)).toEqual(['backlog']);
    });
  });

  test('a subscription with noLocal is reopened with its backlog', async () => {
    const [news, own, other] = [newTopic(), await open(target, { clientId: uniqueName() }), await open(target)];
    await (await own.createDurableConsumer(news, 'audit', { selector: 'a IS NULL', noLocal: true })).close();
    await other.send(news, 'backlog');
    await expect(own.createDurableConsumer(news, 'audit', { selector: 'a IS NULL' })).rejects.toThrow('and noLocal');
    const consumer = await own.createDurableConsumer(news, 'audit', { selector: 'a is null', noLocal: true });
    expect(await bodiesUpToMarker(other, news, consumer)).toEqual(['backlog']);
  });

  test.each(['createSharedConsumer', 'createSharedDurableConsumer'])(
    '%s joins consumers that space the selector otherwise',
    async (create) => {
      const [news, name] = [newTopic(), uniqueName()];
      const [here, there] = [await open(target, { prefetch: 0 }), await open(target, { prefetch: 0 })];
      await here[create](news, name, { selector });
      for (const session of [here, there]) {
        await here.send(news, 'shared');
        const joiner = await session[create](news, name, { selector: "(kind='a' or kind is null)" });
        expect((await next(joiner)).body).toBe('shared');
      }
    },
  );

  test("an old version that reconnects does not delete its successor's subscription", async () => {
    const [news, name, proxy] = [newTopic(), uniqueName(), await proxyTo(target)];
    const [old, successor] = [
      await open({ url: target.url.replace(`:${target.port}`, `:${proxy.port}`) }),
      await open(target),
    ];
    const refusal = (await old.createSharedDurableConsumer(news, name, { selector })).receive().catch((error) => error);
    proxy.refuse();
    proxy.cut();
    await expect.poll(() => successor.createSharedDurableConsumer(news, name).then((it) => it.close())).toBeUndefined();
    await successor.send(news, 'backlog');
    proxy.heal();
    expect(await refusal).toBeInstanceOf(IllegalStateError);
    expect((await next(await successor.createSharedDurableConsumer(news, name))).body).toBe('backlog');
  });
});

describe.each(present(memory, artemisTarget, artemisWithoutManage))('$name', (target) => {
  test("an old version that resumes does not delete its successor's subscription", async () => {
    const [news, name] = [newTopic(), uniqueName()];
    const [old, successor] = [await open(target, { detachAfterMs: 0 }), await open(target)];
    const refusal = (await old.createSharedDurableConsumer(news, name, { selector })).receive().catch((error) => error);
    await old.stop();
    expect(statsOf(old.connection).link).toBe('detached');
    await (await successor.createSharedDurableConsumer(news, name)).close();
    await successor.send(news, 'backlog');
    await old.start();
    expect((await refusal).message).toContain('while this consumer was away');
    expect((await next(await successor.createSharedDurableConsumer(news, name))).body).toBe('backlog');
  });

  test('replicas that start together all replace an empty subscription, and are all refused one message', async () => {
    const [news, name] = [newTopic(), uniqueName()];
    const replicas = await Promise.all(range(3).map(() => open(target, { prefetch: 0 })));
    const openAll = (options) => replicas.map((each) => each.createSharedDurableConsumer(news, name, options));
    await (await replicas[0].createSharedDurableConsumer(news, name)).close();
    for (const consumer of await Promise.all(openAll({ selector }))) await consumer.close();
    await replicas[0].send(news, 'backlog');
    const outcomes = await Promise.allSettled(openAll({}));
    expect(outcomes.map(({ reason }) => reason?.constructor)).toEqual(replicas.map(() => IllegalStateError));
    expect((await next(await replicas[0].createSharedDurableConsumer(news, name, { selector }))).body).toBe('backlog');
  });
});

describe.each(present(memory, artemisTarget))('$name', (target) => {
  test('a delayed message counts as a backlog', async () => {
    const [news, name, session] = [newTopic(), uniqueName(), await open(target)];
    await (await session.createSharedDurableConsumer(news, name)).close();
    await session.send(news, 'later', { deliveryDelayMs: 3_600_000 });
    await expect(session.createSharedDurableConsumer(news, name, { selector })).rejects.toThrow('messages waiting');
  });
});
