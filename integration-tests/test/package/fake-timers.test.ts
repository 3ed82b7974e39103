// install.test.ts runs the same tests in jest.
import * as client from 'rhea-jms';
import * as testing from 'rhea-jms/testing';
import * as vitest from 'vitest';
import fakeTimerTests from './application/fake-timers.cjs';

const { vi } = vitest;
const toFake = ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'Date', 'performance'] as const;
const clock = {
  fake: () => vi.useFakeTimers({ toFake: [...toFake] }),
  advance: (ms) => vi.advanceTimersByTimeAsync(ms),
  restore: () => vi.useRealTimers(),
};

fakeTimerTests(vitest, clock, { ...client, ...testing });
