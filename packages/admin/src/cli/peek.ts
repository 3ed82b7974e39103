import { InvalidDestinationError, queue } from 'rhea-jms';
import type { PeekedMessage } from 'rhea-jms/admin';
import type { Call } from './commands';
import { ErrorCounts, MESSAGE_COLUMNS, messageRow, WAITING_COLUMNS, waitingRow } from './tables';
import { print } from './terminal';
import { printable, table } from './text';
import { asJson, asText } from './whole-message';

const DEFAULT_MAX = 1000;
/** How many rows are buffered, so that their columns can be aligned. */
const PAGE_ROWS = 1000;

/** Prints each message as it is read, so that memory use stays constant. */
export async function peek(call: Call): Promise<undefined> {
  if (call.json) await printJson(call);
  else if (call.id === undefined) await printTable(call);
  else await visit(call, (message, index) => printAll(call, index > 0 ? '\n' : '', asText(message)));
}

export function noSuchMessage({ id, operands: [name], waiting }: Call): InvalidDestinationError {
  const problem = `There is no ${waiting ? 'waiting ' : ''}message ${JSON.stringify(id)} in ${JSON.stringify(name)}.`;
  return new InvalidDestinationError(problem, { condition: 'amqp:not-found' });
}

async function visit(call: Call, each: (message: PeekedMessage, index: number) => unknown): Promise<number> {
  const {
    admin,
    operands: [name = ''],
    selector,
    id,
    max,
    waiting,
    signal,
  } = call;
  let index = 0;
  const count = await admin.peekEach(queue(name), (message) => each(message, index++), {
    selector,
    id,
    max,
    waiting,
    signal,
  });
  if (count === 0 && id !== undefined) throw noSuchMessage(call);
  return count;
}

async function printAll({ terminal }: Call, before: string, pieces: Iterable<string>): Promise<void> {
  let text = before;
  for (const piece of pieces) {
    text += piece;
    if (text.length < 16_384) continue;
    await print(terminal, text);
    text = '';
  }
  await print(terminal, text);
}

async function printJson(call: Call): Promise<void> {
  const count = await visit(call, (message, index) => printAll(call, index === 0 ? '[' : ',', asJson(message)));
  await print(call.terminal, count === 0 ? '[]\n' : ']\n');
}

async function printTable(call: Call): Promise<void> {
  const {
    terminal,
    operands: [name = ''],
    selector,
    max = DEFAULT_MAX,
    waiting,
  } = call;
  const printLines = (lines: readonly string[]) => print(terminal, lines.map((line) => `${line}\n`).join(''));
  const errors = new ErrorCounts();
  const rows: string[][] = [];
  const printPage = () => {
    if (waiting) rows.sort(([one = ''], [other = '']) => one.localeCompare(other));
    return printLines(table([waiting ? WAITING_COLUMNS : MESSAGE_COLUMNS, ...rows.splice(0)]));
  };
  const count = await visit(call, async (message) => {
    if (rows.length === PAGE_ROWS) await printPage();
    rows.push(waiting ? waitingRow(message) : messageRow(message));
    errors.add(message);
  });
  if (count === 0)
    return void (await printLines([
      `No ${selector ? 'matching ' : ''}${waiting ? 'waiting ' : ''}messages in ${printable(name)}.`,
    ]));
  await printPage();
  const cut = count === max ? ['', `These are the first ${max}. To see more, raise --max.`] : [];
  await printLines([...cut, ...errors.lines(waiting ? 'failed message' : 'dead letter')]);
}
