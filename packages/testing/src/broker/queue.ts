import type { Outcome } from '../wire/schema';
import { Backlog, type Cursor, type Entry, newCursor } from './backlog';
import type { DeadLetterHandler } from './death';
import { Destination, type Node } from './destination';
import { Schedule } from './schedule';
import type { StoredMessage } from './stored-message';

/** One delivery of a message. */
export interface QueueDelivery {
  readonly payload: Buffer;
  settle(outcome: Outcome): void;
}

/** What a consumer's link needs of its queue. */
export interface MessageSource extends Node {
  removeConsumer(consumer: Consumer): void;
  hasMessageFor(consumer: Consumer): boolean;
  dispatch(): void;
  scheduleDispatch(): void;
}

/**
 * Returns a function that runs `dispatch` once after the current step, so that messages returned together go out in
 * order.
 */
export function batchedDispatch(dispatch: () => void): () => void {
  let planned = false;
  return () => {
    if (planned) return;
    planned = true;
    queueMicrotask(() => {
      planned = false;
      dispatch();
    });
  };
}

/** What a queue hands its messages to. */
export interface Consumer {
  /** A browser gets copies, and takes nothing. */
  readonly browses: boolean;
  /** Whether it can be given a message now. */
  readonly ready: boolean;
  matches(message: StoredMessage, failures: number): boolean;
  deliver(queueDelivery: QueueDelivery): void;
  /** The queue has handed out all that it can for now. */
  dispatched(): void;
}

/** A queue, or the messages of one subscription. */
export class Queue extends Destination implements MessageSource {
  readonly scheduleDispatch = batchedDispatch(() => this.dispatch());
  readonly #deadLetter: DeadLetterHandler;
  readonly #backlog = new Backlog(({ message, failures }) =>
    this.#deadLetter(message, { reason: 'expired', attempts: failures }),
  );
  readonly #schedule = new Schedule((message) => this.#append(message));
  /** In round-robin order. */
  readonly #consumers = new Map<Consumer, Cursor>();
  readonly #groupOwners = new Map<string, Consumer>();

  constructor(name: string, deadLetter: DeadLetterHandler, owner?: object) {
    super(name, owner);
    this.#deadLetter = deadLetter;
  }

  get depth(): number {
    return this.due + this.#schedule.size;
  }

  /** How many of the waiting messages are not delayed. */
  get due(): number {
    return this.#backlog.available().length;
  }

  /** How many are out with consumers. */
  get unsettled(): number {
    const { due } = this;
    return this.#backlog.size - due;
  }

  get consumerCount(): number {
    return [...this.#consumers.keys()].filter(({ browses }) => !browses).length;
  }

  /** The messages that are not out with a consumer, in their order, and then the delayed ones. */
  waiting(): Buffer[] {
    return [...this.#backlog.available().map(({ message }) => message), ...this.#schedule.waiting].map((message) =>
      message.encode(0),
    );
  }

  /** The delayed messages, earliest first. */
  get delayed(): readonly StoredMessage[] {
    return this.#schedule.waiting;
  }

  put(message: StoredMessage): void {
    if (message.deliverAt > Date.now()) this.#schedule.add(message);
    else this.#append(message);
  }

  /** Deletes the waiting messages, and gives their number. */
  purge(): number {
    const { depth } = this;
    const cursor = newCursor();
    const next = () => this.#backlog.find(cursor, () => true);
    for (let entry = next(); entry; entry = next()) this.#backlog.remove(entry);
    this.#schedule.clear();
    return depth;
  }

  override delete(): void {
    this.#schedule.clear();
    super.delete();
  }

  addConsumer(consumer: Consumer): void {
    this.#consumers.set(consumer, newCursor());
  }

  removeConsumer(consumer: Consumer): void {
    this.#consumers.delete(consumer);
    for (const [group, owner] of this.#groupOwners) if (owner === consumer) this.#freeGroup(group);
  }

  /** Applies a consumer's outcome to an entry that it acquired. */
  #settle(entry: Entry, outcome: Outcome, consumer: Consumer): void {
    if (outcome.type === 'accepted' || outcome.type === 'rejected') {
      this.#backlog.remove(entry);
      if (outcome.type === 'accepted' || this.deleted) return;
      const error = outcome.error?.description;
      this.#deadLetter(entry.message, { reason: 'rejected', error, attempts: entry.failures + 1 });
      return;
    }
    if (outcome.type === 'modified') {
      if (outcome.deliveryFailed) entry.failures++;
      if (outcome.undeliverableHere) entry.refusedBy = (entry.refusedBy ?? new WeakSet()).add(consumer);
    }
    entry.state = 'available';
    const { priority } = entry.message;
    for (const [{ browses }, cursor] of this.#consumers) {
      if (!browses) cursor[priority] = Math.min(cursor[priority] as number, entry.sequence);
    }
    this.scheduleDispatch();
  }

  /** Gives each ready consumer a message in turn, until none can take another. */
  dispatch(): void {
    // A consumer that gets a message moves to the end of the map, where this loop reaches it again.
    for (const [consumer, cursor] of this.#consumers) {
      const entry = consumer.ready && this.#next(consumer, cursor);
      if (!entry) continue;
      this.#consumers.delete(consumer);
      this.#consumers.set(consumer, cursor);
      cursor[entry.message.priority] = entry.sequence + 1;
      if (!consumer.browses) this.#acquire(entry, consumer);
      const settle = (outcome: Outcome) => consumer.browses || this.#settle(entry, outcome, consumer);
      consumer.deliver({ payload: entry.message.encode(entry.failures), settle });
    }
    for (const consumer of this.#consumers.keys()) consumer.dispatched();
  }

  hasMessageFor(consumer: Consumer): boolean {
    const cursor = this.#consumers.get(consumer);
    return cursor !== undefined && this.#next(consumer, cursor) !== undefined;
  }

  #append(message: StoredMessage): void {
    this.#backlog.add(message);
    this.scheduleDispatch();
  }

  #next(consumer: Consumer, cursor: Cursor): Entry | undefined {
    return this.#backlog.find(cursor, ({ message, failures, refusedBy }) => {
      const owner = message.groupId === undefined ? undefined : this.#groupOwners.get(message.groupId);
      if (owner && owner !== consumer && !consumer.browses) return false;
      return !refusedBy?.has(consumer) && consumer.matches(message, failures);
    });
  }

  #acquire(entry: Entry, consumer: Consumer): void {
    entry.state = 'acquired';
    const { groupId, endsGroup } = entry.message;
    if (groupId === undefined) return;
    if (endsGroup) this.#freeGroup(groupId);
    else this.#groupOwners.set(groupId, consumer);
  }

  #freeGroup(group: string): void {
    this.#groupOwners.delete(group);
    for (const [{ browses }, cursor] of this.#consumers) if (!browses) cursor.fill(0);
    this.scheduleDispatch();
  }
}
