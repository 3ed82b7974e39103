import { readFileSync } from 'node:fs';
import { ConnectionFactory, queue, stream } from '../../../dist/index.js';
import { LANES, LISTENER_TIMEOUT_MS, propertiesOf } from '../message.mjs';

export async function connect({ broker, load }) {
  const options = load.tls
    ? { url: `amqps://test:test@localhost:${broker.tls.port}`, tls: { ca: readFileSync(broker.tls.caFile) } }
    : { url: broker.url };
  const connection = await new ConnectionFactory(options).createConnection();
  const session = await connection.createSession();
  await connection.start();
  const handling = (listener) => (message) => listener(message.body, message.properties.n);
  const listen = async (destination, options, onMessage) =>
    (await session.createConsumer(destination, options)).setMessageListener(onMessage);
  const pool = (name, onMessage) => connection.createListenerPool(queue(name), { maxSession: LANES, onMessage });
  return {
    connection,
    async sender(name) {
      const producer = await session.createProducer(queue(name));
      return (body, n, confirmed) => producer.send(body, { properties: propertiesOf(n) }).then(confirmed);
    },
    declaringSender: async (name) => (body, n, confirmed) =>
      session.send(queue(name, { declare: true }), body, { properties: propertiesOf(n) }).then(confirmed),
    consume: (name, listener) => listen(queue(name), {}, handling(listener)),
    withTimeout: (name, listener) =>
      listen(queue(name), { listenerTimeoutMs: LISTENER_TIMEOUT_MS }, handling(listener)),
    selecting: (name, listener) =>
      listen(stream(name, { offset: 'first' }), { selector: "region = 'EU'" }, handling(listener)),
    async loop(name, listener) {
      const consumer = await session.createConsumer(queue(name));
      for await (const { body, properties } of consumer.messages()) await listener(body, properties.n);
    },
    async receive(name, listener) {
      const consumer = await session.createConsumer(queue(name));
      for (let message = await consumer.receive(); message; message = await consumer.receive())
        await listener(message.body, message.properties.n);
    },
    pool: (name, listener) => pool(name, handling(listener)),
    respond: (name) => listen(queue(name), {}, (message) => session.reply(message, message.body)),
    respondByPool: (name) => pool(name, (message, { session }) => session.reply(message, message.body)),
    async requester(name) {
      const requestor = await session.createRequestor(queue(name));
      return async (body, n) => (await requestor.request(body, { properties: propertiesOf(n) })).body;
    },
    close: () => connection.close(),
  };
}
