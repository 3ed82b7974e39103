import { setTimeout } from 'node:timers/promises';
import { createAdmin } from 'rhea-jms/admin';
import { describe, expect, test } from 'vitest';
import {
  busiestWindow,
  connect,
  fail,
  misdelivering,
  proxyTo,
  queueOn,
  randomFrom,
  range,
  startPool,
  targets,
  uniqueName,
} from '../../src/kit';

const COUNT = 120;
const GROUPS = 3;
const MOST_LANES = 11;
const seeds = range(Number(process.env.POOL_RUNS ?? 9), 1);

describe.each(targets)('a pool on $name', (target) => {
  test.each(seeds)(
    'keeps its promises under random failures, pauses, stops, resizes and cuts (seed %i)',
    async (seed) => {
      const random = randomFrom(seed * 7919);
      const serial = seed % 3 === 0;
      const cuts = seed % 2 === 0;
      const batch = (seed - 1) % 9 >= 6 ? { size: 4, waitMs: 2 } : undefined;
      // Cuts spend attempts, so those runs raise the broker's limit. The others show that nothing else comes near it.
      const orders = queueOn(
        target,
        cuts ? 'unlimited' : 'pool',
        cuts && target.queueType === 'quorum' ? { deliveryLimit: 1000 } : {},
      );
      const lineOf = (n) => (serial ? 0 : n % (GROUPS + 1) || undefined);
      await orders.send(COUNT, (n) => (lineOf(n) ? { groupId: `group-${lineOf(n)}` } : {}));
      const failuresLeft = range(COUNT).map(() => (random(6) === 0 ? 1 + random(3) : 0));
      const delays = range(COUNT).map(() => random(4));
      const prefetch = [undefined, undefined, undefined, 0, 3, 20][random(6)];
      const rateLimit = seed % 4 === 1 || seed % 9 === 4 ? { max: 10, perMs: 25, shared: seed % 9 === 5 } : undefined;
      const remoteControl = seed % 9 === 4;
      const options = {
        name: uniqueName(),
        rateLimit,
        remoteControl,
        maxSession: serial ? 1 : 6,
        prefetch,
        batch,
        detachAfterMs: random(3) === 0 ? 0 : Number.POSITIVE_INFINITY,
        prefetchedOnStop: random(4) === 0 ? 'keep' : 'release',
        transacted: target.family !== 'rabbitmq' && random(3) === 0,
        // A serial pool's probes may pass the head, by design.
        ...(!serial && { maxSequentialMessageFailure: 3, resumeAfterMs: 2 }),
      };
      const broken: string[] = [];
      const activeLines = new Set();
      const done = new Set<number>();
      const held = new Set();
      const inFailedBatch = new Set<number>();
      const starts: number[] = [];
      let wasCut = false;
      const spoiled = target.family === 'artemis' ? (seed * 11) % COUNT : undefined;
      // A lost connection promises no order: the broker may still hold the earlier messages for the old one.
      const isDue = (n) => !done.has(n) && !wasCut;
      const garbled = new Map([[spoiled, seed % 4 < 2 ? 'emptied' : 'merged']]);
      const broker = spoiled === undefined ? target : await misdelivering(target, garbled);
      const proxy = await proxyTo(broker, { record: false });
      const work = async (n, { pool, continuesBatch }) => {
        const line = lineOf(n);
        if (!continuesBatch) starts.push(performance.now());
        if (held.size > 0 && !continuesBatch) broken.push(`${n} began while ${[...held]}`);
        if (activeLines.has(line)) broken.push(`${n} overlaps its group`);
        if (pool.stats().running > pool.maxSession && !continuesBatch) broken.push(`${n} is beyond maxSession`);
        if (done.has(n) && !cuts && !inFailedBatch.has(n)) broken.push(`${n} came twice`);
        const passed = line !== undefined && range(n).find((earlier) => lineOf(earlier) === line && isDue(earlier));
        if (typeof passed === 'number') broken.push(`${n} passed ${passed}`);
        if (line !== undefined) activeLines.add(line);
        if (delays[n] > 0) await setTimeout(delays[n]);
        activeLines.delete(line);
        if (failuresLeft[n]-- > 0) fail();
        done.add(n);
      };
      const worker = await startPool(proxy, orders.destination, options, work, { reconnect: { initialDelayMs: 1 } });
      const { pool, connection } = worker;
      pool.on('failure', (event) => event.batch?.forEach(({ body }) => void inFailedBatch.add(body.n)));

      const hold = async (name, begin, end) => {
        held.add(name);
        const atRest = begin();
        if (random(3) > 0) {
          await atRest;
          expect(pool.stats()).toMatchObject({ running: 0, credit: 0, backingOff: 0 });
          if (target.queueType !== 'quorum' && options.prefetchedOnStop === 'release')
            expect(pool.stats().buffered).toBe(0);
        }
        held.delete(name);
        await Promise.all([end(), atRest]);
      };
      const actions = [
        () =>
          hold(
            'paused',
            () => pool.pause(),
            () => pool.resume(),
          ),
        () =>
          hold(
            'stopped',
            () => connection.stop(),
            () => connection.start(),
          ),
        () => serial || pool.setMaxSession(2 + random(MOST_LANES - 1)),
        () => {
          wasCut = cuts;
          return cuts && new Promise((resolve) => connection.once('restored', resolve) && proxy.cut());
        },
      ];
      if (remoteControl) {
        const [admin, cut] = [await createAdmin(await connect(target)), actions[3]];
        actions.push(async () => {
          await admin.pause(options.name, { replicas: 1 });
          held.add('paused by an operator');
          await cut();
          held.clear();
          await admin.resume(options.name, { replicas: 1 });
        });
      }
      for (let left = 40; left > 0 && done.size < COUNT; left--) {
        await setTimeout(random(12));
        await actions[random(actions.length)]();
      }
      await worker.untilHandled(COUNT);
      await expect.poll(async () => pool.stats().unacknowledged + (await orders.depth())).toBe(0);
      await worker.untilStats({ running: 0, buffered: 0 });
      // Credit that an automatic window no longer needs is left to run out.
      const ahead = prefetch ?? (batch ? 0 : 1000 + MOST_LANES);
      await expect.poll(() => pool.stats().credit).toBeLessThanOrEqual(pool.maxSession * (batch?.size ?? 1) + ahead);
      expect(broken.slice(0, 3), JSON.stringify(options)).toEqual([]);
      if (rateLimit) expect(busiestWindow(starts, rateLimit.perMs)).toBeLessThanOrEqual(rateLimit.max);
      expect(await orders.deadLetters()).toBe(0);
    },
  );
});
