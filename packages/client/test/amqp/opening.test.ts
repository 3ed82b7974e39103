import { queue } from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import { failure, startPeer, watch } from '../failover/watched';

describe('connectionName', () => {
  test('is in the open, and leaves each replica a container id of its own', async () => {
    const peer = await startPeer();
    for (const _ of [1, 2]) await watch(peer.url, { connectionName: "billing 'eu'" });
    const [first, second] = peer.received.ofType('open');
    expect(first.properties).toMatchObject({ connection_name: "billing 'eu'" });
    expect(first.containerId).toMatch(/^billing-eu-/);
    expect(first.containerId).not.toBe(second.containerId);
  });

  test('does not change a client id', async () => {
    const peer = await startPeer();
    await watch(peer.url, { connectionName: 'billing', clientId: 'one' });
    expect(peer.received.ofType('open')).toMatchObject([{ containerId: 'one' }]);
  });
});

test('connection.broker follows a failover', async () => {
  const [first, second] = [await startPeer(), await startPeer({ open: { properties: { product: 'artemis' } } })];
  const { connection, restored } = await watch(`${first.url},${second.url}`);
  expect(connection.broker).toEqual({ host: '127.0.0.1', port: first.port, family: 'generic' });
  await first.close();
  await restored();
  expect(connection.broker).toEqual({ host: '127.0.0.1', port: second.port, family: 'artemis' });
});

test('failover.randomize spreads connections over the hosts', async () => {
  const peers = [await startPeer(), await startPeer()];
  const url = `failover:(${peers.map((peer) => peer.url)})?failover.randomize=true`;
  const reached = new Set();
  await expect.poll(async () => reached.add((await watch(url)).connection.broker.port).size).toBe(2);
});

test('the options of a URL reach the open and the links', async () => {
  const peer = await startPeer();
  const options = 'amqp.saslLayer=false&amqp.maxFrameSize=4096&amqp.channelMax=0x1&jms.queuePrefix=q/';
  const { connection } = await watch(`${peer.url}?${options}`);
  const session = await connection.createSession();
  await session.createProducer(queue('orders'));
  expect(peer.received.ofType('sasl-init')).toEqual([]);
  expect(peer.received.ofType('open')).toMatchObject([{ maxFrameSize: 4096, channelMax: 1 }]);
  expect(peer.received.ofType('attach')).toMatchObject([{ target: { address: 'q/orders' } }]);
  await connection.createSession();
  await expect(connection.createSession()).rejects.toThrow('The url allows 2 sessions');
});

test('RabbitMQ 3 is refused at once, though its plugin opens the connection', async () => {
  const peer = await startPeer({ open: { properties: { product: 'RabbitMQ', version: '3.13.7' } } });
  const error = await failure(watch(peer.url, { reconnect: { startupAttempts: Infinity } }));
  expect(error).toMatchObject({ name: 'UnsupportedFeatureError', message: expect.stringMatching(/3\.13\.7.*4\.1/) });
});

test("no attach is larger than the peer's frames: a link that would need one is refused, and the rest go on", async () => {
  // The peer hangs up on a larger frame.
  const peer = await startPeer({ open: { maxFrameSize: 512 } });
  const { connection, interruptions } = await watch(peer.url);
  const session = await connection.createSession();
  const consume = (length) => session.createConsumer(queue('orders'), { selector: `a = '${'x'.repeat(length)}'` });
  const results = await Promise.allSettled(Array.from({ length: 100 }, (_, step) => consume(step * 3)));
  expect(results[0].status).toBe('fulfilled');
  expect(results.at(-1).reason).toMatchObject({ retryable: false, message: expect.stringContaining('512 bytes') });
  await session.send(queue('orders'), Buffer.alloc(5000));
  expect(interruptions).toEqual([]);
});
