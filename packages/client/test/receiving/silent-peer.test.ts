import { TimeoutError } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import { failure } from '../failover/watched';
import { consuming } from './scripted';

const impatient = { drainTimeoutMs: 100, closeTimeoutMs: 300 };

test('with prefetch 0, a timed receive and its drain give one credit in all', async () => {
  const { consumer, link, flows, roundTrip } = await consuming({ prefetch: 0 });
  expect(await consumer.receive({ timeoutMs: 20 })).toBeNull();
  await roundTrip();
  expect([flows(), link.credit]).toEqual([['grant 1', 'drain 1'], 0]);
});

test('a message that comes between the timeout and the answer to the drain is returned', async () => {
  const { peer, consumer, deliver } = await consuming({ prefetch: 0 });
  peer.on('flow', ({ frame }) => frame.drain && deliver('late'));
  expect((await consumer.receive({ timeoutMs: 1 }))?.body).toBe('late');
});

test('with prefetch 0, a message that comes for an aborted receive goes back', async () => {
  const { peer, consumer, deliver } = await consuming({ prefetch: 0 });
  peer.on('flow', ({ frame }) => frame.drain && deliver('late'));
  expect(await failure(consumer.receive({ signal: AbortSignal.timeout(1) }))).toMatchObject({ code: 'ABORTED' });
  expect(await peer.received.waitFor('disposition')).toMatchObject({ state: { type: 'released' } });
});

describe('a drain that is not answered', () => {
  test.each([100, 0])('fails a receive, and a late answer disturbs no other, with prefetch %i', async (prefetch) => {
    const { peer, client, consumer, deliver, credited, link, roundTrip } = await consuming({
      ...impatient,
      prefetch,
    });
    const off = peer.on('flow', () => {});
    await expect(consumer.receive({ timeoutMs: 1 })).rejects.toThrow(TimeoutError);
    await roundTrip();
    off();
    link.answerDrain();
    const next = consumer.receive();
    await credited();
    deliver('next');
    expect([(await next)?.body, client.exceptions]).toEqual(['next', []]);
  });

  test.each(['stop', 'pause'])('fails %s with TimeoutError, and nothing is delivered', async (way) => {
    const { peer, client, connection, consumer, deliver, stats } = await consuming({ ...impatient, prefetch: 100 });
    const bodies = [];
    consumer.setMessageListener(({ body }) => void bodies.push(body));
    const answerLate = peer.withhold('flow');
    const hold = () => (way === 'stop' ? connection.stop() : consumer.pause());
    const failing = failure(hold());
    deliver('a');
    expect(await failing).toMatchObject({ name: 'TimeoutError', message: expect.stringContaining('"orders"') });
    deliver('b');
    await expect.poll(() => stats().buffered).toBe(2);
    await expect(hold()).rejects.toThrow(TimeoutError);

    answerLate();
    await expect.poll(stats).toMatchObject({ credit: 0, buffered: 0, released: 2 });
    await hold();
    expect([bodies, client.exceptions]).toEqual([[], []]);
  });

  test.each(['consumer', 'session', 'connection'])('does not keep the %s from closing', async (closed) => {
    const opened = await consuming(impatient);
    opened.peer.withhold('flow');
    await opened[closed].close();
    expect([opened.connection.stats().consumers, opened.client.exceptions]).toEqual([[], []]);
  });
});

describe('close ends, and drops the socket', () => {
  test.each(['flow', 'detach', 'end', 'close'])('if the peer does not answer its %s', async (type) => {
    const { peer, client, connection } = await consuming({ closeTimeoutMs: 200 });
    peer.withhold(type);
    await connection.close();
    await peer.connections[0].closed;
    expect([client.exceptions, peer.connections.length]).toEqual([[], 1]);
  });

  test.each(['flow', 'detach', 'end', 'close'])('if the peer drops the socket at its %s', async (type) => {
    const { peer, client, connection } = await consuming({ closeTimeoutMs: 600_000 });
    peer.on(type, (exchange) => exchange.connection.destroy());
    await connection.close();
    expect([client.exceptions, peer.connections.length]).toEqual([[], 1]);
  });
});
