import { Deadline } from '../async/deadline';
import type { Runtime } from '../connection/runtime';
import type { SessionKeeper } from '../failover/session-keeper';
import { IllegalStateError } from '../message/errors';
import { type LinkTarget, SendQueue } from './send-queue';

/** Idle links beyond this many are closed. */
const MAX_IDLE_LINKS = 8;
/** RabbitMQ ends a session that has more than 256 links, so further ones wait for their turn. */
const MAX_LINKS = 32;

/** The links that a producer opens as its sends need them. */
export class SendQueues {
  readonly #runtime: Runtime;
  readonly #sessionKeeper: SessionKeeper;
  /** In order of use, with the most recent last. */
  readonly #byKey = new Map<string, SendQueue>();
  readonly #unopened = new Set<SendQueue>();

  constructor(runtime: Runtime, sessionKeeper: SessionKeeper) {
    this.#runtime = runtime;
    this.#sessionKeeper = sessionKeeper;
  }

  all(): SendQueue[] {
    return [...this.#byKey.values()];
  }

  hasSends(key: string): boolean {
    return (this.#byKey.get(key)?.size ?? 0) > 0;
  }

  /** One after another, so that it also meets a queue which takes over another's sends meanwhile. */
  async flush(deadline: Deadline): Promise<void> {
    for (const queue of this.#byKey.values()) {
      await queue.flush(deadline);
      if (deadline.remainingMs === 0) return;
    }
  }

  /** Removes and returns all queues. The caller must close them. */
  removeAll(): SendQueue[] {
    const all = this.all();
    this.#byKey.clear();
    this.#unopened.clear();
    return all;
  }

  /** The caller must add a send at once. */
  for(key: string, target: () => LinkTarget): SendQueue {
    const known = this.#byKey.get(key);
    if (known !== undefined && this.#byKey.size === 1) return known;
    if (known === undefined) this.#closeIdle();
    const queue = known ?? this.#create(key, target());
    this.#byKey.delete(key);
    this.#byKey.set(key, queue);
    this.#openNext();
    return queue;
  }

  #create(key: string, target: LinkTarget): SendQueue {
    const queue = new SendQueue(this.#runtime, this.#sessionKeeper, target, () => {
      if (this.#byKey.get(key) === queue) this.#byKey.delete(key);
      this.#openNext();
    });
    queue.onIdle = () => {
      if (this.#unopened.size === 0) return;
      this.#close(key, queue);
      this.#openNext();
    };
    // Its destination may have gone meanwhile, as a reply queue does, and that is an error only for a further send.
    queue.onLost = () =>
      queueMicrotask(() => queue.size === 0 && this.#byKey.get(key) === queue && this.#close(key, queue));
    this.#unopened.add(queue);
    return queue;
  }

  #openNext(): void {
    for (const queue of this.#unopened) {
      if (this.#byKey.size - this.#unopened.size >= MAX_LINKS) return;
      this.#unopened.delete(queue);
      queue.openInBackground();
    }
  }

  #closeIdle(): void {
    if (this.#unopened.size > 0) return;
    for (const [key, queue] of this.#byKey) {
      if (this.#byKey.size < MAX_IDLE_LINKS) return;
      if (queue.size === 0) this.#close(key, queue);
    }
  }

  #close(key: string, queue: SendQueue): void {
    this.#byKey.delete(key);
    this.#unopened.delete(queue);
    void queue.close(new Deadline(0), new IllegalStateError('The link was idle.'));
  }
}
