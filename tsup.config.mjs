import { readFileSync } from 'node:fs';

const { paths } = JSON.parse(readFileSync(new URL('tsconfig.base.json', import.meta.url), 'utf8')).compilerOptions;

export default {
  entry: {
    index: paths['rhea-jms'][0],
    gate: paths['rhea-jms/gate'][0],
    testing: paths['rhea-jms/testing'][0],
    opentelemetry: paths['rhea-jms/opentelemetry'][0],
  },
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
