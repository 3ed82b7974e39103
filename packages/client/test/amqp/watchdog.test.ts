import { queue } from 'rhea-jms';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Watchdog } from '../../src/amqp/watchdog';
import { creditedLink, encoded, listen, proxyTo, startPeer, watch } from '../failover/watched';

test('silence is found after idleTimeoutMs, and within a quarter more', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  for (const lastHeardAt of [0, 1, 249, 250, 999]) {
    const onSilence = vi.fn();
    const watchdog = new Watchdog(1000, onSilence);
    vi.advanceTimersByTime(lastHeardAt);
    watchdog.heard();
    vi.advanceTimersByTime(1000);
    expect(onSilence).not.toHaveBeenCalled();
    vi.advanceTimersByTime(250);
    expect(onSilence).toHaveBeenCalledOnce();
    watchdog.stop();
  }
});

test.for([
  ['between frames', 0],
  ['in the size of a frame', 2],
  ['in the middle of a frame', 500],
])('a black hole that opens %s gives one interruption, and then failover', async ([, bytes]) => {
  const [first, second] = [await startPeer(), await startPeer()];
  const proxy = await proxyTo(first);
  const client = await watch([proxy.url, second.url], { idleTimeoutMs: 400 });
  const { bodies } = await listen(client.connection, queue('orders'));
  await client.connection.start();
  const link = await creditedLink(first);
  void proxy.blackHoleAfter(bytes, 'toClient');
  link.deliver(encoded('x'.repeat(1000)));

  await client.restored();
  (await creditedLink(second)).deliver(encoded('after'));
  await expect.poll(() => bodies).toEqual(['after']);
  expect(client.interruptions).toMatchObject([{ message: expect.stringContaining('silent for 400 ms') }]);
});

test('a quiet connection stays up, with heartbeats both ways', async () => {
  const peer = await startPeer({ open: { idleTimeOut: 200 } });
  const client = await watch(peer.url, { idleTimeoutMs: 400 });
  await expect.poll(() => peer.received.ofType('heartbeat').length).toBeGreaterThan(12);
  expect(peer.received.ofType('open')).toMatchObject([{ idleTimeOut: 200 }]);
  expect(client.interruptions).toEqual([]);
});

test('the longest idleTimeoutMs overflows no timer', async () => {
  const warn = vi.spyOn(process, 'emitWarning');
  onTestFinished(() => warn.mockRestore());
  const client = await watch((await startPeer()).url, { idleTimeoutMs: 2 ** 31 - 1 });
  await client.connection.createSession();
  expect(warn).not.toHaveBeenCalled();
});

test('a blocked event loop is not taken for silence', async () => {
  const peer = await startPeer();
  const client = await watch(peer.url, { idleTimeoutMs: 400 });
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
  await client.connection.createSession();
  expect(client.interruptions).toEqual([]);
});
