import { type Queue, type QueueOptions, queue } from 'rhea-jms';
import { startTestBroker } from 'rhea-jms/testing';
import { afterAll } from 'vitest';
import type { Admin } from '../launchers';
import { activemq, artemis, brokerJ, rabbitmq } from './brokers';
import { uniqueName } from './names';

/** A broker, and on RabbitMQ a queue type, that the contract suite runs on. */
export interface Target {
  readonly name: string;
  readonly family: 'memory' | 'rabbitmq' | 'artemis' | 'activemq' | 'broker-j';
  readonly url: string;
  readonly port: number;
  readonly admin: Pick<Admin, 'depth' | 'consumerCount' | 'deleteQueue'>;
  /** A queue with a new name, which its first producer or consumer creates. */
  queue<Body = unknown>(prefix?: string, options?: QueueOptions<Body>): Queue<Body>;
}

function targetOf(
  name: string,
  family: Target['family'],
  broker: Pick<Target, 'url' | 'port' | 'admin'>,
  declare: QueueOptions['declare'] = true,
): Target {
  const { url, port, admin } = broker;
  return {
    name,
    family,
    url,
    port,
    admin,
    queue: (prefix, options) => queue(uniqueName(prefix), { declare, ...options }),
  };
}

const testBroker = await startTestBroker();
afterAll(() => testBroker.close());

export const memory = targetOf('the in-memory broker', 'memory', {
  url: testBroker.url,
  port: testBroker.port,
  admin: {
    depth: async (name) => testBroker.depth(name),
    consumerCount: async (name) => testBroker.consumerCount(name),
    deleteQueue: async (name) => testBroker.deleteQueue(name),
  },
});
export const classic = rabbitmq && targetOf('RabbitMQ classic', 'rabbitmq', rabbitmq, { type: 'classic' });
export const quorum = rabbitmq && targetOf('RabbitMQ quorum', 'rabbitmq', rabbitmq, { type: 'quorum' });
export const artemisTarget = artemis && targetOf('Artemis', 'artemis', artemis);
export const activemqTarget = activemq && targetOf('ActiveMQ Classic', 'activemq', activemq);
export const brokerJTarget = brokerJ && targetOf('Qpid Broker-J', 'broker-j', brokerJ);

/** Drops the brokers that were left out, for `describe.each(present(…))('$name', …)`. */
export function present<Broker>(...candidates: (Broker | undefined)[]): Broker[] {
  return candidates.filter((broker) => broker !== undefined);
}

export const realTargets = present(classic, quorum, artemisTarget, brokerJTarget);
export const targets = [memory, ...realTargets];

/** One target a broker, for what does not depend on RabbitMQ's queue type. */
export const eachBroker = present(memory, classic, artemisTarget, brokerJTarget);
/** The brokers that have transactions, queue selectors and browsers. */
export const fullJmsBrokers = present(memory, artemisTarget, brokerJTarget);

/** Adds ActiveMQ Classic, which runs the basic cases. */
export const withActiveMq = (others: Target[]) => present(...others, activemqTarget);
