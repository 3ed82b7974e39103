import { MAX_PRIORITY, type StoredMessage } from './stored-message';

/** A message's place in one queue. */
export interface Entry {
  readonly message: StoredMessage;
  readonly sequence: number;
  state: 'available' | 'acquired' | 'gone';
  failures: number;
  /** The consumers that returned it with `undeliverable-here`. */
  refusedBy?: WeakSet<object>;
}

/** For each priority, the first sequence number that a reader has not looked at. */
export type Cursor = number[];

export function newCursor(): Cursor {
  return Array<number>(MAX_PRIORITY + 1).fill(0);
}

/**
 * A queue's messages in delivery order. An entry stays where it is while a consumer has it, so that it keeps its place
 * if it comes back.
 */
export class Backlog {
  #lanes: Entry[][] = Array.from({ length: MAX_PRIORITY + 1 }, () => []);
  #nextSequence = 0;
  #size = 0;
  #gone = 0;
  readonly #expired: (entry: Entry) => void;

  constructor(expired: (entry: Entry) => void) {
    this.#expired = expired;
  }

  /** Includes the messages that are out with consumers. */
  get size(): number {
    return this.#size;
  }

  add(message: StoredMessage): void {
    this.#lanes[message.priority]?.push({ message, sequence: this.#nextSequence++, state: 'available', failures: 0 });
    this.#size++;
  }

  remove(entry: Entry): void {
    entry.state = 'gone';
    if (++this.#gone <= --this.#size) return;
    this.#lanes = this.#lanes.map((lane) => lane.filter(({ state }) => state !== 'gone'));
    this.#gone = 0;
  }

  /** Finds the first available entry at or after the cursor that is `wanted`, and moves the cursor to it. */
  find(cursor: Cursor, wanted: (entry: Entry) => boolean): Entry | undefined {
    const now = Date.now();
    for (let priority = MAX_PRIORITY; priority >= 0; priority--) {
      const lane = this.#lanes[priority] as Entry[];
      for (let index = indexOf(lane, cursor[priority] as number); index < lane.length; index++) {
        const entry = lane[index] as Entry;
        if (entry.state !== 'available') continue;
        if (entry.message.expiresAt <= now) {
          this.remove(entry);
          this.#expired(entry);
        } else if (wanted(entry)) {
          cursor[priority] = entry.sequence;
          return entry;
        }
      }
      cursor[priority] = this.#nextSequence;
    }
    return undefined;
  }

  available(): Entry[] {
    const entries: Entry[] = [];
    this.find(newCursor(), (entry) => {
      entries.push(entry);
      return false;
    });
    return entries;
  }
}

/** Where the first entry with this sequence number or a later one is. */
function indexOf(lane: readonly Entry[], sequence: number): number {
  let low = 0;
  let high = lane.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((lane[middle] as Entry).sequence < sequence) low = middle + 1;
    else high = middle;
  }
  return low;
}
