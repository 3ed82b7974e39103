// The files and terminal sessions of docs/tutorial.md, as they stand there.

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startTestBroker } from 'rhea-jms/testing';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { bundleExamples, startProgram } from '../../src/kit';

const page = readFileSync(new URL('../../../docs/tutorial.md', import.meta.url), 'utf8');
const files = [...page.matchAll(/```js\n\/\/ (\S+)\n(.*?)```/gs)].map(([, name, code]) => ({ name, code }));
const steps = [...page.matchAll(/```console\n(.*?)```/gs)]
  .flatMap(([, transcript]) => transcript.split(/^\$ /m).slice(1))
  .map((step) => step.trimEnd().split('\n'));

const folder = mkdtempSync(join(tmpdir(), 'rhea-jms-tutorial-'));
afterAll(() => rmSync(folder, { recursive: true }));
const bin = fileURLToPath(new URL('../../../packages/admin/src/cli/bin.ts', import.meta.url));
files.push({ name: 'rhea-jms.mjs', code: `import ${JSON.stringify(`./${relative(folder, bin)}`)};` });
for (const { name, code } of files) writeFileSync(join(folder, name), code);
const bundled = bundleExamples(
  files.map(({ name }) => name),
  folder,
);

/** Times differ in each run. */
const steady = (lines) => lines.map((line) => line.replace(/^\d{4}-\S+/, '*'));

test('each command prints what the tutorial shows', { timeout: 120_000 }, async () => {
  const broker = await startTestBroker({ like: 'rabbitmq' });
  onTestFinished(() => broker.close());
  expect(steps.length).toBeGreaterThan(0);
  for (const [command, ...shown] of steps) {
    const words = command.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ''));
    const variables = words[0].includes('=') ? Object.fromEntries([words.shift().split('=')]) : {};
    const [program, ...args] = words[0] === 'node' ? words.slice(1) : words;
    const file = bundled(program === 'rhea-jms' ? 'rhea-jms.mjs' : program);
    const { child, lines, closed } = startProgram([file, ...args], { AMQP_URL: broker.url, PORT: '0', ...variables });
    // A last line of "…" stands for more of the line before it.
    const repeats = shown.at(-1) === '…' && shown.pop();
    const printed = () => lines.filter((line, at) => !repeats || at < shown.length || line !== shown.at(-1));
    if (program === 'worker.mjs') {
      await expect.poll(printed, { timeout: 30_000 }).toEqual(shown);
      child.kill('SIGINT');
    }
    expect([await closed, steady(printed())], command).toEqual([[0, null], steady(shown)]);
  }
});

test("the tutorial's own test passes", async () => {
  const { lines, closed } = startProgram(['--test-reporter=tap', bundled('billing.test.mjs')], {});
  expect(await closed).toEqual([0, null]);
  expect(lines).toContain('# pass 1');
});
