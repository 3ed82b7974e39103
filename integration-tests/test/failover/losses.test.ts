import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { SEED } from '../../faults/fault-run';
import { type LossFault, lossFaults } from '../../faults/losses/loss-faults';
import { Oracle } from '../../faults/losses/oracle';
import { scenarios } from '../../faults/losses/scenarios';
import { bundleConsumerProgram, expectNoViolation, searchForLosses } from '../../faults/losses/search';
import {
  artemisTarget,
  classic,
  connectPlain,
  memory,
  present,
  quorum,
  rabbitmq,
  range,
  sorted,
  terminus,
} from '../../src/kit';

const program = bundleConsumerProgram();

const MESSAGES = 600;

const cuts = ['cut', 'cut, and cut the reconnect', 'black hole, then cut', 'cut after a copy'];
const failures = ['poison messages', 'outage', 'throttling'];

// Each kind of fault strikes somewhere. A killer takes twenty starts of a process, so it is left to the full search.
const searches = [
  [
    'waits in place',
    quorum,
    [...cuts, ...failures, 'cuts in an outage', 'killed process', 'deleted queue', 'forbidden call'],
  ],
  [
    'order',
    quorum,
    [...failures, 'clean restart', 'clean restarts in an outage', 'consumers that take one message each'],
  ],
  ['transactions with delaysMs', artemisTarget, [...cuts, 'outage']],
  ['delaysMs', memory, ['cut after a copy', 'kill after a copy', 'throttling']],
].flatMap(([name, target, faults]) => (target ? [{ name, target, faults }] : []));

// Processes are started again and again, which is slow beside other tests.
describe('the short search for losses', { timeout: 300_000 }, () => {
  test.concurrent.for(searches)('finds none: $name, on $target.name', async ({ name, target, faults }) => {
    const options = { program: program(), target, scenario: scenarios[name], messages: MESSAGES, seed: SEED };
    const plan = faults.map((fault) => [fault, lossFaults[fault]]);
    expectNoViolation(await searchForLosses(options, plan), MESSAGES);
  });

  test.for(present(classic))('names the messages that another program took', async (target) => {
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
    const scenario = { ...scenarios['waits in place'], replicas: 1 };
    const options = { program: program(), target, scenario, messages: 100, seed: SEED };
    const { violations, journal } = await searchForLosses(options, [['theft', theft]], 1000);
    rmSync(dirname(journal), { recursive: true });
    expect(violations).toMatchObject(sorted(taken).map((n) => ({ kind: 'lost', messages: [n] })));
  });
});

describe('the oracle of the search', () => {
  const inOneGroup = { groups: 1 };
  const atomic = { transactedDeadLetters: true };

  test.for([
    ['handled 0, dead 1, left 2', {}, []],
    ['handled 0, failed 1, handled 2, undone 2', {}, ['lost 1', 'lost 2']],
    ['refused 0, dead 0, handled 1, handled 2', {}, ['stored though refused 0']],
    ['effect 0, effect 0, effect 1, left 1, effect 2, dead 2', {}, ['repeated effect 0', 'repeated effect 1']],
    ['effect 0, dead 0, dead 1, dead 1, dead 2', atomic, ['repeated effect 0', 'repeated effect 1']],
    ['spoilt 0, effect 0, effect 1, effect 2', {}, ['effect of a failure 0']],
    ['failed 0, dead 0, handled 1, handled 2, handled 1', inOneGroup, []],
    ['handled 1, undone 1, handled 0, handled 1, left 2', inOneGroup, []],
    ['handled 1, handled 2, handled 0', inOneGroup, ['out of order 0,1']],
    ['failed 0, handled 1, failed 0, dead 0, handled 2', inOneGroup, ['out of order 0,1']],
    ['handled 0, handled 1, overran 0, handled 2', inOneGroup, ['out of order 0,1']],
    ['handled 0, left 1, handled 2', inOneGroup, ['out of order 1,2']],
  ])('judges: %s', ([history, promises, expected]) => {
    const oracle = new Oracle(3, promises);
    const left = new Set();
    const tell = {
      dead: (n) => oracle.deadLettered(n),
      left: (n) => left.add(n),
      undone: (n) => oracle.undone(n),
      refused: (n) => oracle.refused(n),
      effect: (n) => oracle.committed({ n, ofFailure: false }),
      spoilt: (n) => oracle.committed({ n, ofFailure: true }),
    };
    for (const n of range(3)) oracle.confirmed({ n });
    for (const [what, n] of history.split(', ').map((event) => event.split(' '))) {
      if (what in tell) tell[what](Number(n));
      else oracle.step(what, Number(n));
    }
    expect(oracle.judge(left).violations.map(({ kind, messages }) => `${kind} ${messages}`)).toEqual(expected);
  });
});
