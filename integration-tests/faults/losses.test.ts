import { expect, test } from 'vitest';
import { launchArtemis, launchRabbitMq } from '../src/launchers';
import { SEED } from './fault-run';
import { writeFigures } from './figures';
import { copyPlan, type LossPlan, lossPlan } from './losses/loss-faults';
import type { LossOptions } from './losses/loss-run';
import {
  bundleConsumerProgram,
  expectHandledOrDeadLettered,
  expectNoLoss,
  searchForLosses,
  withCopies,
} from './losses/search';
import { totalsOf } from './losses/totals';

const program = bundleConsumerProgram();

const quorum = { name: 'RabbitMQ, quorum queue', family: 'rabbitmq', declare: { type: 'quorum' } } as const;
const classic = { name: 'RabbitMQ, classic queue', family: 'rabbitmq', declare: { type: 'classic' } } as const;
const artemis = { name: 'Artemis', family: 'artemis', declare: true } as const;

async function search(
  title: string,
  { name, family, declare }: typeof quorum | typeof classic | typeof artemis,
  options: Omit<LossOptions, 'program' | 'target' | 'seed'>,
  plan: LossPlan,
) {
  await using broker = await (family === 'artemis' ? launchArtemis() : launchRabbitMq());
  const target = { ...broker, family, declare };
  const report = await searchForLosses({ ...options, program: program(), target, seed: SEED }, plan);
  writeFigures('losses', `${title}: ${name}`, totalsOf(report));
  expectNoLoss(report, options.messages);
  return report;
}

// Together these three make 1,000,000 messages and 1,000 faults.
test.for([quorum, classic, artemis])(
  '$name: with the defaults, none of 335,000 messages is lost',
  { timeout: 90 * 60_000 },
  async (kind) => {
    const report = await search('defaults', kind, { messages: 335_000 }, lossPlan(334));
    expect(report.confirmed).toBeGreaterThan(1_000_000 / 3);
    expect(totalsOf(report).faults).toBeGreaterThan(1000 / 3);
  },
);

// The waits between six attempts outlast the longest outage of the plan, and those between five do not.
test.for([quorum, artemis])('$name: maxAttempts rejects only messages that have failed', async (kind) => {
  await search('maxAttempts', kind, { messages: 30_000, redelivery: { maxAttempts: 6 } }, lossPlan(50));
});

// RabbitMQ has no duplicate detection.
test.for([quorum, classic, artemis, { ...artemis, name: 'Artemis with duplicateDetection', duplicateDetection: true }])(
  '$name: with faults between a copy and its acknowledgement, every message is handled or dead-lettered',
  async (kind) => {
    const options = { ...withCopies, messages: 20_000, duplicateDetection: 'duplicateDetection' in kind };
    expectHandledOrDeadLettered(await search('copies', kind, options, copyPlan(100)));
  },
);
