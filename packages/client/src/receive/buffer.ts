import { Heap } from './heap';

export interface Buffered {
  /** The lowest is handed over first. */
  readonly position: number;
  readonly group: string | undefined;
  inBuffer: boolean;
}

/** Why a group must wait: one of its messages is with a listener, or has failed and waits itself. */
export type GroupHold = 'running' | 'waiting';

const isInBuffer = ({ inBuffer }: Buffered) => inBuffer;

class Group<Entry extends Buffered> {
  running = 0;
  waiting = 0;
  size = 0;
  readonly entries = new Heap<Entry>(isInBuffer);
}

/** The prefetch buffer, which says whose turn it is: the oldest message whose group is free. */
export class MessageBuffer<Entry extends Buffered> {
  /** How many messages wait for one of their group. */
  blocked = 0;
  /** Those of them that wait for one that has failed. */
  stalled = 0;
  /** How many failed messages must come again before any other. */
  barriers = 0;
  /** Messages in no group, and the first message of each group that is free. */
  readonly #ready = new Heap<Entry>((entry) => entry.inBuffer && this.isFirstInLine(entry));
  readonly #groups = new Map<string, Group<Entry>>();

  first(): Entry | undefined {
    return this.barriers > 0 ? undefined : this.#ready.first();
  }

  isFirstInLine(entry: Entry): boolean {
    const group = entry.group === undefined ? undefined : this.#groups.get(entry.group);
    return group === undefined || (group.running + group.waiting === 0 && group.entries.first() === entry);
  }

  add(entry: Entry): void {
    entry.inBuffer = true;
    if (entry.group === undefined) return this.#ready.add(entry);
    this.#groupNamed(entry.group).entries.add(entry);
    this.#change(entry.group, 'size', 1);
  }

  remove(entry: Entry): void {
    entry.inBuffer = false;
    if (entry.group !== undefined) this.#change(entry.group, 'size', -1);
  }

  /** Places a hold on a group, or with -1 lifts one. */
  hold(group: string | undefined, hold: GroupHold, by: 1 | -1): void {
    if (group !== undefined) this.#change(group, hold, by);
  }

  /** Lets go of the messages that have been removed, and so of their bytes. */
  sweep(): void {
    this.#ready.first();
  }

  #change(name: string, count: GroupHold | 'size', by: 1 | -1): void {
    const group = this.#groupNamed(name);
    this.#count(group, -1);
    group[count] += by;
    this.#count(group, 1);
    if (group.running + group.waiting > 0) return;
    const next = group.entries.first();
    if (next === undefined) this.#groups.delete(name);
    else this.#ready.add(next);
  }

  #count({ running, waiting, size }: Group<Entry>, by: 1 | -1): void {
    if (running + waiting > 0) this.blocked += by * size;
    if (waiting > 0) this.stalled += by * size;
  }

  #groupNamed(name: string): Group<Entry> {
    if (!this.#groups.has(name)) this.#groups.set(name, new Group());
    return this.#groups.get(name) as Group<Entry>;
  }
}
