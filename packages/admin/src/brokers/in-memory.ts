import { TEST_BROKER_MANAGEMENT } from '@rhea-jms/client/brokers/generic/dialect';
import { type Connection, queue } from 'rhea-jms';
import type { QueueManager, QueueState } from './queue-manager';
import { request } from './request';

export function inMemoryManager(connection: Connection): QueueManager {
  const call = async (operation: 'inspect' | 'purge', name: string, signal: AbortSignal | undefined) =>
    (await request(connection, TEST_BROKER_MANAGEMENT, { operation, name }, { signal })).body;

  return {
    async inspect(name, signal) {
      const counts = (await call('inspect', name, signal)) as Pick<QueueState, 'depth' | 'due' | 'consumers'> | null;
      if (counts === null) return undefined;
      const { depth, due, consumers } = counts;
      return { depth, due, consumers, queue: queue(name) };
    },
    purge: async ({ name }, signal) => Number(await call('purge', name, signal)),
  };
}
