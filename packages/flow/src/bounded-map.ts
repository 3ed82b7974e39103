/** A map with a size limit. When it is full, a new key evicts the one that was set longest ago. */
export class BoundedMap<Key, Value> extends Map<Key, Value> {
  readonly #limit: number;

  constructor(limit: number) {
    super();
    this.#limit = limit;
  }

  override set(key: Key, value: Value): this {
    if (!this.delete(key) && this.size >= this.#limit) this.delete(this.keys().next().value as Key);
    return super.set(key, value);
  }
}
