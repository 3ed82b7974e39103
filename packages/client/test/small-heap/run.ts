import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect } from 'vitest';

// It comes with tsup.
const esbuild = createRequire(createRequire(import.meta.url).resolve('tsup'))('esbuild');
const here = fileURLToPath(new URL('.', import.meta.url));

/**
 * Gives what the default export of a module in this folder returns, in a process of its own with a 256 MB heap. It
 * fails if that process aborts, prints or has an uncaught error. `signal` ends it, even in an endless loop.
 */
export async function inSmallHeap(module: string, input: unknown, signal: AbortSignal) {
  const contents = `import task from './${module}'; console.log(JSON.stringify(await task(${JSON.stringify(input)})));`;
  const { outputFiles } = await esbuild.build({
    stdin: { contents, resolveDir: here },
    tsconfig: fileURLToPath(new URL('../../../../tsconfig.base.json', import.meta.url)),
    bundle: true,
    packages: 'external',
    platform: 'node',
    target: 'node20',
    format: 'esm',
    write: false,
  });
  const flags = ['--max-old-space-size=256', '--input-type=module'];
  const running = promisify(execFile)(process.execPath, flags, { cwd: here, signal, killSignal: 'SIGKILL' });
  running.child.stdin.end(outputFiles[0].contents);
  const { stdout, stderr } = await running;
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

/** Runs so many mutations. Both outcomes must be common, or they would show little. */
export async function survivesMutations(module: string, count: number, signal: AbortSignal) {
  const outcomes = await inSmallHeap(module, count, signal);
  expect(outcomes.accepted + outcomes.refused).toBeGreaterThanOrEqual(count);
  expect(Math.min(outcomes.accepted, outcomes.refused)).toBeGreaterThan(count / 20);
  return outcomes;
}

/** Room for a buffer or two. It is 10 bytes for each of 10,000 rounds, and 500 for each of 200. */
const MAX_GROWTH_BYTES = 100_000;

/** Runs so many rounds of a churn, on a broker whose queue names begin with `prefix`. */
export async function staysFlat({ url, port }, prefix: string, kind: string, rounds: number, signal: AbortSignal) {
  const { before, after, exceptions } = await inSmallHeap('churn', { url, port, prefix, kind, rounds }, signal);
  expect([after.handles, exceptions]).toEqual([before.handles, []]);
  expect(after.bytes - before.bytes).toBeLessThan(MAX_GROWTH_BYTES);
  return { before, after };
}
