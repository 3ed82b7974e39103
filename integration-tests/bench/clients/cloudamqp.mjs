import { readFileSync } from 'node:fs';
import { AMQPClient } from '@cloudamqp/amqp-client';
import { codecOf, propertiesOf } from '../message.mjs';

export async function connect({ broker, load }) {
  const { encode, decode, contentType } = codecOf(load);
  // Large frames suit a large body. They would slow small ones, since each unconfirmed send holds a frame's buffer.
  const query = load.bytes > 8192 ? '?frameMax=131072' : '';
  const connection = load.tls
    ? new AMQPClient(`amqps://test:test@localhost:${broker.tls.port}`, { ca: readFileSync(broker.tls.caFile) })
    : new AMQPClient(broker.url + query);
  await connection.connect();
  connection.socket.setNoDelay(true);
  const channel = await connection.channel();
  await channel.confirmSelect();
  const headersOf = (n) => ({
    deliveryMode: 2,
    contentType,
    messageId: `ID:bench-${n}`,
    timestamp: new Date(),
    headers: propertiesOf(n),
  });
  const listen = async (name, onMessage) => {
    await channel.prefetch(Math.max(load.window, 100));
    await channel.basicConsume(name, { noAck: false }, onMessage);
  };
  let latestSend;
  const publish = (name, body, headers) => (latestSend = channel.basicPublish('', name, encode(body), headers));
  return {
    sender: async (name) => (body, n, confirmed) => publish(name, body, headersOf(n)).then(confirmed),
    consume: (name, listener) =>
      listen(name, async (message) => {
        await listener(decode(message.body), message.properties.headers.n);
        message.ack();
      }),
    respond: (name) =>
      listen(name, async (message) => {
        const { replyTo, messageId } = message.properties;
        await publish(replyTo, decode(message.body), { deliveryMode: 2, contentType, correlationId: messageId });
        message.ack();
      }),
    async requester(name) {
      const { name: replyTo } = await channel.queueDeclare('', { exclusive: true });
      const waiting = new Map();
      await listen(replyTo, (message) => {
        waiting.get(message.properties.correlationId)(decode(message.body));
        waiting.delete(message.properties.correlationId);
        message.ack();
      });
      return (body, n) =>
        new Promise((resolve) => {
          const headers = { ...headersOf(n), replyTo };
          waiting.set(headers.messageId, resolve);
          publish(name, body, headers);
        });
    },
    async close() {
      await latestSend;
      await channel.close();
      await connection.close();
    },
  };
}
