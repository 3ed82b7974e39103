import { inject } from 'vitest';
import { viewActiveMq, viewArtemis, viewBrokerJ, viewRabbitMq } from '../launchers';

const described = inject('brokers');

// Every test file shares these, and each is undefined if it was left out. A test that harms a broker launches its own.
export const rabbitmq = described.rabbitmq && viewRabbitMq(described.rabbitmq);
export const artemis = described.artemis && viewArtemis(described.artemis);
export const activemq = described.activemq && viewActiveMq(described.activemq);
export const brokerJ = described.brokerJ && viewBrokerJ(described.brokerJ);
