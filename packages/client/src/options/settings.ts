import type { ConnectionOptions as TlsConnectionOptions } from 'node:tls';
import type { BrokerFamily } from '@rhea-jms/flow';
import type { Destination } from '../message/destination';

export const saslMechanisms = ['SCRAM-SHA-512', 'SCRAM-SHA-256', 'PLAIN', 'EXTERNAL', 'ANONYMOUS'] as const;
export type SaslMechanism = (typeof saslMechanisms)[number];

/** One broker address, as read from a URL or advertised by a broker. */
export interface Endpoint {
  readonly host: string;
  readonly port: number;
  readonly secure: boolean;
  /** Set for WebSocket endpoints: the path and query of the request. */
  readonly webSocketPath?: string | undefined;
  /** Without RabbitMQ's `vhost:` prefix; absent for the default virtual host. */
  readonly vhost?: string | undefined;
  /** Sends the virtual host in the open frame as the standard says, without RabbitMQ's prefix. */
  readonly bareVhost?: boolean | undefined;
  readonly username?: string | undefined;
  readonly password?: string | (() => string | Promise<string>) | undefined;
  /** The only SASL mechanisms that may be used. */
  readonly saslMechanisms?: readonly SaslMechanism[] | undefined;
  readonly withoutSasl?: boolean | undefined;
  /** For the request that opens a WebSocket. */
  readonly httpHeaders?: Readonly<Record<string, string>> | undefined;
  /** Whether to follow a redirect or an advertised server that has no TLS. */
  readonly mayLeaveTls?: boolean | undefined;
  readonly keepAlive?: boolean | undefined;
  readonly noDelay?: boolean | undefined;
  readonly localAddress?: string | undefined;
  readonly localPort?: number | undefined;
  /** The largest frame, either way. */
  readonly maxFrameBytes?: number | undefined;
  readonly channelMax?: number | undefined;
}

export interface RedeliverySettings {
  /** Absent if the default applies, which depends on `deadLetter`. */
  readonly maxAttempts: number | undefined;
  readonly initialDelayMs: number;
  readonly maxDelayMs: number;
  readonly delaysMs?: readonly number[] | undefined;
}

export interface ConsumerSettings {
  readonly prefetch: number | 'auto';
  readonly prefetchBytes?: number | undefined;
  readonly deadLetter?: Destination | 'broker' | undefined;
  readonly listenerTimeoutMs?: number | undefined;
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
  /** How many passes over the hosts to make after a loss. */
  readonly maxAttempts: number;
  /** How many passes over the hosts to make for the first connection. */
  readonly startupAttempts: number;
  /** What each wait is multiplied by; 2 if absent. */
  readonly multiplier?: number | undefined;
  /** The wait just after a loss, if it is not `initialDelayMs`. */
  readonly firstDelayMs?: number | undefined;
  /** Each connection tries the hosts in an order of its own. */
  readonly randomize?: boolean | undefined;
  /** What becomes of the servers that a broker advertises; 'add' if absent. */
  readonly advertisedHosts?: 'add' | 'replace' | 'ignore' | undefined;
}

export type DialectName = BrokerFamily;

/** A factory's options: checked, merged with those in its URLs, and with defaults filled in. */
export interface ConnectionSettings {
  /** Each carries the login and virtual host to use with it. */
  readonly endpoints: readonly Endpoint[];
  readonly clientId: string | undefined;
  readonly connectionName: string | undefined;
  /** Put before the names of queues and topics, unless the broker names prefixes of its own. */
  readonly queuePrefix: string | undefined;
  readonly topicPrefix: string | undefined;
  readonly tls: TlsConnectionOptions | undefined;
  readonly consumer: ConsumerSettings;
  readonly longs: 'auto' | 'bigint';
  readonly dialect: DialectName | 'auto';
  readonly maxMessageBytes: number;
  readonly maxPendingSendBytes: number;
  readonly duplicateDetection: boolean;
  readonly reconnect: ReconnectSettings;
  readonly connectTimeoutMs: number;
  /** For the answer to a begin, an attach or a management request, if that is not `connectTimeoutMs`. */
  readonly requestTimeoutMs: number | undefined;
  readonly sendTimeoutMs: number;
  readonly drainTimeoutMs: number;
  readonly closeTimeoutMs: number;
  /** 0 turns the watchdog off. */
  readonly idleTimeoutMs: number;
}
