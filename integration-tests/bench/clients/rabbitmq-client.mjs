import { once } from 'node:events';
import { Connection } from 'rabbitmq-client';
import { LANES, propertiesOf } from '../message.mjs';

export async function connect({ broker }) {
  const connection = new Connection({ url: broker.url, noDelay: true });
  const opened = [];
  async function listen(queue, handler) {
    const options = { queue, queueOptions: { passive: true }, concurrency: LANES, qos: { prefetchCount: LANES } };
    opened.push(connection.createConsumer(options, handler));
    await once(opened.at(-1), 'ready');
  }
  return {
    consume: (name, listener) => listen(name, ({ body, headers }) => listener(body, headers.n)),
    respond: (name) => listen(name, ({ body }, reply) => reply(body)),
    async requester(name) {
      // With `confirm` it loses a reply that comes before the confirmation.
      const client = connection.createRPCClient();
      opened.push(client);
      return async (body, n) =>
        (await client.send({ routingKey: name, durable: true, headers: propertiesOf(n) }, body)).body;
    },
    async close() {
      for (const each of opened) await each.close();
      await connection.close();
    },
  };
}
