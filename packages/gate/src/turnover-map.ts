const MIN_DELETIONS = 256;

/**
 * A map for entries that each stay briefly. A `Map` that outgrows its table leaves the entries in the old one, with a
 * pointer to the new. Once one of those tables is in V8's old generation, the chain keeps deleted entries alive until a
 * full collection, and with a delivery its bytes. Starting a new `Map` now and then cuts the chain.
 */
export class TurnoverMap<Key, Value> {
  #map = new Map<Key, Value>();
  #deletions = 0;

  get size(): number {
    return this.#map.size;
  }

  get(key: Key): Value | undefined {
    return this.#map.get(key);
  }

  set(key: Key, value: Value): void {
    this.#map.set(key, value);
  }

  /** Says whether it was here. */
  delete(key: Key): boolean {
    if (!this.#map.delete(key)) return false;
    if (++this.#deletions >= MIN_DELETIONS + this.#map.size) {
      this.#map = new Map(this.#map);
      this.#deletions = 0;
    }
    return true;
  }

  /** A copy, so that the caller may delete as it goes. */
  values(): Value[] {
    return [...this.#map.values()];
  }
}
