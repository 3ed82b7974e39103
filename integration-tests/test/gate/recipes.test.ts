// The programs of docs/gate.md, as they stand there, with a slow handler and a real SIGTERM.

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { bundleExamples, range, sites, sorted, startProgram } from '../../src/kit';

const page = readFileSync(new URL('../../../docs/gate.md', import.meta.url), 'utf8');
const recipes = ['Your own handlers', 'Async handlers', "A library's receivers"].map((title, index) => ({
  title,
  file: `recipe-${index}.mjs`,
}));

const APPLICATION = `
const { options, source } = JSON.parse(process.argv[2]);
let running = 0;
async function ship(order) {
  if (++running > 10) console.log('more than ten at once');
  await new Promise((resolve) => setTimeout(resolve, 50));
  running--;
  console.log(order);
}
async function startApp() {
  const connection = rhea.create_container().connect(options);
  const receiver = connection.open_receiver({ source, autoaccept: false, credit_window: 0 });
  receiver.on('message', ({ message, delivery }) => ship(message.body).then(() => [delivery.accept(), receiver.add_credit(1)]));
  receiver.add_credit(10);
  return { close: () => connection.close() };
}`;

const folder = mkdtempSync(join(tmpdir(), 'rhea-jms-recipes-'));
afterAll(() => rmSync(folder, { recursive: true }));
for (const { title, file } of recipes) {
  const [, code] = page.split(`## ${title}\n`)[1].match(/```ts\n(.*?)```/s);
  const program = code
    .replace(/\{ host: .*? \}/, 'options')
    .replace("source: 'orders'", 'source')
    .replace(/^declare .*/m, APPLICATION);
  writeFileSync(join(folder, file), program);
}
const bundled = bundleExamples(
  recipes.map(({ file }) => file),
  folder,
);

describe.each(sites)('$name', (site) => {
  test.each(recipes)('$title: after a SIGTERM, each of 500 messages is finished or queued', async ({ file }) => {
    const queue = await site.queue(500);
    const options = { host: '127.0.0.1', port: site.port, ...site.login };
    const { child, lines, closed } = startProgram([bundled(file), JSON.stringify({ options, source: queue.address })]);
    child.stdout.once('data', () => child.kill('SIGTERM'));
    expect(await closed).toEqual([0, null]);
    expect(sorted(lines.map(Number))).toEqual(range(lines.length));
    expect(lines.length).toBeLessThan(500);
    await expect.poll(queue.depth).toBe(500 - lines.length);
  });
});
