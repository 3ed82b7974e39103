/** The tables are a stored format. A change is a new version, whose statements are added after those of the old. */

import { createHash } from 'node:crypto';
import { flag, type Rules } from '@rhea-jms/flow';
import { ConfigurationError, IllegalStateError } from 'rhea-jms';
import { databaseError, type Sql } from './database';
import { checkArguments, checkOptions } from './options';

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

const VERSION = 1;
const MAX_KEY_LENGTH = 200;
/** Replicas that start together take turns by this advisory lock. */
const MIGRATION_LOCK = 0x72_68_65_61_6a_6d;

const sqlRules: Rules<SqlOptions> = {
  schema: {
    expected: 'a name of up to 63 letters, digits, "_" and "-"',
    accepts: (value) => typeof value === 'string' && /^[\w-]{1,63}$/.test(value),
  },
};

export const tableRules: Rules<TableOptions> = {
  ...sqlRules,
  migrate: flag,
};

export type Tables = Record<'versions' | 'outbox' | 'lease' | 'inbox', string>;

export function tablesIn({ schema }: SqlOptions): Tables {
  const prefix = schema === undefined ? 'rhea_jms' : `"${schema}".rhea_jms`;
  return {
    versions: `${prefix}_versions`,
    outbox: `${prefix}_outbox`,
    lease: `${prefix}_outbox_lease`,
    inbox: `${prefix}_inbox`,
  };
}

const statements = {
  outbox: ({ outbox, lease }: Tables) => `create table if not exists ${outbox} (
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
create index if not exists rhea_jms_outbox_retries on ${outbox} (retry_at, id) where retry_at is not null;
create index if not exists rhea_jms_outbox_groups on ${outbox} (group_id, destination) where group_id is not null;
create index if not exists rhea_jms_outbox_held_groups on ${outbox} (group_id) where retry_at is not null;
create table if not exists ${lease} (
  id integer primary key check (id = 1),
  relay text not null,
  expires_at timestamptz not null
);`,
  inbox: ({ inbox }: Tables) => `create table if not exists ${inbox} (
  name text not null,
  message_id text not null,
  handled_at timestamptz not null default now(),
  primary key (name, message_id)
);
create index if not exists rhea_jms_inbox_ages on ${inbox} (name, handled_at);`,
};

type Part = keyof typeof statements;

/** `oldest_reader` is the lowest version whose code can still use the table, so that releases can run side by side. */
function sqlOf(part: Part, options: SqlOptions): string {
  const tables = tablesIn(options);
  return `create table if not exists ${tables.versions} (
  name text primary key,
  version integer not null,
  oldest_reader integer not null
);
${statements[part](tables)}
insert into ${tables.versions} values ('${part}', 1, 1) on conflict do nothing;
`;
}

/** The statements that create or upgrade the outbox's tables, for your own migrations. They can be run again. */
export function outboxSql(options: SqlOptions = {}): string {
  checkArguments('outboxSql()', arguments, 1);
  checkOptions('outboxSql()', options, sqlRules);
  return sqlOf('outbox', options);
}

/** The statements that create or upgrade the inbox's tables, for your own migrations. They can be run again. */
export function inboxSql(options: SqlOptions = {}): string {
  checkArguments('inboxSql()', arguments, 1);
  checkOptions('inboxSql()', options, sqlRules);
  return sqlOf('inbox', options);
}

async function versionOf(sql: Sql, part: Part, { versions }: Tables) {
  const missing = await sql.query('select 1 where to_regclass($1) is null', [versions]);
  if (missing.length > 0) return undefined;
  const select = `select version, oldest_reader from ${versions} where name = $1`;
  return (await sql.query<{ version: number; oldest_reader: number }>(select, [part]))[0];
}

/** Tables that are up to date are only read, so the application then needs no right to create. */
export async function openTables(sql: Sql, part: Part, options: TableOptions): Promise<Tables> {
  const tables = tablesIn(options);
  const failed = (cause: unknown) => {
    throw databaseError(`open the ${part}`, cause);
  };
  const found = await versionOf(sql, part, tables).catch(failed);
  if (found && found.oldest_reader > VERSION) {
    throw new IllegalStateError(
      `The ${part}'s tables are of version ${found.version}, which this release cannot use. Upgrade rhea-jms.`,
    );
  }
  if (found && found.version >= VERSION) return tables;
  if (options.migrate === false) {
    throw new ConfigurationError(
      `The ${part}'s tables are missing or out of date. Run the statements of ${part}Sql(), or leave out migrate: false.`,
    );
  }
  // One statement is one transaction on any driver.
  const migration = `do $$ begin perform pg_advisory_xact_lock(${MIGRATION_LOCK}); ${sqlOf(part, options)} end $$`;
  await sql.query(migration).catch(failed);
  return tables;
}

/** A different key for each text, which PostgreSQL can store and index: it has no NUL and is short. */
export function keyOf(text: string): string {
  const escaped = JSON.stringify(text).slice(1, -1);
  if (escaped.length <= MAX_KEY_LENGTH) return escaped;
  // No escaped text begins with a quote.
  return `"${createHash('sha256').update(escaped).digest('hex')}`;
}
