import { createRequire } from 'node:module';
import { fromDrizzle, fromKnex, fromKysely, fromPrisma, fromSequelize, fromTypeOrm } from 'rhea-jms/postgres';
import { onTestFinished } from 'vitest';
import { poolOn } from '../../src/kit';

const require = createRequire(import.meta.url);

/** What `prisma generate` writes for a schema with no models. The command itself downloads a program. */
function prismaClientClass() {
  const compiler = '@prisma/client/runtime/query_compiler_fast_bg.postgresql';
  return require('@prisma/client/runtime/client').getPrismaClient({
    activeProvider: 'postgresql',
    clientVersion: require('@prisma/client/package.json').version,
    previewFeatures: [],
    inlineSchema: 'datasource db {\n  provider = "postgresql"\n}\n',
    runtimeDataModel: { models: {}, enums: {}, types: {} },
    parameterizationSchema: { strings: [], graph: 'AAAA' },
    compilerWasm: {
      importName: './query_compiler_fast_bg.js',
      getRuntime: async () => require(`${compiler}.js`),
      getQueryCompilerWasmModule: async () =>
        new WebAssembly.Module(Buffer.from(require(`${compiler}.wasm-base64.js`).wasm, 'base64')),
    },
  });
}

/** Each gives the ORM's database, its adapter, its way to run a transaction, and its own way to run SQL in one. */
export const orms = {
  async Drizzle({ url }) {
    const db = require('drizzle-orm/node-postgres').drizzle(await poolOn(url));
    return { db, from: fromDrizzle, transaction: (work) => db.transaction(work), run: (tx, sql) => tx.execute(sql) };
  },
  async Knex({ url }) {
    const db = require('knex')({ client: 'pg', connection: url });
    onTestFinished(() => db.destroy());
    return { db, from: fromKnex, transaction: (work) => db.transaction(work), run: (trx, sql) => trx.raw(sql) };
  },
  async Kysely({ url }) {
    const { CamelCasePlugin, Kysely, PostgresDialect, sql } = require('kysely');
    const dialect = new PostgresDialect({ pool: await poolOn(url) });
    const db = new Kysely({ dialect, plugins: [new CamelCasePlugin()] });
    const run = (trx, text) => sql.raw(text).execute(trx);
    return { db, from: fromKysely, transaction: (work) => db.transaction().execute(work), run };
  },
  async Prisma({ url }) {
    const { PrismaPg } = require('@prisma/adapter-pg');
    const db = new (prismaClientClass())({ adapter: new PrismaPg({ connectionString: url }) });
    onTestFinished(() => db.$disconnect());
    const transaction = (work) => db.$transaction(work, { maxWait: 60_000, timeout: 60_000 });
    return { db, from: fromPrisma, transaction, run: (tx, sql) => tx.$executeRawUnsafe(sql) };
  },
  async Sequelize({ url }) {
    const db = new (require('sequelize').Sequelize)(url, { logging: false });
    onTestFinished(() => db.close());
    const run = (transaction, sql) => db.query(sql, { transaction });
    return { db, from: fromSequelize, transaction: (work) => db.transaction(work), run };
  },
  async TypeORM({ url }) {
    const db = await new (require('typeorm').DataSource)({ type: 'postgres', url }).initialize();
    onTestFinished(() => db.destroy());
    const run = (manager, sql) => manager.query(sql);
    return { db, from: fromTypeOrm, transaction: (work) => db.transaction(work), run };
  },
};
