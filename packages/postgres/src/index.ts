export {
  type Adapter,
  fromDrizzle,
  fromKnex,
  fromKysely,
  fromPrisma,
  fromSequelize,
  fromTypeOrm,
  type OrmMethod,
} from './adapters';
export type { ClientOf, Database, EmbeddedDatabase, Pool, Queryable } from './driver';
export { type Inbox, type InboxOptions, type OnceOptions, openInbox } from './inbox';
export { type Outbox, type OutboxOptions, type OutboxStats, openOutbox, type ScheduleOptions } from './outbox';
export type { Relay } from './relay';
export { inboxSql, type OutboxSqlOptions, outboxSql, type SqlOptions, type TableOptions } from './tables';
