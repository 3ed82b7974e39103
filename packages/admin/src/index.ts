export type { PoolReport } from '@rhea-jms/client/pool/control-protocol';
export { type Admin, createAdmin, type PeekedMessage } from './admin';
export type { QueueInfo } from './brokers/queue-manager';
export type { PeekOptions, PoolCommandOptions, PurgeOptions, ReplayOptions, SelectionOptions } from './options';
