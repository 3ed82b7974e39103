/** A node of the linked list. Keep it to remove its item later. */
export class Place<Item> {
  chain: Chain<Item> | undefined;
  readonly item: Item;
  previous: Place<Item> | undefined;
  next: Place<Item> | undefined = undefined;

  constructor(chain: Chain<Item>, item: Item, previous: Place<Item> | undefined) {
    this.chain = chain;
    this.item = item;
    this.previous = previous;
  }
}

/**
 * A linked list, for collections that every message enters and leaves. A Set or Map would be simpler, but V8 keeps
 * their outgrown hash tables, and the items in them, until a full garbage collection. Every message would then be
 * promoted to the old generation.
 */
export class Chain<Item> {
  size = 0;
  #first: Place<Item> | undefined;
  #last: Place<Item> | undefined;

  add(item: Item): Place<Item> {
    const place = new Place(this, item, this.#last);
    if (this.#last === undefined) this.#first = place;
    else this.#last.next = place;
    this.#last = place;
    this.size++;
    return place;
  }

  /** Returns whether the item was still in the list. */
  remove(place: Place<Item> | undefined): boolean {
    if (place === undefined || place.chain !== this) return false;
    const { previous, next } = place;
    if (previous === undefined) this.#first = next;
    else previous.next = next;
    if (next === undefined) this.#last = previous;
    else next.previous = previous;
    place.chain = place.previous = place.next = undefined;
    this.size--;
    return true;
  }

  find(matches: (item: Item) => boolean): Item | undefined {
    let place = this.#first;
    while (place !== undefined && !matches(place.item)) place = place.next;
    return place?.item;
  }

  findLast(matches: (item: Item) => boolean): Item | undefined {
    let place = this.#last;
    while (place !== undefined && !matches(place.item)) place = place.previous;
    return place?.item;
  }

  /** The items, in the order in which they were added. */
  toArray(): Item[] {
    const items: Item[] = [];
    for (let place = this.#first; place !== undefined; place = place.next) items.push(place.item);
    return items;
  }

  removeAll(): Item[] {
    const items = this.toArray();
    while (this.remove(this.#first));
    return items;
  }
}
