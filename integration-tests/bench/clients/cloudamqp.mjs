import { AMQPClient } from '@cloudamqp/amqp-client';
import { propertiesOf } from '../message.mjs';

function headersOf(n, persistent) {
  return {
    deliveryMode: persistent ? 2 : 1,
    messageId: `ID:bench-${n}`,
    timestamp: new Date(),
    headers: propertiesOf(n),
  };
}

export async function connect(broker, { defaults, bytes }) {
  // Large frames suit a large body. They would slow small ones, since each unconfirmed send holds a frame's buffer.
  const query = !defaults && bytes > 8192 ? '?frameMax=131072' : '';
  const connection = new AMQPClient(broker.url + query);
  await connection.connect();
  if (!defaults) connection.socket.setNoDelay(true);
  const channel = await connection.channel();
  await channel.confirmSelect();
  const listen = async (name, window, onMessage) => {
    if (!defaults) await channel.prefetch(window);
    await channel.basicConsume(name, { noAck: false }, (message) => {
      onMessage(message);
      message.ack();
    });
  };
  let latestSend;
  const publish = (name, body, headers) => (latestSend = channel.basicPublish('', name, body, headers));
  return {
    async sender(name, persistent) {
      return (body, n, confirmed) => publish(name, body, headersOf(n, persistent)).then(confirmed);
    },
    consume: (name, window, onMessage) =>
      listen(name, window, ({ body, properties }) => onMessage(body, properties.headers.n)),
    respond: (name, persistent) =>
      listen(name, 100, ({ body, properties }) =>
        publish(properties.replyTo, body, { deliveryMode: persistent ? 2 : 1, correlationId: properties.messageId }),
      ),
    async requester(name, replyQueue, persistent) {
      const waiting = new Map();
      await listen(replyQueue, 100, ({ body, properties }) => {
        waiting.get(properties.correlationId)(body);
        waiting.delete(properties.correlationId);
      });
      return (body, n) =>
        new Promise((resolve) => {
          const headers = { ...headersOf(n, persistent), replyTo: replyQueue };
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
