import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { DRAIN_REPEAT_MS } from '../src/credit-driver';
import { Fifo } from '../src/fifo';
import { ANSWER_TIMEOUT_MS, SimulatedLink } from './simulated-link';

const RUNS = { seed: 2048, numRuns: Number(process.env.PROPERTY_RUNS ?? 400) };
const HOLDS = ['stopped', 'paused', 'failing', 'returning'];

const setups = fc.record({
  answersEveryDrain: fc.boolean(),
  returnsUnseen: fc.boolean(),
  returnsByDetach: fc.boolean(),
  drainsRace: fc.boolean(),
  detachable: fc.boolean(),
  detachAfterMs: fc.constantFrom(0, 10, Number.POSITIVE_INFINITY),
  warm: fc.boolean(),
});

const event = (weight, name, ...args) => ({ weight, arbitrary: fc.tuple(fc.constant(name), ...args) });
const likelyHold = fc.constantFrom('stopped', 'stopped', 'stopped', ...HOLDS);
const calmEvents = [
  event(4, 'hold', likelyHold),
  event(3, 'lift', likelyHold),
  event(4, 'liftAll'),
  event(2, 'demand', fc.nat(8), fc.nat(4)),
  event(4, 'publish', fc.nat(6)),
  event(6, 'toBroker'),
  event(6, 'toClient'),
  event(4, 'flush'),
  event(5, 'take'),
  event(4, 'finish'),
  event(4, 'accept'),
  event(1, 'recover'),
  event(2, 'quiet'),
  event(1, 'poll', fc.integer({ min: 1, max: 3 })),
  event(1, 'rest'),
];
const sequences = (events) => fc.array(fc.oneof(...events), { maxLength: 80, size: 'max' });
const calm = sequences(calmEvents);
const slow = sequences([...calmEvents, event(3, 'timeOut')]);
const rough = sequences([...calmEvents, event(3, 'timeOut'), event(1, 'cut'), event(2, 'online')]);
const renewed = sequences([...calmEvents, event(3, 'timeOut'), event(3, 'renew')]);

const actions = {
  hold: (link, hold) => link.hold(hold),
  lift: (link, hold) => link.lift(hold),
  liftAll: (link) => HOLDS.map((hold) => link.lift(hold)),
  demand: (link, limit, batch) => link.driver.demand(limit, batch),
  publish: (link, count) => link.publish(count),
  toBroker: (link) => link.toBroker.shift()?.(),
  toClient: (link) => link.toClient.shift()?.(),
  flush: (link) => link.flush(),
  take: (link) => link.take(),
  finish: (link) => link.finish(),
  accept: (link) => link.accept(),
  recover: (link) => link.recover(),
  quiet: (link) => link.watch(link.driver.quiet()),
  poll: (link, credit) => link.watch(link.driver.poll(credit)),
  rest: () => vi.advanceTimersByTime(10),
  // A fake clock puts the last look for an answer one millisecond later.
  timeOut: () => vi.advanceTimersByTime(ANSWER_TIMEOUT_MS + 1),
  cut: (link) => link.cut(),
  online: (link) => link.driver.online(),
  renew: (link) => link.watch(link.driver.renew()),
};

function afterAny(events, check, extra = {}) {
  const property = fc.asyncProperty(setups, events, async (setup, sequence) => {
    vi.clearAllTimers();
    const link = new SimulatedLink({ ...setup, ...extra });
    link.driver.demand(4, 1);
    for (const [name, ...args] of sequence) {
      await actions[name](link, ...args);
      const { buffered, busy, unsettled } = link.driver.machine;
      expect([buffered, busy, unsettled]).toEqual([link.driver.unseen().length, link.busy, link.unsettled.length]);
    }
    await check(link, setup);
  });
  return fc.assert(property, RUNS);
}

function consumeEverything(link) {
  link.driver.online();
  actions.liftAll(link);
  link.driver.demand(3, 2);
  do {
    while (link.busy > 0) link.finish();
    while (link.unsettled.length > 0) link.accept();
    link.flush();
  } while (link.take());
}

const everyId = (link) => Array.from({ length: link.published }, (_, id) => id);

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test('every message is accepted once, whatever is cut or late', () =>
  afterAny(rough, (link) => {
    consumeEverything(link);
    expect(link.accepted.toSorted((a, b) => a - b)).toEqual(everyId(link));
  }));

test('messages that cannot be given back are not lost either', () =>
  afterAny(
    rough,
    (link) => {
      consumeEverything(link);
      expect(link.accepted.toSorted((a, b) => a - b)).toEqual(everyId(link));
    },
    { keeps: (id) => id % 3 === 0 },
  ));

