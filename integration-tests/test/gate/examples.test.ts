import { describe, expect, test } from 'vitest';
import { bundleExamples, range, sites, startProgram } from '../../src/kit';

const programs = ['rhea', 'rhea-promise'];
const bundled = bundleExamples(
  programs.flatMap((program) => [`gate/${program}-before.mjs`, `gate/${program}-after.mjs`]),
);

async function run(name, site, queue) {
  const { child, lines, closed } = startProgram([bundled(`gate/${name}.mjs`), site.url, queue.address]);
  await expect.poll(() => lines).toEqual(['ready']);
  return {
    async type(command, ...answers) {
      lines.length = 0;
      child.stdin.write(`${command}\n`);
      await expect.poll(() => lines).toEqual(answers);
    },
    async quit() {
      child.stdin.end();
      expect(await closed).toEqual([0, null]);
    },
  };
}

const shipped = (orders) => orders.map((order) => `shipped ${order}`);

describe.each(sites)('$name', (site) => {
  describe.each(programs)('the %s example', (program) => {
    test.each([
      ['takes every message while paused without the gate', 'before', 0],
      ['takes none with it', 'after', 10],
    ])('%s', async (_name, version, leftInQueue) => {
      const queue = await site.queue(10);
      const worker = await run(`${program}-${version}`, site, queue);
      await expect.poll(queue.depth).toBe(leftInQueue);
      await worker.type('resume', ...shipped(range(10)));

      await worker.type('pause', 'paused');
      await queue.send(range(10, 10));
      await expect.poll(queue.depth).toBe(leftInQueue);
      await worker.type('resume', ...shipped(range(10, 10)));
      await worker.quit();
      expect(await queue.depth()).toBe(0);
    });
  });
});
