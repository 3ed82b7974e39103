import type { Destination } from '../message/destination';

/** Why a consumer is, or is not, getting messages. */
export interface ConsumerStats {
  /** What it reads from. */
  readonly destination: Destination;
  /** The name of its subscription, if that has one. */
  readonly subscription: string | undefined;
  /** The state of its link. `attaching` lasts for as long as the connection is interrupted. */
  readonly link: 'offline' | 'detached' | 'attaching' | 'attached' | 'detaching';
  /** Why the broker dropped or refused the link, until it is back. */
  readonly linkError: string | undefined;
  /** Why a retry or a dead letter cannot be stored, for as long as its message stays here for that. */
  readonly copyError: string | undefined;
  /** Whether it has paused itself after failures, or is trying single messages to see if they have ended. */
  readonly breaker: 'closed' | 'open' | 'probing';
  /** Failures of its listener since the last success. */
  readonly sequentialFailures: number;
  /** Its reasons not to deliver. Empty when it delivers. */
  readonly holds: readonly ('stopped' | 'paused' | 'failing' | 'rollback' | 'closing')[];
  /** Messages that the broker may still send. */
  readonly credit: number;
  /** Messages that have arrived and that the application has not seen. */
  readonly buffered: number;
  /** Those of `buffered` that stay here during a stop or pause. */
  readonly kept: number;
  /** Messages that were handed over, and for which the broker has no outcome. */
  readonly unacknowledged: number;
  /** Listeners that are running. */
  readonly running: number;
  /** Failed messages that wait here, for their next attempt or for a copy to be stored. */
  readonly backingOff: number;
  /** Messages that have arrived so far. */
  readonly received: number;
  /** Messages handed to the application so far. */
  readonly delivered: number;
  /** Messages acknowledged so far. */
  readonly acknowledged: number;
  /** Failures so far after which the message came again, from here or from the broker. */
  readonly failed: number;
  /** Messages given back so far with no failure counted. */
  readonly released: number;
  /** Messages that the broker has been told to drop or dead-letter so far. */
  readonly rejected: number;
  /** Messages replaced so far by a copy in their own queue, as with `redelivery.delaysMs`. */
  readonly retried: number;
  /** Messages copied so far to `deadLetter` or `<queue>.dead`. */
  readonly deadLettered: number;
}

/** A listener pool's figures. */
export interface PoolStats extends ConsumerStats {
  /** The pool's `name`, if it has one. */
  readonly name?: string | undefined;
  /** As `pool.state`. */
  readonly state: 'running' | 'paused' | 'probing' | 'closed';
  /** How many listeners may run at once. */
  readonly maxSession: number;
}

/** A snapshot of a connection. */
export interface ConnectionStats {
  /** As `connection.state`. */
  readonly state: 'stopped' | 'started' | 'closed';
  /** The `host:port` of the broker; absent while there is none. */
  readonly address: string | undefined;
  /** Why there is no broker. */
  readonly connectionError: string | undefined;
  /** Sends that are not yet confirmed. */
  readonly pendingSends: number;
  /** Their size, which `maxPendingSendBytes` bounds. */
  readonly pendingSendBytes: number;
  /** The open consumers. */
  readonly consumers: readonly ConsumerStats[];
  /** The open listener pools. */
  readonly pools: readonly PoolStats[];
}
