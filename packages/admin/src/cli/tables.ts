import { errorText } from '@rhea-jms/flow';
import type { Message } from 'rhea-jms';
import type { PeekedMessage, PoolReport, QueueInfo } from 'rhea-jms/admin';
import { counted, excerpt, JsonText, jsonOf, table } from './text';

export const NONE = '-';
export const HIDDEN_BODY = '(not shown by the broker)';
const BODY_CHARS = 40;
const WHOLE_ERROR_CHARS = 200;
/** Limits memory when every error is different, as when each has an id in it. */
const MAX_COUNTED_ERRORS = 1000;

export const MESSAGE_COLUMNS = ['TIME', 'SOURCE', 'ATTEMPTS', 'ERROR', 'ID', 'BODY'];
export const WAITING_COLUMNS = ['DUE', 'ATTEMPTS', 'ERROR', 'ID', 'BODY'];

export class ErrorCounts {
  readonly #counts = new Map<string, number>();
  #total = 0;

  add(message: PeekedMessage): void {
    const error = errorOf(message);
    if (error === undefined) return;
    const text = excerpt(error, WHOLE_ERROR_CHARS);
    const key = this.#counts.has(text) || this.#counts.size < MAX_COUNTED_ERRORS ? text : '(other errors)';
    this.#counts.set(key, (this.#counts.get(key) ?? 0) + 1);
    this.#total++;
  }

  /** The commonest error comes first. */
  lines(noun: string): string[] {
    if (this.#total === 0) return [];
    const width = String(this.#total).length + 2;
    const lines = [...this.#counts]
      .sort(([, one], [, other]) => other - one)
      .map(([error, count]) => `${String(count).padStart(width)}  ${error}`);
    return ['', `${counted(this.#total, noun)}, by error:`, ...lines];
  }
}

export function waitingOf({ waiting, waitingIsUpperBound }: QueueInfo, atMost: string): string {
  return `${waitingIsUpperBound ? atMost : ''}${waiting}`;
}

export function poolTable(reports: readonly PoolReport[]): string[] {
  const rows = reports.map(({ name, host, pid, state, running, failures, holds }) =>
    [name, host, pid, state, running, failures, holds.join(',') || NONE].map((cell) => excerpt(String(cell), 100)),
  );
  return table([['POOL', 'HOST', 'PID', 'STATE', 'RUNNING', 'FAILURES', 'HOLDS'], ...rows]);
}

export function messageRow(message: PeekedMessage): string[] {
  return [timeOf(message.deadLetter?.time ?? message.timestamp), excerpt(sourceOf(message)), ...lastCells(message)];
}

export function waitingRow(message: PeekedMessage): string[] {
  return [timeOf(message.deliveryTime), ...lastCells(message)];
}

function lastCells(message: PeekedMessage): string[] {
  return [
    attemptsOf(message),
    excerpt(errorOf(message) ?? NONE),
    excerpt(message.messageId ?? NONE),
    message.bodyHidden ? HIDDEN_BODY : excerpt(textOf(message), BODY_CHARS),
  ];
}

export function attemptsOf({ deadLetter, deliveryCount }: Message): string {
  return String(deadLetter ? (deadLetter.attempts ?? NONE) : deliveryCount - 1);
}

/** Each subscription of a topic can dead-letter the same message, so name the subscription too. */
export function sourceOf({ deadLetter, properties: { deadLetterSubscription: subscription } }: Message): string {
  if (deadLetter === undefined) return NONE;
  const { kind, name } = deadLetter.source;
  return kind === 'topic' && typeof subscription === 'string' ? `${name} (${subscription})` : name;
}

/** A dead letter made by the broker has only a reason. The error of one from an earlier release may hold a secret. */
export function errorOf({ deadLetter, lastError }: PeekedMessage): string | undefined {
  return errorText(lastError) ?? (deadLetter && (errorText(deadLetter.error) ?? `(${deadLetter.reason})`));
}

export function timeOf(time: number): string {
  // `toJSON` gives null for a time that no date can hold.
  return (time !== 0 && new Date(time).toJSON()?.replace(/\.\d+Z$/, 'Z')) || NONE;
}

function textOf(message: Message): string {
  const { kind, body } = message;
  if (kind === 'json') return new JsonText(message.text().slice(0, 4096)).line;
  if (Buffer.isBuffer(body)) return body.toString('utf8', 0, 4096);
  return typeof body === 'string' ? body : jsonOf(body ?? null);
}
