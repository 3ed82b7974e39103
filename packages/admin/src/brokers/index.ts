import { TEST_BROKER_MANAGEMENT } from '@rhea-jms/client/brokers/generic/dialect';
import type { Failover } from '@rhea-jms/client/failover/failover';
import { type Connection, UnsupportedFeatureError } from 'rhea-jms';
import { artemisManager } from './artemis';
import { inMemoryManager } from './in-memory';
import type { QueueManager } from './queue-manager';
import { rabbitMqManager } from './rabbitmq';

/** Waits until the connection is open, because only then is the kind of broker known. */
export function managerOf(connection: Connection, failover: Failover, signal?: AbortSignal): Promise<QueueManager> {
  return failover.run(async ({ amqp, dialect }) => {
    if (amqp.peer.offeredCapabilities.includes(TEST_BROKER_MANAGEMENT)) return inMemoryManager(connection);
    if (dialect.traits.family === 'rabbitmq') return rabbitMqManager(failover);
    if (dialect.traits.family === 'artemis') return artemisManager(connection);
    throw new UnsupportedFeatureError('management over AMQP', dialect.broker, "Use the broker's own console.");
  }, signal);
}
