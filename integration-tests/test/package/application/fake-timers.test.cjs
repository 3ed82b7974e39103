const clock = {
  fake: () => jest.useFakeTimers({ doNotFake: ['nextTick', 'queueMicrotask', 'setImmediate'] }),
  advance: (ms) => jest.advanceTimersByTimeAsync(ms),
  restore: () => jest.useRealTimers(),
};

require('./fake-timers.cjs')(globalThis, clock, { ...require('rhea-jms'), ...require('rhea-jms/testing') });
