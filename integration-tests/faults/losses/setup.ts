// What the run and its consumer processes tell each other.
import type { DeliveryOptions, QueueOptions } from 'rhea-jms';

/** Nothing may stand still for longer. It is above each of the client's own time limits. */
export const HANG_MS = 90_000;

export interface Order {
  readonly n: number;
  /**
   * A poison message always fails, a flaky one succeeds at its third delivery, a throttled one is released more often
   * than any broker allows, and a killer kills its process.
   */
  readonly flaw?: 'poison' | 'flaky' | 'throttled' | 'killer' | undefined;
  readonly padding?: string | undefined;
}

/** What a transaction sends for each order that it takes. */
export interface Effect {
  readonly n: number;
  /** The attempt that sent it went on to fail, so it must never be committed. */
  readonly ofFailure: boolean;
}

/** What may change while a process lives. */
export interface Conditions {
  /** In an outage every message fails, or is released as if a service had answered 429. */
  outage: 'failing' | 'throttled' | null;
  /** While this is set, a process has one reader at a time, of this kind. A mixture hides the faults of each. */
  only: 'pool' | 'listener' | 'receive one' | null;
  /** Killers that have outlasted every limit, as on a queue that counts nothing. They now succeed. */
  cured: number[];
}

export interface Setup {
  readonly url: string;
  readonly seed: number;
  readonly journal: string;
  /** The queue whose messages are accounted for. */
  readonly orders: string;
  /** The queue that is deleted under its users, and that `acknowledge: 'none'` reads. Both lose messages by design. */
  readonly scratch: string;
  /** With this queue, every reader is transacted and sends its effects there. */
  readonly effects: string | undefined;
  /** The `deadLetter` of the readers, if they name one. */
  readonly deadLetter: string | undefined;
  readonly declare: QueueOptions['declare'];
  readonly family: 'rabbitmq' | 'artemis' | 'memory';
  readonly redelivery: DeliveryOptions['redelivery'];
  /** The messages have groups, and the application does nothing that would itself break their order. */
  readonly ordered: boolean;
  readonly duplicateDetection: boolean | undefined;
  readonly conditions: Conditions;
}

/** The process answers each with its name, when it is done. */
export type Command =
  'settle calls' | 'call forbidden' | 'die' | 'die after a copy' | 'cut after a copy' | 'reopen' | 'finish';
