import { queue } from 'rhea-jms';
import { expect, test } from 'vitest';
import { launchArtemis, launchRabbitMq, launchRabbitMqCluster } from '../src/launchers';
import { planFor, type Report, runFaults } from './fault-run';
import type { Fault } from './faults';
import { writeFigures } from './figures';
import type { Numbered } from './workload';

const messages = 100_000;

function show(title: string, report: Report): void {
  writeFigures('full', title, report);
  expect(report).toMatchObject({ confirmed: messages, lost: 0, sendFailures: [] });
}

test.for([
  ['RabbitMQ, quorum queue', launchRabbitMq, { type: 'quorum' }],
  ['RabbitMQ, classic queue', launchRabbitMq, { type: 'classic' }],
  ['Artemis', launchArtemis, true],
] as const)('%s: 100,000 messages outlast 111 faults', async ([title, launch, declare]) => {
  await using broker = await launch();
  const options = { brokers: [broker], queue: queue<Numbered>('faults', { declare }), messages };
  show(title, await runFaults(options, planFor(broker, 15, 3), broker.admin));
});

test('a quorum queue on three RabbitMQ nodes loses its leader, and no confirmed message', async () => {
  await using cluster = await launchRabbitMqCluster();
  const { nodes } = cluster;
  const destination = queue<Numbered>('faults', { declare: { type: 'quorum' } });

  const loseLeader =
    (signal: 'SIGTERM' | 'SIGKILL'): Fault =>
    async ({ workload, batch, flow }) => {
      const leader = await cluster.leaderOf(destination.name);
      const end = workload.sent + batch;
      await flow();
      await leader.kill(signal);
      await workload.until('the other two nodes took the batch', () => workload.settled === end);
      await workload.until('they delivered it', () => workload.distinctHandled + workload.sendFailures.length >= end);
      expect((await cluster.leaderOf(destination.name)).nodeName).not.toBe(leader.nodeName);
      await leader.restart();
    };

  const plan = (['SIGKILL', 'SIGKILL', 'SIGKILL', 'SIGTERM'] as const).map(
    (signal) => [`${signal} to the leader`, loseLeader(signal)] as const,
  );
  const { admin } = nodes[0] as (typeof nodes)[number];
  show('Three RabbitMQ nodes', await runFaults({ brokers: nodes, queue: destination, messages }, plan, admin));
});
