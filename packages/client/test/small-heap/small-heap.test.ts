import { startTestBroker } from 'rhea-jms/testing';
import { describe, expect, test } from 'vitest';
import { inSmallHeap, staysFlat, survivesMutations } from './run';

// `npm run test:faults` has the long forms of the mutations and the leak checks.
describe('in a 256 MB heap', { timeout: 240_000 }, () => {
  test.for([
    [25_000, 'messages'],
    [500, 'frames'],
    [10_000, 'selectors'],
    [5000, 'urls'],
  ])('%i mutations of %s give only typed errors, and no hang', async ([count, module], { signal }) => {
    await survivesMutations(module, count, signal);
  });

  test('the costliest bodies are decoded or refused, and 9 MB of ordinary JSON passes', async ({ signal }) => {
    const { largestShares, ordinaryBytes } = await inSmallHeap('costly-bodies', null, signal);
    expect(Math.min(...Object.values(largestShares))).toBeGreaterThan(0.1);
    expect(ordinaryBytes).toBeGreaterThan(9_000_000);
  });

  test('records that share one large string are refused as too large', async ({ signal }) => {
    expect(await inSmallHeap('shared-strings', null, signal)).toEqual(Array(3).fill('MESSAGE_TOO_LARGE'));
  });

  test.for([
    [200, 'reconnects'],
    [2000, 'consumers'],
  ])('heap and handles are flat over %i %s', async ([rounds, kind], { signal }) => {
    await using broker = await startTestBroker();
    await staysFlat(broker, 'churn', kind, rounds, signal);
  });
});
