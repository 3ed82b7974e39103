import { executionAsyncId } from 'node:async_hooks';
import { ConnectionFactory, queue } from 'rhea-jms';
import { startTestBroker } from 'rhea-jms/testing';

/** A promise has an async id only while Node tracks promises, which is what slows them. */
const tracksPromises = () => Promise.resolve().then(() => executionAsyncId() !== 0);

const broker = await startTestBroker();
for (let round = 0; round < 2; round++) {
  const context = await new ConnectionFactory({ url: broker.url }).createContext();
  await context.send(queue('orders'), 'a');
  const consumer = await context.createConsumer(queue('orders'));
  // A stop from a listener would wait for that listener, if the client had lost track of it.
  await new Promise((resolve) =>
    consumer.setMessageListener(async () => {
      await new Promise(setImmediate);
      resolve(await context.connection.stop());
    }),
  );
  await context.close();
  console.log(await tracksPromises());
}
await broker.close();
