export type { PoolReport } from '@rhea-jms/client/pool/control-protocol';
export { type Admin, createAdmin } from './admin';
export type { QueueInfo } from './brokers/queue-manager';
export type { PeekOptions, PoolCommandOptions, PurgeOptions, ReplayOptions } from './options';
