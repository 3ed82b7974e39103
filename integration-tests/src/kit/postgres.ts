import { randomUUID } from 'node:crypto';
import type { Pool, PoolClient, PoolConfig } from 'pg';
import { afterAll, onTestFinished } from 'vitest';
import { launchPostgres, MissingProgramError, type Postgres } from '../launchers';

/** A PostgreSQL for the calling test file. It is left out, like a broker, if a program is missing and CI is not set. */
export async function postgresForFile(): Promise<Postgres | undefined> {
  try {
    const postgres = await launchPostgres();
    afterAll(() => postgres.stop());
    return postgres;
  } catch (error) {
    if (!(error instanceof MissingProgramError) || process.env.CI === 'true') throw error;
    console.warn(`PostgreSQL was left out and is not tested: ${error.message}, or start Docker.`);
    return undefined;
  }
}

/** A pool that ends with the test. */
export async function poolOn(url: string, config?: PoolConfig): Promise<Pool> {
  const pool = new (await import('pg')).Pool({ connectionString: url, ...config });
  // `end` resolves before the sockets have closed, so the server's shutdown can still reach them.
  onTestFinished(() => pool.on('error', () => {}).end());
  return pool;
}

/** An empty schema, with a URL and a pool whose search path leads to it. */
export async function newSchema(postgres: Pick<Postgres, 'url'>) {
  const schema = `test_${randomUUID().replaceAll('-', '')}`;
  const url = `${postgres.url}?options=-csearch_path%3D${schema}`;
  const pool = await poolOn(url);
  await pool.query(`create schema ${schema}`);
  return { schema, url, pool };
}

export async function inTransaction<Result>(
  pool: Pool,
  work: (client: PoolClient) => Promise<Result>,
  end: 'commit' | 'rollback' = 'commit',
): Promise<Result> {
  const client = await pool.connect();
  try {
    await client.query('begin');
    const result = await work(client);
    await client.query(end);
    client.release();
    return result;
  } catch (error) {
    client.release(true);
    throw error;
  }
}
