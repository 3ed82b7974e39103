import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { beforeAll, onTestFinished } from 'vitest';

const root = fileURLToPath(new URL('../../..', import.meta.url));

/**
 * Bundles these programs of `folder` for the calling test file, and gives the way to each bundle's path. Bundling
 * resolves the published names to the source, so the tests do not depend on the age of dist/.
 */
export function bundleExamples(
  programs: readonly string[],
  folder = join(root, 'examples'),
): (program: string) => string {
  let outDir = '';
  beforeAll(async () => {
    outDir = await mkdtemp(join(root, 'node_modules', '.examples-'));
    // Loaded here because it is large, and few of the files that import the kit need it.
    const { build } = await import('tsup');
    await build({
      entry: Object.fromEntries(programs.map((path) => [path.replace(/\.mjs$/, ''), join(folder, path)])),
      outDir,
      external: ['pg', '@electric-sql/pglite'],
      format: 'esm',
      target: 'node20',
      outExtension: () => ({ js: '.mjs' }),
      tsconfig: join(root, 'tsconfig.base.json'),
      // node:test has no other name.
      removeNodeProtocol: false,
      config: false,
      silent: true,
    });
    return () => rm(outDir, { recursive: true });
  });
  return (program) => join(outDir, program);
}

/** Starts Node with these arguments, and ends it with the test. `lines` gathers its output and its errors. */
export function startProgram(args: readonly string[], env?: NodeJS.ProcessEnv) {
  const child = spawn(process.execPath, args, { env });
  onTestFinished(() => void child.kill('SIGKILL'));
  const lines: string[] = [];
  for (const input of [child.stdout, child.stderr]) createInterface({ input }).on('line', (line) => lines.push(line));
  return { child, lines, closed: once(child, 'close') };
}
