import { once } from 'node:events';
import rhea from 'rhea';
import { codecOf, propertiesOf } from '../message.mjs';

export async function connect({ broker, load }) {
  const { encode, decode, contentType } = codecOf(load);
  const { kind, host, port } = broker;
  const options = { host, port, username: 'test', password: 'test', reconnect: false, tcp_no_delay: true };
  const connection = rhea.create_container().connect(options);
  await once(connection, 'connection_open');
  const terminusOf = (name) =>
    kind === 'rabbitmq' ? { address: `/queues/${name}` } : { address: name, capabilities: ['queue'] };
  const handling = (listener) => (event) =>
    listener(decode(event.message.body.content), event.message.application_properties.n);
  return {
    connection,
    terminusOf,
    handling,
    async sender(name) {
      const sender = connection.open_sender({ target: terminusOf(name) });
      await once(sender, 'sendable');
      sender.on('accepted', ({ delivery }) => delivery.confirmed());
      // rhea holds what has no credit yet, up to 2048 messages, which is more than any window here.
      return (body, n, confirmed) => {
        sender.send({
          durable: true,
          content_type: contentType,
          message_id: `ID:bench-${n}`,
          creation_time: new Date(),
          application_properties: propertiesOf(n),
          body: rhea.message.data_section(encode(body)),
        }).confirmed = confirmed;
      };
    },
    async consume(name, listener) {
      const handle = handling(listener);
      connection.open_receiver({ source: terminusOf(name), autoaccept: false }).on('message', async (event) => {
        await handle(event);
        event.delivery.accept();
      });
    },
    async close() {
      connection.close();
      await once(connection, 'connection_close');
    },
  };
}
