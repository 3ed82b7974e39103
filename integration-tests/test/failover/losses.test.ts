import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { SEED } from '../../faults/fault-run';
import { copyPlan, type LossFault, lossFaults, lossPlan } from '../../faults/losses/loss-faults';
import {
  bundleConsumerProgram,
  expectHandledOrDeadLettered,
  expectNoLoss,
  searchForLosses,
  withCopies,
} from '../../faults/losses/search';
import {
  artemisTarget,
  classic,
  connectPlain,
  memory,
  present,
  quorum,
  rabbitmq,
  sorted,
  terminus,
} from '../../src/kit';

const program = bundleConsumerProgram();

const optionsFor = (target, messages) => ({
  program: program(),
  target: { ...target, declare: target.queue().declare },
  messages,
  seed: SEED,
});

// Processes are started again and again, which is slow beside other tests.
const patiently = { timeout: 300_000 };

/** One fault of each kind. A killer takes twenty starts of a process, so it is left to the full search. */
const shortPlan = lossPlan(1).filter(([name]) => name !== 'killer message');

describe.each(present(quorum, artemisTarget))('$name', patiently, (target) => {
  test('the short search for losses finds none', async () => {
    expectNoLoss(await searchForLosses(optionsFor(target, 2000), shortPlan), 2000);
  });
});

describe.each(present(memory))('$name', patiently, (target) => {
  test('with faults between a copy and its acknowledgement, every message is handled or dead-lettered', async () => {
    const report = await searchForLosses({ ...optionsFor(target, 1000), ...withCopies }, copyPlan(4));
    expectNoLoss(report, 1000);
    expectHandledOrDeadLettered(report);
  });
});

describe.each(present(quorum))('$name', patiently, (target) => {
  test('the search finds what a prefetch of 1000 costs consumers that take one message each', async () => {
    const plan = [['short lives', lossFaults['consumers that take one message each']]] as const;
    const { lost } = await searchForLosses({ ...optionsFor(target, 600), prefetch: 1000 }, plan, 1000);
    expect(lost[0]).toMatch('(healthy, failed 0 times)');
  });
});

describe.each(present(classic))('$name', (target) => {
  test('the search names the messages that another program took', async () => {
    const taken = [];
    const theft: LossFault = async (run) => {
      const connection = await connectPlain(rabbitmq);
      const thief = connection.open_receiver({ source: terminus(rabbitmq, run.orders.name), credit_window: 0 });
      thief.on('message', ({ message }) => taken.push(JSON.parse(message.body.content).n));
      await once(thief, 'receiver_open');
      thief.add_credit(3);
      run.releaseRest();
      await run.until('three were taken', () => taken.length === 3);
      connection.close();
    };
    const { lost } = await searchForLosses(optionsFor(target, 100), [['theft', theft]], 2000);
    expect(lost).toEqual(sorted(taken).map((n) => `${n} (healthy, failed 0 times)`));
  });
});
