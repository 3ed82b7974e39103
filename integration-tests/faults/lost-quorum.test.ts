import { queue } from 'rhea-jms';
import { openOutbox } from 'rhea-jms/postgres';
import { expect, onTestFinished, test } from 'vitest';
import { connect, open } from '../src/kit/connections';
import { range } from '../src/kit/numbers';
import { inTransaction, newSchema } from '../src/kit/postgres';
import { launchPostgres, launchRabbitMqCluster } from '../src/launchers';

const patiently = { timeout: 90_000, interval: 250 };

test.for([1, 3])(
  'a relay outlasts the loss of quorum of a queue with %i members, and serves other queues meanwhile',
  async (members) => {
    const [cluster, postgres] = await Promise.all([launchRabbitMqCluster(), launchPostgres()]);
    onTestFinished(async () => void (await Promise.all([cluster[Symbol.asyncDispose](), postgres.stop()])));
    const [survivor, leader, follower] = cluster.nodes;
    const others = members === 1 ? [leader] : [leader, follower];
    const [orders, audit] = [queue('orders'), queue('audit')];
    // A send to a new queue is confirmed only when the queue would outlast a crash.
    const declare = { type: 'quorum', arguments: { 'x-quorum-initial-group-size': members } };
    const creator = await open(leader);
    await creator.send(queue(orders.name, { declare }), 'first');
    await creator.close();
    await survivor.admin.createQueue(audit.name, { 'x-queue-type': 'classic' });
    const { pool } = await newSchema(postgres);
    const outbox = await openOutbox(pool);
    const write = (destination, count) =>
      inTransaction(pool, (client) =>
        Promise.all(
          range(count).map((n) => outbox.send(client, destination, { n }, { groupId: destination.name + (n % 500) })),
        ),
      );
    const untilPending = (pending) => expect.poll(() => outbox.stats(), patiently).toMatchObject({ pending });
    const connection = await connect(survivor, { sendTimeoutMs: 8000, closeTimeoutMs: 1000 });
    connection.setExceptionListener(() => {});
    await outbox.startRelay(connection);
    await Promise.all([write(orders, 1), write(audit, 1)]);
    await untilPending(0);

    await Promise.all(others.map((node) => node.kill('SIGKILL')));
    await write(orders, 1000);
    await expect.poll(async () => (await outbox.stats()).failing, patiently).toBeGreaterThan(0);
    await write(audit, 10);
    await untilPending(1000);

    await Promise.all(others.map((node) => node.restart()));
    await untilPending(0);
    await expect.poll(() => connection.health().reasons).toEqual([]);
    // A send whose outcome was unknown may have been stored too.
    await expect.poll(() => survivor.admin.depth(orders.name)).toBeGreaterThanOrEqual(1002);
  },
);
