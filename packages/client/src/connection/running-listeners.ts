import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';
import { Chain, type Place } from '@rhea-jms/flow';
import type { Destination } from '../message/destination';

export const noteSend = Symbol('noteSend');

/** A message that may want a reply, and so hears of its listener's sends. */
interface Request {
  [noteSend](to: Destination, replyTo: Destination | undefined, correlationId: string | undefined): void;
}

/** One call of a listener, until its promise settles. */
export class ListenerRun {
  readonly listeners: RunningListeners;
  /** Later runs of a connection have higher numbers. */
  readonly number: number;
  /** The consumer or pool whose listener it is. */
  readonly owner: object;
  readonly session: object;
  /** How many calls of stop, pause or close this listener is waiting in. */
  waits = 0;
  /** How many of those close a session or a connection. */
  closes = 0;
  running = true;
  /**
   * Its transaction has failed or been committed by its pool, so anything that its code still does must have no effect.
   */
  abandoned = false;
  /** What the listener was given, while it runs. A batch has none. */
  request: Request | undefined = undefined;
  place: Place<ListenerRun> | undefined;
  /** The waits that this run blocks. They are checked again when it ends, or when it starts to wait itself. */
  blocked: (() => void)[] | undefined;

  constructor(listeners: RunningListeners, number: number, owner: object, session: object) {
    this.listeners = listeners;
    this.number = number;
    this.owner = owner;
    this.session = session;
  }
}

// Each AsyncLocalStorage slows every promise in the process, so all connections share one.
const currentRun = new AsyncLocalStorage<ListenerRun | undefined>();
/** How many connections have run a listener, and have not closed. */
let users = 0;

export function callAs<First, Second, Result>(
  run: ListenerRun,
  listener: (first: First, second: Second) => Result,
  first: First,
  second: Second,
): Result {
  return currentRun.run(run, listener, first, second);
}

/** The message of the listener that the calling code belongs to, on any connection. */
export function currentRequest(): Request | undefined {
  return currentRun.getStore()?.request;
}

const SCOPE_OPTIONS = { requireManualDestroy: true };
/** The async context in which this module was loaded. It belongs to no request. */
const cleanContext = new AsyncResource('rhea-jms', SCOPE_OPTIONS);
const newScope = () => new AsyncResource('rhea-jms:listener', SCOPE_OPTIONS);

/**
 * Hides from a listener the AsyncLocalStorage stores of the code that opened the connection, and of earlier listeners.
 */
export function callInCleanContext<Result>(callback: () => Result): Result {
  return cleanContext.runInAsyncScope(newScope).runInAsyncScope(callback);
}

/** Runs a callback that a listener may have triggered, so that it does not count as part of that listener. */
export function callOutsideListeners<Result>(callback: () => Result): Result {
  return currentRun.getStore() === undefined ? callback() : currentRun.run(undefined, callback);
}

/** A connection's running listeners, and the waits for them to end. */
export class RunningListeners {
  // Runs are listed by the call that they are waiting in, so that a wait can skip the lists that it does not wait for.
  readonly #working = new Chain<ListenerRun>();
  readonly #stopping = new Chain<ListenerRun>();
  readonly #closing = new Chain<ListenerRun>();
  #begun = 0;
  #isUser = false;

  /** The listener of this connection that the calling code belongs to, also after an await. */
  get caller(): ListenerRun | undefined {
    const run = currentRun.getStore();
    return run?.running && run.listeners === this ? run : undefined;
  }

  /** Whether the calling code belongs to a listener of this session that has been given up on. */
  isAbandonedBy(session: object): boolean {
    const run = currentRun.getStore();
    return run?.abandoned === true && run.session === session;
  }

  begin(owner: object, session: object): ListenerRun {
    if (!this.#isUser) users++;
    this.#isUser = true;
    const run = new ListenerRun(this, ++this.#begun, owner, session);
    this.#file(run);
    return run;
  }

  end(run: ListenerRun): void {
    run.running = false;
    run.request = undefined;
    run.place?.chain?.remove(run.place);
    unblock(run);
  }

  /** Call it when the connection has ended. The last to end gives the process its quick promises back. */
  close(): void {
    if (this.#isUser && --users === 0) currentRun.disable();
    this.#isUser = false;
  }

  count(matches: (run: ListenerRun) => boolean): number {
    return [this.#working, this.#stopping, this.#closing].flatMap((chain) => chain.toArray()).filter(matches).length;
  }

  /**
   * Resolves when the matching listeners that are running now have ended. If the caller is itself a listener, of any
   * connection, it does not wait for listeners that are inside a stop, pause or close. They would deadlock.
   */
  ended(matches: (run: ListenerRun) => boolean): Promise<void> {
    return this.#wait(matches, 0);
  }

  /**
   * Like `ended`, but also waits for listeners that are inside a stop or pause, since the caller will close their
   * sessions.
   */
  endedForClose(matches: (run: ListenerRun) => boolean): Promise<void> {
    return this.#wait(matches, 1);
  }

  #wait(matches: (run: ListenerRun) => boolean, closes: 0 | 1): Promise<void> {
    const caller = currentRun.getStore();
    const newest = this.#begun;
    const awaited = (run: ListenerRun) => run.number <= newest && matches(run);
    const count = (sign: 1 | -1) => {
      if (caller === undefined) return;
      caller.waits += sign;
      caller.closes += sign * closes;
      if (caller.running) caller.listeners.#file(caller);
    };
    count(1);
    // Listeners often end oldest first or newest first. A wait that watched the same end of the chain each time would
    // be woken by every listener in one of those orders, so it watches the two ends in turn.
    let watchesNewest = false;
    const blockerIn = (chain: Chain<ListenerRun>) => (watchesNewest ? chain.findLast(awaited) : chain.find(awaited));
    return new Promise((resolve) => {
      const check = () => {
        watchesNewest = !watchesNewest;
        const run =
          blockerIn(this.#working) ??
          (caller?.running && !closes ? undefined : blockerIn(this.#stopping)) ??
          (caller?.running ? undefined : blockerIn(this.#closing));
        if (run !== undefined) {
          run.blocked ??= [];
          return void run.blocked.push(check);
        }
        // Lower the count a microtask later, so that the other waiting listeners first see that this one is waiting
        // too.
        queueMicrotask(() => count(-1));
        resolve();
      };
      if (caller) unblock(caller);
      check();
    });
  }

  #file(run: ListenerRun): void {
    run.place?.chain?.remove(run.place);
    const chain = run.closes > 0 ? this.#closing : run.waits > 0 ? this.#stopping : this.#working;
    run.place = chain.add(run);
  }
}

function unblock(run: ListenerRun): void {
  const { blocked } = run;
  run.blocked = undefined;
  if (blocked) for (const check of blocked) check();
}
