import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { alias, brokerSetupFiles, shared } from '../../vitest.config.ts';
import { notForActiveMq } from './activemq-differences.ts';
import { notForBrokerJ } from './broker-j-differences.ts';

const root = fileURLToPath(new URL('../../', import.meta.url));

const project = (name: string, groupOrder: number, include: string[]) => ({
  resolve: { alias },
  test: {
    ...shared,
    root,
    name,
    setupFiles: brokerSetupFiles,
    include: include.map((pattern) => `integration-tests/${pattern}.test.ts`),
    globalSetup: ['integration-tests/other-brokers/global-setup.ts'],
    sequence: { groupOrder },
  },
});

const onActiveMq = [
  'test/contract/**/*',
  'test/pool/{batches,concurrency,failures,order,pause}',
  'test/operating/{peek,replay}',
  'test/examples/tutorial',
  'test/brokers/{activemq,feature-table}',
  'other-brokers/activemq',
];

export default defineConfig({
  root,
  test: {
    // Some files of the contract suite are about a broker that is not in this run.
    passWithNoTests: true,
    testNamePattern: `^(?![^]*in-memory broker)(?!.*Qpid Broker-J.*(${notForBrokerJ.join('|')}))(?!.*ActiveMQ Classic.*(${notForActiveMq.join('|')}))`,
    reporters: ['dot'],
    projects: [
      project('broker-j', 0, ['test/contract/**/*', 'other-brokers/broker-j']),
      project('rabbitmq-4.1', 1, ['test/contract/**/*', 'test/brokers/rabbitmq-*', 'test/failover/logins']),
      project('activemq-5.18', 2, onActiveMq),
      project('activemq-6', 3, onActiveMq),
    ],
  },
});
