const COMPACT_AFTER = 1024;

/** A queue whose `shift` takes constant time at any length, which an array's does not. */
export class Fifo<Item> {
  #items: (Item | undefined)[] = [];
  #head = 0;

  get size(): number {
    return this.#items.length - this.#head;
  }

  /** The item `index` places from the front. */
  at(index: number): Item | undefined {
    return this.#items[this.#head + index];
  }

  /** `index` must be less than `size`. */
  set(index: number, item: Item): void {
    this.#items[this.#head + index] = item;
  }

  push(item: Item): void {
    this.#items.push(item);
  }

  shift(): Item | undefined {
    const items = this.#items;
    if (this.#head === items.length) return undefined;
    const item = items[this.#head];
    items[this.#head++] = undefined;
    if (this.#head >= COMPACT_AFTER && this.#head * 2 >= items.length) {
      this.#items = items.slice(this.#head);
      this.#head = 0;
    }
    return item;
  }

  toArray(): Item[] {
    return this.#items.slice(this.#head) as Item[];
  }

  replace(items: Item[]): void {
    this.#items = items;
    this.#head = 0;
  }
}
