import { expect, onTestFinished, test, vi } from 'vitest';
import { ThawCheck } from '../../src/amqp/thaw-check';
import { freeze, startPeer, watch } from '../failover/watched';

test('a socket that has outlasted a freeze is kept', async () => {
  const peer = await startPeer();
  const client = await watch(peer.url);
  freeze(35_000);
  await expect.poll(() => peer.received.ofType('end').length).toBe(1);
  await client.connection.createSession();
  expect(client.interruptions).toEqual([]);
});

test('the broker is asked only after a gap, and only its answer ends the check', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const answers = [];
  const onSilence = vi.fn();
  const check = new ThawCheck(30_000, () => new Promise((resolve) => answers.push(resolve)), onSilence);
  const thaw = () => {
    vi.setSystemTime(Date.now() + 35_000);
    vi.advanceTimersByTime(1000);
  };
  vi.advanceTimersByTime(60_000);
  expect(answers).toHaveLength(0);
  thaw();
  answers[0]();
  await vi.advanceTimersByTimeAsync(60_000);
  thaw();
  for (let second = 0; second < 10; second++) {
    check.heard();
    vi.advanceTimersByTime(1000);
  }
  expect([answers.length, onSilence.mock.calls.length]).toEqual([2, 0]);
  vi.advanceTimersByTime(3000);
  expect(onSilence).toHaveBeenCalled();
  check.stop();
});
