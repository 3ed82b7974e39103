import type { Destination } from './destination';

/** Why a message became a dead letter. */
export type DeadLetterReason = 'rejected' | 'attempts' | 'unreadable' | 'expired' | 'overflow' | 'unknown';

export const deadLetterReasons: readonly DeadLetterReason[] = [
  'rejected',
  'attempts',
  'unreadable',
  'expired',
  'overflow',
  'unknown',
];

/** What is known of how a message became a dead letter. A broker records less than the option `deadLetter` does. */
export interface DeadLetter {
  /** `unknown` where the broker does not say. */
  readonly reason: DeadLetterReason;
  /** The text of the last failure. */
  readonly error: string | undefined;
  /** The queue or topic that it was taken from. */
  readonly source: Destination;
  /** How often it was tried. */
  readonly attempts: number | undefined;
  /** When it became a dead letter, in milliseconds since 1970. */
  readonly time: number | undefined;
}
