import pg from 'pg';
import PgBoss from 'pg-boss';
import { commit } from '../database.mjs';

export async function connect({ postgresUrl: connectionString }) {
  const pool = new pg.Pool({ connectionString });
  const boss = await new PgBoss({ connectionString, supervise: false, schedule: false }).start();
  return {
    async storer(name) {
      await boss.createQueue(name);
      return (body) =>
        commit(pool, async (client) => {
          const db = { executeSql: (text, values) => client.query(text, values) };
          if (!(await boss.send(name, body, { db }))) throw new Error('pg-boss stored no job');
        });
    },
    close: () => boss.stop({ graceful: false }).then(() => pool.end()),
  };
}
