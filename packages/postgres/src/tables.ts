/** The tables are a stored format. A change is a new version, whose statements are added after those of the old. */

import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { flag, type Rules } from '@rhea-jms/flow';
import { ConfigurationError, IllegalStateError } from 'rhea-jms';
import { asJson, databaseError, sqlStateOf } from './driver';
import { checkArguments, checkOptions } from './options';
import type { Sql } from './sql';

/** Where the tables are. */
export interface SqlOptions {
  /** A schema that exists. Default: the connection's search path decides. */
  readonly schema?: string | undefined;
}

/** Where the tables are, and who makes them. */
export interface TableOptions extends SqlOptions {
  /** Creates or upgrades the tables. With `false`, they must be there already. Default: true. */
  readonly migrate?: boolean | undefined;
}

/** Which outbox, and where its tables are. */
export interface OutboxSqlOptions extends SqlOptions {
  /** Services that share a database name theirs. Each name has tables of its own. */
  readonly name?: string | undefined;
}

const VERSION = 2;
const MAX_KEY_LENGTH = 200;
/** Replicas that start together take turns by this advisory lock. */
const MIGRATION_LOCK = 0x72_68_65_61_6a_6d;
/** While a migration waits for a table, so does the running application. So it tries briefly first, and then pauses. */
const LOCK_WAITS_MS = [200, 500, 1000, 2000, 4000, 8000];
const LOCK_NOT_AVAILABLE = '55P03';
/** It may have a backlog to index. */
const MIGRATION_TIMEOUT_MS = 300_000;

const sqlRules: Rules<SqlOptions> = {
  schema: {
    expected: 'a name of up to 63 letters, digits, "_" and "-"',
    accepts: (value) => typeof value === 'string' && /^[\w-]{1,63}$/.test(value),
  },
};

export const outboxSqlRules: Rules<OutboxSqlOptions> = {
  ...sqlRules,
  // PostgreSQL would cut the name of an index short at 63.
  name: {
    expected: 'a name of up to 35 letters, digits, "_" and "-"',
    accepts: (value) => typeof value === 'string' && /^[\w-]{1,35}$/.test(value),
  },
};

export const tableRules: Rules<TableOptions> = {
  ...sqlRules,
  migrate: flag,
};

export type Tables = ReturnType<typeof tablesIn>;

function tablesIn({ schema, name }: OutboxSqlOptions) {
  const quoted = (identifier: string) => (/^[a-z_\d]+$/.test(identifier) ? identifier : `"${identifier}"`);
  const table = (identifier: string) => `${schema === undefined ? '' : `"${schema}".`}${quoted(identifier)}`;
  const outbox = name === undefined ? 'rhea_jms_outbox' : `rhea_jms_${name}_outbox`;
  return {
    versions: table('rhea_jms_versions'),
    inbox: table('rhea_jms_inbox'),
    outbox: table(outbox),
    lease: table(`${outbox}_lease`),
    broker: table(`${outbox}_broker`),
    schedule: table(`${outbox}_schedule`),
    index: (suffix: string) => quoted(`${outbox}_${suffix}`),
    channel: outbox,
  };
}

/**
 * A row's line is its group, or else its destination after a line break, which no key has. Only one index has this
 * expression, so PostgreSQL takes that one whatever its statistics say.
 */
export const LINE = 'coalesce(group_id, chr(10) || destination) collate "C"';
/** A refused row is first in its group's line, which it holds back. With no group it holds nothing back. */
export const IN_LINE = '(group_id is not null or retry_at is null)';

export function isGroup(line: string): boolean {
  return !line.startsWith('\n');
}

const statements = {
  outbox: ({ outbox, lease, broker, schedule, index }: Tables) => `create table if not exists ${outbox} (
  id bigint generated always as identity primary key,
  message_id text not null,
  destination text not null,
  group_id text,
  send bytea not null,
  created_at timestamptz not null default clock_timestamp(),
  attempts integer not null default 0,
  retry_at timestamptz,
  last_error text
);
create index if not exists ${index('retries')} on ${outbox} (retry_at, id) where retry_at is not null;
create index if not exists ${index('groups')} on ${outbox} (group_id, destination) where group_id is not null;
create index if not exists ${index('held_groups')} on ${outbox} (group_id) where retry_at is not null;
create table if not exists ${lease} (
  id integer primary key check (id = 1),
  relay text not null,
  expires_at timestamptz not null
);
create index if not exists ${index('lines')} on ${outbox}
  ((${LINE}), (retry_at is null), id) where ${IN_LINE};
create table if not exists ${broker} (
  id integer primary key check (id = 1),
  broker_ids text[] not null
);
create table if not exists ${schedule} (
  id bigint generated always as identity primary key,
  key text unique,
  due_at timestamptz not null,
  message_id text not null,
  destination text not null,
  group_id text,
  send bytea not null
);
create index if not exists ${index('due')} on ${schedule} (due_at, id);`,
  inbox: ({ inbox }: Tables) => `create table if not exists ${inbox} (
  name text not null,
  message_id text not null,
  handled_at timestamptz not null default now(),
  primary key (name, message_id)
);
create index if not exists rhea_jms_inbox_ages on ${inbox} (name, handled_at);
alter table ${inbox} add column if not exists sources text[];`,
};

