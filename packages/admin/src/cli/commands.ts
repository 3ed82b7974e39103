import { isUtf8 } from 'node:buffer';
import { addAbortSignal } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { type Connection, type Queue, queue, SecurityError, UnsupportedFeatureError } from 'rhea-jms';
import type { Admin, PoolReport, QueueInfo } from 'rhea-jms/admin';
import { type CommandName, type Invocation, usageError } from './arguments';
import { noSuchMessage, peek } from './peek';
import { poolTable, waitingOf } from './tables';
import { confirm, type Terminal, withProgress } from './terminal';
import { counted, printable } from './text';
import { watch } from './watch';

export interface Call extends Invocation {
  readonly connection: Connection;
  readonly admin: Admin;
  readonly terminal: Terminal;
  readonly signal: AbortSignal;
}

/** A command's result, as JSON for a program and as lines for a person. */
export interface Output {
  readonly json: unknown;
  readonly lines: readonly string[];
}

/** A command that resolves to `undefined` has printed its own output. */
export const commands: Record<CommandName, (call: Call) => Promise<Output | undefined>> = {
  async info(call) {
    const { admin, operands, signal } = call;
    if (call.watch) return watch(call);
    const infos = await Promise.all(
      operands.map(async (name) => ({ name, info: await admin.info(queue(name), { signal }) })),
    );
    return {
      json: infos.length === 1 ? infos[0]?.info : infos.map(({ name, info }) => ({ queue: name, ...info })),
      lines: infos.map(({ name, info }) => `${printable(name)}: ${countsOf(info)}`),
    };
  },

  peek,

  async send(call) {
    const { admin, connection, operands, signal } = call;
    const { name } = await admin.find(queueOf(call), { signal });
    const [body, format] = bodyOf(await inputOf(call, operands[1] ?? '-'));
    const session = await connection.createSession({ signal });
    const producer = await session.createProducer(queue(name, { format }), { signal });
    const { messageId } = await producer.send(body, { signal });
    return { json: { messageId }, lines: [`Sent ${messageId} to ${nameOf(call)}.`] };
  },

  async replay(call) {
    const { admin, selector, id, max, signal } = call;
    const input = call.body === undefined ? undefined : await inputOf(call, call.body);
    if (input?.length === 0) throw usageError('The new body is empty.');
    const body = input && isUtf8(input) ? textOf(input) : input;
    const to = call.to === undefined ? undefined : queue(call.to);
    const replayed = await withProgress(call.terminal, 'Replayed', (onProgress) =>
      admin.replay(queueOf(call), { selector, id, max, to, body, signal, onProgress }),
    );
    if (id !== undefined && replayed === 0) throw noSuchMessage(call);
    return { json: { replayed }, lines: [`Replayed ${counted(replayed, 'message')} from ${nameOf(call)}.`] };
  },

  async purge(call) {
    const { admin, selector, id, max, signal } = call;
    if (!call.yes) await askToPurge(call);
    const purged = await withProgress(call.terminal, 'Deleted', (onProgress) =>
      admin.purge(queueOf(call), { selector, id, max, signal, onProgress }),
    );
    if (id !== undefined && purged === 0) throw noSuchMessage(call);
    const spared = id === undefined ? sparedBy(await unlessHidden(admin.info(queueOf(call), { signal }))) : [];
    return { json: { purged }, lines: [`Deleted ${counted(purged, 'message')} from ${nameOf(call)}.`, ...spared] };
  },

  async unsubscribe(call) {
    const {
      admin,
      operands: [name = ''],
      signal,
    } = call;
    if (!call.yes) {
      checkCanAsk(call);
      const backlog = await unlessHidden(admin.subscriptionInfo(name, { signal }));
      await ask(
        call,
        `Delete the subscription ${nameOf(call)} (${backlog ? countsOf(backlog) : 'its backlog is not shown to this user'})?`,
      );
    }
    await admin.unsubscribe(name, { signal });
    return { json: { unsubscribed: name }, lines: [`Deleted the subscription ${nameOf(call)}.`] };
  },

  pools: ({ admin, operands: [name], replicas, signal }) => reported(admin.pools(name, { replicas, signal })),
  pause: ({ admin, operands: [name = ''], replicas, signal }) => reported(admin.pause(name, { replicas, signal })),
  resume: ({ admin, operands: [name = ''], replicas, signal }) => reported(admin.resume(name, { replicas, signal })),
};

function queueOf({ operands: [name = ''] }: Call): Queue {
  return queue(name);
}

function nameOf({ operands: [name = ''] }: Call): string {
  return printable(name);
}

async function reported(answers: Promise<PoolReport[]>): Promise<Output> {
  const reports = await answers;
  return { json: reports, lines: poolTable(reports) };
}

function countsOf(info: QueueInfo): string {
  return `${counted(info.depth, 'message')}, ${waitingOf(info, 'up to ')} waiting, ${counted(info.consumers, 'consumer')}`;
}

/** What a purge could not reach, by the queue's counts after it. */
function sparedBy(info: QueueInfo | undefined): string[] {
  return [
    ...(info?.consumers ? ['The messages that its consumers hold are not deleted. Pause them to reach those.'] : []),
    ...(info?.waiting
      ? ['Delayed messages, and those that wait for a retry, are not deleted. peek --waiting lists them.']
      : []),
  ];
}

async function askToPurge(call: Call): Promise<void> {
  const { admin, selector, id, max, signal } = call;
  checkCanAsk(call);
  const info = await unlessHidden(admin.info(queueOf(call), { signal }));
  const some = `${max === undefined ? '' : `up to ${max} of `}${selector ? 'the matching ones among ' : ''}`;
  // A purge deletes delayed messages only if the queue keeps them itself, and only if it deletes everything.
  const waiting = info?.waiting && !info.waitingIsUpperBound && !some ? ` and the ${info.waiting} waiting` : '';
  const all = `${some}the ${info ? counted(info.depth, 'message') : 'messages'}${waiting}`;
  await ask(call, `Delete ${id === undefined ? all : `the message ${printable(id)}`} in ${nameOf(call)}?`);
}

function checkCanAsk({ command, terminal }: Call): void {
  if (!terminal.stdin.isTTY) throw usageError(`${command} asks first, and there is no terminal to ask on. Add --yes.`);
}

async function ask({ terminal }: Call, question: string): Promise<void> {
  if (!(await confirm(terminal, question))) throw new Error('Nothing was deleted.');
}

/** A user who may delete messages may still lack the permission to count them. */
function unlessHidden(info: Promise<QueueInfo>): Promise<QueueInfo | undefined> {
  return info.catch((error: unknown) => {
    if (error instanceof SecurityError || error instanceof UnsupportedFeatureError) return undefined;
    throw error;
  });
}

async function inputOf({ terminal, signal }: Call, given: string): Promise<Buffer> {
  return given === '-' ? buffer(addAbortSignal(signal, terminal.stdin)) : Buffer.from(given);
}

/** Unlike `toString`, this drops the byte order mark that some editors and shells write. */
function textOf(bytes: Buffer): string {
  return new TextDecoder().decode(bytes);
}

/** JSON is sent as it was written, since parsing would round its large numbers. */
function bodyOf(bytes: Buffer): [body: string | Buffer, format?: 'json'] {
  if (!isUtf8(bytes)) return [bytes];
  const text = textOf(bytes);
  return isJsonDocument(text) ? [Buffer.from(text), 'json'] : [text];
}

function isJsonDocument(text: string): boolean {
  try {
    return JSON.parse(text) instanceof Object;
  } catch {
    return false;
  }
}
