import rascal from 'rascal';
import { LANES } from '../message.mjs';

export async function connect({ broker: { url } }) {
  let broker;
  return {
    async consume(name, listener) {
      const vhost = {
        connection: { url, socketOptions: { noDelay: true } },
        queues: { [name]: { assert: false } },
        subscriptions: { bench: { queue: name, prefetch: LANES } },
      };
      broker = await rascal.BrokerAsPromised.create(
        rascal.withDefaultConfig({ vhosts: { '/': vhost }, defaults: { subscriptions: { closeTimeout: 1 } } }),
      );
      const subscription = await broker.subscribe('bench');
      subscription.on('message', async (message, body, ackOrNack) => {
        await listener(body, message.properties.headers.n);
        ackOrNack();
      });
    },
    close: () => broker.shutdown(),
  };
}
