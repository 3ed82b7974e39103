import { type Queue, type QueueDeclaration, type QueueOptions, queue } from 'rhea-jms';
import { onTestFinished } from 'vitest';
import { deadLetterQueueOf } from '../launchers';
import { uniqueName } from './names';
import { type Filling, fill } from './sending';
import { quorum, type Target } from './targets';

/** A new queue that holds the messages 0 to `count` - 1. */
export async function backlog(target: Target, count: number, destination: Queue = target.queue()): Promise<Queue> {
  // An idle quorum queue is not free, and the other test files share the broker.
  if (target === quorum) onTestFinished(() => target.admin.deleteQueue(destination.name));
  await fill(target, destination, count);
  return destination;
}

/** A backlog whose rejected messages can be read from `deadLetters`. With `limited`, the broker allows 3 attempts. */
export async function backlogWithDeadLetters(target: Target, count: number, limited = false) {
  const name = uniqueName(limited ? 'dl' : 'test');
  const dead = deadLetterQueueOf(name);
  if (target.family === 'rabbitmq') {
    const declare: QueueDeclaration = {
      type: target.queueType,
      deadLetterQueue: dead,
      arguments: limited ? { 'x-delivery-limit': 2 } : undefined,
    };
    onTestFinished(() => target.admin.deleteQueue(dead));
    return { source: await backlog(target, count, queue(name, { declare })), deadLetters: queue(dead), dead };
  }
  const deadLetters = queue(target.family === 'artemis' ? `DLQ::${dead}` : dead);
  return { source: await backlog(target, count, queue(name)), deadLetters, dead };
}

/** A new queue whose dead letters can be counted. */
export function queueOn(
  target: Target,
  prefix = 'pool',
  { schema, deliveryLimit }: Pick<QueueOptions<{ n: number }>, 'schema'> & { deliveryLimit?: number } = {},
) {
  const name = uniqueName(prefix);
  const onRabbitMq = target.family === 'rabbitmq';
  const dead = onRabbitMq ? `${name}.dead` : target.family === 'artemis' ? deadLetterQueueOf(name) : `DLQ.${name}`;
  const declare = target.queue().declare as QueueDeclaration;
  const limit = deliveryLimit === undefined ? {} : { arguments: { 'x-delivery-limit': deliveryLimit } };
  const destination = queue<{ n: number }>(name, {
    declare: onRabbitMq ? { ...declare, ...limit, deadLetterQueue: dead } : true,
    schema,
  });
  onTestFinished(async () => void (await Promise.all([name, dead].map((each) => target.admin.deleteQueue(each)))));
  return {
    destination,
    declaredDeadLetterQueue: onRabbitMq ? dead : undefined,
    depth: () => target.admin.depth(name),
    consumers: () => target.admin.consumerCount(name),
    // Artemis and the in-memory broker make the queue with its first dead letter.
    deadLetters: () =>
      target.admin.depth(dead).catch((error) => {
        if (!/no queue|not exist/.test(error.message)) throw error;
        return 0;
      }),
    send: (count: number, optionsOf?: Filling['optionsOf'], from = 0) =>
      fill(target, { ...destination, schema: undefined }, count, { optionsOf, from }),
  };
}
