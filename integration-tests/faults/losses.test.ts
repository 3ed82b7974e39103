import { test } from 'vitest';
import { launchArtemis, launchRabbitMq } from '../src/launchers';
import { SEED } from './fault-run';
import { lossPlan } from './losses/loss-faults';
import { bundleConsumerProgram, expectNoLoss, searchForLosses } from './losses/search';

const program = bundleConsumerProgram();

const queues = [
  ['RabbitMQ, quorum queue', launchRabbitMq, 'rabbitmq', { type: 'quorum' }],
  ['RabbitMQ, classic queue', launchRabbitMq, 'rabbitmq', { type: 'classic' }],
  ['Artemis', launchArtemis, 'artemis', true],
] as const;

test.for(queues)('%s: overlapping calls lose none of 335,000 messages', async ([title, launch, family, declare]) => {
  await using broker = await launch();
  const options = { program: program(), target: { ...broker, family, declare }, messages: 335_000, seed: SEED };
  const report = await searchForLosses(options, lossPlan(334));
  console.log(title, JSON.stringify(report, null, 2));
  expectNoLoss(report, options.messages);
});
