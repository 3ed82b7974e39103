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
  /** Why a retry or a dead letter cannot be stored. It is set while the message waits here for that reason. */
  readonly copyError: string | undefined;
  /**
   * `open` if it has paused itself after failures, and `probing` while it tries single messages to see if they succeed.
   */
  readonly breaker: 'closed' | 'open' | 'probing';
  /** Failures of its listener since the last success. */
  readonly sequentialFailures: number;
  /** Its reasons not to deliver. Empty when it delivers. */
  readonly holds: readonly ('stopped' | 'paused' | 'failing' | 'rollback' | 'closing')[];
  /** Messages that the broker may still send. */
  readonly credit: number;
  /** Messages that have arrived and that the application has not seen. */
  readonly buffered: number;
  /** How many of the `buffered` messages stay here during a stop or pause. */
  readonly kept: number;
  /** Messages that the application was given and that are not yet settled. */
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
  /** Failures so far that led to a redelivery, by the client or by the broker. */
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
  /** The same as `pool.state`. */
  readonly state: 'running' | 'paused' | 'probing' | 'closed';
  /** How many listeners may run at once. */
  readonly maxSession: number;
}

/** A snapshot of a connection. */
export interface ConnectionStats {
  /** The same as `connection.state`. */
  readonly state: 'stopped' | 'started' | 'closed';
  /** The `host:port` of the broker, or `undefined` while it is not connected. */
  readonly address: string | undefined;
  /** Why it is not connected. */
  readonly connectionError: string | undefined;
  /** Sends that are not yet confirmed. */
  readonly pendingSends: number;
  /** The size of those sends, which `maxPendingSendBytes` limits. */
  readonly pendingSendBytes: number;
  /** The open consumers. */
  readonly consumers: readonly ConsumerStats[];
  /** The open listener pools. */
  readonly pools: readonly PoolStats[];
}
