import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { startFaultProxy } from '@rhea-jms/testing/fault-proxy';
import { onTestFinished } from 'vitest';
import { range } from '../../../packages/gate/test/libraries';
import { accounts, activemq, artemis, rabbitmq } from '../../src/brokers';
import { withConnection } from '../../src/launchers/plain-connection';

export * from '../../../packages/gate/test/libraries';

export const uniqueName = () => `gate.${randomUUID()}`;

function siteOf(name, broker, addressOf) {
  const site = {
    name,
    admin: broker.admin,
    url: broker.url,
    port: broker.port,
    login: accounts.main,
    /** Resolves once the broker has taken every message. */
    send: (target, bodies) =>
      withConnection(broker, async (connection) => {
        const sender = connection.open_sender({ target });
        for (let sent = 0; sent < bodies.length; sent += 1000) {
          if (!sender.sendable()) await once(sender, 'sendable');
          let waiting = bodies.slice(sent, sent + 1000).map((body) => sender.send({ body })).length;
          await new Promise((resolve) =>
            sender.removeAllListeners('accepted').on('accepted', () => --waiting || setImmediate(resolve)),
          );
        }
      }),
    async queue(count = 0, args?) {
      const queue = uniqueName();
      await broker.admin.createQueue(queue, args);
      onTestFinished(() => broker.admin.deleteQueue(queue));
      const address = addressOf(queue);
      const send = (bodies) => site.send({ address }, bodies);
      if (count > 0) await send(range(count));
      const depth = () => broker.admin.depth(queue);
      return { address, send, depth, consumers: () => broker.admin.consumerCount(queue) };
    },
    async proxy() {
      const proxy = await startFaultProxy({ port: broker.port });
      onTestFinished(() => proxy.close());
      const linkFlows = () => proxy.toBroker.ofType('flow').filter(({ handle }) => handle !== undefined);
      return Object.assign(proxy, { login: accounts.main, linkFlows });
    },
  };
  return site;
}

export const rabbitSites = rabbitmq ? [siteOf('RabbitMQ', rabbitmq, (queue) => `/queues/${queue}`)] : [];
export const artemisSites = artemis ? [siteOf('Artemis', artemis, (queue) => queue)] : [];
export const activemqSites = activemq ? [siteOf('ActiveMQ Classic', activemq, (queue) => queue)] : [];
export const sites = [...rabbitSites, ...artemisSites];

export const RECONNECT = { reconnect: true, initial_reconnect_delay: 10 };
