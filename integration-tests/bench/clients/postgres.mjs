import pg from 'pg';
import { queue } from '../../../dist/index.js';
import { openInbox, openOutbox } from '../../../dist/postgres.js';
import { commit } from '../database.mjs';
import { LANES } from '../message.mjs';
import { connect as connectClient } from './rhea-jms.mjs';

export async function connect(job) {
  const { connection, close } = await connectClient(job);
  const pool = new pg.Pool({ connectionString: job.postgresUrl });
  await pool.query('create table if not exists bills (n int); create table if not exists seen (id text primary key)');
  const listen = (name, onMessage) => connection.createListenerPool(queue(name), { maxSession: LANES, onMessage });
  async function bill({ body, properties }, client, listener) {
    await client.query('insert into bills values ($1)', [properties.n]);
    await listener(body, properties.n);
  }
  return {
    async consume(name, listener) {
      const inbox = await openInbox(pool, 'bench');
      await listen(
        name,
        inbox.once((message, { client }) => bill(message, client, listener)),
      );
    },
    byHand: (name, listener) =>
      listen(name, (message) =>
        commit(pool, async (client) => {
          const seen = await client.query('insert into seen values ($1) on conflict do nothing', [message.messageId]);
          if (seen.rowCount === 1) await bill(message, client, listener);
        }),
      ),
    async storer(name) {
      const outbox = await openOutbox(pool);
      const destination = queue(name);
      return (body) => commit(pool, (client) => outbox.send(client, destination, body));
    },
    close: () => close().then(() => pool.end()),
  };
}
