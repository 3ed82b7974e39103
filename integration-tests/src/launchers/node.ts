import { join } from 'node:path';
import { cached, INSTALL_TIMEOUT_MS } from './cache';
import { requirePrograms, run } from './programs';

/** The oldest major version that the package supports, and a newer one. They come with npm 10 and 11. */
const VERSIONS = { 20: '20.20.2', 24: '24.16.0' };

/** The directory with `node`, `npm` and `npx` of that version, which is installed on first use. */
export async function nodeDirectory(major: keyof typeof VERSIONS): Promise<string> {
  const version = VERSIONS[major];
  const installed = await cached(`node-${version}`, 'micromamba', (directory) => {
    requirePrograms('micromamba');
    const from = ['--override-channels', '-c', 'conda-forge', `nodejs=${version}`];
    const args = ['create', '-y', '-q', '-p', join(directory, 'env'), ...from];
    return run({ program: 'micromamba', args }, INSTALL_TIMEOUT_MS);
  });
  return join(installed, 'env/bin');
}
