import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import type { LossReport } from './search';

const file = new URL('figures.json', import.meta.url);

export function faultsOf({ tallies }: LossReport): number {
  return Object.values(tallies.faults ?? {}).reduce((sum, count) => sum + count, 0);
}

/** Replaces the figures of one search, so that searches can be run again one at a time. */
export function writeFigures(title: string, report: LossReport): void {
  const { lost, problems, storedThoughRefused, tallies, ...counts } = report;
  const figures = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
  figures[title] = {
    ...counts,
    lost: lost.length,
    problems: problems.length,
    storedThoughRefused: storedThoughRefused.length,
    faults: faultsOf(report),
    faultsByKind: tallies.faults,
    events: tallies.events,
    node: process.version,
    cores: availableParallelism(),
  };
  writeFileSync(file, `${JSON.stringify(figures, null, 2)}\n`);
}
