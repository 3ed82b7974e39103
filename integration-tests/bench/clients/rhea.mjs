import { once } from 'node:events';
import rhea from 'rhea';
import { rheaMessageOf, rheaOptionsOf, terminusOf } from '../message.mjs';

export async function connect(broker, { defaults }) {
  const connection = rhea.create_container().connect(rheaOptionsOf(broker, defaults));
  await once(connection, 'connection_open');
  const openSender = async (name) => {
    const sender = connection.open_sender({ target: terminusOf(broker, name) });
    await once(sender, 'sendable');
    return sender;
  };
  const listen = (name, window, onMessage) =>
    connection
      .open_receiver({ source: terminusOf(broker, name), ...(!defaults && { credit_window: window }) })
      .on('message', onMessage);
  return {
    async sender(name, durable) {
      const sender = await openSender(name);
      sender.on('accepted', ({ delivery }) => delivery.confirmed());
      // rhea holds what has no credit yet, up to 2048 messages, which is more than any window here.
      return (body, n, confirmed) => {
        sender.send(rheaMessageOf(rhea, body, n, durable)).confirmed = confirmed;
      };
    },
    async consume(name, window, onMessage) {
      listen(name, window, ({ message }) => onMessage(message.body.content, message.application_properties.n));
    },
    async respond(name, durable, replyQueue) {
      const sender = await openSender(replyQueue);
      listen(name, 100, ({ message }) =>
        sender.send({ durable, correlation_id: message.message_id, body: message.body }),
      );
    },
    async requester(name, replyQueue, durable) {
      const sender = await openSender(name);
      const waiting = new Map();
      listen(replyQueue, 100, ({ message }) => {
        waiting.get(message.correlation_id)(message.body.content);
        waiting.delete(message.correlation_id);
      });
      return (body, n) =>
        new Promise((resolve) => {
          const message = {
            ...rheaMessageOf(rhea, body, n, durable),
            reply_to: terminusOf(broker, replyQueue).address,
          };
          waiting.set(message.message_id, resolve);
          sender.send(message);
        });
    },
    async close() {
      connection.close();
      await once(connection, 'connection_close');
    },
  };
}
