import type { ConnectionOptions as TlsConnectionOptions } from 'node:tls';
import type { BrokerFamily } from '@rhea-jms/flow';

/** One broker address, as read from a URL or advertised by a broker. */
export interface Endpoint {
  readonly host: string;
  readonly port: number;
  readonly secure: boolean;
  /** Set for WebSocket endpoints: the path and query of the request. */
  readonly webSocketPath?: string | undefined;
  /** Without RabbitMQ's `vhost:` prefix; absent for the default virtual host. */
  readonly vhost?: string | undefined;
  readonly username?: string | undefined;
  readonly password?: string | (() => string | Promise<string>) | undefined;
}

export interface RedeliverySettings {
  /** Infinity when the client sets no limit. */
  readonly maxAttempts: number;
  readonly initialDelayMs: number;
  readonly maxDelayMs: number;
}

export interface ConsumerSettings {
  readonly prefetch: number;
  readonly deferPrefetchUntilStarted: boolean;
  readonly prefetchedOnStop: 'release' | 'keep';
  /** Absent when the broker's default applies. */
  readonly detachAfterMs: number | undefined;
  readonly maxReturns: number;
  readonly redelivery: RedeliverySettings;
}

export interface ReconnectSettings {
  /** False when a lost connection is final. */
  readonly enabled: boolean;
  readonly initialDelayMs: number;
  readonly maxDelayMs: number;
  /** Passes over the hosts after a loss. */
  readonly maxAttempts: number;
  /** Passes over the hosts for the first connection. */
  readonly startupAttempts: number;
}

export type DialectName = BrokerFamily;

/** A factory's options: checked, merged with those in its URLs, and with defaults filled in. */
export interface ConnectionSettings {
  /** Each carries the login and virtual host to use with it. */
  readonly endpoints: readonly Endpoint[];
  readonly clientId: string | undefined;
  readonly tls: TlsConnectionOptions | undefined;
  readonly consumer: ConsumerSettings;
  readonly longs: 'auto' | 'bigint';
  readonly dialect: DialectName | 'auto';
  readonly maxMessageBytes: number;
  readonly maxPendingSendBytes: number;
  readonly duplicateDetection: boolean;
  readonly reconnect: ReconnectSettings;
  readonly connectTimeoutMs: number;
  readonly sendTimeoutMs: number;
  readonly drainTimeoutMs: number;
  readonly closeTimeoutMs: number;
  /** 0 turns the watchdog off. */
  readonly idleTimeoutMs: number;
}
