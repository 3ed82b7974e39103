import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Runner } from './broker';
import type { Command } from './programs';
import type { Sandbox } from './sandbox';

const SHUTDOWN_TIMEOUT_MS = 60_000;

/**
 * Runs `command` in the sandbox's directory `name`, where its output goes to output.log. `stopSignal` is for a program that
 * cleans up on that signal, where SIGKILL would leave something outside the sandbox.
 */
export function localProcess(
  sandbox: Sandbox,
  name: string,
  { program, args, env, user }: Command,
  stopSignal?: NodeJS.Signals,
): Runner {
  const cwd = sandbox.directory(name);
  const logFile = join(cwd, 'output.log');
  let child: ChildProcess | undefined;
  const isRunning = () => child?.pid !== undefined && child.exitCode === null && child.signalCode === null;

  const runner: Runner = {
    async start() {
      if (isRunning()) return;
      child = sandbox.adopt(() => {
        const log = openSync(logFile, 'a');
        try {
          return spawn(program, args, {
            cwd,
            ...user,
            env: { ...process.env, ...env },
            detached: true,
            stdio: ['ignore', log, log],
          });
        } finally {
          closeSync(log);
        }
      });
      await once(child, 'spawn');
    },
    async kill(signal) {
      if (!child?.pid || !isRunning()) return;
      const exited = once(child, 'exit', { signal: AbortSignal.timeout(SHUTDOWN_TIMEOUT_MS) });
      // An orderly shutdown needs the broker's own child processes, so only SIGKILL goes to the whole group.
      process.kill(
        signal === 'SIGKILL' ? -child.pid : child.pid,
        signal === 'SIGKILL' ? signal : (stopSignal ?? signal),
      );
      await exited.catch((cause) => {
        throw new Error(`${name} was still running ${SHUTDOWN_TIMEOUT_MS} ms after ${signal}`, { cause });
      });
    },
    isRunning: async () => isRunning(),
    log: async () => (await readFile(logFile, 'utf8')).slice(-8000),
  };
  sandbox.onClear(() => runner.kill(stopSignal ? 'SIGTERM' : 'SIGKILL'));
  return runner;
}
