import type { ReceivingLink } from '../amqp/receiving-link';
import { Heap } from './heap';
import type { Incoming } from './ledger';

/** Placeholders are kept for twice the most messages that were ever held at once, and this many more. */
const SPARE_PLACEHOLDERS = 10_000;
/** Between one and two times this many of the latest positions are remembered. */
const RECENT_POSITIONS = 5000;

/**
 * What must stay in order. `arrival` is for a plain consumer, which hands messages over as they come. A pool keeps the
 * order within `groups`, or with one lane of `all` messages.
 */
export type OrderScope = 'arrival' | 'groups' | 'all';

/** Stands in for a message that has gone back to the broker, so that later ones do not pass it. */
export interface Placeholder {
  readonly position: number;
  readonly key: string;
  readonly group: string | undefined;
  readonly link: ReceivingLink;
  /** Until its message has come, or is taken to be gone. */
  awaited: boolean;
  /** How often a search has waited for it. Kept here, or frequent pauses would begin the waits again for ever. */
  waits: number;
}

const isBuffered = ({ stage }: Incoming) => stage === 'buffered';
const isAwaited = ({ awaited }: Placeholder) => awaited;

class Group {
  /** What is out of the buffer, and what the others wait for. That is one message, or several in a batch. */
  readonly out = new Set<Incoming>();
  /** The one of those that is set aside. */
  setAside: Incoming | undefined;
  buffered = 0;
  readonly messages = new Heap(isBuffered);
  readonly placeholders = new Heap(isAwaited);
}

/**
 * The prefetch buffer, which says whose turn it is. Order does not survive a return by itself: later messages may be
 * on their way or kept here, and a quorum queue redelivers in the order of return. So a returned message leaves a
 * placeholder, and gets its old position when it comes again.
 */
