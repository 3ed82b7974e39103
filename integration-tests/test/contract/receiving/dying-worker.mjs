// Prints the number of each message that it handles, and dies at the one that it is told to.
import { writeSync } from 'node:fs';
import { ConnectionFactory, queue } from 'rhea-jms';

const [url, name, settings] = process.argv.slice(2);
const { fatal, pool, ...options } = JSON.parse(settings);
const connection = await new ConnectionFactory({ url }).createConnection();
connection.setExceptionListener(({ code }) => writeSync(1, `${code}\n`));

async function onMessage({ body }) {
  if (body.n === fatal) process.kill(process.pid, 'SIGKILL');
  await new Promise(setImmediate);
  writeSync(1, `${body.n}\n`);
}

if (pool) await connection.createListenerPool(queue(name), { ...options, onMessage });
else (await (await connection.createSession()).createConsumer(queue(name), options)).setMessageListener(onMessage);
await connection.start();
process.stdin.on('end', () => connection.close()).resume();
