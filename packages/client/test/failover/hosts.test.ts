import { queue } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import { jitteredDelay } from '../../src/failover/back-off';
import { endpointNamedBy, Hosts } from '../../src/failover/hosts';
import { bounce, creditedLink, encoded, failure, listen, proxyTo, startPeer, takeDown, watch } from './watched';

const orders = queue('orders');
const quickly = { initialDelayMs: 1, maxDelayMs: 4 };
const addressOf = ({ port }) => `127.0.0.1:${port}`;

const serverAt = ({ port }, more?) => ({ 'network-host': '127.0.0.1', port, ...more });
const redirectTo = (peer) => ({ condition: 'amqp:connection:redirect', info: serverAt(peer) });

async function deadHost() {
  const proxy = await proxyTo(await startPeer());
  proxy.refuse();
  return proxy;
}

function refuseOpens(peer, error) {
  return peer.on('open', ({ answer, connection }) => {
    answer({ properties: { 'amqp:connection-establishment-failed': true } });
    connection.close(error);
  });
}

describe('the first connection', () => {
  test('goes to the first host that answers, in the order listed', async () => {
    const [dead, second, third] = [await deadHost(), await startPeer(), await startPeer()];
    const { connection } = await watch([dead.url, second.url, third.url]);
    expect(connection.stats().address).toBe(addressOf(second));
    expect([dead.attempts, third.connections.length]).toEqual([1, 0]);
  });

  test('fails after one pass, and names each host', async () => {
    const hosts = [await deadHost(), await deadHost()];
    const error = await failure(watch(hosts.map(({ url }) => url)));
    expect(error).toMatchObject({ name: 'ConnectionError', retryable: true });
    for (const host of hosts) expect(error.message).toContain(addressOf(host));
    expect(hosts.map(({ attempts }) => attempts)).toEqual([1, 1]);
  });

  test('makes as many passes as startupAttempts says', async () => {
    const dead = await deadHost();
    await failure(watch(dead.url, { reconnect: { ...quickly, startupAttempts: 4, maxAttempts: 1 } }));
    expect(dead.attempts).toBe(4);

    const connecting = watch(dead.url, { reconnect: { ...quickly, startupAttempts: Infinity } });
    await expect.poll(() => dead.attempts).toBeGreaterThan(10);
    dead.heal();
    expect((await connecting).connection.state).toBe('stopped');
  });

  test.for(['protocol-header', 'sasl-init', 'open'])('passes over a host that never answers the %s', async (step) => {
    const [silent, second] = [await startPeer(), await startPeer()];
    silent.withhold(step);
    const { connection } = await watch([silent.url, second.url], { connectTimeoutMs: 1000 });
    expect(connection.stats().address).toBe(addressOf(second));
    await silent.connections[0].closed;
  });
});

