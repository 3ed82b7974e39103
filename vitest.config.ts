import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';
import tsconfig from './tsconfig.base.json' with { type: 'json' };

export const alias = Object.entries(tsconfig.compilerOptions.paths).map(([name, [target]]) => ({
  find: new RegExp(`^${name.replace('*', '(.*)')}$`),
  replacement: fileURLToPath(new URL(target.replace('*', '$1'), import.meta.url)),
}));

export const shared = {
  // Loading and warming up the client anew for each file would be a quarter of the run.
  isolate: false,
  setupFiles: ['scripts/vitest-warnings.mjs'],
  testTimeout: 60_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 20_000, interval: 20 } },
};

export const brokerSetupFiles = [...shared.setupFiles, 'integration-tests/src/no-wait-for-new-queues.ts'];

const packageTests = ['integration-tests/test/package/{checks,install}.test.ts'];

/** These build the package or start brokers of their own. Begun last, one would run on alone while other cores idle. */
const longest = /\/(artemis-backup|install|private-brokers|small-heap|hand-over)\.test\.ts$/;

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isLong = ({ moduleId }: TestSpecification) => Number(longest.test(moduleId));
    return (await super.sort(files)).sort((a, b) => isLong(b) - isLong(a));
  }
}

export default defineConfig({
  test: {
    sequence: { sequencer: LongestFirst },
    coverage: {
      include: ['packages/*/src/**/*.ts'],
      reporter: [['text', { skipFull: true }], 'text-summary', 'html', 'json-summary'],
      reportOnFailure: true,
    },
    projects: [
      { resolve: { alias }, test: { ...shared, name: 'unit', include: ['packages/*/test/**/*.test.ts'] } },
      {
        resolve: { alias },
        test: {
          ...shared,
          name: 'brokers',
          include: ['integration-tests/test/**/*.test.ts'],
          exclude: packageTests,
          setupFiles: brokerSetupFiles,
          globalSetup: ['integration-tests/src/global-setup.ts'],
        },
      },
      {
        test: {
          name: 'package',
          include: packageTests,
          // These install from the registry and build.
          testTimeout: 300_000,
          hookTimeout: 300_000,
        },
      },
    ],
  },
});
