import { abortError, onAbort } from '@rhea-jms/client/async/abort';
import { deferred } from '@rhea-jms/client/async/deferred';
import { CONTROL_TOPIC, type ControlCommand, type PoolReport } from '@rhea-jms/client/pool/control-protocol';
import { storePause } from '@rhea-jms/client/pool/stored-pause';
import type { AdminPort } from '@rhea-jms/client/session/admin-port';
import { Timeout } from '@rhea-jms/flow';
import { type JmsError, type Message, TimeoutError, topic } from 'rhea-jms';
import type { PoolCommandOptions } from './options';

const DEFAULT_TIMEOUT_MS = 5000;
/** We cannot know how many replicas there are, so we stop waiting for answers after this long a silence. */
const SILENCE_MS = 1000;

/** Stores a pause or its end, and then tells the running replicas. They are told even if it could not be stored. */
export async function pausePools(
  port: AdminPort,
  pool: string,
  paused: boolean,
  options: PoolCommandOptions = {},
): Promise<PoolReport[]> {
  const refusal = await port.runtime.failover
    .run(({ dialect }) => storePause(dialect, pool, paused), options.signal)
    .catch((error: JmsError) => {
      if (error.code !== 'SECURITY' && error.code !== 'INVALID_DESTINATION') throw error;
      error.message += ` The running replicas were told to ${paused ? 'pause' : 'resume'} all the same.`;
      return error;
    });
  const answers = commandPools(port, { command: paused ? 'pause' : 'resume', pool, stored: !refusal }, options);
  if (!refusal) return answers;
  await answers.catch((error: unknown) => {
    if (!(error instanceof TimeoutError)) throw error;
  });
  throw refusal;
}

/** Sends a command to every pool under remote control, and gathers the answers. */
export async function commandPools(
  port: AdminPort,
  command: ControlCommand,
  { replicas, timeoutMs = DEFAULT_TIMEOUT_MS, signal }: PoolCommandOptions = {},
): Promise<PoolReport[]> {
  const reports: PoolReport[] = [];
  const complete = deferred();
  let silence: Timeout | undefined;
  const received = ({ body }: Message) => {
    reports.push(...[body].flat().filter(isReport));
    silence?.clear();
    if (replicas !== undefined && placesOf(reports).length >= replicas) complete.resolve();
    else if (replicas === undefined && reports.length > 0) silence = new Timeout(SILENCE_MS, complete.resolve);
  };
  await port
    .gatheringReplies({ received, failed: complete.reject }, signal, async (session, replyTo) => {
      await session.send(topic(CONTROL_TOPIC), command, { replyTo, persistent: false, signal });
      const timeout = new Timeout(timeoutMs, complete.resolve);
      const unwatch = signal && onAbort(signal, () => complete.reject(abortError(signal)));
      await complete.promise.finally(() => {
        timeout.clear();
        unwatch?.();
      });
    })
    .finally(() => silence?.clear());
  if (placesOf(reports).length >= (replicas ?? 1)) return reports.sort(byNameAndPlace);
  const record =
    command.command === 'pause' ? 'The pause is stored, and holds until "resume".' : 'No pause is stored now.';
  throw new TimeoutError(shortfall(command, reports, replicas, timeoutMs) + (command.stored ? ` ${record}` : ''));
}

function shortfall(
  { pool }: ControlCommand,
  reports: PoolReport[],
  replicas: number | undefined,
  timeoutMs: number,
): string {
  const named = pool === undefined ? '' : ` named ${JSON.stringify(pool)}`;
  if (reports.length === 0)
    return `No pool${named} answered within ${timeoutMs} ms. A pool answers while it is connected, if it has a name and remoteControl: true.`;
  const places = placesOf(reports);
  return `Only ${places.length} of ${replicas} processes with a pool${named} answered within ${timeoutMs} ms: ${JSON.stringify(places.join(', '))}.`;
}

/** A replica is a process, however many pools it has. */
function placesOf(reports: readonly PoolReport[]): string[] {
  return [...new Set(reports.map(({ host, pid }) => `${host} (${pid})`))];
}

function isReport(value: unknown): value is PoolReport {
  const { name, host, holds } = Object(value);
  return typeof name === 'string' && typeof host === 'string' && Array.isArray(holds);
}

function byNameAndPlace(a: PoolReport, b: PoolReport): number {
  return a.name.localeCompare(b.name) || a.host.localeCompare(b.host) || a.pid - b.pid;
}
