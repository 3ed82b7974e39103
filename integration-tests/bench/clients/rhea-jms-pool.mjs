import { queue } from '../../../dist/index.js';
import { connect as connectPlain } from './rhea-jms.mjs';

export async function connect(broker, load) {
  const client = await connectPlain(broker, load);
  return {
    ...client,
    async consume(name, window, onMessage) {
      const maxSession = Math.min(15, window / 2);
      await client.connection.createListenerPool(queue(name), {
        maxSession,
        prefetch: window - maxSession,
        onMessage: async (message) => onMessage(message.body, message.properties.n),
      });
    },
  };
}
