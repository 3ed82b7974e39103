import type { TestProject } from 'vitest/node';
import useRunningBrokers from '../src/global-setup';
import { descriptionsOf, launchActiveMq, launchBrokerJ, launchRabbitMq } from '../src/launchers';

const projects = {
  'broker-j': ['brokerJ', launchBrokerJ],
  'rabbitmq-4.1': ['rabbitmq', () => launchRabbitMq({ version: '4.1.3' })],
  'activemq-5.18': ['activemq', () => launchActiveMq({ scheduler: true, version: '5.18.6' })],
  'activemq-6': ['activemq', () => launchActiveMq({ scheduler: true })],
} as const;

/** Starts the one broker that a project is about. */
export default async function setUp(project: TestProject): Promise<(() => Promise<void>) | undefined> {
  if (process.env.RHEA_JMS_BROKERS) return useRunningBrokers(project);
  const [key, launch] = projects[project.name];
  const broker = await launch();
  project.provide('brokers', descriptionsOf({ [key]: broker }));
  return broker.stop;
}
