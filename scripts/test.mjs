// Everything that CI runs. A step that fails does not stop those after it. Arguments go to vitest.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { tally } from './vitest-tally.mjs';
import { install, root, run } from './workspace.mjs';

const tool = (name) => join(root, 'node_modules/.bin', name);
const check = (name) => [process.execPath, 'scripts/check.mjs', name];

function step(title, command) {
  const began = performance.now();
  const succeeded = run(...command);
  console.log(
    `${(succeeded ? 'ok' : 'FAILED').padEnd(7)}${title} (${Math.round((performance.now() - began) / 1000)} s)`,
  );
  return succeeded;
}

install();

const checks = Object.entries({
  'Format and lint': [tool('biome'), 'check', '--error-on-warnings'],
  Types: [tool('tsc'), '--noEmit'],
  'Direction of imports': check('imports'),
  'Names of brokers and classes': check('names'),
  Build: [process.execPath, 'scripts/build.mjs'],
  'API report and TSDoc': check('api'),
  'API reference': [tool('typedoc'), '--logLevel', 'Warn'],
  'Code samples': check('samples'),
  Links: check('links'),
});
const failedChecks = checks.filter(([title, command]) => !step(title, command)).map(([title]) => title);

const folder = mkdtempSync(join(tmpdir(), 'rhea-jms-report-'));
const reportFile = join(folder, 'vitest.json');
const vitestArguments = process.argv.slice(2);
// Most tests wait for a broker, so a small machine does better with more workers than cores.
if (!vitestArguments.some((argument) => argument.startsWith('--maxWorkers')))
  vitestArguments.push(`--maxWorkers=${Math.max(4, availableParallelism() - 1)}`);
// `minimal` prints each failure in full, and nothing of a test that passes.
const reporters = ['minimal', './scripts/vitest-progress.mjs', 'json'].map((name) => `--reporter=${name}`);
const succeeded = step('Tests', [
  tool('vitest'),
  'run',
  ...reporters,
  `--outputFile.json=${reportFile}`,
  ...vitestArguments,
]);
const tests = tally(existsSync(reportFile) ? JSON.parse(readFileSync(reportFile, 'utf8')) : undefined, succeeded);
rmSync(folder, { recursive: true });

const failed = tests.failed + failedChecks.length;
console.log();
if (failedChecks.length > 0) console.log(`Checks that failed: ${failedChecks.join('; ')}`);
if (tests.skipped > 0) console.log(`Tests that did not run: ${tests.skipped}`);
console.log(`${tests.passed + checks.length - failedChecks.length} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
