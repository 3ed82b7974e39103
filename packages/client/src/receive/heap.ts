import { Fifo } from '@rhea-jms/flow';

/** A binary min-heap by `position`. An entry is removed by making it fail `isLive`, and is dropped when it comes up. */
export class Heap<Entry extends { readonly position: number }> {
  readonly #entries: Entry[] = [];
  /** Most entries come in order, and those need no sifting. */
  readonly #ascending = new Fifo<Entry>();
  readonly #isLive: (entry: Entry) => boolean;

  constructor(isLive: (entry: Entry) => boolean) {
    this.#isLive = isLive;
  }

  first(): Entry | undefined {
    for (;;) {
      const queued = this.#ascending.size > 0 ? this.#ascending.at(0) : undefined;
      const top = this.#entries.length > 0 ? this.#entries[0] : undefined;
      const first = top === undefined || (queued !== undefined && queued.position <= top.position) ? queued : top;
      if (first === undefined || this.#isLive(first)) return first;
      if (first === queued) this.#ascending.shift();
      else this.#dropFirst();
    }
  }

  add(entry: Entry): void {
    const ascending = this.#ascending;
    if (ascending.size === 0 || (ascending.at(ascending.size - 1) as Entry).position <= entry.position)
      return ascending.push(entry);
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
