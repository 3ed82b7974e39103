// Runs ahead of each test file. Hundreds of tests make a quorum queue, and each would wait for RabbitMQ to save it.
// rabbitmq-new-queues.test.ts puts the wait back, and the fault run, which kills brokers, always has it.
import { afterAll } from 'vitest';
import { NewQueues } from '../../packages/client/src/brokers/rabbitmq/new-queues';

const { unsavedMs } = NewQueues;
NewQueues.unsavedMs = 0;
afterAll(() => {
  NewQueues.unsavedMs = unsavedMs;
});