describe('after a loss', () => {
  test.for(['amqp:internal-error', 'amqp:resource-limit-exceeded', 'amqp:connection:forced', undefined])(
    'a close with %s moves the links to the second host',
    async (condition) => {
      const [first, second] = [await startPeer(), await startPeer()];
      const client = await watch([first.url, second.url]);
      const { bodies } = await listen(client.connection, orders);
      const producer = await (await client.connection.createSession()).createProducer(orders);
      await client.connection.start();

      first.connections[0].close(condition && { condition });
      await client.restored();
      (await creditedLink(second)).deliver(encoded('after'));
      await producer.send('sent');

      await expect.poll(() => bodies).toEqual(['after']);
      expect(second.received.ofType('transfer')).toHaveLength(1);
      expect(client.interruptions).toMatchObject([{ name: 'ConnectionError', condition }]);
      expect(client.restorations).toEqual([addressOf(second)]);
      expect(client.exceptions).toEqual([]);
    },
  );

  test('the connection fails once when maxAttempts run out', async () => {
    const proxy = await proxyTo(await startPeer());
    const client = await watch(proxy.url, { reconnect: { ...quickly, maxAttempts: 3 } });
    const session = await client.connection.createSession();
    const [consumer, producer] = [await session.createConsumer(orders), await session.createProducer(orders)];
    const receiving = failure(consumer.receive());
    proxy.refuse();
    proxy.cut();
    const sending = failure(producer.send('late'));

    expect(await receiving).toMatchObject({ name: 'ConnectionError', retryable: false });
    expect(await sending).toMatchObject({ name: 'ConnectionError', retryable: false });
    await client.connection.close();
    expect(proxy.attempts).toBe(1 + 3);
    expect(client.exceptions).toMatchObject([{ message: expect.stringContaining('could not be restored') }]);
    expect(client.connection.state).toBe('closed');
  });

  test('each outage has its own attempts', async () => {
    const proxy = await proxyTo(await startPeer());
    const client = await watch(proxy.url, { reconnect: { ...quickly, maxAttempts: 1 } });
    for (let outage = 0; outage < 3; outage++) await bounce(proxy, client);
    expect(client.exceptions).toEqual([]);
  });

  test('an attempt that ends before the links are back is a failed one', async () => {
    const peer = await startPeer();
    const client = await watch(peer.url, { reconnect: { ...quickly, maxAttempts: 3 } });
    await listen(client.connection, orders);
    peer.on('attach', ({ connection }) => connection.destroy());
    peer.connections[0].destroy();
    await expect.poll(() => client.exceptions).toMatchObject([{ name: 'ConnectionError', retryable: false }]);
    expect(peer.connections).toHaveLength(1 + 3);
    expect([client.interruptions.length, client.restorations.length]).toEqual([1, 0]);
  });

  test('the waits double, also when the broker throws each new connection out', async () => {
    const peer = await startPeer();
    const client = await watch(peer.url, { reconnect: { initialDelayMs: 20 } });
    await listen(client.connection, orders);
    const times = [];
    peer.on('flow', ({ connection }) => {
      times.push(performance.now());
      connection.close({ condition: 'amqp:resource-limit-exceeded' });
    });
    await client.connection.start();
    await expect.poll(() => times.length).toBeGreaterThan(5);
    expect(times[5] - times[4]).toBeGreaterThan(20 * 2 ** 4 * 0.7);
  });

  test('a wait is up to a quarter shorter than its step, and never passes maxDelayMs', () => {
    const delays = { initialDelayMs: 50, maxDelayMs: 5000 };
    for (const [failures, step] of [
      [1, 50],
      [4, 400],
      [5000, 5000],
    ]) {
      const waits = Array.from({ length: 100 }, () => jitteredDelay(delays, failures));
      expect(Math.min(...waits)).toBeGreaterThanOrEqual(step * 0.75);
      expect(Math.max(...waits)).toBeLessThanOrEqual(step);
      expect(new Set(waits).size).toBeGreaterThan(50);
    }
  });

  test('reconnect: false makes it final', async () => {
    const peer = await startPeer();
    const client = await watch(peer.url, { reconnect: false });
    peer.connections[0].destroy();
    await expect.poll(() => client.exceptions).toMatchObject([{ name: 'ConnectionError' }]);
    expect([client.connection.state, client.interruptions, peer.connections.length]).toEqual(['closed', [], 1]);
  });

  test('stats say why there is no broker, and close ends the search', async () => {
    const proxy = await proxyTo(await startPeer());
    const client = await watch(proxy.url, { reconnect: quickly });
    await takeDown(proxy, client);
    expect(client.connection.stats()).toMatchObject({ address: undefined, connectionError: expect.any(String) });
    proxy.blackHole();
    await client.connection.close();
    proxy.heal();
    await expect.poll(() => proxy.openConnections).toBe(0);
    expect([client.restorations, client.exceptions]).toEqual([[], []]);
  });
});

