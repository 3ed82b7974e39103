import amqplib from 'amqplib';
import { propertiesOf } from '../message.mjs';

function optionsOf(n, persistent) {
  return { persistent, messageId: `ID:bench-${n}`, timestamp: Math.floor(Date.now() / 1000), headers: propertiesOf(n) };
}

export async function connect(broker, { defaults }) {
  const connection = await amqplib.connect(broker.url, defaults ? {} : { noDelay: true });
  const channel = await connection.createConfirmChannel();
  const listen = async (name, window, onMessage) => {
    if (!defaults) await channel.prefetch(window);
    await channel.consume(name, (message) => {
      onMessage(message);
      channel.ack(message);
    });
  };
  return {
    async sender(name, persistent) {
      return (body, n, confirmed) =>
        channel.sendToQueue(name, body, optionsOf(n, persistent), (error) => {
          if (error) throw error;
          confirmed();
        });
    },
    consume: (name, window, onMessage) =>
      listen(name, window, ({ content, properties }) => onMessage(content, properties.headers.n)),
    respond: (name, persistent) =>
      listen(name, 100, ({ content, properties }) =>
        channel.sendToQueue(properties.replyTo, content, { persistent, correlationId: properties.messageId }),
      ),
    async requester(name, replyQueue, persistent) {
      const waiting = new Map();
      await listen(replyQueue, 100, ({ content, properties }) => {
        waiting.get(properties.correlationId)(content);
        waiting.delete(properties.correlationId);
      });
      return (body, n) =>
        new Promise((resolve) => {
          const options = { ...optionsOf(n, persistent), replyTo: replyQueue };
          waiting.set(options.messageId, resolve);
          channel.sendToQueue(name, body, options);
        });
    },
    async close() {
      await channel.close();
      await connection.close();
    },
  };
}
