import { once } from 'node:events';
import type { Source } from 'rhea';
import { onTestFinished } from 'vitest';
import { type Admin, accounts, type Endpoint } from '../launchers';
import { withConnection } from '../launchers/plain-connection';
import { activemq, artemis, rabbitmq } from './brokers';
import { uniqueName } from './names';
import { range } from './numbers';
import { proxyTo } from './proxies';

/** A broker as the gate's tests use it: through plain rhea, with the broker's own addresses. */
function siteOf(name: string, broker: Endpoint & { admin: Admin }, addressOf: (queue: string) => string) {
  const site = {
    name,
    admin: broker.admin,
    url: broker.url,
    port: broker.port,
    login: accounts.main,
    /** Resolves once the broker has taken every message. */
    send: (target: Source, bodies: unknown[]) =>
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
    async queue(count = 0, args?: object) {
      const queue = uniqueName('gate');
      await (broker.admin.createQueue as (queue: string, args?: object) => Promise<void>)(queue, args);
      onTestFinished(() => broker.admin.deleteQueue(queue));
      const address = addressOf(queue);
      const send = (bodies: unknown[]) => site.send({ address }, bodies);
      if (count > 0) await send(range(count));
      const depth = () => broker.admin.depth(queue);
      return { address, send, depth, consumers: () => broker.admin.consumerCount(queue) };
    },
    async proxy() {
      const proxy = await proxyTo(broker);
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
