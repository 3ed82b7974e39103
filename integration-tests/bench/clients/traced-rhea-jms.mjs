import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import { instrument } from '../../../dist/opentelemetry.js';
import { connect as connectPlain } from './rhea-jms.mjs';
import { closeTraced } from './tracing.mjs';

class IdleReader extends MetricReader {
  async onForceFlush() {}
  async onShutdown() {}
}

export async function connect(job) {
  const client = await connectPlain(job);
  const consumeWith = (optionsOf) => (name, listener) => {
    instrument(optionsOf());
    return client.consume(name, listener);
  };
  return {
    consume: consumeWith(() => ({})),
    withMetrics: consumeWith(() => ({ meterProvider: new MeterProvider({ readers: [new IdleReader()] }) })),
    close: () => closeTraced(client, job.load),
  };
}
