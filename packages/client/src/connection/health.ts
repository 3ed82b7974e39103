import { errorText } from '@rhea-jms/flow';
import type { Failover } from '../failover/failover';
import { describeDestination } from '../message/destination';
import type { JmsError } from '../message/errors';
import type { ConnectionStats, ConsumerStats, PoolStats } from './stats';

/** What `connection.health()` gives, for liveness and readiness probes. */
export interface Health {
  /** False if a restart would help: the connection has given up, or the broker has closed a pool or a listener. */
  readonly live: boolean;
  /** Whether the connection can send. */
  readonly ready: boolean;
  /** A sentence for each problem, and for each stop or pause. It is empty when everything is running. */
  readonly reasons: readonly string[];
}

type Reading = Pick<ConsumerStats, 'destination' | 'subscription'>;

/** A pool or consumer. */
interface Reader {
  stats(): ConsumerStats | PoolStats;
}

/** The pools and listeners that the broker has closed, until the application closes or replaces them. */
export class LostReaders {
  readonly #lost = new Map<string, { readonly reader: Reader; readonly reason: string }>();

  add(reader: Reader, error: JmsError): void {
    const stats = reader.stats();
    this.#lost.set(keyOf(stats), { reader, reason: `${subjectOf(stats)} has been closed. ${error.message}` });
  }

  delete(reader: Reader): void {
    for (const [key, lost] of this.#lost) if (lost.reader === reader) this.#lost.delete(key);
  }

  /** Lists the reasons, after forgetting each lost reader that one in `open` has replaced. */
  reasons(open: readonly ConsumerStats[]): string[] {
    for (const stats of open) if (stats.link === 'attached') this.#lost.delete(keyOf(stats));
    return [...this.#lost.values()].map(({ reason }) => reason);
  }
}

export function healthOf(stats: ConnectionStats, failover: Failover, lost: LostReaders, gaveUp?: JmsError): Health {
  if (gaveUp) return { live: false, ready: false, reasons: [`The connection has given up. ${gaveUp.message}`] };
  if (stats.state === 'closed') return { live: true, ready: false, reasons: ['The connection has been closed.'] };
  const readers = [...stats.consumers, ...stats.pools];
  const losses = lost.reasons(readers);
  const obstacle = obstacleToSending(failover);
  const stop = stats.state === 'stopped' && readers.length > 0 ? 'The connection is stopped.' : undefined;
  return {
    live: losses.length === 0,
    ready: obstacle === undefined,
    reasons: [...losses, failover.repeatedLosses.error?.message, obstacle, stop, ...readers.map(troubleOf)].filter(
      (reason) => reason !== undefined,
    ),
  };
}

/** Runs one of the application's health checks. A check that throws must not make `health()` throw. */
export function reasonOf(check: () => string | undefined): string[] {
  try {
    const reason = check();
    return typeof reason === 'string' ? [reason] : [];
  } catch (error) {
    return [`A health check failed. ${errorText(error)}`];
  }
}

function obstacleToSending({ epoch, lastError }: Failover): string | undefined {
  if (epoch === undefined) return `The connection is interrupted. ${lastError?.message ?? ''}`.trim();
  return epoch.amqp.blocked ? epoch.dialect.explainStall('window') : undefined;
}

function troubleOf(stats: ConsumerStats | PoolStats): string | undefined {
  if (stats.holds.includes('paused')) return `${subjectOf(stats)} is paused.`;
  if (stats.breaker !== 'closed')
    return `${subjectOf(stats)} has paused itself after ${stats.sequentialFailures} failures.`;
  return stats.linkError === undefined ? stats.copyError : `${subjectOf(stats)} has no link. ${stats.linkError}`;
}

function subjectOf(stats: ConsumerStats | PoolStats): string {
  const name = 'maxSession' in stats && stats.name !== undefined ? ` ${JSON.stringify(stats.name)}` : '';
  return `The ${'maxSession' in stats ? 'pool' : 'consumer'}${name} of ${describeDestination(stats.destination)}`;
}

function keyOf({ destination, subscription }: Reading): string {
  return JSON.stringify([destination.kind, destination.name, subscription]);
}
