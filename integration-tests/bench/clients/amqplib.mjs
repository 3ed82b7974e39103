import amqplib from 'amqplib';
import { codecOf, groupOf, propertiesOf } from '../message.mjs';

export async function connect({ broker, load }) {
  const { encode, decode, contentType } = codecOf(load);
  const connection = await amqplib.connect(broker.url, { noDelay: true });
  const channel = await connection.createConfirmChannel();
  const optionsOf = (n) => ({
    persistent: true,
    contentType,
    messageId: `ID:bench-${n}`,
    timestamp: Math.floor(Date.now() / 1000),
    headers: propertiesOf(n),
  });
  const listen = async (name, onMessage, options) => {
    await channel.prefetch(Math.max(load.window, 100));
    await channel.consume(name, onMessage, options);
  };
  const handling = (listener) => async (message) => {
    await listener(decode(message.content), message.properties.headers.n);
    channel.ack(message);
  };
  const publish = (name, content, options, confirmed) =>
    channel.sendToQueue(name, content, options, (error) => {
      if (error) throw error;
      confirmed();
    });
  return {
    sender: async (name) => (body, n, confirmed) => publish(name, encode(body), optionsOf(n), confirmed),
    consume: (name, listener) => listen(name, handling(listener)),
    selecting(name, listener) {
      const handle = handling(listener);
      const select = (message) => (message.properties.headers.region === 'EU' ? handle(message) : channel.ack(message));
      return listen(name, select, { arguments: { 'x-stream-offset': 'first' } });
    },
    chains(name, listener) {
      const handle = handling(listener);
      const chains = new Map();
      return listen(name, (message) => {
        const group = groupOf(message.properties.headers.n);
        const chain = (chains.get(group) ?? Promise.resolve()).then(async () => {
          await handle(message);
          if (chains.get(group) === chain) chains.delete(group);
        });
        chains.set(group, chain);
      });
    },
    respond: (name) =>
      listen(name, (message) => {
        const { replyTo, messageId } = message.properties;
        const options = { persistent: true, contentType, correlationId: messageId };
        publish(replyTo, encode(decode(message.content)), options, () => channel.ack(message));
      }),
    async requester(name) {
      const { queue: replyTo } = await channel.assertQueue('', { exclusive: true });
      const waiting = new Map();
      await listen(replyTo, (message) => {
        waiting.get(message.properties.correlationId)(decode(message.content));
        waiting.delete(message.properties.correlationId);
        channel.ack(message);
      });
      return (body, n) =>
        new Promise((resolve) => {
          const options = { ...optionsOf(n), replyTo };
          waiting.set(options.messageId, resolve);
          channel.sendToQueue(name, encode(body), options);
        });
    },
    replay: (from, to, total, progress) =>
      new Promise((resolve, reject) => {
        let done = 0;
        listen(from, (message) =>
          publish(to, message.content, message.properties, () => {
            channel.ack(message);
            progress(++done);
            if (done === total) resolve();
          }),
        ).catch(reject);
      }),
    async close() {
      await channel.waitForConfirms();
      await channel.close();
      await connection.close();
    },
  };
}
