import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Breaker } from '../../src/receive/breaker';

const delays = { initialDelayMs: 100, maxDelayMs: 5000 };
const sign = (more) => ({ attempt: 1, first: true, givenUp: false, keepsPlace: false, expected: false, ...more });
const failuresToOpen = (breaker, more) => Array.from({ length: 100 }).findIndex(() => breaker.failed(sign(more))) + 1;

/**
 * Plays an open breaker against a queue of `bad` messages that fail at once, as the scheduler does. Gives the time at
 * which each was first tried, and at which each was given up.
 */
function probed(bad, maxAttempts, ordered, untilMs = Number.POSITIVE_INFINITY) {
  const breaker = new Breaker(delays);
  const attempts = Array(bad).fill(1);
  const times = { tried: [], givenUp: [] };
  for (let now = breaker.firstPauseMs; attempts.length > 0 && now <= untilMs; ) {
    const attempt = attempts.shift();
    const givenUp = attempt === maxAttempts;
    if (attempt === 1) times.tried.push(now);
    if (givenUp) times.givenUp.push(now);
    else attempts[ordered ? 'unshift' : 'push'](attempt + 1);
    const roundOver = breaker.probeFailed(sign({ attempt, givenUp, keepsPlace: ordered })) || ordered;
    now += roundOver ? breaker.endRound(attempt) : breaker.gapMs;
  }
  return times;
}

describe('by default', () => {
  test.each([
    ['ten new messages', {}, 10],
    ['three of which one has one attempt left', { oneLeft: true }, 3],
    ['two that are given up', { first: false, givenUp: true }, 2],
    ['no number of repeats', { first: false }, 0],
    ['no number of retries at a time that the application chose', { expected: true, givenUp: true }, 0],
  ])('%s open it', (_name, more, count) => {
    expect(failuresToOpen(new Breaker(delays), more)).toBe(count);
  });

  test('it opens exactly when ten have failed since the last success', () => {
    const property = fc.property(fc.array(fc.nat(12), { maxLength: 20 }), (runs) => {
      const breaker = new Breaker(delays);
      for (const run of runs) {
        const opened = Array.from({ length: run }, () => breaker.failed(sign()));
        expect(opened).toEqual(opened.map((_, at) => at === 9));
        if (breaker.state === 'open') breaker.close();
        else breaker.succeeded();
      }
    });
    fc.assert(property, { seed: 21 });
  });

  test('messages that have failed before open it after a restart, but not once anything has succeeded', () => {
    expect(failuresToOpen(new Breaker(delays), { attempt: 2 })).toBe(10);
    const breaker = new Breaker(delays);
    breaker.succeeded();
    expect(failuresToOpen(breaker, { attempt: 2 })).toBe(0);
  });

  test('once new messages have failed, no last attempt is made before half a minute of pauses', () => {
    const [outage, poison] = [new Breaker(delays), new Breaker(delays)];
    failuresToOpen(outage);
    failuresToOpen(poison, { attempt: 5, first: false, givenUp: true });
    expect([outage.isTooEarlyFor(5), poison.isTooEarlyFor(5)]).toEqual([true, false]);
    expect([outage.endRound(5), outage.isTooEarlyFor(5)]).toEqual([30_000, false]);
  });

  test('a healthy message behind 100 bad ones is reached in 15 s', () => {
    expect(probed(101, 5, false).tried[100]).toBeLessThan(15_000);
  });

  test.each([false, true])('ten minutes cost fewer than 20 of 1000 messages (ordered: %s)', (ordered) => {
    expect(probed(1000, 5, ordered, 600_000).givenUp.length).toBeLessThan(19);
  });

  test('any queue outlives half a minute with five attempts, and ends in dead letters all the same', () => {
    const queues = [fc.integer({ min: 1, max: 300 }), fc.integer({ min: 5, max: 20 }), fc.boolean()];
    const property = fc.property(...queues, (bad, maxAttempts, ordered) => {
      const { givenUp } = probed(bad, maxAttempts, ordered);
      expect(givenUp[0]).toBeGreaterThan(30_000);
      expect(givenUp).toHaveLength(bad);
    });
    fc.assert(property, { seed: 21 });
  });
});

describe("with the application's own threshold", () => {
  test('every failure counts, each probe is a round, and its pause doubles up to eight times', () => {
    const breaker = new Breaker(delays, { maxSequentialMessageFailure: 3, resumeAfterMs: 10 });
    expect([failuresToOpen(breaker, { first: false, expected: true }), breaker.outage]).toEqual([3, 'excusing']);
    const pauses = Array.from({ length: 4 }, () => breaker.probeFailed(sign()) && breaker.endRound(1));
    expect([breaker.firstPauseMs, ...pauses]).toEqual([10, 20, 40, 80, 80]);
  });

  test('with no resumeAfterMs there is no probe, and with Infinity no pause', () => {
    expect(new Breaker(delays, { maxSequentialMessageFailure: 3 }).firstPauseMs).toBeUndefined();
    const never = new Breaker(delays, { maxSequentialMessageFailure: Number.POSITIVE_INFINITY });
    expect(failuresToOpen(never, { givenUp: true })).toBe(0);
  });
});
