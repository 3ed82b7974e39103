import type { Runtime } from '../connection/runtime';
import type { ConsumerStats } from '../connection/stats';
import type { Destination } from '../message/destination';
import type { ConsumerSettings } from '../options/settings';
import type { SourceChoice } from '../receive/source-request';
import type { PoolOptions } from './pool-options';

/** What a pool reads: one source, or the partitions of one, with the `entrance` from which it forwards to them. */
export function choicesFor(
  { failover: { dialect } }: Runtime,
  destination: Destination,
  { selector, noLocal, consumerPriority, subscription: named }: PoolOptions,
): { readonly choices: readonly SourceChoice[]; readonly entrance?: SourceChoice } {
  const subscription = named && { ...named, durable: named.durable ?? false, shared: true };
  const partitions = partitionsOf(destination, named);
  const choice = { destination, selector, noLocal, consumerPriority, subscription, partitions };
  if (partitions !== undefined) dialect.require('partitions');
  if (partitions === undefined || dialect.routeToPartition === undefined) return { choices: [choice] };
  return {
    choices: Array.from({ length: partitions }, (_, partition) => ({ ...choice, partition })),
    entrance: choice,
  };
}

export function partitionsOf(destination: Destination, subscription: PoolOptions['subscription']): number | undefined {
  return destination?.kind === 'queue' ? destination.partitions : subscription?.partitions;
}

/** A replica that kept a message during a stop would keep its partition from the others. */
export function keepingNothing(settings: ConsumerSettings): ConsumerSettings {
  return {
    ...settings,
    prefetchedOnStop: 'release',
    maxReturns: Number.POSITIVE_INFINITY,
    detachAfterMs: undefined,
    deferPrefetchUntilStarted: true,
  };
}

/** The figures of several receivers as those of one. Counts are added up, and of all else the first trouble shows. */
export function combined(all: readonly ConsumerStats[]): ConsumerStats {
  const first = all[0] as ConsumerStats;
  const counts = (Object.keys(first) as (keyof ConsumerStats)[]).filter((name) => typeof first[name] === 'number');
  return {
    ...first,
    ...Object.fromEntries(counts.map((name) => [name, all.reduce((sum, stats) => sum + (stats[name] as number), 0)])),
    sequentialFailures: first.sequentialFailures,
    link: all.find(({ link }) => link !== 'attached')?.link ?? 'attached',
    linkError: all.find(({ linkError }) => linkError)?.linkError,
    copyError: all.find(({ copyError }) => copyError)?.copyError,
  };
}