test('a renewal replaces the link whatever is unsettled, and every message is accepted once', () =>
  afterAny(
    renewed,
    async (link) => {
      const { sender } = link;
      const { phase } = link.driver.machine;
      actions.renew(link);
      link.flush();
      await link.pass(0);
      if (phase === 'attached') expect(link.sender).not.toBe(sender);
      expect(link.waits.filter(({ state }) => state === 'pending')).toEqual([]);
      consumeEverything(link);
      expect(link.accepted.toSorted((a, b) => a - b)).toEqual(everyId(link));
      expect(link.driver.machine.isRenewing).toBe(false);
    },
    { detachable: true },
  ));

test('messages are handed over once and in order', () =>
  afterAny(calm, (link) => {
    consumeEverything(link);
    expect(link.handedOver).toEqual(everyId(link));
  }));

test('order also survives answers that come after their timeout', () =>
  afterAny(slow, (link) => {
    consumeEverything(link);
    expect(link.handedOver).toEqual(everyId(link));
  }));

test('a hold leaves the broker no credit and us no message that another could use', () =>
  afterAny(rough, async (link, setup) => {
    link.driver.hold('paused');
    const wait = link.watch(link.driver.quiet());
    link.flush();
    await link.pass(0);
    expect(wait.state).toBe('resolved');
    expect(link.sender?.credit ?? 0).toBe(0);
    if (setup.returnsUnseen && !setup.returnsByDetach) expect(link.driver.unseen()).toEqual([]);
  }));

test('a long hold detaches a link that can be detached', () =>
  afterAny(
    rough,
    async (link) => {
      link.driver.hold('paused');
      while (link.unsettled.length > 0) link.accept();
      link.flush();
      await link.pass(10);
      link.flush();
      expect(link.sender).toBeUndefined();
    },
    { detachable: true, returnsUnseen: true, detachAfterMs: 10 },
  ));

test('every wait ends when the broker answers, and leaves no timer', () =>
  afterAny(rough, async (link) => {
    link.flush();
    await link.pass(10);
    link.flush();
    await link.pass(0);
    expect(link.waits.filter(({ state }) => state === 'pending')).toEqual([]);
    expect(vi.getTimerCount()).toBe(0);
  }));

test('every wait ends within one timeout when the broker falls silent', () =>
  afterAny(rough, async (link) => {
    await link.pass(ANSWER_TIMEOUT_MS + 1);
    expect(link.waits.filter(({ state }) => state === 'pending')).toEqual([]);
  }));

test('disposal ends every wait and timer', () =>
  afterAny(rough, async (link) => {
    link.driver.dispose();
    await link.pass(0);
    expect(link.waits.filter(({ state }) => state === 'pending')).toEqual([]);
    expect(vi.getTimerCount()).toBe(0);
  }));

test('an open link is given its whole demand and no more', () =>
  afterAny(rough, (link) => {
    consumeEverything(link);
    link.driver.demand(5, 1);
    link.publish(20);
    link.flush();
    expect(link.driver.unseen()).toHaveLength(5);
  }));

test('a message that crosses our detach is not handed over, since the broker takes it back', async () => {
  const link = new SimulatedLink({ answersEveryDrain: false, returnsUnseen: true, detachable: true, detachAfterMs: 0 });
  link.driver.demand(4, 1);
  link.driver.lift('stopped');
  link.flush();
  link.driver.hold('stopped');
  link.publish(1);
  await link.pass(ANSWER_TIMEOUT_MS + 1);
  actions.toClient(link);
  link.driver.lift('stopped');
  expect([link.commands.at(-1), link.driver.unseen(), link.take()]).toEqual(['detach', [0], false]);
  consumeEverything(link);
  expect(link.handedOver).toEqual([0]);
});

test.each([
  [true, 'resolved'],
  [false, 'no answer to drain'],
])('a drain that the broker misses is sent again if drains race (%s), and the wait is %s', async (drainsRace, end) => {
  const link = new SimulatedLink({ drainsRace, detachAfterMs: Number.POSITIVE_INFINITY });
  link.driver.demand(4, 1);
  link.driver.lift('stopped');
  link.flush();
  link.driver.hold('stopped');
  const wait = link.watch(link.driver.quiet());
  link.toBroker.length = 0;
  await link.pass(DRAIN_REPEAT_MS);
  link.flush();
  await link.pass(ANSWER_TIMEOUT_MS + 1);
  expect(wait.state).toBe(end);
});

test('the buffer behaves as an array does, also across compaction', () => {
  const steps = fc.array(fc.tuple(fc.nat(1500), fc.nat(1500)), { maxLength: 6 });
  const property = fc.property(steps, (sizes) => {
    const fifo = new Fifo();
    const array = [];
    let next = 0;
    for (const [pushes, shifts] of sizes) {
      for (let i = 0; i < pushes; i++) fifo.push(array[array.push(next++) - 1]);
      expect(Array.from({ length: shifts }, () => fifo.shift())).toEqual(
        Array.from({ length: shifts }, () => array.shift()),
      );
      expect([fifo.size, fifo.at(0), fifo.toArray()]).toEqual([array.length, array[0], array]);
    }
  });
  fc.assert(property, { ...RUNS, numRuns: 30 });
});
