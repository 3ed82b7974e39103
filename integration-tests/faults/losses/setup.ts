// What the run and its consumer processes tell each other.
import type { DeliveryOptions, QueueOptions } from 'rhea-jms';

/** Nothing may stand still for longer. It is above each of the client's own time limits. */
export const HANG_MS = 90_000;

export interface Order {
  readonly n: number;
  /** A poison message fails every listener, a killer kills its process, and a flaky one succeeds at its third delivery. */
  readonly flaw?: 'poison' | 'killer' | 'flaky' | undefined;
}

/** What may change while a process lives. */
export interface Conditions {
  /** Until this time, every listener fails. */
  outageEndsAt: number;
  /** Until this time, no reader begins that would use up a flawed message at its first delivery. */
  flawsEndAt: number;
  /** While this is set, a process has one reader at a time, of this kind. A mixture hides the faults of each. */
  only: 'pool' | 'listener' | 'receive one' | null;
  /** Flawed messages that have outlasted every limit, as on a queue that has none. They now succeed. */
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
  readonly declare: QueueOptions['declare'];
  readonly family: 'rabbitmq' | 'artemis' | 'memory';
  readonly prefetch: DeliveryOptions['prefetch'];
  readonly redelivery: DeliveryOptions['redelivery'];
  /** The dead-letter queue of the orders. With one, only listeners read them, since failures of others are not copied. */
  readonly deadLetters: string | undefined;
  readonly duplicateDetection: boolean | undefined;
  readonly conditions: Conditions;
}

/** The process answers each with its name, when it is done. */
export type Command = 'settle calls' | 'call forbidden' | 'die' | 'die after a copy' | 'cut after a copy' | 'finish';
