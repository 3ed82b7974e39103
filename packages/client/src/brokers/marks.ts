/** What each broker's folder says of the marks that the broker leaves on a message. */
import type { MessageContent } from '../message/content';
import { type DeadLetter, deadLetterReasons } from '../message/dead-letter';
import type { Destination } from '../message/destination';
import { destinationNamed } from './naming';

export type Annotated = Pick<MessageContent, 'annotation'> & Partial<Pick<MessageContent, 'property'>>;

export interface BrokerMarks {
  /** The annotations that steer or record the way that a message came. */
  readonly journeyAnnotations: readonly string[];
  readonly journeyPrefixes: readonly string[];
  /** Set where the broker writes the address of the dead letters over the message's own. */
  readonly readdressesDeadLetters?: boolean;
  /** Set where a dead letter keeps the expiry time that the broker has cancelled. */
  readonly leavesStaleExpiry?: boolean;
  /** What the broker recorded when it last dead-lettered the message. */
  deathOf(message: Annotated): DeadLetter | undefined;
  /** Whether that record is of a queue which holds every message for a time. */
  onlyWaited?(message: Annotated): boolean;
  /** The subscription's queue, where the source of a death is a topic. */
  subscriptionQueueOf?(message: Annotated): unknown;
}

/** Reads a record that anyone may have written, so an item of the wrong type counts as absent. */
export function recordedDeath(
  item: (key: keyof DeadLetter | 'sourceKind' | 'sourceExchange') => unknown,
): DeadLetter | undefined {
  const [reason, error, name, kind] = [item('reason'), item('error'), item('source'), item('sourceKind')];
  if (typeof reason !== 'string' || typeof name !== 'string') return undefined;
  return {
    reason: deadLetterReasons.find((known) => known === reason) ?? 'unknown',
    error: typeof error === 'string' ? error : undefined,
    source: recordedSource(name, kind, item('sourceExchange')),
    attempts: numberOf(item('attempts')),
    time: numberOf(item('time')),
  };
}

function recordedSource(name: string, kind: unknown, exchange: unknown): Destination {
  if (kind === 'stream') return Object.freeze({ kind, name, offset: 'next', temporary: false });
  if (kind === 'topic' && typeof exchange === 'string')
    return Object.freeze({ kind, name, exchange, temporary: false });
  return destinationNamed(name, kind === 'topic' ? kind : 'queue');
}

export function numberOf(value: unknown): number | undefined {
  return typeof value === 'number' || typeof value === 'bigint' || value instanceof Date ? Number(value) : undefined;
}
