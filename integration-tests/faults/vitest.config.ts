import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import tsconfig from '../../tsconfig.base.json' with { type: 'json' };

const root = new URL('../../', import.meta.url);

const alias = Object.entries(tsconfig.compilerOptions.paths).map(([name, [target]]) => ({
  find: new RegExp(`^${name.replace('*', '(.*)')}$`),
  replacement: fileURLToPath(new URL(target.replace('*', '$1'), root)),
}));

export default defineConfig({
  root: fileURLToPath(root),
  resolve: { alias },
  test: {
    include: ['integration-tests/faults/*.test.ts'],
    fileParallelism: false,
    maxConcurrency: 3,
    reporters: ['verbose'],
    testTimeout: 30 * 60_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
  },
});
