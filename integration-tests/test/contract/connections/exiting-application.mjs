// Closes a connection in the midst of everything that has a timer, and then has nothing left to do.
import { ConnectionFactory, queue } from 'rhea-jms';

const [url, name] = process.argv.slice(2);
const LONG_MS = 600_000;
const factory = new ConnectionFactory({
  url,
  ...{ sendTimeoutMs: LONG_MS, drainTimeoutMs: LONG_MS, closeTimeoutMs: LONG_MS, connectTimeoutMs: LONG_MS },
  ...{ idleTimeoutMs: LONG_MS, detachAfterMs: LONG_MS, redelivery: { initialDelayMs: LONG_MS } },
});
const connection = await factory.createConnection();
const listening = await connection.createSession({ acknowledge: 'dups-ok' });
const receiving = await connection.createSession();
const source = queue(name);

const failed = new Promise((resolve) => connection.setExceptionListener(resolve));
(await listening.createConsumer(source)).setMessageListener(({ body }) => {
  if (body.n === 1) throw new Error('This one backs off');
});
await connection.start();
await failed;

await (await receiving.createConsumer(source)).pause();
const waiting = (await receiving.createConsumer(await receiving.createTemporaryQueue())).receive({
  timeoutMs: LONG_MS,
});
const sending = receiving.send(source, { n: 2 });
await connection.close();
await sending;
console.log('closed', await waiting);
