import { channel } from 'node:diagnostics_channel';
import type { BrokerFamily } from '@rhea-jms/flow';
import type { PropertyInput } from '../message/body';
import type { DeadLetterReason } from '../message/dead-letter';
import type { Destination } from '../message/destination';
import type { JmsError } from '../message/errors';
import type { Message } from '../receive/message';
import type { ConnectionStats } from './stats';

/** The broker of a connection or of a diagnostic event. */
export interface BrokerAddress {
  /** The host from the URL, or one that a broker advertised. */
  readonly host: string;
  /** The port from the URL, or the default for its scheme. */
  readonly port: number;
  /** Which kind of broker answered there. */
  readonly family: BrokerFamily;
}

/** Published on `rhea-jms:send:start`, and the same object on `rhea-jms:send:end`. */
export interface SendDiagnostic {
  /** The broker that the connection reached last. */
  readonly broker: BrokerAddress;
  /** Where the message is sent. */
  readonly destination: Destination;
  /** The id that the send's result will have. */
  readonly messageId: string;
  /** The correlation id that was given to the send. */
  readonly correlationId: string | undefined;
  /** Properties that a subscriber adds here at the start are sent with the message. */
  readonly properties: Record<string, PropertyInput>;
  /** At the end, if the send failed. */
  error?: unknown;
}

/** Published on `rhea-jms:prepare`, when a send is prepared for an outbox. The send itself comes later. */
export interface PrepareDiagnostic {
  /** Where the message will be sent. */
  readonly destination: Destination;
  /** Properties that a subscriber adds here are sent with the message. */
  readonly properties: Record<string, PropertyInput>;
}

/** Published on `rhea-jms:receive`, when `receive` or `messages` hands a message over. */
export interface ReceiveDiagnostic {
  /** The broker that the connection reached last. */
  readonly broker: BrokerAddress;
  /** What the consumer reads from. */
  readonly destination: Destination;
  /** The name of the consumer's subscription, if that has one. */
  readonly subscription: string | undefined;
  /** The message that the application gets. */
  readonly message: Message;
  /** How long the call waited for the message. It is set only on `rhea-jms:receive`. */
  readonly waitedMs?: number;
}

/** Published on `rhea-jms:process:start` before a listener runs, and the same object on `rhea-jms:process:end`. */
export interface ProcessDiagnostic extends ReceiveDiagnostic {
  /** What an `onBatch` listener gets. `message` is then the first of them. */
  readonly batch?: readonly Message[];
  /** Calls the listener. At the start, a subscriber may wrap it, to give the listener a context. */
  call: () => unknown;
  /** At the end: whether the listener failed. */
  failed?: boolean;
  /** At the end: what it threw. */
  error?: unknown;
}

/**
 * Published on `rhea-jms:retry`, when a failed message starts to wait on the broker for one of `redelivery.delaysMs`.
 */
export interface RetryDiagnostic extends ReceiveDiagnostic {
  /** How often it has been tried. */
  readonly attempts: number;
  /** Its last failure. */
  readonly error: unknown;
  /** How long it waits. */
  readonly delayMs: number;
}

/** Published on `rhea-jms:dead-letter`, when a message has been stored in the consumer's `deadLetter`. */
export interface DeadLetterDiagnostic extends Omit<RetryDiagnostic, 'delayMs'> {
  /** Why it was given up. */
  readonly reason: DeadLetterReason;
  /** Where it is now. */
  readonly deadLetter: Destination;
}

/** Published on `rhea-jms:connection`. */
export interface ConnectionDiagnostic {
  /** What happened. `failed` means that it has given up for good. */
  readonly event: 'opened' | 'started' | 'stopped' | 'interrupted' | 'restored' | 'failed' | 'closed';
  /** The same for all events of one connection. */
  readonly connectionId: string;
  /** The broker that the connection reached last. */
  readonly broker: BrokerAddress;
  /** Why it was interrupted or has failed. */
  readonly error: JmsError | undefined;
}

/** Each open connection adds one to an array that is published on `rhea-jms:stats`. */
export interface StatsDiagnostic {
  readonly broker: BrokerAddress;
  readonly stats: ConnectionStats;
}

export const channels = {
  prepare: channel('rhea-jms:prepare'),
  sendStart: channel('rhea-jms:send:start'),
  sendEnd: channel('rhea-jms:send:end'),
  receive: channel('rhea-jms:receive'),
  processStart: channel('rhea-jms:process:start'),
  processEnd: channel('rhea-jms:process:end'),
  retry: channel('rhea-jms:retry'),
  deadLetter: channel('rhea-jms:dead-letter'),
  connection: channel('rhea-jms:connection'),
  stats: channel('rhea-jms:stats'),
};
