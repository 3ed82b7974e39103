/** The ids from the first to the second, both included. */
export type IdRange = readonly [from: number, to: number];

/** A rolled-back transaction leaves a gap for good, so gaps are few and do not last. The sweep finds what comes later. */
const MAX_GAPS = 256;
const GAP_LIFETIME_MS = 30_000;

/** The ids at which a row may yet appear: those above the highest seen, and those that open transactions may have. */
export class UnseenIds {
  #gaps: { readonly from: number; readonly to: number; readonly since: number }[] = [];
  #next = 0;

  ranges(now: number): IdRange[] {
    this.#gaps = this.#gaps.filter(({ since }) => now - since < GAP_LIFETIME_MS).slice(-MAX_GAPS);
    return [...this.#gaps.map(({ from, to }): IdRange => [from, to]), [this.#next, Number.MAX_SAFE_INTEGER]];
  }

  /** `ids` ascend. */
  see(ids: readonly number[], now: number): void {
    const top = Math.max(this.#next - 1, ids.at(-1) ?? -1);
    let at = 0;
    this.#gaps = [...this.#gaps, { from: this.#next, to: top, since: now }].flatMap(({ from, to, since }) => {
      const left = [];
      for (let id = ids[at]; id !== undefined && id <= to; id = ids[++at]) {
        if (id > from) left.push({ from, to: id - 1, since });
        from = Math.max(from, id + 1);
      }
      return from <= to ? [...left, { from, to, since }] : left;
    });
    this.#next = top + 1;
  }
}
