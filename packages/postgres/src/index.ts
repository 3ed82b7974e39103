export type { ClientOf, Database, EmbeddedDatabase, Pool, Queryable } from './database';
export { type Inbox, type InboxOptions, type OnceOptions, openInbox } from './inbox';
export { type Outbox, type OutboxStats, openOutbox } from './outbox';
export type { Relay } from './relay';
export { inboxSql, outboxSql, type SqlOptions, type TableOptions } from './tables';
