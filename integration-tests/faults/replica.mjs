// One replica of the replicas' fault run. Usage: node replica.mjs <settings as JSON>
import { openSync, writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ConnectionFactory, queue } from '../../dist/index.js';

const { url, partitions, journal } = JSON.parse(process.argv[2]);
const file = openSync(journal, 'a');
/** Every process appends to one file, which so has the order of all their events. */
const note = (event, detail = '') => writeSync(file, `${event} ${process.pid} ${detail}\n`);
// The run's end, or its death, ends this process too.
process.stdin.resume().on('end', () => process.exit());

const connection = await new ConnectionFactory({ url }).createConnection();
connection.setExceptionListener(({ code }) => note('reported', code));
const pool = await connection.createListenerPool(queue('unlimited.ledger', { declare: true, partitions }), {
  maxSession: 8,
  redelivery: { initialDelayMs: 5, maxDelayMs: 50 },
  async onMessage({ body: { n }, deliveryCount }, { signal }) {
    const aborted = () => note('aborted', n);
    note('began', n);
    signal.addEventListener('abort', aborted);
    await sleep(1 + (n % 7));
    signal.removeEventListener('abort', aborted);
    const fails = n % 101 === 0 && deliveryCount === 1;
    note(fails ? 'failed' : 'done', n);
    if (fails) throw new Error('This one fails once.');
  },
});
pool.on('failure', () => {});
pool.on('closed', ({ error }) => {
  if (error) throw error;
});
process.once('SIGTERM', () => connection.close().then(() => process.exit()));
await connection.start();
console.log('ready');
