import { existsSync } from 'node:fs';
import { chmod, mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { machine } from 'node:os';
import { join } from 'node:path';
import { bringUp, type Endpoint, type Lifecycle, launchInSandbox } from './broker';
import { cached, INSTALL_TIMEOUT_MS } from './cache';
import { localProcess } from './local-process';
import { LOOPBACK } from './ports';
import { logInAt, SHARED_CACHE, unprivilegedUser } from './postgres';
import { requirePrograms, run } from './programs';

const INSTALLED = '/usr/sbin/pgbouncer';

/** Unpacks the system's package and the libraries that it lacks. That needs no root, and starts no service. */
async function install(directory: string): Promise<void> {
  requirePrograms('apt-get', 'dpkg');
  const apt = join(directory, 'apt');
  for (const name of ['lists', 'archives']) await mkdir(join(apt, name, 'partial'), { recursive: true });
  const settings = [`Dir::State::Lists=${apt}/lists`, `Dir::Cache=${apt}`, 'Debug::NoLocking=1'];
  const aptGet = (...args: string[]) =>
    run({ program: 'apt-get', args: [...settings.flatMap((each) => ['-o', each]), ...args] }, INSTALL_TIMEOUT_MS);
  await aptGet('update');
  await aptGet('install', '--yes', '--download-only', '--no-install-recommends', 'pgbouncer');
  for (const file of await readdir(join(apt, 'archives')))
    if (file.endsWith('.deb')) await run({ program: 'dpkg', args: ['-x', join(apt, 'archives', file), directory] });
  await rm(apt, { recursive: true });
  await chmod(directory, 0o755);
}

/** Starts a PgBouncer in transaction mode, in front of `postgres`. */
export function launchPgBouncer(postgres: Endpoint): Promise<Endpoint & Lifecycle> {
  return launchInSandbox('pgbouncer', async (sandbox) => {
    const user = unprivilegedUser();
    const root = existsSync(INSTALLED) ? '/' : await cached('pgbouncer', 'apt', install, user && SHARED_CACHE);
    const [port, home] = [await sandbox.port(), sandbox.directory('.')];
    await chmod(home, 0o755);
    const settings = join(home, 'pgbouncer.ini');
    await writeFile(
      settings,
      `[databases]
* = host=${postgres.host} port=${postgres.port} user=test password=test
[pgbouncer]
listen_addr = ${LOOPBACK}
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 4
`,
    );
    const libraries = ['usr/lib', 'lib'].map((folder) => join(root, folder, `${machine()}-linux-gnu`));
    const env = { LD_LIBRARY_PATH: libraries.join(':') };
    const runner = localProcess(sandbox, 'pgbouncer', { program: join(root, INSTALLED), args: [settings], env, user });
    const endpoint = { url: postgres.url.replace(`:${postgres.port}`, `:${port}`), host: LOOPBACK, port };
    return { ...endpoint, ...(await bringUp('PgBouncer', endpoint, runner, () => logInAt(endpoint))) };
  });
}
