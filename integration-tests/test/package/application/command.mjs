import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import { ConnectionFactory, queue } from 'rhea-jms';
import { startTestBroker } from 'rhea-jms/testing';

const broker = await startTestBroker();
const command = async (...args) => {
  const { stdout } = await promisify(execFile)('node_modules/.bin/rhea-jms', [...args, '--json', '--url', broker.url]);
  return JSON.parse(stdout);
};
const connection = await new ConnectionFactory({ url: broker.url }).createConnection();
const admin = await createRequire(import.meta.url)('rhea-jms/admin').createAdmin(connection);
await connection.createListenerPool(queue('orders'), { name: 'billing', remoteControl: true, onMessage() {} });

await (await connection.createSession()).createProducer(queue('parked', { declare: true }));
await command('send', 'parked', '{"id": 7}');
const [{ body }] = await admin.peek(queue('parked'));
console.log('sent', body);
const { replayed } = await command('replay', 'parked', '--to', 'orders');
const [{ state }] = await command('pause', 'billing', '--replicas', '1');
console.log(replayed, broker.depth('parked'), state);
await connection.close();
await broker.close();
