import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ConnectionFactory, queue } from 'rhea-jms';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { range, sorted } from '../../packages/testing/test/numbers';
import { launchArtemis, launchRabbitMq } from '../src/launchers';

// The breaker at its default waits, in real time. test/contract/failures has the same cases at a faster pace.

const HALF_A_MINUTE_MS = 30_000;
const patiently = { timeout: 4 * HALF_A_MINUTE_MS, interval: 100 };

function fail(): never {
  throw new Error('The database is down.');
}

describe.for([
  ['RabbitMQ, quorum queue', launchRabbitMq, { type: 'quorum' }],
  ['RabbitMQ, classic queue', launchRabbitMq, { type: 'classic' }],
  ['Artemis', launchArtemis, true],
] as const)('%s', ([, launch, declare]) => {
  let broker: Awaited<ReturnType<typeof launch>>;
  beforeAll(async () => {
    broker = await launch();
  });
  afterAll(() => broker?.stop());

  /** A queue of `count` messages, whose dead letters are collected. Closing it closes its replicas. */
  async function backlog(reader: 'pool' | 'listener', count: number) {
    const factory = new ConnectionFactory({ url: broker.url });
    const [orders, deadLetter] = range(2).map(() => queue<number>(`no-dlq.${randomUUID()}`, { declare }));
    const context = await factory.createContext();
    const opened: { close(): Promise<void> }[] = [context];
    const [handled, dead] = [new Set<number>(), new Set<number>()];
    await Promise.all(range(count).map((n) => context.send(orders, n)));
    (await context.createConsumer(deadLetter)).setMessageListener(({ body }) => void dead.add(body));

    async function startReplica(work: (n: number) => unknown, options = {}) {
      const connection = await factory.createConnection();
      opened.push(connection);
      connection.setExceptionListener(() => {});
      async function onMessage({ body }: { body: number }) {
        await work(body);
        handled.add(body);
      }
      if (reader === 'pool') await connection.createListenerPool(orders, { deadLetter, ...options, onMessage });
      else {
        const session = await connection.createSession();
        (await session.createConsumer(orders, { deadLetter, ...options })).setMessageListener(onMessage);
      }
      await connection.start();
      return () => [...connection.stats().pools, ...connection.stats().consumers][0];
    }

    return {
      handled,
      dead,
      startReplica,
      accountedFor: () => new Set([...handled, ...dead]).size,
      [Symbol.asyncDispose]: async () => void (await Promise.all(opened.map((each) => each.close()))),
    };
  }

  describe.concurrent.for(['pool', 'listener'] as const)('a %s with a deadLetter', (reader) => {
    test.for([
      ['30 s', 2, 20, HALF_A_MINUTE_MS, undefined],
      ['ten minutes, at ten times the pace,', 20, 1000, 60_000, { initialDelayMs: 10, maxDelayMs: 500 }],
    ] as const)(
      'an outage of %s dead-letters at most %i of %i',
      async ([, most, count, outageMs, redelivery], { expect }) => {
        await using orders = await backlog(reader, count);
        const endsAt = performance.now() + outageMs;
        await orders.startReplica(() => performance.now() < endsAt && fail(), { redelivery });
        await expect.poll(orders.accountedFor, patiently).toBe(count);
        expect(orders.dead.size).toBeLessThanOrEqual(most);
      },
    );

    test('handles the healthy messages behind 50 bad ones within 30 s', async ({ expect }) => {
      await using orders = await backlog(reader, 100);
      await orders.startReplica((n) => n < 50 && fail());
      await expect.poll(() => sorted([...orders.handled]), { timeout: HALF_A_MINUTE_MS }).toEqual(range(50, 50));
    });

    test('that fails every message leaves them to another replica within 30 s', async ({ expect }) => {
      await using orders = await backlog(reader, 200);
      await orders.startReplica(fail);
      await orders.startReplica(() => sleep(20));
      await expect.poll(orders.accountedFor, { timeout: HALF_A_MINUTE_MS }).toBe(200);
      expect(orders.dead.size).toBeLessThanOrEqual(2);
    });

    test('makes a message wait longer than maxDelayMs only while the breaker is open', async ({ expect }) => {
      await using orders = await backlog(reader, 50);
      const lastRuns = new Map<number, number>();
      const options = { redelivery: { maxDelayMs: 200, maxAttempts: 1000 } };
      const stats = await orders.startReplica((n) => lastRuns.set(n, performance.now()) && fail(), options);
      let [lastOpenAt, longestUnexplainedMs] = [-Infinity, 0];
      for (const endsAt = performance.now() + HALF_A_MINUTE_MS; performance.now() < endsAt; await sleep(10)) {
        const now = performance.now();
        if (['open', 'probing'].includes(stats().breaker)) lastOpenAt = now;
        const waitingSince = Math.max(Math.min(now, ...lastRuns.values()), lastOpenAt);
        longestUnexplainedMs = Math.max(longestUnexplainedMs, now - waitingSince);
      }
      expect(lastRuns.size).toBeGreaterThan(0);
      // Ten times maxDelayMs leaves room for a busy machine.
      expect(longestUnexplainedMs).toBeLessThan(2000);
    });
  });
});
