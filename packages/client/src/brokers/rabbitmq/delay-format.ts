/** The names of the delay ladder. They are a stored format: waiting messages and other releases depend on them. */
import { createHash } from 'node:crypto';
import type { AmqpValue } from '../../message/typed';

export const ENTRANCE = 'rhea-jms.delay';
/** The exchange that hands a message to its destination. */
export const DUE = `${ENTRANCE}.due`;
/** Does the same for a message that has passed a last step for its routing key. */
export const OUT = `${ENTRANCE}.out`;
/** An exchange and a queue for messages whose queue was deleted while they waited. */
export const UNDELIVERABLE = `${ENTRANCE}.undeliverable`;
/** A queue that drops what it gets. */
export const DISCARD = `${ENTRANCE}.discard`;

export const MARK_PREFIX = 'x-opt-rhea-jms-delay-';
export const FIRST_LEVEL_MARK = `${MARK_PREFIX}from`;
export const QUEUE_MARK = `${MARK_PREFIX}queue`;
export const EXCHANGE_MARK = `${MARK_PREFIX}exchange`;
/** On a message that may rightly find no queue when it is due. */
export const OPTIONAL_MARK = `${MARK_PREFIX}optional`;
export const STEP_MARK = `${MARK_PREFIX}step`;
/** These two mean to `OUT` what the exchange mark and the optional mark mean to `DUE`. */
export const TO_MARK = `${MARK_PREFIX}to`;
export const TOPIC_MARK = `${MARK_PREFIX}topic`;
export const SKIP = 'skip';

/** How many routing keys of one exchange get a last step of their own. */
export const KEYED_STEPS = 64;

const MAX_QUOTED_NAME_BYTES = 200;

/** The wait of level 0. Each level waits twice as long as the one below. */
export const TICK_MS = 125;
export const MAX_DELAY_MS = 366 * 86_400_000;

/**
 * A quorum queue has a line for priorities above 4 and one for the rest, and expires only the message that it would
 * deliver next. In one queue, a young message of one line would hold up an old one of the other.
 */
export type Band = 'normal' | 'high';

export function bandOf(priority: number): Band {
  return priority > 4 ? 'high' : 'normal';
}

export function levelExchange(level: number): string {
  return level < 0 ? DUE : `${ENTRANCE}.${twoDigits(level)}`;
}

export function levelQueue(level: number, band: Band): string {
  return `${levelExchange(level)}${band === 'high' ? '.high' : ''}`;
}

/** Where due messages wait for room in a queue that refuses them when it is full. */
export function overflowQueue(queue: string): string {
  return `${ENTRANCE}.for:${quoted(queue)}`;
}

/** A last step before an exchange. The one with no number is shared by the keys that have none of their own. */
export function keyedStep(exchange: string, number: number | undefined): string {
  return `${ENTRANCE}.to${number === undefined ? '' : `.${twoDigits(number)}`}:${quoted(exchange)}`;
}

function quoted(name: string): string {
  return Buffer.byteLength(name) <= MAX_QUOTED_NAME_BYTES ? name : createHash('sha256').update(name).digest('hex');
}

export function levelMark(level: number): string {
  return MARK_PREFIX + twoDigits(level);
}

export function isLadderQueue(name: string): boolean {
  return name.startsWith(`${ENTRANCE}.`);
}

/** The highest level that a delay passes through. */
export function topLevelOf(delayMs: number): number {
  return 31 - Math.clz32(Math.ceil(delayMs / TICK_MS));
}

/**
 * The annotations that lead a message through the levels whose waits add up to what is left of its delay. Only whole
 * ticks of `elapsedMs` count, so that messages with one delay take one path, and keep their order.
 */
export function levelMarks(delayMs: number, elapsedMs: number, band: Band): Record<string, AmqpValue> {
  const ticks = Math.max(1, Math.ceil(delayMs / TICK_MS) - Math.floor(Math.max(0, elapsedMs) / TICK_MS));
  const top = topLevelOf(ticks * TICK_MS);
  // They are strings, since a boolean annotation matches no binding.
  const marks: Record<string, AmqpValue> = { [FIRST_LEVEL_MARK]: levelQueue(top, band) };
  for (let level = top - 1; level >= 0; level--) marks[levelMark(level)] = ticks & (1 << level) ? band : SKIP;
  return marks;
}

function twoDigits(level: number): string {
  return String(level).padStart(2, '0');
}
