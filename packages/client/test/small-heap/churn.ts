import { once } from 'node:events';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { getHeapSnapshot } from 'node:v8';
import { startFaultProxy } from '@rhea-jms/testing/fault-proxy';
import { ConnectionFactory, queue } from 'rhea-jms';

/** Caches have filled by then. */
const warmUpFor = (rounds) => Math.max(100, rounds / 10);
/** V8 goes on compiling for thousands of rounds, and that is no leak. */
const compilerKinds = ['code', 'hidden', 'object shape'];

/** The size of all that is alive, buffers included, by a heap snapshot. */
async function measure() {
  // A socket that has just been closed takes a moment to go.
  await sleep(200);
  const handles = process.getActiveResourcesInfo().length;
  const { snapshot, nodes } = await json(getHeapSnapshot());
  const { node_fields: fields, node_types: types } = snapshot.meta;
  const [typeAt, sizeAt] = [fields.indexOf('type'), fields.indexOf('self_size')];
  let bytes = 0;
  for (let at = 0; at < nodes.length; at += fields.length) {
    if (!compilerKinds.includes(types[typeAt][nodes[at + typeAt]])) bytes += nodes[at + sizeAt];
  }
  return { bytes, handles };
}

/** Each sets up a connection, and gives one round of its churn. */
const churns = {
  /** Every kind of link is open, and a message passes through each reconnect. */
  async reconnects(connection, newQueue, proxy) {
    const [orders, jobs] = [newQueue('orders'), newQueue('jobs')];
    const session = await connection.createSession();
    const [producer, consumer] = [await session.createProducer(orders), await session.createConsumer(orders)];
    await connection.createListenerPool(jobs, { onMessage() {} });
    await session.createRequestor(jobs);
    return async (n) => {
      proxy.cut();
      await Promise.all([once(connection, 'restored'), producer.send(n)]);
      while ((await consumer.receive()).body !== n);
    };
  },
  async consumers(connection, newQueue) {
    const orders = newQueue('orders');
    const session = await connection.createSession();
    return async (n) => {
      await using consumer = await session.createConsumer(orders);
      if (n % 2 === 0) return consumer.setMessageListener(() => {});
      await session.send(orders, n, { persistent: false });
      await consumer.receive();
    };
  },
};

/** Measures the process after a warm-up, and again after `rounds` more. */
export default async function churn({ url, port, prefix, kind, rounds }) {
  await using proxy = await startFaultProxy({ port, record: false });
  const through = url.replace(`:${port}`, `:${proxy.port}`);
  const factory = new ConnectionFactory({ url: through, reconnect: { initialDelayMs: 1 } });
  await using connection = await factory.createConnection();
  const exceptions = [];
  connection.setExceptionListener(({ message }) => exceptions.push(message));
  await connection.start();
  const round = await churns[kind](connection, (name) => queue(`${prefix}.${name}`, { declare: true }), proxy);
  let n = 0;
  const after = async (count) => {
    for (const end = n + count; n < end; n++) await round(n);
    return measure();
  };
  return { before: await after(warmUpFor(rounds)), after: await after(rounds), exceptions };
}
