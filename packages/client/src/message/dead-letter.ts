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

/** How a message became a dead letter. One made by the broker has fewer details than one made by this client. */
export interface DeadLetter {
  /** Why it was given up, or `unknown` if the broker does not say. */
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
