import { readFileSync } from 'node:fs';

const { paths } = JSON.parse(readFileSync(new URL('tsconfig.base.json', import.meta.url), 'utf8')).compilerOptions;

const entryPoints = Object.entries(paths).filter(([name]) => /^rhea-jms(\/|$)/.test(name));
const fileOf = (name) => name.split('/')[1] ?? 'index';

/** An entry point that imports `rhea-jms` or `rhea-jms/admin` gets the file beside it, so that an application has one copy of the client. */
const oneClient = {
  name: 'one-client',
  setup(build) {
    const extension = build.initialOptions.outExtension['.js'];
    build.onResolve({ filter: /^rhea-jms(\/admin)?$/ }, ({ path }) => ({
      path: `./${fileOf(path)}${extension}`,
      external: true,
    }));
  },
};

/** How the `rhea-jms` command is built otherwise than the entry points. */
export const command = { entry: { cli: 'packages/admin/src/cli/bin.ts' }, format: 'esm', dts: false };

export default {
  entry: Object.fromEntries(entryPoints.map(([name, [source]]) => [fileOf(name), source])),
  esbuildPlugins: [oneClient],
  // The first is for the types, which likewise import the client's. The second leaves the code to the plugin.
  external: [/^rhea-jms$/],
  noExternal: [/^rhea-jms$/],
  format: ['esm', 'cjs'],
  platform: 'node',
  target: 'node20',
  tsconfig: 'tsconfig.base.json',
  // Each entry point is one file, so importing the gate loads nothing of the JMS client.
  splitting: false,
  removeNodeProtocol: false,
  dts: {
    // `tsc --noEmit` checks the types. Checking them here too would take most of the time of every build and git install.
    compilerOptions: { stripInternal: true, noCheck: true },
    // The types name AsyncDisposable and Node's own, whatever `lib` and `types` the application has chosen.
    banner: '/// <reference lib="esnext.disposable" />\n/// <reference types="node" />',
  },
};
