import { type Queue, type QueueOptions, queue } from 'rhea-jms';
import { startTestBroker, type TestBroker } from 'rhea-jms/testing';
import { onTestFinished } from 'vitest';
import type { Admin } from '../launchers';
import { activemq, artemis, brokerJ, rabbitmq } from './brokers';
import { uniqueName } from './names';

/** A broker, and on RabbitMQ a queue type, that the contract suite runs on. */
export interface Target {
  readonly name: string;
  readonly family: 'memory' | 'rabbitmq' | 'artemis' | 'activemq' | 'broker-j';
  readonly queueType: 'classic' | 'quorum' | undefined;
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
  queueType?: Target['queueType'],
): Target {
  const { url, port, admin } = broker;
  const declare = queueType ? { type: queueType } : true;
  return {
    name,
    family,
    queueType,
    url,
    port,
    admin,
    queue: (prefix, options) => queue(uniqueName(prefix), { declare, ...options }),
  };
}

function viewOf(broker: TestBroker) {
  const admin: Target['admin'] = {
    depth: async (name) => broker.depth(name),
    consumerCount: async (name) => broker.consumerCount(name),
    deleteQueue: async (name) => broker.deleteQueue(name),
  };
  return { url: broker.url, port: broker.port, admin };
}

function imitationOf(broker: TestBroker) {
  return { ...viewOf(broker), url: broker.url.replace('//', '//test:test@') };
}

// The files that one worker runs share these, and they end with it.
const likeRabbitMq = imitationOf(await startTestBroker({ like: 'rabbitmq' }));

export const memory = targetOf('the in-memory broker', 'memory', viewOf(await startTestBroker()));
export const memoryClassic = targetOf('the in-memory broker, classic', 'rabbitmq', likeRabbitMq, 'classic');
export const memoryQuorum = targetOf('the in-memory broker, quorum', 'rabbitmq', likeRabbitMq, 'quorum');
export const classic = rabbitmq && targetOf('RabbitMQ classic', 'rabbitmq', rabbitmq, 'classic');
export const quorum = rabbitmq && targetOf('RabbitMQ quorum', 'rabbitmq', rabbitmq, 'quorum');
export const artemisTarget = artemis && targetOf('Artemis', 'artemis', artemis);
export const activemqTarget = activemq && targetOf('ActiveMQ Classic', 'activemq', activemq);
export const brokerJTarget = brokerJ && targetOf('Qpid Broker-J', 'broker-j', brokerJ);

/**
 * The target for a test that sets the clock ahead. An in-memory broker reads that clock too, so a message that is left in
 * its delay queues would hold up those of later tests until its time came.
 */
export async function unshared(target: Target): Promise<Target> {
  if (target.url !== likeRabbitMq.url) return target;
  const broker = await startTestBroker({ like: 'rabbitmq' });
  onTestFinished(() => broker.close());
  return targetOf(target.name, target.family, imitationOf(broker), target.queueType);
}

/** Drops the brokers that were left out, for `describe.each(present(…))('$name', …)`. */
export function present<Broker>(...candidates: (Broker | undefined)[]): Broker[] {
  return candidates.filter((broker) => broker !== undefined);
}

/** RabbitMQ, and the in-memory broker like it, which must pass the same tests. */
export const classics = present(memoryClassic, classic);
export const quorums = present(memoryQuorum, quorum);

/** Only `npm run test:other-brokers` turns its scheduler on, and runs the whole contract on it. */
export const schedulingActiveMq = activemq?.scheduler ? activemqTarget : undefined;

export const realTargets = present(classic, quorum, artemisTarget, brokerJTarget, schedulingActiveMq);
export const targets = [memory, memoryClassic, memoryQuorum, ...realTargets];

/** One target a broker, for what does not depend on RabbitMQ's queue type. */
export const eachBroker = present(memory, ...classics, artemisTarget, brokerJTarget);
/** The brokers that have transactions, queue selectors and browsers. */
export const fullJmsBrokers = present(memory, artemisTarget, brokerJTarget);

/** Adds ActiveMQ Classic, which runs the basic cases. */
export const withActiveMq = (others: Target[]) => [...new Set(present(...others, activemqTarget))];

/** The target for a user who may send and consume, and on Artemis may not use management. */
export function asRestricted(target: Target): Target {
  return {
    ...target,
    name: `${target.name}, restricted`,
    url: target.url.replace('test:test', 'restricted:restricted'),
  };
}
