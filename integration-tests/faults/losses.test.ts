import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { launchArtemis, launchRabbitMq, viewArtemis, viewRabbitMq } from '../src/launchers';
import { SCALE, SEED } from './fault-run';
import { writeFigures } from './figures';
import { lossPlan } from './losses/loss-faults';
import { type LossTarget, scenarios } from './losses/scenarios';
import { bundleConsumerProgram, expectNoViolation, searchForLosses } from './losses/search';
import { totalsOf } from './losses/totals';

const { RHEA_JMS_SCALE, RHEA_JMS_SEED, RHEA_JMS_BROKERS } = process.env;

// Artemis alone has transactions and duplicate detection, and a classic queue has no limit.
const searches = [
  ['waits in place', 'quorum', 520_000, 330],
  ['waits in place', 'Artemis', 520_000, 330],
  ['waits in place', 'classic', 660_000, 330],
  ['transactions', 'Artemis', 30_000, 100],
  ['transactions with delaysMs', 'Artemis', 20_000, 100],
  ['no options', 'quorum', 10_000, 20],
  ['no options', 'Artemis', 10_000, 20],
  ['delaysMs', 'quorum', 15_000, 70],
  ['delaysMs', 'classic', 15_000, 70],
  ['delaysMs', 'Artemis', 15_000, 70],
  ['duplicateDetection', 'Artemis', 15_000, 70],
  ['low limit', 'quorum', 25_000, 70],
  ['low limit', 'Artemis', 15_000, 40],
  ['order', 'quorum', 20_000, 60],
  ['order', 'classic', 20_000, 60],
  ['order', 'Artemis', 20_000, 60],
  ['order across replicas', 'quorum', 25_000, 50],
  ['order across replicas', 'classic', 25_000, 50],
  ['order across replicas', 'Artemis', 25_000, 50],
  ['order in transactions', 'Artemis', 10_000, 50],
] as const;

const program = bundleConsumerProgram();
let targets: Record<(typeof searches)[number][1], LossTarget>;

beforeAll(async () => {
  // The search harms no broker, so it can use running ones.
  const running = RHEA_JMS_BROKERS && JSON.parse(readFileSync(RHEA_JMS_BROKERS, 'utf8'));
  const launched = running ? undefined : await Promise.all([launchRabbitMq(), launchArtemis()]);
  const [rabbitmq, artemis] = launched ?? [viewRabbitMq(running.rabbitmq), viewArtemis(running.artemis)];
  targets = {
    quorum: { ...rabbitmq, family: 'rabbitmq', queueType: 'quorum' },
    classic: { ...rabbitmq, family: 'rabbitmq', queueType: 'classic' },
    Artemis: { ...artemis, family: 'artemis' },
  };
  return () => Promise.all(launched?.map((broker) => broker.stop()) ?? []);
});

const done: ReturnType<typeof totalsOf>[] = [];

// A search spends much of its time waiting for a fault to pass, so several run at once.
test.concurrent.for(searches)('%s, on %s', async ([name, on, fullMessages, faults]) => {
  const scenario = scenarios[name];
  const messages = Math.ceil(fullMessages * SCALE);
  const options = { program: program(), target: targets[on], scenario, messages, seed: SEED };
  const report = await searchForLosses(options, lossPlan(scenario.faults, faults * SCALE));
  const totals = totalsOf(report);
  done.push(totals);
  if (RHEA_JMS_SCALE || RHEA_JMS_SEED) console.log(`${name}, on ${on}`, JSON.stringify(totals));
  else writeFigures('losses', `${name}, on ${on}`, totals);
  expectNoViolation(report, messages);
});

test.runIf(SCALE >= 1)('together the searches reach 2,000,000 messages, 2,000 faults and every verb', () => {
  const sum = (figure: 'confirmed' | 'faults') => done.reduce((total, totals) => total + totals[figure], 0);
  expect(sum('confirmed')).toBeGreaterThanOrEqual(2_000_000);
  expect(sum('faults')).toBeGreaterThanOrEqual(2000);
  const reached = new Set(done.flatMap(({ verbs, events }) => Object.keys({ ...verbs, ...events })));
  const settlements = ['retry', 'retry later', 'release', 'release later', 'reject', 'recover', 'rollback'];
  const wanted = [
    ...['throw', 'RejectError', 'time out', ...settlements],
    ...['acknowledge', 'commit', ...settlements].map((verb) => `${verb}, then throw`),
    ...['breaker opened', 'large messages', 'cut after a copy', 'die after a copy'],
  ];
  expect(wanted.filter((name) => !reached.has(name))).toEqual([]);
});
