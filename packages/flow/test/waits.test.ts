import { getEventListeners } from 'node:events';
import { Mutex, untilAborted } from '@rhea-jms/flow';
import { expect, test } from 'vitest';

test('a mutex runs tasks one at a time, in order, also after one has failed', async () => {
  const mutex = new Mutex();
  const steps = [];
  const task = (name) => async () => {
    steps.push(`begin ${name}`);
    await new Promise(setImmediate);
    steps.push(`end ${name}`);
    if (name === 'a') throw new Error(name);
    return name;
  };
  const runs = [mutex.run(task('a')), mutex.run(task('b'))];
  expect(steps).toEqual([]);
  expect(await Promise.allSettled(runs)).toMatchObject([{ reason: new Error('a') }, { value: 'b' }]);
  expect(steps).toEqual(['begin a', 'end a', 'begin b', 'end b']);
});

test('waits on one signal share a listener, and all end when it aborts', async () => {
  const controller = new AbortController();
  const wait = () => untilAborted(new Promise(() => {}), controller.signal, ({ reason }) => `for ${reason}`);
  const waits = Array.from({ length: 20 }, wait);
  expect(getEventListeners(controller.signal, 'abort')).toHaveLength(1);
  controller.abort('shutdown');
  expect(await Promise.allSettled([...waits, wait()])).toEqual(
    Array(21).fill({ status: 'rejected', reason: 'for shutdown' }),
  );
});

test('a wait that has ended leaves no listener', async () => {
  const { signal } = new AbortController();
  expect(await untilAborted(Promise.resolve(7), signal, () => {})).toBe(7);
  await expect.poll(() => getEventListeners(signal, 'abort')).toEqual([]);
});