type Part = keyof typeof statements;

function versionName(part: Part, { name }: OutboxSqlOptions): string {
  return name === undefined ? part : `${part} ${name}`;
}

/** `oldest_reader` is the lowest version whose code can still use the table, so that releases can run side by side. */
function sqlOf(part: Part, options: OutboxSqlOptions): string {
  const tables = tablesIn(options);
  return `create table if not exists ${tables.versions} (
  name text primary key,
  version integer not null,
  oldest_reader integer not null
);
${statements[part](tables)}
insert into ${tables.versions} as known values ('${versionName(part, options)}', ${VERSION}, 1)
  on conflict (name) do update set version = excluded.version where known.version < excluded.version;
`;
}

/** The statements that create or upgrade the outbox's tables, for your own migrations. They can be run again. */
export function outboxSql(options: OutboxSqlOptions = {}): string {
  checkArguments('outboxSql()', arguments, 1);
  checkOptions('outboxSql()', options, outboxSqlRules);
  return sqlOf('outbox', options);
}

/** The statements that create or upgrade the inbox's tables, for your own migrations. They can be run again. */
export function inboxSql(options: SqlOptions = {}): string {
  checkArguments('inboxSql()', arguments, 1);
  checkOptions('inboxSql()', options, sqlRules);
  return sqlOf('inbox', options);
}

async function isUpToDate(sql: Sql, part: Part, options: OutboxSqlOptions): Promise<boolean> {
  const { versions } = tablesIn(options);
  const missing = await sql.query(asJson('select 1 where to_regclass($1::text) is null'), [versions]);
  if (missing.length > 0) return false;
  const [found] = await sql.query<{ version: number; oldest_reader: number }>(
    asJson(`select version, oldest_reader from ${versions} where name = $1::text`),
    [versionName(part, options)],
  );
  if (found && found.oldest_reader > VERSION) {
    throw new IllegalStateError(
      `The ${part}'s tables are of version ${found.version}, which this release cannot use. Upgrade rhea-jms.`,
    );
  }
  return found !== undefined && found.version >= VERSION;
}

/** One statement is one transaction on any driver. */
async function migrate(sql: Sql, part: Part, options: OutboxSqlOptions, lockWaitMs: number): Promise<void> {
  const migration = `do 'begin
    perform pg_advisory_xact_lock(${MIGRATION_LOCK});
    set local lock_timeout = ${lockWaitMs};
    ${sqlOf(part, options).replaceAll("'", "''")} end'`;
  await sql.query(migration, [], MIGRATION_TIMEOUT_MS);
}

/** Tables that are up to date are only read, so the application then needs no right to create. */
export async function openTables(sql: Sql, part: Part, options: TableOptions & OutboxSqlOptions): Promise<Tables> {
  for (const lockWaitMs of LOCK_WAITS_MS) {
    try {
      if (await isUpToDate(sql, part, options)) break;
      if (options.migrate === false) {
        const given = options.name === undefined ? '' : `{ name: '${options.name}' }`;
        throw new ConfigurationError(
          `The ${part}'s tables are missing or out of date. Run the statements of ${part}Sql(${given}), or leave out migrate: false.`,
        );
      }
      await migrate(sql, part, options, lockWaitMs);
      break;
    } catch (cause) {
      if (sqlStateOf(cause) !== LOCK_NOT_AVAILABLE || lockWaitMs === LOCK_WAITS_MS.at(-1))
        throw databaseError(`open the ${part}`, cause);
      await sleep(lockWaitMs);
    }
  }
  return tablesIn(options);
}

/** A different key for each text, which PostgreSQL can store and index: it has no NUL and is short. */
export function keyOf(text: string): string {
  const escaped = JSON.stringify(text).slice(1, -1);
  if (escaped.length <= MAX_KEY_LENGTH) return escaped;
  // No escaped text begins with a quote.
  return `"${createHash('sha256').update(escaped).digest('hex')}`;
}
