import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';

const file = new URL('figures.json', import.meta.url);

/** Prints the figures of one test and replaces them in the file, so that tests can be run again one at a time. */
export function writeFigures(part: string, title: string, figures: object): void {
  console.log(title, JSON.stringify(figures));
  // The file has the figures of the standard run.
  if (process.env.RHEA_JMS_SCALE || process.env.RHEA_JMS_SEED) return;
  const all = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
  all[part] = { ...all[part], [title]: { ...figures, node: process.version, cores: availableParallelism() } };
  writeFileSync(file, `${JSON.stringify(all, null, 2)}\n`);
}
