/** Runs `work` in a transaction, and gives the time at which it began to commit. */
export async function commit(pool, work) {
  const client = await pool.connect();
  await client.query('begin');
  await work(client);
  const committingAt = performance.now();
  await client.query('commit');
  client.release();
  return committingAt;
}
