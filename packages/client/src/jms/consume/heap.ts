/** A binary min-heap by `position`. An entry is removed by making it fail `isLive`, and is dropped when it comes up. */
export class Heap<Entry extends { readonly position: number }> {
  readonly #entries: Entry[] = [];
  readonly #isLive: (entry: Entry) => boolean;

  constructor(isLive: (entry: Entry) => boolean) {
    this.#isLive = isLive;
  }

  /** Removed entries count until they are dropped. */
  get size(): number {
    return this.#entries.length;
  }

  first(): Entry | undefined {
    const entries = this.#entries;
    while (entries.length > 0 && !this.#isLive(entries[0] as Entry)) this.#dropFirst();
    return entries[0];
  }

  /** In no particular order. */
  all(): Entry[] {
    return this.#entries.filter(this.#isLive);
  }

  add(entry: Entry): void {
    const entries = this.#entries;
    let at = entries.length;
    for (; at > 0 && (entries[(at - 1) >> 1] as Entry).position > entry.position; at = (at - 1) >> 1)
      entries[at] = entries[(at - 1) >> 1] as Entry;
    entries[at] = entry;
  }

  #dropFirst(): void {
    const entries = this.#entries;
    const last = entries.pop() as Entry;
    if (entries.length === 0) return;
    let at = 0;
    for (let child = 1; child < entries.length; at = child, child = 2 * at + 1) {
      if (child + 1 < entries.length && (entries[child + 1] as Entry).position < (entries[child] as Entry).position)
        child++;
      if ((entries[child] as Entry).position >= last.position) break;
      entries[at] = entries[child] as Entry;
    }
    entries[at] = last;
  }
}