describe('a refused login', () => {
  const refusals = {
    SASL: (peer) => peer.on('sasl-init', ({ answer }) => answer({ code: 1 })),
    'a close': (peer) => refuseOpens(peer, { condition: 'amqp:unauthorized-access' }),
  };

  test.for(Object.keys(refusals))('by %s is final at the start', async (how) => {
    const [first, second] = [await startPeer(), await startPeer()];
    refusals[how](first);
    const error = await failure(watch([first.url, second.url], { reconnect: { startupAttempts: Infinity } }));
    expect(error).toMatchObject({ name: 'SecurityError', retryable: false });
    expect([first.connections.length, second.connections.length]).toEqual([1, 0]);
  });

  test.for(Object.keys(refusals))('by %s ends a reconnect', async (how) => {
    const peer = await startPeer();
    const client = await watch(peer.url);
    refusals[how](peer);
    peer.connections[0].destroy();
    await expect.poll(() => client.exceptions).toMatchObject([{ name: 'SecurityError' }]);
    expect([client.connection.state, peer.connections.length]).toEqual(['closed', 2]);
  });

  test('is tried again if SASL calls it temporary', async () => {
    const peer = await startPeer();
    const client = await watch(peer.url);
    peer.once('sasl-init', ({ answer }) => answer({ code: 4 }));
    peer.connections[0].destroy();
    await client.restored();
    expect(peer.connections).toHaveLength(3);
  });
});

describe('hosts that a broker names', () => {
  test('a redirect is followed at the start, and on an open connection', async () => {
    const [first, second, third] = [await startPeer(), await startPeer(), await startPeer()];
    refuseOpens(first, redirectTo(second));
    const client = await watch(first.url);
    expect(client.connection.stats().address).toBe(addressOf(second));
    second.connections[0].close(redirectTo(third));
    await client.restored();
    expect(client.restorations).toEqual([addressOf(third)]);
  });

  test('a loop of redirects ends in an error', async () => {
    const peer = await startPeer();
    refuseOpens(peer, redirectTo(peer));
    expect(await failure(watch(peer.url))).toMatchObject({
      name: 'ConnectionError',
      condition: 'amqp:connection:redirect',
    });
    expect(peer.connections).toHaveLength(6);
  });

  test('advertised servers are added to the list, which they never replace', async () => {
    const [own, advertised] = [await startPeer(), await startPeer()];
    const properties = { 'failover-server-list': [new Map(Object.entries(serverAt(advertised, { scheme: 'amqp' })))] };
    const first = await proxyTo(await startPeer({ open: { properties } }));
    const second = await proxyTo(own);
    const client = await watch([first.url, second.url]);
    first.refuse();
    await bounce(first, client);
    second.refuse();
    await bounce(second, client);
    first.heal();
    advertised.connections[0].destroy();
    await client.restored(3);
    expect(client.restorations).toEqual([second, advertised, first].map(addressOf));
  });

  const secure = { host: '127.0.0.1', port: 5671, secure: true };
  const named = (more) => new Map(Object.entries({ 'network-host': 'localhost', port: 5672, ...more }));

  test('TLS is never left', () => {
    for (const scheme of ['amqp', 'AMQP', 'ws', 'amqpws']) {
      expect(endpointNamedBy(named({ scheme }), secure)).toBeUndefined();
    }
    for (const scheme of [undefined, 'amqps', 'wss']) {
      expect(endpointNamedBy(named({ scheme }), secure)).toMatchObject({ host: 'localhost', secure: true });
    }
    const hosts = new Hosts([secure]);
    hosts.learn([named({ scheme: 'amqp' }), named({ scheme: 'amqps', port: 5673 })], secure);
    expect(hosts.pass(undefined).map(({ port }) => port)).toEqual([5671, 5673]);
  });

  test('a malformed server is ignored, and an IPv6 one may have brackets', () => {
    const hostsLike = ['', 'a b', 'a/b', 'a:b', 7].map((host) => ({ 'network-host': host }));
    for (const wrong of [{ port: 0 }, { port: 65_536 }, { port: 'x' }, { scheme: 'http' }, ...hostsLike]) {
      expect(endpointNamedBy(named(wrong), secure)).toBeUndefined();
    }
    for (const host of ['::1', '[::1]']) {
      expect(endpointNamedBy(named({ 'network-host': host }), secure)).toMatchObject({ host: '::1' });
    }
  });
});
