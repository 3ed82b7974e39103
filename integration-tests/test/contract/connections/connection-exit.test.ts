import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { backlog, bundleExamples, PATIENCE_MS, targets } from '../../../src/kit';

const bundled = bundleExamples(['exiting-application.mjs'], fileURLToPath(new URL('.', import.meta.url)));

test.each(targets)(
  'after close the process exits by itself, and the client has printed nothing, on $name',
  async (target) => {
    const { name } = await backlog(target, 2);
    const args = [bundled('exiting-application.mjs'), target.url, name];
    const output = await promisify(execFile)(process.execPath, args, { timeout: PATIENCE_MS });
    expect(output).toEqual({ stdout: 'closed null\n', stderr: '' });
  },
);
