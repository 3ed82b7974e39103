import type { LossReport } from './search';

/** The report of a search, with a count in place of each list. */
export function totalsOf({ lost, problems, storedThoughRefused, tallies, ...counts }: LossReport) {
  return {
    ...counts,
    lost: lost.length,
    problems: problems.length,
    storedThoughRefused: storedThoughRefused.length,
    faults: Object.values(tallies.faults ?? {}).reduce((sum, count) => sum + count, 0),
    faultsByKind: tallies.faults,
    events: tallies.events,
  };
}
