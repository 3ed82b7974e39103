import { chmod, chown } from 'node:fs/promises';
import { join } from 'node:path';
import { bringUp, type Endpoint, type Lifecycle, launchInSandbox, type Runner } from './broker';
import { cached, INSTALL_TIMEOUT_MS } from './cache';
import { startContainer, usesContainers } from './container';
import { localProcess } from './local-process';
import { LOOPBACK } from './ports';
import { requirePrograms, run } from './programs';
import type { Sandbox } from './sandbox';
import { waitUntil } from './wait-until';

const VERSION = '18.6';
const NOBODY = { uid: 65_534, gid: 65_534 };

export type Postgres = Endpoint & Lifecycle;

/** Another user cannot read what is installed in root's home. */
export const SHARED_CACHE = '/var/cache/rhea-jms';

/** PostgreSQL and PgBouncer refuse to run as root. */
export function unprivilegedUser(): typeof NOBODY | undefined {
  return process.getuid?.() === 0 ? NOBODY : undefined;
}

export async function logInAt({ url }: Endpoint): Promise<boolean> {
  const client = new (await import('pg')).Client(url);
  await client.connect();
  await client.end();
  return true;
}

async function install(directory: string): Promise<void> {
  requirePrograms('micromamba');
  const from = ['--override-channels', '-c', 'conda-forge', `postgresql=${VERSION}`];
  const args = ['create', '-y', '-q', '-p', join(directory, 'env'), ...from];
  await run({ program: 'micromamba', args }, INSTALL_TIMEOUT_MS);
  await chmod(directory, 0o755);
}

async function asProcess(sandbox: Sandbox, port: number): Promise<Runner> {
  const user = unprivilegedUser();
  const installed = await cached(`postgresql-${VERSION}`, 'micromamba', install, user && SHARED_CACHE);
  const [prefix, home, data] = [join(installed, 'env'), sandbox.directory('.'), sandbox.directory('data')];
  if (user) for (const directory of [home, data]) await chown(directory, user.uid, user.gid);
  const command = (name: string, ...args: string[]) => {
    return { program: join(prefix, 'bin', name), args: ['-D', data, ...args], cwd: home, user };
  };
  await run(command('initdb', '--username=test', '--auth=trust', '--encoding=UTF8', '--no-locale', '--no-sync'));
  const server = command('postgres', '-h', LOOPBACK, '-p', String(port), '-k', '');
  // SIGTERM would wait for its clients, and SIGKILL leave its shared memory behind.
  return localProcess(sandbox, 'postgres', server, 'SIGINT');
}

function inContainer(sandbox: Sandbox, port: number): Promise<Runner> {
  const env = { POSTGRES_USER: 'test', POSTGRES_PASSWORD: 'test', PGPORT: String(port) };
  return startContainer(sandbox, { image: `postgres:${VERSION}`, ports: [port], env });
}

/** Starts one PostgreSQL with its default settings, in a container where Docker answers and otherwise as a process. */
export function launchPostgres(): Promise<Postgres> {
  return launchInSandbox('postgres', async (sandbox) => {
    const port = await sandbox.port();
    const endpoint = { url: `postgres://test:test@${LOOPBACK}:${port}/postgres`, host: LOOPBACK, port };
    const runner = await ((await usesContainers()) ? inContainer : asProcess)(sandbox, port);
    const node = await bringUp('PostgreSQL', endpoint, runner, () => logInAt(endpoint));
    // After a SIGKILL it refuses to start until the processes of its connections have noticed.
    const restarted = () =>
      node.restart().then(
        () => true,
        () => false,
      );
    return { ...endpoint, ...node, restart: () => waitUntil('PostgreSQL has restarted', restarted) };
  });
}
