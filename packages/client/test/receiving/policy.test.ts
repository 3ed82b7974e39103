import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { queue } from '../../src';
import { afterFailure, copyAtCount, maxAttemptsOf, wayBack } from '../../src/receive/policy';

const rulesOf = ({ deadLetter, ...redelivery } = {}) => ({
  deadLetter,
  redelivery: { initialDelayMs: 100, maxDelayMs: 5000, ...redelivery },
});
const standingAt = (attempt, more) => ({
  attempt,
  failedBefore: attempt > 1,
  returnsFreely: false,
  lifetimeLeftMs: Number.POSITIVE_INFINITY,
  ...more,
});
const words = ({ kind, ms, reason, counts }) => [kind, ms ?? reason, counts ? '' : 'free'].join(' ').trim();
const seeded = { seed: 21, numRuns: 2000 };

test.each([
  [{}, 20],
  [{ deadLetter: queue('dead') }, 5],
  [{ deadLetter: 'broker' }, Number.POSITIVE_INFINITY],
  [{ deadLetter: 'broker', maxAttempts: 3 }, 3],
])('%j allows %d attempts', (settings, attempts) => {
  expect(maxAttemptsOf(rulesOf(settings))).toBe(attempts);
});

describe('afterFailure', () => {
  test.each([
    ['threw', { awaited: true, lifetimeLeftMs: 100 }, 'giveUp expired'],
    ['threw', { awaited: true, lifetimeLeftMs: 101 }, 'waitHere 100'],
    ['threw', { lifetimeLeftMs: 100 }, 'waitHere 100'],
    ['release', { awaited: true, lifetimeLeftMs: 0 }, 'waitHere 0 free'],
  ])('%s of a message with %j: %s', (cause, standing, expected) => {
    expect(words(afterFailure({ cause }, standingAt(1, standing), rulesOf()))).toBe(expected);
  });

  const delays = { delaysMs: [10, 20], maxAttempts: 4 };

  test.each([
    [{ cause: 'threw' }, 1, {}, 'waitHere 100'],
    [{ cause: 'threw' }, 4, {}, 'waitHere 800'],
    [{ cause: 'threw' }, 19, {}, 'waitHere 5000'],
    [{ cause: 'threw' }, 20, {}, 'giveUp attempts'],
    [{ cause: 'retry' }, 1, {}, 'waitHere 100'],
    [{ cause: 'loop' }, 1, {}, 'waitHere 100'],
    [{ cause: 'invalid' }, 1, {}, 'waitHere 100'],
    [{ cause: 'recover' }, 1, {}, 'waitHere 0'],
    [{ cause: 'recover' }, 2, {}, 'waitHere 200'],
    [{ cause: 'retry', delayMs: 7000 }, 1, {}, 'waitHere 7000'],
    [{ cause: 'release', delayMs: 7000 }, 20, {}, 'waitHere 7000 free'],
    [{ cause: 'release' }, 20, {}, 'waitHere 0 free'],
    [{ cause: 'excused' }, 20, delays, 'waitHere 0 free'],
    [{ cause: 'reject' }, 1, delays, 'giveUp rejected'],
    [{ cause: 'unreadable' }, 1, delays, 'giveUp unreadable'],
    [{ cause: 'fatal' }, 1, {}, 'giveUp attempts'],
    [{ cause: 'threw' }, 1, delays, 'waitOnBroker 10'],
    [{ cause: 'recover' }, 3, delays, 'waitOnBroker 20'],
    [{ cause: 'retry', delayMs: 7 }, 1, delays, 'waitOnBroker 7'],
    [{ cause: 'release', delayMs: 7 }, 4, delays, 'waitOnBroker 7 free'],
    [{ cause: 'threw' }, 2, { deadLetter: 'broker' }, 'return 200'],
    [{ cause: 'unreadable' }, 1, { deadLetter: 'broker' }, 'return 100'],
  ])('%j at attempt %i with %j: %s', (failure, attempt, settings, next) => {
    expect(words(afterFailure(failure, standingAt(attempt), rulesOf(settings)))).toBe(next);
  });

  test('a release goes back to the broker where that costs nothing', () => {
    const standing = standingAt(1, { returnsFreely: true });
    expect(words(afterFailure({ cause: 'release' }, standing, rulesOf()))).toBe('return 0 free');
  });

  test('a message that would expire while it waits on the broker is given up', () => {
    const standing = standingAt(1, { lifetimeLeftMs: 9 });
    expect(words(afterFailure({ cause: 'threw' }, standing, rulesOf(delays)))).toBe('giveUp expired');
  });

  test.each([
    [{ cause: 'threw' }, 1, 'probing', 'probed'],
    [{ cause: 'threw' }, 20, 'probing', 'giveUp attempts'],
    [{ cause: 'threw' }, 20, 'excusing', 'waitHere 0 free'],
    [{ cause: 'retry', delayMs: 7 }, 1, 'probing', 'waitHere 7'],
    [{ cause: 'invalid' }, 1, 'excusing', 'waitHere 100'],
  ])('%j at attempt %i while the breaker is %s: %s', (failure, attempt, outage, next) => {
    expect(words(afterFailure(failure, standingAt(attempt), rulesOf(), outage))).toBe(next);
  });

  test('any mix of failures gives a message up at exactly maxAttempts, and no release brings that nearer', () => {
    const failure = fc.record({
      cause: fc.constantFrom('threw', 'retry', 'recover', 'loop', 'invalid', 'release', 'excused'),
      delayMs: fc.option(fc.nat(10), { nil: undefined }),
    });
    const settings = fc.record({
      maxAttempts: fc.integer({ min: 1, max: 8 }),
      delaysMs: fc.constantFrom(undefined, [5]),
      deadLetter: fc.constantFrom(undefined, 'broker', queue('dead')),
    });
    const property = fc.property(fc.array(failure, { maxLength: 30, size: 'max' }), settings, (failures, given) => {
      let attempt = 1;
      for (const each of failures) {
        const next = afterFailure(each, standingAt(attempt), rulesOf(given));
        expect(next.counts).toBe(each.cause !== 'release' && each.cause !== 'excused');
        expect(next.kind === 'giveUp').toBe(next.counts && attempt === given.maxAttempts);
        if (next.kind === 'giveUp') return;
        if (next.counts) attempt++;
      }
    });
    fc.assert(property, seeded);
  });
});

