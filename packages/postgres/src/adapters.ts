/** Each ORM's way to run a statement, by its shape alone, so that none is imported. */

import { randomUUID } from 'node:crypto';
import { ConfigurationError } from 'rhea-jms';
import { type Driver, type Queryable, queryRunnerOf } from './driver';
import { checkArguments } from './options';

/** An ORM's transaction or database, as the outbox and inbox take it. */
export interface Adapter extends Queryable {
  /** Only a transaction can send or claim, and only a database can be opened. */
  readonly inTransaction: boolean;
}

/** A method of an ORM, whose own types differ between its versions. */
export type OrmMethod = (...args: never[]) => unknown;

type Result = PromiseLike<unknown[] | { rows: unknown[] }>;
type Run = (text: string, values: unknown[]) => Result;

/** One for each transaction, since the outbox keeps the order of the calls that are made with one client. */
const adapters = new WeakMap<object, Adapter>();

/** Gives a method of `owner` to call, or refuses what has none. */
function methodOf<Answer = Result>(owner: object | undefined, name: string, refusal: string) {
  const methods = owner as Record<string, (...args: unknown[]) => Answer> | undefined;
  if (typeof methods?.[name] !== 'function') throw new ConfigurationError(refusal);
  return (...args: unknown[]) => methods[name]?.(...args) as Answer;
}

/** `hasEnded` is for an ORM that does not itself refuse a statement after the end of its transaction. */
function adapt(orm: object, inTransaction: unknown, run: Run, hasEnded = () => false): Adapter {
  const adapter = adapters.get(orm) ?? {
    inTransaction: Boolean(inTransaction),
    get hasEnded() {
      return hasEnded();
    },
    async query(text: string, values: unknown[]) {
      const result = await run(text, values);
      return { rows: Array.isArray(result) ? result : result.rows };
    },
  };
  adapters.set(orm, adapter);
  return adapter;
}

/** For Drizzle's `tx`, or its `db`. */
export function fromDrizzle(tx: { readonly _: { readonly session: { prepareQuery: OrmMethod } } }): Adapter {
  checkArguments('fromDrizzle()', arguments, 1);
  const prepare = methodOf<{ execute(): Result }>(
    tx?._?.session,
    'prepareQuery',
    "fromDrizzle() takes Drizzle's transaction or database.",
  );
  const run: Run = (sql, params) => prepare({ sql, params }, undefined, undefined, false).execute();
  // Only the connection can tell: it is idle, or the pool has lent it again, each time with a new `release`.
  const { client } = tx._.session as { client?: Driver & { release?: unknown } };
  const release = client?.release;
  return adapt(
    tx,
    'rollback' in tx,
    run,
    () => client?.getTransactionStatus?.() === 'I' || client?.release !== release,
  );
}

/** For Knex's `trx`, or `knex` itself. */
export function fromKnex(trx: { raw: OrmMethod; readonly isTransaction?: boolean | undefined }): Adapter {
  checkArguments('fromKnex()', arguments, 1);
  const raw = methodOf(trx, 'raw', "fromKnex() takes Knex's transaction or instance.");
  const run: Run = (text, values) => {
    const bindings = [...text.matchAll(/\$(\d+)/g)].map(([, place]) => values[Number(place) - 1]);
    return raw(text.replaceAll('?', '\\?').replace(/\$\d+/g, '?'), bindings);
  };
  return adapt(trx, trx.isTransaction, run);
}

/** For Kysely's `trx`, or its `db`. */
export function fromKysely(trx: { executeQuery: OrmMethod; readonly isTransaction: boolean }): Adapter {
  checkArguments('fromKysely()', arguments, 1);
  const execute = methodOf(trx, 'executeQuery', "fromKysely() takes Kysely's transaction or instance.");
  const run: Run = (sql, parameters) => {
    const query = { kind: 'RawNode', sqlFragments: [sql], parameters: [] };
    return execute({ sql, parameters, query, queryId: { queryId: randomUUID() } });
  };
  return adapt(trx, trx.isTransaction, run);
}

/** For the `tx` of Prisma's interactive transaction, or its client. */
export function fromPrisma(tx: { $queryRawUnsafe: OrmMethod; readonly $connect?: unknown }): Adapter {
  checkArguments('fromPrisma()', arguments, 1);
  const query = methodOf(tx, '$queryRawUnsafe', "fromPrisma() takes Prisma's transaction or client.");
  const run: Run = (text, values) => query(text, ...values);
  return adapt(tx, tx.$connect === undefined, run);
}

/** For Sequelize's `transaction`, or `sequelize` itself. */
export function fromSequelize(given: { commit: OrmMethod } | { query: OrmMethod }): Adapter {
  const { sequelize = given } = (given ?? {}) as { sequelize?: object };
  checkArguments('fromSequelize()', arguments, 1);
  const query = methodOf(sequelize, 'query', "fromSequelize() takes Sequelize's transaction or instance.");
  // Null keeps a statement out of the transaction that Sequelize would take from the async context.
  const transaction = sequelize === given ? null : given;
  const run: Run = (text, values) =>
    query(text, { bind: values.length > 0 ? values : undefined, transaction, type: 'SELECT', useMaster: true });
  return adapt(given, transaction, run);
}

/** For the `EntityManager` or `QueryRunner` of a TypeORM transaction, or the `DataSource`. */
export function fromTypeOrm(manager: {
  query: OrmMethod;
  readonly queryRunner?: { readonly isTransactionActive: boolean } | undefined;
  readonly isTransactionActive?: boolean;
}): Adapter {
  checkArguments('fromTypeOrm()', arguments, 1);
  const query = methodOf(manager, 'query', "fromTypeOrm() takes TypeORM's EntityManager, QueryRunner or DataSource.");
  const runner = queryRunnerOf(manager);
  return adapt(manager, runner, query, () => !runner?.isTransactionActive);
}
