// Handlers that end in random ways, between random stops. No message may be accepted before it has been handled.

import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { createGate } from 'rhea-jms/gate';
import { describe, expect, test } from 'vitest';
import { connect, rheas } from '../../../packages/gate/test/libraries';
import { catchWarnings } from '../../../packages/gate/test/warnings';
import { rabbitSites, range, sites, sorted } from '../../src/kit';

const SEED = Number(process.env.RHEA_JMS_SEED ?? 1);
const RUNS = Number(process.env.RHEA_JMS_RUNS ?? 10);
const COUNT = 12;
const [{ rhea }] = rheas;

const scenarios = fc.record({
  style: fc.constantFrom('autoaccept', 'by hand', 'consume'),
  credit_window: fc.constantFrom(1, 4, undefined),
  maxUnsettled: fc.constantFrom(1, 3, undefined),
  /** With no window, when the handler adds credit for the next message. */
  refills: fc.constantFrom(undefined, undefined, 'first', 'on success', 'last'),
  stopBy: fc.constantFrom('stop', 'shutdown'),
  calls: fc.array(fc.record({ fails: fc.boolean(), awaits: fc.boolean() }), { maxLength: 2 * COUNT }),
});

async function play(site, { style, credit_window, maxUnsettled, refills, stopBy, calls }) {
  const [queue, connection, gate] = [await site.queue(COUNT), await connect(rhea, site), createGate({ maxUnsettled })];
  const [script, handled] = [[...calls], []];
  const byHand = refills !== undefined && style !== 'consume';
  const handler = ({ message, delivery }) => {
    const { fails, awaits } = script.shift() ?? {};
    const refill = (when) => byHand && when === refills && receiver.add_credit(1);
    refill('first');
    const end = () => {
      refill('last');
      if (fails) throw new Error('no');
      handled.push(message.body);
      refill('on success');
      if (style === 'by hand') delivery.accept();
    };
    return awaits ? setImmediate().then(end) : end();
  };
  const options = { source: queue.address, credit_window: byHand ? 0 : credit_window, autoaccept: style !== 'by hand' };
  const receiver = gate.openReceiver(connection, options);
  if (byHand) receiver.add_credit(2);
  if (style === 'consume') gate.consume(receiver, handler, { concurrency: 3 });
  else receiver.on('message', handler);
  // Each stop also ends the waits of the failed messages.
  const handledAfterRestart = async () => {
    await gate[stopBy]();
    await gate.start();
    return handled.length;
  };
  await expect.poll(handledAfterRestart, { interval: 50 }).toBeGreaterThanOrEqual(COUNT);
  expect(await gate.shutdown()).toEqual({ returned: 0, delivered: 0, abandoned: 0 });
  connection.close();
  await once(connection, 'connection_close');
  await expect.poll(queue.depth).toBe(0);
  expect(sorted(handled)).toEqual(range(COUNT));
}

const quorumSites = rabbitSites.map((site) => ({
  ...site,
  name: 'RabbitMQ quorum',
  queue: (count) => site.queue(count, { 'x-queue-type': 'quorum' }),
}));

describe.each([...sites, ...quorumSites])('$name', (site) => {
  test('every message is handled once, however its handler fails before that', { timeout: 6000 * RUNS }, async () => {
    catchWarnings();
    const property = fc.asyncProperty(scenarios, (scenario) => play(site, scenario));
    await fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true });
  });
});