describe('wayBack', () => {
  const quorum = { state: 'unseen', counted: 0, everyReturnCounts: true, deliveryLimit: 20, copy: 'reorders' };
  const artemis = { everyReturnCounts: false, deliveryLimit: 10 };

  test.each([
    [{}, 'stop', 'released'],
    [{ state: 'failed' }, 'stop', 'failed'],
    [{ counted: 2 }, 'stop', 'keep'],
    [{ counted: 2, copy: 'harmless' }, 'stop', 'keep'],
    [{ counted: 2, copy: 'harmless' }, 'close', 'copy'],
    [{ counted: 15 }, 'close', 'released'],
    [{ counted: 16 }, 'close', 'copy'],
    [{ counted: 16, copy: 'impossible' }, 'close', 'released'],
    [{ state: 'failed', copy: 'harmless' }, 'breaker', 'copy'],
    [{ state: 'failed', counted: 2 }, 'breaker', 'keep'],
    [{ ...artemis, state: 'failed', counted: 2 }, 'stop', 'released'],
    [{ ...artemis, state: 'unacknowledged', counted: 7 }, 'close', 'failed'],
    [{ ...artemis, state: 'unacknowledged', counted: 8 }, 'close', 'released'],
    [{ ...artemis, state: 'unacknowledged', counted: undefined }, 'close', 'released'],
  ])('%j at a %s: %s', (leaving, why, way) => {
    expect(wayBack({ ...quorum, ...leaving }, why, { maxReturns: 2 })).toBe(way);
  });

  test('no run of stops and closes takes a message that can be copied past the limit of its queue', () => {
    const step = fc.tuple(
      fc.constantFrom('unseen', 'failed', 'unacknowledged'),
      fc.constantFrom('stop', 'breaker', 'close'),
    );
    const source = fc.record({
      everyReturnCounts: fc.boolean(),
      deliveryLimit: fc.nat(25),
      copy: fc.constantFrom('reorders', 'harmless'),
    });
    const steps = fc.array(step, { maxLength: 80, size: 'max' });
    const property = fc.property(steps, source, fc.nat(30), (run, facts, maxReturns) => {
      let counted = 0;
      for (const [state, why] of run) {
        const way = wayBack({ ...facts, state, counted }, why, { maxReturns });
        expect(way === 'keep' && why === 'close').toBe(false);
        if (way === 'copy') counted = 0;
        else if (way === 'failed' || (way === 'released' && facts.everyReturnCounts)) counted++;
        expect(counted).toBeLessThanOrEqual(copyAtCount(facts.deliveryLimit));
      }
      expect(copyAtCount(facts.deliveryLimit)).toBeLessThanOrEqual(facts.deliveryLimit);
    });
    fc.assert(property, { ...seeded, numRuns: 300 });
  });
});
