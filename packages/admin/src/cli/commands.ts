import { isUtf8 } from 'node:buffer';
import { addAbortSignal } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { type Connection, type Message, type Queue, queue } from 'rhea-jms';
import type { Admin, PoolReport } from 'rhea-jms/admin';
import { type CommandName, type Invocation, usageError } from './arguments';
import { errorCounts, messageTable, poolTable } from './tables';
import { confirm, type Terminal, withProgress } from './terminal';
import { counted, JsonText, printable } from './text';

const DEFAULT_PEEK_MAX = 1000;

export interface Call extends Invocation {
  readonly connection: Connection;
  readonly admin: Admin;
  readonly terminal: Terminal;
  readonly signal: AbortSignal;
}

/** The same result for a program and for a person. */
export interface Output {
  readonly json: unknown;
  readonly lines: readonly string[];
}

export const commands: Record<CommandName, (call: Call) => Promise<Output>> = {
  async info(call) {
    const info = await call.admin.info(queueOf(call), { signal: call.signal });
    return {
      json: info,
      lines: [`${nameOf(call)}: ${counted(info.depth, 'message')}, ${counted(info.consumers, 'consumer')}`],
    };
  },

  async peek(call) {
    const { admin, selector, max = DEFAULT_PEEK_MAX, signal } = call;
    const messages = await admin.peek(queueOf(call), { selector, max, signal });
    if (call.json) return { json: messages.map(recordOf), lines: [] };
    if (messages.length === 0)
      return { json: [], lines: [`No ${selector ? 'matching ' : ''}messages in ${nameOf(call)}.`] };
    const cut = messages.length === max ? ['', `These are the first ${max}. To see more, raise --max.`] : [];
    return { json: [], lines: [...messageTable(messages), ...cut, ...errorCounts(messages)] };
  },

  async send(call) {
    const { connection, operands, terminal, signal } = call;
    const given = operands[1] ?? '-';
    const [body, format] = bodyOf(
      given === '-' ? await buffer(addAbortSignal(signal, terminal.stdin)) : Buffer.from(given),
    );
    const session = await connection.createSession({ signal });
    const producer = await session.createProducer(queue(queueOf(call).name, { format }), { signal });
    const { messageId } = await producer.send(body, { signal });
    return { json: { messageId }, lines: [`Sent ${messageId} to ${nameOf(call)}.`] };
  },

  async replay(call) {
    const { admin, selector, max, signal } = call;
    const to = call.to === undefined ? undefined : queue(call.to);
    const replayed = await withProgress(call.terminal, 'Replayed', (onProgress) =>
      admin.replay(queueOf(call), { selector, max, to, signal, onProgress }),
    );
    return { json: { replayed }, lines: [`Replayed ${counted(replayed, 'message')} from ${nameOf(call)}.`] };
  },

  async purge(call) {
    const { admin, selector, max, signal } = call;
    if (!call.yes) await askToPurge(call);
    const purged = await withProgress(call.terminal, 'Deleted', (onProgress) =>
      admin.purge(queueOf(call), { selector, max, signal, onProgress }),
    );
    return { json: { purged }, lines: [`Deleted ${counted(purged, 'message')} from ${nameOf(call)}.`] };
  },

  pools: ({ admin, operands: [name], replicas, signal }) => reported(admin.pools(name, { replicas, signal })),
  pause: ({ admin, operands: [name = ''], replicas, signal }) => reported(admin.pause(name, { replicas, signal })),
  resume: ({ admin, operands: [name = ''], replicas, signal }) => reported(admin.resume(name, { replicas, signal })),
};

function queueOf({ operands: [name = ''] }: Call): Queue {
  return queue(name);
}

function nameOf(call: Call): string {
  return printable(queueOf(call).name);
}

async function reported(answers: Promise<PoolReport[]>): Promise<Output> {
  const reports = await answers;
  return { json: reports, lines: poolTable(reports) };
}

async function askToPurge(call: Call): Promise<void> {
  const { admin, terminal, selector, max, signal } = call;
  if (!terminal.stdin.isTTY) throw usageError('purge asks first, and there is no terminal to ask on. Add --yes.');
  const { depth } = await admin.info(queueOf(call), { signal });
  const some = `${max === undefined ? '' : `up to ${max} of `}${selector ? 'the matching ones among ' : ''}`;
  if (!(await confirm(terminal, `Delete ${some}the ${counted(depth, 'message')} in ${nameOf(call)}?`)))
    throw new Error('Nothing was deleted.');
}

/** JSON goes as it was written, since parsing would round its large numbers. */
function bodyOf(bytes: Buffer): [body: string | Buffer, format?: 'json'] {
  if (!isUtf8(bytes)) return [bytes];
  // Unlike `toString`, this drops the byte order mark that some editors and shells write.
  const text = new TextDecoder().decode(bytes);
  return isJsonDocument(text) ? [Buffer.from(text), 'json'] : [text];
}

function isJsonDocument(text: string): boolean {
  try {
    return JSON.parse(text) instanceof Object;
  } catch {
    return false;
  }
}

function recordOf(message: Message) {
  const { kind, contentType, contentEncoding, deadLetter } = message;
  const written = kind === 'json' && { body: new JsonText(message.text()) };
  return { ...message.toJSON(), ...written, contentType, contentEncoding, deadLetter };
}
