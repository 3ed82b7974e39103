import rhea from 'rhea';
import { Connection } from 'rhea-promise';
import { rheaMessageOf, rheaOptionsOf, terminusOf } from '../message.mjs';

export async function connect(broker, { defaults }) {
  const connection = await new Connection({ ...rheaOptionsOf(broker, defaults), transport: 'tcp' }).open();
  let latestSend;
  // Its send fails with no credit, so the caller must hold messages back.
  const openSender = async (name) => {
    const sender = await connection.createAwaitableSender({ target: terminusOf(broker, name) });
    const held = [];
    let written = 0;
    const write = () => {
      for (; written < held.length && sender.sendable(); written++)
        latestSend = sender.send(held[written].message).then(held[written].confirmed);
      if (written === held.length) held.length = written = 0;
    };
    sender.on('sendable', write);
    return (message, confirmed) => {
      held.push({ message, confirmed });
      write();
    };
  };
  const listen = (name, window, onMessage) =>
    connection.createReceiver({
      source: terminusOf(broker, name),
      ...(!defaults && { credit_window: window }),
      onMessage,
      onError: ({ receiver }) => {
        throw receiver.error;
      },
    });
  return {
    async sender(name, durable) {
      const send = await openSender(name);
      return (body, n, confirmed) => send(rheaMessageOf(rhea, body, n, durable), confirmed);
    },
    async consume(name, window, onMessage) {
      await listen(name, window, ({ message }) => onMessage(message.body.content, message.application_properties.n));
    },
    async respond(name, durable, replyQueue) {
      const send = await openSender(replyQueue);
      await listen(name, 100, ({ message }) =>
        send({ durable, correlation_id: message.message_id, body: message.body }),
      );
    },
    async requester(name, replyQueue, durable) {
      const send = await openSender(name);
      const waiting = new Map();
      await listen(replyQueue, 100, ({ message }) => {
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
          send(message);
        });
    },
    async close() {
      // A send that a close overtakes keeps its timer, and then throws.
      await latestSend;
      await connection.close();
    },
  };
}
