import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readlink, realpath, rm, symlink } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { waitUntil } from './wait-until';

export const INSTALL_TIMEOUT_MS = 600_000;

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Makes a symbolic link unless one is there, which the file system does atomically. */
async function claim(path: string, target: string): Promise<boolean> {
  try {
    await symlink(target, path);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

async function tryLock(lock: string): Promise<boolean> {
  if (await claim(lock, String(process.pid))) return true;
  const owner = await readlink(lock).catch(() => undefined);
  if (owner && !isAlive(Number(owner))) await rm(lock, { force: true });
  return false;
}

/**
 * The cache's directory `name`, which `install` fills on first use. Installs by one `installer` take turns, across
 * processes. A finished one is published by a link, as a conda prefix cannot be moved, so half an install is never used.
 */
export async function cached(
  name: string,
  installer: string,
  install: (directory: string) => Promise<unknown>,
  defaultCache = join(homedir(), '.cache', 'rhea-jms'),
): Promise<string> {
  const cache = resolve(process.env.RHEA_JMS_CACHE || defaultCache);
  const published = join(cache, name);
  if (existsSync(published)) return realpath(published);

  await mkdir(cache, { recursive: true });
  const lock = join(cache, `${installer}.lock`);
  await waitUntil(`${lock} is free`, () => tryLock(lock), INSTALL_TIMEOUT_MS);
  try {
    if (!existsSync(published)) await installAndPublish(published, install);
  } finally {
    await rm(lock, { force: true });
  }
  return realpath(published);
}

async function installAndPublish(published: string, install: (directory: string) => Promise<unknown>): Promise<void> {
  const directory = await mkdtemp(`${published}.`);
  try {
    await install(directory);
    // A link may be left from an install that was deleted by hand.
    await rm(published, { force: true });
    await symlink(directory, published);
  } catch (error) {
    await rm(directory, { recursive: true, force: true });
    throw error;
  }
}
