import { Deadline } from '../../async/deadline';
import type { SessionKeeper } from '../../failover/session-keeper';
import { IllegalStateError } from '../../message/errors';
import type { Runtime } from '../runtime';
import { type LinkTarget, Outbox } from './outbox';

/** Idle links beyond this many are closed. */
const MAX_IDLE_LINKS = 8;
/** RabbitMQ ends a session that has more than 256 links, so further ones wait for their turn. */
const MAX_LINKS = 32;

/** The links that a producer opens as its sends need them. */
export class Outboxes {
  readonly #runtime: Runtime;
  readonly #sessionKeeper: SessionKeeper;
  /** The one that was used last is at the end. */
  readonly #byKey = new Map<string, Outbox>();
  readonly #unopened = new Set<Outbox>();

  constructor(runtime: Runtime, sessionKeeper: SessionKeeper) {
    this.#runtime = runtime;
    this.#sessionKeeper = sessionKeeper;
  }

  all(): Outbox[] {
    return [...this.#byKey.values()];
  }

  /** Takes them all out, for the caller to end. */
  removeAll(): Outbox[] {
    const all = this.all();
    this.#byKey.clear();
    this.#unopened.clear();
    return all;
  }

  /** The caller must add a send at once. */
  for(key: string, target: () => LinkTarget): Outbox {
    const known = this.#byKey.get(key);
    if (known !== undefined && this.#byKey.size === 1) return known;
    if (known === undefined) this.#closeIdle();
    const outbox = known ?? this.#create(key, target());
    this.#byKey.delete(key);
    this.#byKey.set(key, outbox);
    this.#openNext();
    return outbox;
  }

  #create(key: string, target: LinkTarget): Outbox {
    const outbox = new Outbox(this.#runtime, this.#sessionKeeper, target, () => {
      if (this.#byKey.get(key) === outbox) this.#byKey.delete(key);
      this.#openNext();
    });
    outbox.onIdle = () => {
      if (this.#unopened.size === 0) return;
      this.#close(key, outbox);
      this.#openNext();
    };
    this.#unopened.add(outbox);
    return outbox;
  }

  #openNext(): void {
    for (const outbox of this.#unopened) {
      if (this.#byKey.size - this.#unopened.size >= MAX_LINKS) return;
      this.#unopened.delete(outbox);
      outbox.openInBackground();
    }
  }

  #closeIdle(): void {
    if (this.#unopened.size > 0) return;
    for (const [key, outbox] of this.#byKey) {
      if (this.#byKey.size < MAX_IDLE_LINKS) return;
      if (outbox.size === 0) this.#close(key, outbox);
    }
  }

  #close(key: string, outbox: Outbox): void {
    this.#byKey.delete(key);
    this.#unopened.delete(outbox);
    void outbox.close(new Deadline(0), new IllegalStateError('The link was idle.'));
  }
}
