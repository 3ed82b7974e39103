import { rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

/** The tests' launchers, which are TypeScript, for a plain script. */
export async function loadLaunchers() {
  // The bundle lives where its imports resolve, and esbuild comes with tsup.
  const bundle = new URL(`../integration-tests/node_modules/.cache/launchers-${process.pid}.mjs`, import.meta.url);
  const esbuild = createRequire(createRequire(import.meta.url).resolve('tsup'))('esbuild');
  await esbuild.build({
    entryPoints: [fileURLToPath(new URL('../integration-tests/src/launchers/index.ts', import.meta.url))],
    outfile: fileURLToPath(bundle),
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
  });
  await esbuild.stop();
  const launchers = await import(bundle.href);
  await rm(bundle);
  return launchers;
}
