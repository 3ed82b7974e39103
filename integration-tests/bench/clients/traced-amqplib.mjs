import { AmqplibInstrumentation } from '@opentelemetry/instrumentation-amqplib';
import { closeTraced } from './tracing.mjs';

// It patches amqplib as that is loaded.
new AmqplibInstrumentation().enable();
const plain = await import('./amqplib.mjs');

export async function connect(job) {
  const client = await plain.connect(job);
  return { ...client, close: () => closeTraced(client, job.load) };
}
