// One replica of the case "replicas", which does as its parent says.
import { setTimeout as sleep } from 'node:timers/promises';
import { ConnectionFactory, queue } from '../../dist/index.js';

let connection;
let pool;

async function open({ url, name, partitions, workMs }) {
  connection = await new ConnectionFactory({ url }).createConnection();
  pool = await connection.createListenerPool(queue(name, { declare: true, partitions }), {
    onMessage: () => sleep(workMs).then(() => process.send('handled')),
  });
}

process.on('message', async (command) => {
  if (command.open) await open(command.open);
  if (command.lanes) pool.setMaxSession(command.lanes);
  await (command.stop ? connection.stop() : connection.start());
  process.send('done');
});
process.once('SIGTERM', () => connection.close().then(() => process.exit()));
process.once('disconnect', () => process.exit());
