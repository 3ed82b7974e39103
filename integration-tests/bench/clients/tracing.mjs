import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';

let spans = 0;
const exporter = {
  export(batch, done) {
    spans += batch.length;
    done({ code: 0 });
  },
  shutdown: async () => {},
};
const provider = new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(exporter)] });
provider.register();

/** Closes a client, and fails if it has made too few spans for its messages. */
export async function closeTraced(client, { count }) {
  await client.close();
  await provider.forceFlush();
  if (spans < count) throw new Error(`${count} messages made only ${spans} spans`);
}
