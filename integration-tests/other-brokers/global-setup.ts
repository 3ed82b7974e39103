import type { TestProject } from 'vitest/node';
import useRunningBrokers from '../src/global-setup';
import { descriptionsOf, launchBrokerJ, launchRabbitMq } from '../src/launchers';

const OLDEST_RABBITMQ = '4.1.3';

/** Starts the one broker that a project is about. */
export default async function setUp(project: TestProject): Promise<(() => Promise<void>) | undefined> {
  if (process.env.RHEA_JMS_BROKERS) return useRunningBrokers(project);
  const key = project.name === 'broker-j' ? 'brokerJ' : 'rabbitmq';
  const broker = await (key === 'brokerJ' ? launchBrokerJ() : launchRabbitMq({ version: OLDEST_RABBITMQ }));
  project.provide('brokers', descriptionsOf({ [key]: broker }));
  return broker.stop;
}
