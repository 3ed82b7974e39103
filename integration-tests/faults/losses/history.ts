import { Journal, type Line } from './journal';
import type { Violation } from './oracle';

const NOTES_NEARBY = 3;
const LINES_AT_EACH_END = 30;

/** What the journal says of the messages of each violation, with the faults at that time and the notes nearby. */
export function historiesOf(violations: readonly Violation[], path: string, sentAt: (n: number) => number): string[] {
  if (violations.length === 0) return [];
  const concerned = new Set<unknown>(violations.flatMap(({ messages }) => messages));
  const journal = new Journal(path);
  const lines: Line[] = [];
  for (const line of journal.newLines()) if (line[2][0] === 'note' || concerned.has(line[2][1])) lines.push(line);
  journal.close();

  return violations.map(({ kind, messages, text }) => {
    const isOwn = ([, , entry]: Line) => messages.includes(entry[1] as number);
    const from = Math.min(...messages.map(sentAt));
    const since = lines.filter((line) => isOwn(line) || (line[2][0] === 'note' && line[0] >= from));
    const isTold = (line: Line, at: number) =>
      String(line[2][1]).startsWith('FAULT') ||
      since.slice(Math.max(0, at - NOTES_NEARBY), at + NOTES_NEARBY + 1).some(isOwn);
    // Of a message that no reader ever saw, only the time after its send can be told.
    const last = since.findLastIndex(isOwn);
    const told = (
      last < 0 ? since.slice(0, 2 * LINES_AT_EACH_END) : since.slice(0, last + NOTES_NEARBY + 1).filter(isTold)
    ).map(([time, pid, entry]) => `${String(time - from).padStart(7)} ms  ${pid}  ${entry.join('  ')}`);
    const surplus = told.length - 2 * LINES_AT_EACH_END;
    if (surplus > 1) told.splice(LINES_AT_EACH_END, surplus, `        (${surplus} more lines)`);
    return [`${kind}: ${text}`, ...told].join('\n');
  });
}
