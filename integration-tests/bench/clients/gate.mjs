import { createGate } from '../../../dist/gate.js';
import { connect as connectRhea } from './rhea.mjs';

export async function connect(job) {
  const { connection, terminusOf, handling, close } = await connectRhea(job);
  const gate = createGate();
  return {
    async consume(name, listener) {
      const handle = handling(listener);
      gate.openReceiver(connection, { source: terminusOf(name), autoaccept: false }).on('message', async (event) => {
        await handle(event);
        event.delivery.accept();
      });
      await gate.start();
    },
    close: () => gate.shutdown().then(close),
  };
}
