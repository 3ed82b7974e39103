import { ConnectionFactory, queue } from '../../../dist/index.js';
import { propertiesOf } from '../message.mjs';

export async function connect(broker, { defaults }) {
  const connection = await new ConnectionFactory({ url: broker.url }).createConnection();
  const session = await connection.createSession();
  await connection.start();
  return {
    connection,
    session,
    speaksJson: true,
    async sender(name, persistent) {
      const producer = await session.createProducer(queue(name), { persistent });
      return (body, n, confirmed) => producer.send(body, { properties: propertiesOf(n) }).then(confirmed);
    },
    async consume(name, prefetch, onMessage) {
      const consumer = await session.createConsumer(queue(name), defaults ? {} : { prefetch });
      consumer.setMessageListener((message) => onMessage(message.body, message.properties.n));
    },
    async respond(name, persistent) {
      const consumer = await session.createConsumer(queue(name));
      consumer.setMessageListener((message) => void session.reply(message, message.body, { persistent }));
    },
    async requester(name, _replyQueue, persistent) {
      const requestor = await session.createRequestor(queue(name));
      return async (body, n) => (await requestor.request(body, { persistent, properties: propertiesOf(n) })).body;
    },
    close: () => connection.close(),
  };
}
