import { abortError, onAbort } from '@rhea-jms/client/async/abort';
import { deferred } from '@rhea-jms/client/async/deferred';
import { CONTROL_TOPIC, type ControlCommand, type PoolReport } from '@rhea-jms/client/pool/control-protocol';
import type { AdminPort } from '@rhea-jms/client/session/admin-port';
import { Timeout } from '@rhea-jms/flow';
import { type Message, TimeoutError, topic } from 'rhea-jms';
import type { PoolCommandOptions } from './options';

const DEFAULT_TIMEOUT_MS = 5000;
/** Nothing says how many replicas there are, so the answers are taken to be complete after this much silence. */
const SILENCE_MS = 1000;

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
    if (replicas !== undefined && reports.length >= replicas) complete.resolve();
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
  if (reports.length >= (replicas ?? 1)) return reports.sort(byNameAndPlace);
  throw new TimeoutError(shortfall(command, reports, replicas, timeoutMs));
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
  const places = reports.map(({ host, pid }) => `${host} (${pid})`).join(', ');
  return `Only ${reports.length} of ${replicas} pools${named} answered within ${timeoutMs} ms, on ${JSON.stringify(places)}.`;
}

function isReport(value: unknown): value is PoolReport {
  const { name, host, holds } = Object(value);
  return typeof name === 'string' && typeof host === 'string' && Array.isArray(holds);
}

function byNameAndPlace(a: PoolReport, b: PoolReport): number {
  return a.name.localeCompare(b.name) || a.host.localeCompare(b.host) || a.pid - b.pid;
}
