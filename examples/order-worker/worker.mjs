// A service that takes orders over HTTP and ships them from a queue. README.md says how to run it.
import { ConnectionFactory, queue } from 'rhea-jms';
import { createAdmin } from 'rhea-jms/admin';
import { openInbox, openOutbox } from 'rhea-jms/postgres';
import { startTestBroker } from 'rhea-jms/testing';
import { openDatabase } from './database.mjs';
import { serve } from './http.mjs';
import { ship } from './shop.mjs';

const { DATABASE_URL, AMQP_URL, QUEUE = 'orders', RETRY_DELAYS_MS = '1000,5000', PORT = 8080 } = process.env;

const orders = queue(QUEUE, { declare: true });
const deadLetters = queue(`${QUEUE}.dead`, { declare: true });

const database = await openDatabase(DATABASE_URL);
const outbox = await openOutbox(database);
const inbox = await openInbox(database, 'shipping');

const broker = AMQP_URL ? undefined : await startTestBroker();
const connection = await new ConnectionFactory({ url: AMQP_URL || broker.url }).createConnection();
connection.setExceptionListener((error) => console.error(`${error.code}: ${error.message}`));

const relay = await outbox.startRelay(connection);
const pool = await connection.createListenerPool(orders, {
  name: 'shipping',
  remoteControl: true,
  maxSession: 8,
  redelivery: { delaysMs: RETRY_DELAYS_MS.split(',').map(Number) },
  deadLetter: deadLetters,
  listenerTimeoutMs: 30_000,
  // So many failures in a row are more likely an outage of the database, which would dead-letter every order.
  maxSequentialMessageFailure: 20,
  resumeAfterMs: 30_000,
  onMessage: inbox.once(ship),
});
pool.on('failure', ({ error, message }) => console.error(`attempt ${message.deliveryCount} failed: ${error.message}`));
pool.on('paused', ({ reason }) => console.log(`paused: ${reason}`));
pool.on('resumed', ({ reason }) => console.log(`resumed: ${reason}`));

const admin = await createAdmin(connection);
const server = await serve({ database, outbox, connection, pool, admin, orders, deadLetters }, Number(PORT));

// First what brings work, and last what the work needs.
async function shutDown() {
  process.off('SIGTERM', shutDown).off('SIGINT', shutDown);
  setTimeout(() => server.closeAllConnections(), 5000).unref(); // a request that never ends
  await Promise.all([server[Symbol.asyncDispose](), pool.close()]);
  await relay.close();
  await connection.close();
  await Promise.all([database.close(), broker?.close()]);
}
process.on('SIGTERM', shutDown).on('SIGINT', shutDown);

await connection.start();
if (broker) console.log(`in-memory broker: ${broker.url}`);
console.log(`ready: http://127.0.0.1:${server.address().port}`);
