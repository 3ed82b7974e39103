// The controls with which the fault run harms a broker must do what they say.
import { once } from 'node:events';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { connectPlain, newPlainQueue, sendPlain, terminus } from '../src/kit/plain-rhea';
import {
  type Artemis,
  type Lifecycle,
  launchArtemis,
  launchArtemisCluster,
  launchRabbitMq,
  type RabbitMq,
} from '../src/launchers';

const launchers = { rabbitmq: launchRabbitMq, artemis: launchArtemis };
const ended = (connection) => Promise.race([once(connection, 'connection_close'), once(connection, 'disconnected')]);

describe.each(Object.keys(launchers))('a private %s', (kind) => {
  let broker: (Artemis | RabbitMq) & Lifecycle;
  beforeAll(async () => {
    broker = await launchers[kind]();
    return async () => {
      await broker.stop();
      await expect(broker.admin.hasQueue('any')).rejects.toThrow('ECONNREFUSED');
    };
  });

  test.each(['SIGTERM', 'SIGKILL'])('comes back from %s with its ports and data', async (signal) => {
    const queue = await newPlainQueue(broker);
    await sendPlain(await connectPlain(broker), terminus(broker, queue), ['a', 'b']);
    await broker.kill(signal);
    await expect(connectPlain(broker)).rejects.toThrow('ECONNREFUSED');
    await broker.restart();
    await expect.poll(() => broker.admin.depth(queue)).toBe(2);
  });

  test('closes all its connections', async () => {
    const connections = [await connectPlain(broker), await connectPlain(broker)];
    const closed = connections.map(ended);
    expect(await broker.admin.closeConnections()).toBe(2);
    await Promise.all(closed);
  });

  if (kind === 'rabbitmq') {
    test('holds a send back during a memory alarm', async () => {
      const queue = await newPlainQueue(broker);
      const connection = await connectPlain(broker);
      await broker.admin.raiseMemoryAlarm();
      const sent = sendPlain(connection, terminus(broker, queue), ['a']);
      expect(await broker.admin.rabbitmqctl('status')).toContain('Memory alarm');
      expect(await broker.admin.depth(queue)).toBe(0);
      await broker.admin.clearMemoryAlarm();
      await sent;
      await expect.poll(() => broker.admin.depth(queue)).toBe(1);
    });
  }
});

describe('a cluster of Artemis', () => {
  test('moves a backlog to the node that has a consumer', async () => {
    const { nodes, stop } = await launchArtemisCluster();
    onTestFinished(stop);
    const [a, b] = nodes;
    await sendPlain(await connectPlain(a), terminus(a, 'work'), ['a', 'b', 'c']);
    await expect.poll(() => a.admin.depth('work')).toBe(3);
    const bodies = [];
    (await connectPlain(b))
      .open_receiver({ source: terminus(b, 'work') })
      .on('message', ({ message }) => bodies.push(message.body));
    await expect.poll(() => bodies).toEqual(['a', 'b', 'c']);
  });
});
