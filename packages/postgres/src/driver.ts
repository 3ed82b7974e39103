/** What is asked of the application's database driver, and how its answers are read. */

import { errorText } from '@rhea-jms/flow';
import { ConfigurationError, IllegalStateError, JmsError } from 'rhea-jms';

/** Anything with `pg`'s `query`, where values stand for `$1`, `$2` and so on. */
export interface Queryable<Result = { rows: unknown[] }> {
  /** Runs one statement. */
  query(text: string, values: unknown[]): PromiseLike<Result>;
}

/** A pool of connections, such as `pg.Pool`. */
export interface Pool extends Queryable {
  /** Lends a connection. */
  connect(): Promise<Queryable & { release(destroy?: boolean): void }>;
}

/** A database in this process, such as PGlite. */
export interface EmbeddedDatabase extends Queryable {
  /** Commits if `work` resolves, and otherwise rolls back. */
  transaction<Result>(work: (client: Queryable) => Promise<Result>): Promise<Result>;
}

/** What can begin a transaction. */
export type Database = Pool | EmbeddedDatabase;

/** The type of the client that is inside one of the database's transactions. */
export type ClientOf<Db> = Db extends { connect(): Promise<infer Client>; connect(callback: never): void }
  ? Client
  : Db extends { transaction(work: (client: infer Client) => Promise<unknown>): unknown }
    ? Client
    : Queryable;

export interface Emitter {
  on?(event: string, handler: (event: never) => void): unknown;
  listeners?(event: string): unknown[];
}

/** All that is used of the drivers. Any member but `query` may be missing. */
export interface Driver extends Queryable<unknown>, Emitter {
  connect?(): Promise<Queryable & Emitter & { release(destroy?: boolean): void }>;
  transaction?: EmbeddedDatabase['transaction'];
  listen?(channel: string, notified: (payload: string) => void): Promise<() => Promise<void>>;
  /** Of a pg Client: 'I' outside a transaction. */
  getTransactionStatus?(): string | null;
  /** Of an adapter. */
  readonly inTransaction?: boolean;
  readonly hasEnded?: boolean;
  // The rest are pg.Pool's.
  readonly Client?: new (
    options: unknown,
  ) => Queryable & Emitter & Record<'connect' | 'end', () => Promise<unknown>>;
  readonly options?: { readonly max?: number };
  readonly totalCount?: number;
  readonly idleCount?: number;
  readonly waitingCount?: number;
  readonly ending?: boolean;
}

const ADAPTERS = 'fromDrizzle, fromKnex, fromKysely, fromPrisma, fromSequelize or fromTypeOrm';
/** The SQLSTATE classes of a wrong value, login, database, schema, right or statement. Waiting mends none of them. */
const FINAL_STATES = /^(0A|22|28|3D|3F|42)/;
const MAX_CAUSES = 5;

export function ignore(): void {}

export function isPool(driver: Driver): boolean {
  // A pg Client has `connect` too, which lends nothing.
  return typeof driver.connect === 'function' && !('escapeLiteral' in driver) && !('release' in driver);
}

/** These two have a `query` that is not pg's. */
function adapterFor(driver: object): string | undefined {
  if ('getRepository' in driver) return 'fromTypeOrm';
  return 'getQueryInterface' in driver ? 'fromSequelize' : undefined;
}

/** TypeORM's hold on one connection. Its `DataSource` has none, and neither has the manager of that. */
export function queryRunnerOf(orm: object): { readonly isTransactionActive?: boolean } | undefined {
  return 'isTransactionActive' in orm ? (orm as object) : (orm as { queryRunner?: object }).queryRunner;
}

export function checkDatabase(subject: string, driver: Driver): void {
  if (typeof driver?.query !== 'function')
    throw new ConfigurationError(`${subject} needs a pg Pool or the like. Wrap an ORM in ${ADAPTERS}.`);
  const adapter = adapterFor(driver);
  if (adapter) throw new ConfigurationError(`${subject} cannot use this ORM as it is. Wrap it in ${adapter}().`);
  if (driver.inTransaction === true)
    throw new ConfigurationError(`${subject} needs the database itself, and not one of its transactions.`);
}

/** What a pool runs is committed at once, whatever becomes of the caller's transaction. */
export function checkTransactionClient(subject: string, client: Driver): void {
  const wanted = `${subject} takes first the client of your transaction`;
  if (typeof client?.query !== 'function')
    throw new ConfigurationError(`${wanted}, with a "query" method. Wrap an ORM's transaction in ${ADAPTERS}.`);
  const adapter = adapterFor(client);
  if (adapter && !queryRunnerOf(client))
    throw new ConfigurationError(`${wanted}. Begin one, and wrap it in ${adapter}().`);
  if (isPool(client) || client.inTransaction === false)
    throw new ConfigurationError(`${wanted}, and not a pool, whose statements would outlast a rollback.`);
  if (client.hasEnded ?? queryRunnerOf(client)?.isTransactionActive === false)
    throw new IllegalStateError(
      `${subject} was given a transaction that has ended, or has not begun. Await the call inside it.`,
    );
}

/** Ends a statement that has a result. One column of text is read alike by every driver, parser and naming plugin. */
export function asJson(rows: string): string {
  return `select to_json(found)::text as json from (${rows}) found`;
}

/** The rows of a statement that ends in {@link asJson}. */
export function rowsOf<Row>(result: unknown): Row[] {
  const rows = Array.isArray(result) ? result : (result as { rows?: unknown } | undefined)?.rows;
  if (Array.isArray(rows)) return rows.map(({ json }) => JSON.parse(String(json)));
  throw new ConfigurationError(`The database's "query" must resolve with { rows }. Wrap an ORM in ${ADAPTERS}.`);
}

/** An array as a parameter, in text, since ORMs expand a JavaScript array or send it as JSON. */
export function arrayOf(values: readonly (string | number)[]): string {
  return `{${values.map((value) => (typeof value === 'number' ? value : `"${value.replace(/["\\]/g, '\\$&')}"`))}}`;
}

/** PostgreSQL's code for an error, which each ORM wraps in its own way. */
export function sqlStateOf(error: unknown, depth = 0): string | undefined {
  if (typeof error !== 'object' || error === null || depth > MAX_CAUSES) return undefined;
  const { cause, original, meta, driverAdapterError, originalCode, code } = error as Record<string, unknown>;
  const own = originalCode ?? code;
  const inner = sqlStateOf(cause ?? original ?? meta ?? driverAdapterError, depth + 1);
  return inner ?? (typeof own === 'string' && /^[\dA-Z]{5}$/.test(own) ? own : undefined);
}

export function databaseError(doing: string, cause: unknown): JmsError {
  if (cause instanceof JmsError) return cause;
  return new JmsError(`Could not ${doing}: ${errorText(cause) ?? 'the database failed'}`, {
    code: 'DATABASE',
    retryable: !FINAL_STATES.test(sqlStateOf(cause) ?? ''),
    cause,
  });
}
