import { TEST_BROKER_MANAGEMENT } from '@rhea-jms/client/brokers/generic/dialect';
import { subscriptionQueueName } from '@rhea-jms/client/brokers/naming';
import { type Connection, queue } from 'rhea-jms';
import type { QueueManager } from './queue-manager';
import { request } from './request';

export function inMemoryManager(connection: Connection): QueueManager {
  const call = async (operation: string, name: string, signal: AbortSignal | undefined, index?: number) =>
    (await request(connection, TEST_BROKER_MANAGEMENT, { operation, name, index }, { signal })).body;

  return {
    async inspect(name, signal) {
      const counts = (await call('inspect', name, signal)) as Record<'depth' | 'due' | 'consumers', number> | null;
      if (counts === null) return undefined;
      return { queue: queue(name), depth: counts.due, delayed: counts.depth - counts.due, consumers: counts.consumers };
    },

    async *delayedMessages({ queue: { name }, delayed }, signal) {
      for (let index = 0; index < delayed; index++) {
        const bytes = await call('delayed', name, signal, index);
        if (Buffer.isBuffer(bytes)) yield { bytes, bodyHidden: false };
      }
    },

    purge: async ({ name }, signal) => Number(await call('purge', name, signal)),
    subscriptionQueue: (name, clientId) => subscriptionQueueName(name, clientId, true),
  };
}
