import type { RabbitMqDialect } from '@rhea-jms/client/brokers/rabbitmq/dialect';
import { checked } from '@rhea-jms/client/brokers/rabbitmq/management';
import { queuePath, subscriptionQueueName } from '@rhea-jms/client/brokers/rabbitmq/names';
import { partitionNames } from '@rhea-jms/client/brokers/rabbitmq/partitions';
import { deliveryLimitOf } from '@rhea-jms/client/brokers/rabbitmq/topology';
import type { Failover } from '@rhea-jms/client/failover/failover';
import { queue } from 'rhea-jms';
import type { QueueManager } from './queue-manager';
import { delayAgainFrom, ladderOf } from './rabbitmq-ladder';

export function rabbitMqManager(failover: Failover): QueueManager {
  const request = (verb: string, path: string, signal: AbortSignal | undefined) =>
    failover.run(({ dialect }) => (dialect as RabbitMqDialect).management.request(verb, path, null), signal);

  const manager: QueueManager = {
    async inspect(name, signal) {
      const { status, body } = await request('GET', queuePath(name), signal);
      if (status === 404) return undefined;
      const info = checked(status, body, `look up the queue ${JSON.stringify(name)}`) as Map<string, unknown>;
      const settings = (info.get('arguments') ?? new Map()) as Map<string, unknown>;
      const [depth, consumers] = [Number(info.get('message_count')), Number(info.get('consumer_count'))];
      const isQuorum = info.get('type') === 'quorum';
      let obstacle: string | undefined;
      if (info.get('type') === 'stream') obstacle = 'is a stream, which keeps its messages. Read it with a consumer';
      else if (settings.get('x-single-active-consumer') && consumers > 0)
        obstacle =
          'gives messages only to its single active consumer. Pause a pool with partitions first, and close any other consumer';
      return {
        queue: queue(name),
        depth,
        delayed: 0,
        consumers,
        deliveryLimit: isQuorum ? deliveryLimitOf('quorum', settings.get('x-delivery-limit')) : undefined,
        delayAgain: delayAgainFrom(name),
        partitions: partitionNames(name, settings),
        obstacle,
      };
    },

    async purge({ name }, signal) {
      const { status, body } = await request('DELETE', `${queuePath(name)}/messages`, signal);
      const result = checked(status, body, `purge the queue ${JSON.stringify(name)}`) as Map<string, unknown>;
      return Number(result.get('message_count'));
    },

    ladder: (names, signal) =>
      ladderOf(
        names,
        async (path) => (await request('GET', path, signal)).body,
        (name) => manager.inspect(name, signal),
      ),
    subscriptionQueue: (name, clientId) => subscriptionQueueName({ name, durable: true }, clientId),
  };
  return manager;
}
