// The same random use of a receiver, with and without a started gate. docs/gate.md lists what is meant to differ.

import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { createGate } from 'rhea-jms/gate';
import { describe, expect, test } from 'vitest';
import { connect, range, rheas } from './libraries';
import { RABBITMQ } from './peer';
import { startQueuePeer } from './queue-peer';

const SEED = Number(process.env.RHEA_JMS_SEED ?? 1);
const RUNS = Number(process.env.RHEA_JMS_RUNS ?? 40);
const EVENTS = ['receiver_open', 'receiver_flow', 'receiver_drained', 'receiver_error', 'receiver_close', 'settled'];

const count = fc.integer({ min: 1, max: 12 });
const step = (name, value = fc.constant(0)) => fc.tuple(fc.constant(name), value);
const scenarios = fc.record({
  rabbit: fc.boolean(),
  gatedBy: fc.constantFrom('openReceiver', 'adopt', 'wrap in receiver_open'),
  options: fc.record({
    credit_window: fc.constantFrom(0, 0, 0, 1, 4, 10, undefined),
    autoaccept: fc.boolean(),
    snd_settle_mode: fc.constantFrom(0, 0, 1),
  }),
  // A single credit that comes late after a reconnect can be the refill for an old message, and is taken as that.
  onOpen: fc.record({ credit: count, awaits: fc.boolean() }).filter(({ credit, awaits }) => credit > 1 || !awaits),
  refills: fc.boolean(),
  steps: fc.array(
    fc.oneof(
      { weight: 4, arbitrary: step('publish', count) },
      { weight: 3, arbitrary: step('add credit', count) },
      { weight: 3, arbitrary: step('settle', fc.constantFrom('accept', 'release', 'reject', 'modified')) },
      { weight: 2, arbitrary: step('clear the drain flag and add credit', count) },
      step('drain'),
      step('add credit and set the drain flag', count),
      step('drain and clear the flag'),
      step('widen the window', count),
      step('peer sends a flow'),
      step('reconnect'),
    ),
    { minLength: 4, maxLength: 16 },
  ),
  end: fc.constantFrom('close', 'detach', 'close the session', 'close the connection', 'peer closes the link'),
});

/** What the application and the broker saw after each step. */
async function play(rhea, scenario, gate) {
  const peer = await startQueuePeer(scenario.rabbit ? RABBITMQ : undefined);
  const connection = await connect(rhea, peer, { reconnect: true, initial_reconnect_delay: 1 });
  const gatedBy = gate && scenario.gatedBy;
  if (gatedBy === 'adopt') gate.adopt(connection);
  const options = { source: 'q', ...scenario.options };
  const receiver =
    gatedBy === 'openReceiver' ? gate.openReceiver(connection, options) : connection.open_receiver(options);
  const events = [];
  const unsettled = [];
  let published = 0;

  for (const name of EVENTS) receiver.on(name, () => events.push(name));
  receiver.on('receiver_open', async () => {
    if (gatedBy === 'wrap in receiver_open') gate.wrap(receiver);
    if (scenario.onOpen.awaits) await setImmediate();
    if (options.credit_window === 0) receiver.add_credit(scenario.onOpen.credit);
  });
  receiver.on('message', ({ message, delivery }) => {
    // Under a drain flag each new credit is another drain, and what rhea counts then depends on timing.
    events.push(`message ${message.body}${receiver.drain ? '' : ` at credit ${receiver.credit}`}`);
    if (!options.autoaccept) unsettled.push(delivery);
    if (scenario.refills) receiver.add_credit(1);
  });

  /** Round trips on another session, until one of them brings no event and no frame of the receiver's. */
  async function settleDown() {
    const activity = () => events.length + peer.flows().length + peer.outcomes().length;
    for (let before = -1; before !== activity(); ) {
      before = activity();
      await setImmediate();
      const session = connection.create_session();
      session.begin();
      await once(session, 'session_open');
      session.close();
      await once(session, 'session_close');
    }
  }

  const currentLink = () => peer.link((attach) => attach === peer.received.ofType('attach').at(-1));
  const actions = {
    publish(amount) {
      peer.publish(range(amount, published));
      published += amount;
    },
    'add credit': (credit) => receiver.add_credit(credit),
    'clear the drain flag and add credit'(credit) {
      receiver.drain = false;
      receiver.add_credit(credit);
    },
    'add credit and set the drain flag'(credit) {
      receiver.add_credit(credit);
      receiver.drain = true;
    },
    drain: () => receiver.drain_credit(),
    'drain and clear the flag'() {
      receiver.drain_credit();
      receiver.drain = false;
    },
    settle: (outcome) => unsettled.shift()?.[outcome](),
    'widen the window': (window) => receiver.set_credit_window(window),
    'peer sends a flow': async () => (await currentLink()).sendFlow(),
    async reconnect() {
      // Credit that is left carries over, so a backlog would come before an application that awaits has asked for it.
      if (scenario.onOpen.awaits) peer.queue.length = 0;
      peer.cut();
      await once(receiver, 'receiver_open');
    },
    close: () => receiver.close(),
    detach: () => receiver.detach(),
    'close the session': () => receiver.session.close(),
    'peer closes the link': async () => (await currentLink()).detach({ condition: 'amqp:resource-deleted' }),
  };

  const record = [];
  function note(name) {
    let seen = events.splice(0);
    // Drains that overlap are reported after the last of them, and those that were used up are left out.
    const isOfDrain = (event) => event === 'receiver_drained' || event === 'receiver_flow';
    if (seen.filter((event) => event === 'receiver_drained').length > 1 && seen.at(-1) === 'receiver_drained') {
      seen = [...seen.filter((event) => !isOfDrain(event)), 'receiver_flow', 'receiver_drained'];
    }
    const open = receiver.is_open();
    record.push({ name, seen, open, credit: open && receiver.credit, left: peer.queue.length, sent: peer.outcomes() });
  }

  await once(receiver, 'receiver_open');
  for (const [name, value] of [['open'], ...scenario.steps, [scenario.end]]) {
    if (name === 'close the connection') {
      connection.close();
      await once(connection, 'connection_close');
    } else {
      await actions[name]?.(value);
      await settleDown();
    }
    note(name);
  }
  connection.set_reconnect(false);
  await peer.close();
  return record;
}

describe.each(rheas)('$name', ({ rhea }) => {
  test('a started gate changes no event, no credit and no outcome', { timeout: 1500 * RUNS }, async () => {
    await fc.assert(
      fc.asyncProperty(scenarios, async (scenario) => {
        const gate = createGate();
        await gate.start();
        const plain = await play(rhea, scenario, undefined);
        expect(await play(rhea, scenario, gate)).toEqual(plain);
      }),
      { seed: SEED, numRuns: RUNS },
    );
  });
});
