import { randomUUID } from 'node:crypto';
import { ConfigurationError } from 'rhea-jms';
import { arrayOf, asJson } from './driver';
import { WITHOUT_FLUSH } from './outbox-table';
import type { Sql } from './sql';
import type { Tables } from './tables';

/** The payload of the notification that the lease can be had. Any other says that there are rows. */
export const LEASE_FREE = 'free';
/** How long the others wait for a relay that has died. */
const LEASE_MS = 5000;

/** A row whose latest attempt was refused. */
export interface RefusedRow {
  readonly id: number;
  readonly messageId: string;
  readonly attempts: number;
  readonly error: string | null;
}

/** What a relay learns each time that it asks for the lease. */
export interface Standing {
  readonly hasLease: boolean;
  /** Set if the outbox has been moved to another broker. */
  readonly wrongBroker: ConfigurationError | undefined;
  /** The one that waits longest for its next attempt. */
  readonly refused: RefusedRow | null;
}

/** One relay's right to send: the outbox is for its broker, and no other relay is sending. */
export class Lease {
  readonly #relay = randomUUID();
  readonly #sql: Sql;
  readonly #tables: Tables;
  readonly #brokerIds: readonly string[];

  constructor(sql: Sql, tables: Tables, brokerIds: readonly string[]) {
    this.#sql = sql;
    this.#tables = tables;
    this.#brokerIds = brokerIds;
  }

  /** The first relay says which broker the outbox is for. Later ones add what else that broker goes by. */
  async register(): Promise<void> {
    const [known] = await this.#sql.query<{ broker_ids: string[] }>(
      `with registered as (
         insert into ${this.#tables.broker} as known values (1, $1::text::text[]) on conflict (id) do update
         set broker_ids = case when known.broker_ids && excluded.broker_ids
           then array(select distinct unnest(known.broker_ids || excluded.broker_ids)) else known.broker_ids end
         returning broker_ids
       ) ${asJson('table registered')}`,
      [arrayOf(this.#brokerIds)],
    );
    const refusal = this.#refusalBy(known?.broker_ids);
    if (refusal) throw refusal;
  }

  /** Takes or renews it, by the database's clock. */
  async ask(): Promise<Standing> {
    const { lease, broker, outbox } = this.#tables;
    const [found] = await this.#sql.query<{ taken: boolean; brokerIds: string[] | null; refused: RefusedRow | null }>(
      `with taken as (
         insert into ${lease} as lease select 1, $1::text, now() + interval '${LEASE_MS} ms' ${WITHOUT_FLUSH}
         where not exists (select from ${broker} where not broker_ids && $2::text::text[])
         on conflict (id) do update set relay = excluded.relay, expires_at = excluded.expires_at
         where lease.relay = excluded.relay or lease.expires_at < now() returning 1
       ), refused as (
         select id, message_id as "messageId", attempts, last_error as error from ${outbox}
         where retry_at is not null order by retry_at desc, id desc limit 1
       ) ${asJson(`select exists (table taken) as taken, (select broker_ids from ${broker}) as "brokerIds",
         (select to_json(refused) from refused) as refused`)}`,
      [this.#relay, arrayOf(this.#brokerIds)],
    );
    const { taken, brokerIds, refused } = found as NonNullable<typeof found>;
    return { hasLease: taken, wrongBroker: this.#refusalBy(brokerIds), refused };
  }

  async end(): Promise<void> {
    await this.#sql.query(
      `with ended as (delete from ${this.#tables.lease} where relay = $1::text returning 1)
       ${asJson(`select pg_notify($2::text, $3::text)::text ${WITHOUT_FLUSH}, ended`)}`,
      [this.#relay, this.#tables.channel, LEASE_FREE],
    );
  }

  /** Has the relay with the lease look for rows. */
  async wakeHolder(): Promise<void> {
    await this.#sql.query(asJson("select pg_notify($1::text, '')::text"), [this.#tables.channel]);
  }

  #refusalBy(known: readonly string[] | null | undefined): ConfigurationError | undefined {
    if (!known || known.some((id) => this.#brokerIds.includes(id))) return undefined;
    const own = `'${arrayOf(this.#brokerIds).replaceAll("'", "''")}'`;
    return new ConfigurationError(
      `This outbox is for the broker ${known.join(' or ')}, and the relay's connection is to ${this.#brokerIds.join(' or ')}. ` +
        'If another service shares the database, give this one its own outbox with openOutbox(pool, { name }). ' +
        `To move the outbox with its rows to this broker, run: update ${this.#tables.broker} set broker_ids = ${own}`,
    );
  }
}
