const TABLES = [
  'create table if not exists stock (item text primary key, quantity bigint not null)',
  `create table if not exists orders (
    id integer generated always as identity primary key,
    item text not null,
    quantity integer not null,
    shipped boolean not null default false
  )`,
  "insert into stock values ('book', 1000), ('lamp', 0) on conflict do nothing",
];

/** A pg Pool, given the `transaction` and `close` that PGlite has. */
async function poolOn(connectionString) {
  const { Pool } = await import('pg');
  const pool = new Pool({ connectionString, max: 16, connectionTimeoutMillis: 10_000 });
  async function transaction(work) {
    const client = await pool.connect();
    // A lost connection also fails the next statement. With no handler it would end the process.
    const ignore = () => {};
    client.on('error', ignore);
    try {
      await client.query('begin');
      const result = await work(client);
      await client.query('commit');
      client.off('error', ignore).release();
      return result;
    } catch (error) {
      client.release(true); // ends the connection, which rolls back
      throw error;
    }
  }
  return Object.assign(pool, { transaction, close: () => pool.end() });
}

/** The PostgreSQL at `url`, or without one an empty database in memory. */
export async function openDatabase(url) {
  const database = url ? await poolOn(url) : await (await import('@electric-sql/pglite')).PGlite.create();
  await database.transaction(async (client) => {
    await client.query('select pg_advisory_xact_lock(1)'); // replicas may start together
    for (const statement of TABLES) await client.query(statement);
  });
  return database;
}
