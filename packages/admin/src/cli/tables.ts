import { errorText } from '@rhea-jms/flow';
import type { Message } from 'rhea-jms';
import type { PoolReport } from 'rhea-jms/admin';
import { counted, excerpt, JsonText, jsonOf, table } from './text';

const NONE = '-';
const BODY_CHARS = 40;
const WHOLE_ERROR_CHARS = 200;

export function messageTable(messages: readonly Message[]): string[] {
  return table([['TIME', 'SOURCE', 'ATTEMPTS', 'ERROR', 'ID', 'BODY'], ...messages.map(rowOf)]);
}

/** The commonest error comes first. */
export function errorCounts(messages: readonly Message[]): string[] {
  const counts = new Map<string, number>();
  let total = 0;
  for (const message of messages) {
    const error = errorOf(message);
    if (error === undefined) continue;
    counts.set(error, (counts.get(error) ?? 0) + 1);
    total++;
  }
  if (total === 0) return [];
  const width = String(total).length + 2;
  const lines = [...counts]
    .sort(([, one], [, other]) => other - one)
    .map(([error, count]) => `${String(count).padStart(width)}  ${excerpt(error, WHOLE_ERROR_CHARS)}`);
  return ['', `${counted(total, 'dead letter')}, by error:`, ...lines];
}

export function poolTable(reports: readonly PoolReport[]): string[] {
  const rows = reports.map(({ name, host, pid, state, running, failures, holds }) =>
    [name, host, pid, state, running, failures, holds.join(',') || NONE].map((cell) => excerpt(String(cell), 100)),
  );
  return table([['POOL', 'HOST', 'PID', 'STATE', 'RUNNING', 'FAILURES', 'HOLDS'], ...rows]);
}

function rowOf(message: Message): string[] {
  const { deadLetter, timestamp, messageId } = message;
  return [
    timeOf(deadLetter?.time ?? timestamp),
    excerpt(sourceOf(message)),
    String(deadLetter ? (deadLetter.attempts ?? NONE) : message.deliveryCount - 1),
    excerpt(errorOf(message) ?? NONE),
    excerpt(messageId ?? NONE),
    excerpt(textOf(message), BODY_CHARS),
  ];
}

/** Each subscription of a topic has its own dead letter of one message. */
function sourceOf({ deadLetter, properties: { deadLetterSubscription: subscription } }: Message): string {
  if (deadLetter === undefined) return NONE;
  const { kind, name } = deadLetter.source;
  return kind === 'topic' && typeof subscription === 'string' ? `${name} (${subscription})` : name;
}

/** A broker's own dead letter has only a reason. One from an earlier release may have a secret in its error. */
function errorOf({ deadLetter }: Message): string | undefined {
  return deadLetter && (errorText(deadLetter.error) ?? `(${deadLetter.reason})`);
}

function timeOf(time: number): string {
  // `toJSON` gives null for a time that no date can hold.
  return (time !== 0 && new Date(time).toJSON()?.replace(/\.\d+Z$/, 'Z')) || NONE;
}

function textOf(message: Message): string {
  const { kind, body } = message;
  if (kind === 'json') return new JsonText(message.text()).line;
  if (Buffer.isBuffer(body)) return body.toString('utf8', 0, 4096);
  return typeof body === 'string' ? body : jsonOf(body ?? null);
}
