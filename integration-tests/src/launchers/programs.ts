import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export interface Command {
  readonly program: string;
  readonly args: readonly string[];
  /** Added to this process's environment. */
  readonly env?: Readonly<Record<string, string>>;
  readonly cwd?: string;
  /** The user and group to run as, in place of this process's. */
  readonly user?: { readonly uid: number; readonly gid: number };
}

const SOURCES = {
  'apt-get': "Debian's or Ubuntu's package tools",
  dpkg: "Debian's or Ubuntu's package tools",
  java: 'a JDK, 17 or later',
  javac: 'a JDK, 17 or later',
  mvn: 'Maven',
  micromamba: 'micromamba',
  openssl: 'OpenSSL',
};

/** Something cannot be launched until the user installs a program. */
export class MissingProgramError extends Error {
  override readonly name = 'MissingProgramError';
}

export function requirePrograms(...programs: (keyof typeof SOURCES)[]): void {
  const directories = (process.env.PATH ?? '').split(delimiter);
  const missing = programs.filter((program) => !directories.some((directory) => existsSync(join(directory, program))));
  if (missing.length === 0) return;
  const sources = new Set(missing.map((program) => SOURCES[program]));
  throw new MissingProgramError(`install ${[...sources].join(' and ')} (not on PATH: ${missing.join(', ')})`);
}

/** Runs a command to its end and gives its output. A failure's message holds the output. */
export function run({ program, args, env, cwd, user }: Command, timeoutMs = 60_000): Promise<string> {
  const options = { cwd, ...user, env: { ...process.env, ...env }, timeout: timeoutMs, maxBuffer: 2 ** 26 };
  return new Promise((resolve, reject) => {
    execFile(program, args, options, (error, stdout) => {
      if (error) reject(new Error(`${error.message}\n${stdout.slice(-4000)}`));
      else resolve(stdout);
    });
  });
}
