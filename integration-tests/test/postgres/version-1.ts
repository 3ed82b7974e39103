/** The tables and statements of the first release, as it has them. They must not follow the source. */

export const tables = `
create table if not exists rhea_jms_versions (name text primary key, version integer not null, oldest_reader integer not null);
create table if not exists rhea_jms_outbox (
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
create index if not exists rhea_jms_outbox_retries on rhea_jms_outbox (retry_at, id) where retry_at is not null;
create index if not exists rhea_jms_outbox_groups on rhea_jms_outbox (group_id, destination) where group_id is not null;
create index if not exists rhea_jms_outbox_held_groups on rhea_jms_outbox (group_id) where retry_at is not null;
create table if not exists rhea_jms_outbox_lease (
  id integer primary key check (id = 1), relay text not null, expires_at timestamptz not null
);
create table if not exists rhea_jms_inbox (
  name text not null, message_id text not null, handled_at timestamptz not null default now(), primary key (name, message_id)
);
create index if not exists rhea_jms_inbox_ages on rhea_jms_inbox (name, handled_at);
insert into rhea_jms_versions values ('outbox', 1, 1), ('inbox', 1, 1) on conflict do nothing;`;

export const canOpen = async (pool) =>
  (await pool.query('select from rhea_jms_versions where oldest_reader > 1')).rowCount === 0;

export const insert = (client, { messageId, destination, groupId, bytes }) =>
  client.query(
    `insert into rhea_jms_outbox (message_id, destination, group_id, send) select message_id, destination, group_id, send
     from (values (0, $1::text, $2::text, $3::text, $4::bytea)) given (place, message_id, destination, group_id, send),
     pg_notify('rhea_jms_outbox', '') order by place`,
    [messageId, `${destination.kind} ${destination.name}`, groupId ?? null, bytes],
  );

export async function claim(client, name, messageId) {
  const record = 'insert into rhea_jms_inbox (name, message_id) values ($1, $2) on conflict do nothing returning 1';
  return (await client.query(record, [name, messageId])).rows.length > 0;
}

export async function lease(pool, forMs) {
  const { rows } = await pool.query(
    `insert into rhea_jms_outbox_lease as lease select 1, $1::text, now() + $2 * interval '1 ms'
     from set_config('synchronous_commit', 'off', true)
     on conflict (id) do update set relay = excluded.relay, expires_at = excluded.expires_at
     where lease.relay = excluded.relay or lease.expires_at < now() returning 1`,
    ['version 1', forMs],
  );
  return rows.length > 0;
}

export const endLease = (pool) =>
  pool.query(
    `with ended as (delete from rhea_jms_outbox_lease where relay = $1 returning 1)
     select 1 from ended, pg_notify('rhea_jms_outbox', 'free')`,
    ['version 1'],
  );

/** One round of its relay. */
export async function relay(pool, session) {
  const first = (after) =>
    `(select id, retry_at, message_id, destination, group_id, attempts, send from rhea_jms_outbox o
      where ${after} and id <> all($1::bigint[]) and destination <> all($2::text[]) and retry_at is null
      and (group_id is null or not exists (select from rhea_jms_outbox where group_id = o.group_id and retry_at is not null))
      order by id limit 1) found`;
  const { rows } = await pool.query(
    `with recursive walk as (
       select found.*, 1 as place, octet_length(found.send)::bigint as bytes from ${first('true')}
       union all
       select found.*, place + 1, bytes + octet_length(found.send)
       from walk, lateral ${first('(id) > (walk.id)')} where place < $3 and bytes < $4
     )
     select id::text, message_id as "messageId", destination, group_id as "groupId", attempts, send,
       place >= $3 or bytes >= $4 as full
     from walk order by place`,
    [[], [], 2000, 2 ** 24],
  );
  for (const { send } of rows) await session.sendPrepared(send);
  await pool.query('delete from rhea_jms_outbox where id = any($1::bigint[])', [rows.map(({ id }) => id)]);
}