export class Order {
  scope: OrderScope = 'arrival';
  /** The most messages that were ever held at once when one went back. */
  mostHeld = 0;
  /** The buffered messages that wait for one of their group. */
  blocked = 0;
  /** Those of them that wait for one that is set aside. */
  stalled = 0;
  /** Messages in no group, and the first message of each group that is free. */
  readonly #ready = new Heap<Incoming>(
    (incoming) => isBuffered(incoming) && this.firstInLineWith(incoming) === incoming,
  );
  readonly #groups = new Map<string, Group>();
  readonly #placeholders = new Heap(isAwaited);
  /** Messages without an id can be exactly alike, so a key can have several. */
  readonly #byKey = new Map<string, Heap<Placeholder>>();
  /** A message whose acknowledgement was lost comes again with no placeholder. `link` is absent if it was given back. */
  #recent = new Map<string, { position: number; link?: ReceivingLink }>();
  #older = new Map<string, { position: number; link?: ReceivingLink }>();

  /** Gives a message that has just arrived its old position, if it has one. */
  recognize(incoming: Incoming): void {
    const { key } = incoming;
    const placeholder = this.#byKey.get(key)?.first();
    const earlier = placeholder ?? this.#recent.get(key) ?? this.#older.get(key);
    incoming.cameBack = earlier !== undefined;
    // One that was last seen on this very link, and not given back, is a twin and not the same message.
    if (earlier && (placeholder || !earlier.link?.open)) incoming.firstPosition = earlier.position;
    if (placeholder) this.#remove(placeholder);
    if (this.scope === 'arrival') return;
    incoming.position = incoming.firstPosition;
    this.#remember(key, incoming.position, incoming.delivery.link);
  }

  add(incoming: Incoming): void {
    if (incoming.group === undefined) return this.#ready.add(incoming);
    const group = this.#groupNamed(incoming.group);
    group.messages.add(incoming);
    this.#change(group, () => group.buffered++);
    if (group.messages.first() === incoming) this.#advance(incoming.group);
  }

  /** The buffered message with the lowest position whose group is free. */
  first(): Incoming | undefined {
    return this.#ready.first();
  }

  /** Lets go of the messages that have left the buffer unseen, and so of their bytes. */
  dropDeparted(): void {
    this.#ready.first();
  }

  /** The message itself, or the first of its group. None while one of that group is out of the buffer. */
  firstInLineWith(incoming: Incoming): Incoming | undefined {
    const group = this.#groupOf(incoming);
    return group === undefined ? incoming : group.out.size > 0 ? undefined : group.messages.first();
  }

  /** The buffered messages of its group, in no particular order. */
  followers(incoming: Incoming): Incoming[] {
    return this.#groupOf(incoming)?.messages.all() ?? [];
  }

  /** The returned message that ought to go before this one, if any. `groupOnly` lets it pass those of other groups. */
  missingBefore(incoming: Incoming, groupOnly = this.scope === 'groups'): Placeholder | undefined {
    const first = (groupOnly ? this.#groupOf(incoming)?.placeholders : this.#placeholders)?.first();
    return first !== undefined && first.position < incoming.firstPosition ? first : undefined;
  }

  /** The message is leaving the buffer, and its group waits until it has `left`. */
  taken(incoming: Incoming): void {
    const group = this.#groupOf(incoming);
    if (group === undefined) return;
    this.#change(group, () => group.buffered--);
    this.block(incoming);
    if (!incoming.unreadable) return;
    // A message that cannot be decoded would fail at every attempt, so its group does not wait for it.
    this.left(incoming);
    incoming.group = undefined;
  }

  /** Has its group wait for a message that is out of the buffer. */
  block(incoming: Incoming): void {
    if (incoming.group === undefined) return;
    const group = this.#groupNamed(incoming.group);
    this.#change(group, () => group.out.add(incoming));
  }

  setAside(incoming: Incoming): void {
    const group = this.#groupOf(incoming);
    if (group?.out.has(incoming)) this.#change(group, () => Object.assign(group, { setAside: incoming }));
  }

  /** The message is finished with, or has gone `unseen`. */
  left(incoming: Incoming, unseen = false): void {
    const group = this.#groupOf(incoming);
    if (group === undefined) return;
    this.#change(group, () => {
      if (!group.out.delete(incoming) && unseen) group.buffered--;
      if (group.setAside === incoming) group.setAside = undefined;
    });
    this.#advance(incoming.group as string);
  }

  /** The message will come again from the broker. `held` is how many the source has now. */
  expect(incoming: Incoming, held: number): void {
    const { key, group, firstPosition: position } = incoming;
    this.mostHeld = Math.max(this.mostHeld, held);
    if (this.scope === 'groups' && group === undefined) return this.#remember(key, position);
    const placeholder = { position, key, group, link: incoming.delivery.link, awaited: true, waits: 0 };
    if (!this.#byKey.has(key)) this.#byKey.set(key, new Heap(isAwaited));
    this.#byKey.get(key)?.add(placeholder);
    if (group !== undefined) this.#groupNamed(group).placeholders.add(placeholder);
    this.#placeholders.add(placeholder);
    const oldest = this.#placeholders.first() as Placeholder;
    if (this.#placeholders.size > 2 * this.mostHeld + SPARE_PLACEHOLDERS) this.#giveUp(oldest);
  }

  get expectsAny(): boolean {
    return this.#byKey.size > 0;
  }

  /** Stops waiting for all returned messages. They have been dead-lettered, have expired, or are with others. */
  expectNone(): void {
    for (let first = this.#placeholders.first(); first; first = this.#placeholders.first()) this.#giveUp(first);
  }

  #change(group: Group, change: () => unknown): void {
    this.#count(group, -1);
    change();
    this.#count(group, 1);
  }

  #count({ out, setAside, buffered }: Group, by: 1 | -1): void {
    if (out.size > 0) this.blocked += by * buffered;
    if (setAside) this.stalled += by * buffered;
  }

  #giveUp(placeholder: Placeholder): void {
    this.#remove(placeholder);
    if (this.scope !== 'arrival') this.#remember(placeholder.key, placeholder.position);
  }

  #remove(placeholder: Placeholder): void {
    const { key, group } = placeholder;
    placeholder.awaited = false;
    if (this.#byKey.get(key)?.first() === undefined) this.#byKey.delete(key);
    if (group !== undefined) this.#advance(group);
  }

  #remember(key: string, position: number, link?: ReceivingLink): void {
    if (this.#recent.set(key, link ? { position, link } : { position }).size < RECENT_POSITIONS) return;
    this.#older = this.#recent;
    this.#recent = new Map();
  }

  #groupOf({ group }: Incoming): Group | undefined {
    return group === undefined ? undefined : this.#groups.get(group);
  }

  #groupNamed(name: string): Group {
    if (!this.#groups.has(name)) this.#groups.set(name, new Group());
    return this.#groups.get(name) as Group;
  }

  /** Offers the group's next message if the group is free, and forgets a group that has nothing left. */
  #advance(name: string): void {
    const group = this.#groups.get(name);
    if (group === undefined || group.out.size > 0) return;
    const next = group.messages.first();
    if (next !== undefined) this.#ready.add(next);
    else if (group.placeholders.first() === undefined) this.#groups.delete(name);
  }
}
