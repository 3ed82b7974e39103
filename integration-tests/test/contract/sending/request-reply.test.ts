import {
  ConfigurationError,
  ConnectionError,
  IllegalStateError,
  InvalidDestinationError,
  TimeoutError,
} from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import { eachBroker, fullJmsBrokers, newTopic, next, open, proxyTo, range, take } from '../../../src/kit';

describe.each(eachBroker)('$name', (target) => {
  async function setUp(options = {}) {
    const [service, server] = [target.queue(), await open(target)];
    const requests = await server.createConsumer<number>(service as never);
    const client = await open(target, options);
    const serve = () => requests.setMessageListener((request) => server.reply(request, request.body * 2));
    return { service, server, requests, client, serve, requestor: await client.createRequestor(service) };
  }

  test('thousands of requests are in flight at once, on a connection that was never started', async () => {
    const { requestor, serve, client } = await setUp();
    serve();
    const replies = await Promise.all(
      range(2200).map((n) => requestor.request(n, { persistent: false, timeoutMs: 55_000 })),
    );
    expect(replies.map(({ body }) => body)).toEqual(range(2200).map((n) => n * 2));
    expect(client.connection.state).toBe('stopped');
  });

  test('replies find their requests in any order, by correlation id or message id', async () => {
    const { requestor, requests, server } = await setUp();
    const replies = Promise.all(['a', 'b'].map((body) => requestor.request(body, { properties: { body } })));
    const [first, second] = await take(requests, 2);
    expect(first?.properties).toEqual({ body: 'a' });
    await server.reply(second as never, 'B', { type: 'answer' });
    await server.send(first?.replyTo as never, 'A', { correlationId: first?.messageId });
    expect(await replies).toMatchObject([{ body: 'A' }, { body: 'B', type: 'answer' }]);
  });

  test("a request times out or is aborted, and its late reply is not taken for another's", async () => {
    const { requestor, requests, server, serve } = await setUp();
    const abort = new AbortController();
    const aborted = requestor.request(1, { signal: abort.signal });
    const late = await next(requests);
    abort.abort();
    await expect(aborted).rejects.toMatchObject({ code: 'ABORTED' });
    await expect(requestor.request(2, { signal: abort.signal })).rejects.toMatchObject({ code: 'ABORTED' });
    await expect(requestor.request(3, { timeoutMs: 50 })).rejects.toThrow(TimeoutError);
    const waiting = requestor.request(4);
    await server.reply(late, 'late');
    serve();
    expect((await waiting).body).toBe(8);
  });

  test('a request lives as long as its caller waits, unless it has a lifetime of its own', async () => {
    const { requestor, requests, server } = await setUp();
    const given = [{}, { timeoutMs: 50_000 }, { timeToLiveMs: 90_000 }, { timeToLiveMs: 0 }, { timeoutMs: Infinity }];
    const replies = Promise.all(given.map((options) => requestor.request(0, options)));
    const taken = await take(requests, given.length);
    const lifetimes = taken.map(
      ({ expiration, timestamp }) => expiration && Math.ceil((expiration - timestamp) / 10_000),
    );
    expect(lifetimes).toEqual([3, 5, 9, 0, 0]);
    for (const request of taken) await server.reply(request, 'done');
    await replies;
  });

  test('a request that has timed out is not handled later', async () => {
    const { client, server } = await setUp();
    const service = target.queue();
    const requestor = await client.createRequestor(service);
    await expect(requestor.request('late', { timeoutMs: 100 })).rejects.toThrow(TimeoutError);
    const timedOutAt = Date.now();
    await client.send(service, 'next');
    // The broker counts the lifetime from its own receipt.
    await expect.poll(Date.now).toBeGreaterThan(timedOutAt + 100);
    expect((await next(await server.createConsumer(service))).body).toBe('next');
  });

  test('a request can be delayed', async () => {
    const { requestor, serve } = await setUp();
    serve();
    expect((await requestor.request(2, { deliveryDelayMs: 1 })).body).toBe(4);
  });

  test('a listener can make a request on its own session, also while the connection stops', async () => {
    const { requestor, requests, server, client } = await setUp();
    const [jobs, answers] = [target.queue(), [] as unknown[]];
    (await client.createConsumer(jobs)).setMessageListener(async (job) =>
      answers.push((await requestor.request(job)).body),
    );
    await client.send(jobs, 21);
    const request = await next(requests);
    const stopping = client.stop();
    await server.reply(request, request.body * 2);
    await stopping;
    expect(answers).toEqual([42]);
  });

  test.each(['requestor', 'client'] as const)(
    'closing the %s rejects waiting requests, and a reply then fails nobody',
    async (closed) => {
      const parts = await setUp();
      const waiting = parts.requestor.request(1).catch((error) => error);
      const request = await next(parts.requests);
      await parts[closed].close();
      expect(await waiting).toBeInstanceOf(IllegalStateError);
      await expect(parts.requestor.request(2)).rejects.toThrow(IllegalStateError);
      // Artemis makes the queue anew, and so takes the reply.
      const result = target.family === 'artemis' ? expect.objectContaining({ destination: request.replyTo }) : null;
      await expect.poll(() => parts.server.reply(request, 'too late')).toEqual(result);
    },
  );

  test('a lost connection fails the requests that are out, and one made meanwhile is answered', async () => {
    const proxy = await proxyTo(target);
    const { requestor, requests, serve } = await setUp({ url: proxy.url });
    const lost = requestor.request(1);
    await next(requests);
    proxy.refuse();
    proxy.cut();
    await expect(lost).rejects.toThrow(ConnectionError);
    const offline = requestor.request(2);
    serve();
    proxy.heal();
    expect([(await offline).body, (await requestor.request(3)).body]).toEqual([4, 6]);
  });

  test('a reply with no correlation id is named in the timeout, and correlate: false takes it', async () => {
    const { requestor, requests, server, client, service } = await setUp();
    requests.setMessageListener(({ replyTo, body }) => server.send(replyTo as never, body));
    await expect
      .poll(() => requestor.request(1, { timeoutMs: 300 }).catch(({ message }) => message))
      .toMatch(/no correlation id.*correlate: false/);
    const apart = await client.createRequestor(service, { correlate: false });
    const replies = await Promise.all(range(40).map((n) => apart.request(n)));
    expect(replies.map(({ body }) => body)).toEqual(range(40));
  });

  test('with correlate: false, a lost connection and a close fail the requests that are out', async () => {
    const proxy = await proxyTo(target);
    const { requests, client, service } = await setUp({ url: proxy.url });
    const apart = await client.createRequestor(service, { correlate: false });
    const lost = apart.request(1);
    await next(requests);
    proxy.cut();
    await expect(lost).rejects.toThrow(ConnectionError);
    const closed = Promise.allSettled(range(40).map((n) => apart.request(n)));
    await next(requests);
    await apart.close();
    expect(await closed).toEqual(range(40).map(() => ({ status: 'rejected', reason: expect.any(IllegalStateError) })));
  });

  test('a request to a topic gets the first reply', async () => {
    const [service, session] = [newTopic(), await open(target)];
    for (const name of ['a', 'b'])
      (await session.createConsumer(service)).setMessageListener((request) => session.reply(request, name));
    expect(['a', 'b']).toContain((await (await session.createRequestor(service)).request('who')).body);
  });

  test("the ids are the requestor's, and a message with no replyTo cannot be answered", async () => {
    const { requestor, requests, server, service } = await setUp();
    await expect(requestor.request(1, { correlationId: 'c' } as never)).rejects.toThrow(ConfigurationError);
    await server.send(service, 1);
    await expect(server.reply(await next(requests), 2)).rejects.toThrow(InvalidDestinationError);
  });
});

describe.each(fullJmsBrokers)('$name', (target) => {
  test("a request is outside its session's transaction, and a reply is inside its own", async () => {
    const service = target.queue();
    const [client, server] = [
      await open(target, { acknowledge: 'transacted' }),
      await open(target, { acknowledge: 'transacted' }),
    ];
    (await server.createConsumer(service)).setMessageListener(async (request) => {
      await server.reply(request, request.deliveryCount);
      await (request.redelivered ? server.commit() : server.rollback());
    });
    expect((await (await client.createRequestor(service)).request('a')).body).toBe(2);
  });
});
