/** The most of `times`, which are in order, that any window of `ms` has. */
export function busiestWindow(times: readonly number[], ms: number): number {
  let first = 0;
  return times.reduce((most, time, index) => {
    while ((times[first] as number) <= time - ms) first++;
    return Math.max(most, index - first + 1);
  }, 0);
}
