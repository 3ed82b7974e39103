import type { LossReport } from './search';

/** The report of a search, with a count in place of each list. */
export function totalsOf({ violations, problems, tallies, histories: _, journal: __, ...counts }: LossReport) {
  return {
    ...counts,
    violations: violations.length,
    problems: problems.length,
    faults: Object.values(tallies.faults ?? {}).reduce((sum, count) => sum + count, 0),
    faultsByKind: tallies.faults,
    verbs: tallies.verbs,
    events: tallies.events,
  };
}
