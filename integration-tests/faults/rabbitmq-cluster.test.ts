import { expect, test } from 'vitest';
import { connectPlain, sendPlain, terminus } from '../src/kit/plain-rhea';
import { launchRabbitMqCluster } from '../src/launchers';

// Each wait has a limit of its own, so that slow starts of the nodes cannot use up the time for the election.
const patiently = { timeout: 120_000, interval: 250 };

test('a RabbitMQ cluster elects another leader for a quorum queue, which keeps its messages', async () => {
  await using cluster = await launchRabbitMqCluster();
  const { nodes, leaderOf } = cluster;
  const [survivor, first] = nodes;
  await first.admin.createQueue('work', { 'x-queue-type': 'quorum' });
  expect(await leaderOf('work')).toBe(first);
  // A declaration is answered once most nodes have it, so the last may not know the queue yet.
  for (const { admin } of nodes) await expect.poll(() => admin.hasQueue('work'), patiently).toBe(true);
  await sendPlain(await connectPlain(survivor), terminus(survivor, 'work'), ['a', 'b', 'c']);

  await first.kill('SIGKILL');
  await expect.poll(async () => (await leaderOf('work')).nodeName, patiently).not.toBe(first.nodeName);
  await expect.poll(() => survivor.admin.depth('work'), patiently).toBe(3);
  await first.restart();
  await expect.poll(() => first.admin.depth('work'), patiently).toBe(3);
});
