import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const { paths } = JSON.parse(readFileSync(new URL('tsconfig.base.json', import.meta.url), 'utf8')).compilerOptions;

const entryPoints = Object.entries(paths).filter(([name]) => /^rhea-jms(\/|$)/.test(name));
const fileOf = (name) => name.split('/')[1] ?? 'index';

const shared = {
  platform: 'node',
  target: 'node20',
  tsconfig: fileURLToPath(new URL('tsconfig.base.json', import.meta.url)),
  removeNodeProtocol: false,
  config: false,
  silent: true,
};

export const entries = Object.fromEntries(entryPoints.map(([name, [source]]) => [fileOf(name), source]));

/**
 * The entry points and the command. esbuild makes a chunk for each set of them that shares code. All but the gate import
 * the client's index, so the client is one chunk and not several, each of which would add to the time of an import.
 */
export const esm = {
  ...shared,
  entry: { ...entries, cli: 'packages/admin/src/cli/bin.ts' },
  format: 'esm',
  splitting: true,
};

const siblingsAsCommonJs = {
  name: 'siblings-as-commonjs',
  setup(build) {
    build.onResolve({ filter: /^\.\/[\w-]+\.js$/ }, ({ path, kind }) =>
      kind === 'entry-point' ? undefined : { path: path.replace(/js$/, 'cjs'), external: true },
    );
  },
};

/** esbuild splits only ESM, and tsup's own way to split CommonJS rewrites `?.` into calls. So each ESM file is converted. */
export const commonJs = { ...shared, format: 'cjs', splitting: false, esbuildPlugins: [siblingsAsCommonJs] };

export const types = {
  ...shared,
  entry: entries,
  format: ['esm', 'cjs'],
  // The other entry points' types import the client's.
  external: [/^rhea-jms$/],
  dts: {
    only: true,
    // `tsc --noEmit` checks the types. Checking them here too would take most of the time of every build and git install.
    compilerOptions: { stripInternal: true, noCheck: true },
    // The types name AsyncDisposable and Node's own, whatever `lib` and `types` the application has chosen.
    banner: '/// <reference lib="esnext.disposable" />\n/// <reference types="node" />',
  },
};
