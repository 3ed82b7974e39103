import type { BatchOptions, ConnectionFactoryOptions, Destination, ListenerPoolOptions, Message } from 'rhea-jms';
import { expect } from 'vitest';
import { connect } from './connections';

type Numbered = { n: number };

/** A `redelivery` option with next to no wait. */
export const quickly = { initialDelayMs: 1, maxDelayMs: 2 };

/** A pool on a started connection of its own, with a record of what its listener did. `work` gets `n` first. */
export async function startPool(
  target: { url: string },
  destination: Destination<Numbered>,
  options: Partial<ListenerPoolOptions<Numbered>> & { start?: boolean; batch?: BatchOptions } = {},
  work?: (n: number, context: object) => unknown,
  connectionOptions: Partial<ConnectionFactoryOptions> = {},
) {
  const connection = await connect(target, { closeTimeoutMs: 5000, ...connectionOptions });
  const record = {
    begun: [] as number[],
    handled: [] as number[],
    events: [] as unknown[],
    errors: [] as { code: string }[],
    failures: 0,
    running: 0,
    peak: 0,
  };
  const { start = true, ...poolOptions } = options;
  async function onMessage(message: Message<Numbered>, context: object) {
    const { n } = message.body;
    record.begun.push(n);
    record.peak = Math.max(record.peak, ++record.running);
    try {
      await work?.(n, { message, pool, connection, ...context });
      record.handled.push(n);
    } finally {
      record.running--;
    }
  }
  async function onBatch(messages: Message<Numbered>[], context: object) {
    for (const message of messages) await onMessage(message, { ...context, continuesBatch: message !== messages[0] });
  }
  const pool = await connection.createListenerPool<Numbered>(destination, {
    redelivery: quickly,
    ...poolOptions,
    ...(options.batch ? { onBatch } : { onMessage }),
  } as ListenerPoolOptions<Numbered>);
  pool.on('paused', (event) => record.events.push({ name: 'paused', ...event }));
  pool.on('resumed', (event) => record.events.push({ name: 'resumed', ...event }));
  pool.on('failure', () => record.failures++);
  connection.setExceptionListener((error) => record.errors.push(error));
  if (start) await connection.start();
  return Object.assign(record, {
    pool,
    connection,
    untilHandled: (count: number) => expect.poll(() => new Set(record.handled).size, { timeout: 50_000 }).toBe(count),
    untilStats: (stats: object) => expect.poll(() => pool.stats()).toMatchObject(stats),
  });
}
