import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';
import { Chain, type Place } from '@rhea-jms/flow';

/** One call of a listener, until its promise settles. */
export class ListenerRun {
  readonly listeners: RunningListeners;
  /** Later runs of a connection have higher numbers. */
  readonly number: number;
  /** The consumer or pool whose listener it is. */
  readonly owner: object;
  readonly session: object;
  /** How many calls of stop, pause or close it is inside. */
  waits = 0;
  /** How many of those close a session or a connection. */
  closes = 0;
  running = true;
  /** Its transaction is over, by its failure or its pool's commit, so whatever its code still does must not count. */
  abandoned = false;
  place: Place<ListenerRun> | undefined;
  /** The waits that are held up by this run, to be looked at again when it ends or begins to wait itself. */
  blocked: (() => void)[] | undefined;

  constructor(listeners: RunningListeners, number: number, owner: object, session: object) {
    this.listeners = listeners;
    this.number = number;
    this.owner = owner;
    this.session = session;
  }
}

// Each store slows every promise in the process, so there is one, however many connections there are.
const currentRun = new AsyncLocalStorage<ListenerRun | undefined>();

export function callAs<First, Second, Result>(
  run: ListenerRun,
  listener: (first: First, second: Second) => Result,
  first: First,
  second: Second,
): Result {
  return currentRun.run(run, listener, first, second);
}

const SCOPE_OPTIONS = { requireManualDestroy: true };
/** The context in which the program loaded this module, which is that of no request. */
const cleanContext = new AsyncResource('rhea-jms', SCOPE_OPTIONS);
const newScope = () => new AsyncResource('rhea-jms:listener', SCOPE_OPTIONS);

/** Keeps from a listener the stores of whoever opened the connection, and those that an earlier listener has entered. */
export function callInCleanContext<Result>(callback: () => Result): Result {
  return cleanContext.runInAsyncScope(newScope).runInAsyncScope(callback);
}

/** For callbacks that a listener may have caused, but that are no part of it. */
export function callOutsideListeners<Result>(callback: () => Result): Result {
  return currentRun.getStore() === undefined ? callback() : currentRun.run(undefined, callback);
}

/** A connection's running listeners, and the waits for them to end. */
export class RunningListeners {
  // The runs are kept apart by the call that they are inside, so that a wait need not look at those that it excuses.
  readonly #working = new Chain<ListenerRun>();
  readonly #stopping = new Chain<ListenerRun>();
  readonly #closing = new Chain<ListenerRun>();
  #begun = 0;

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
    const run = new ListenerRun(this, ++this.#begun, owner, session);
    this.#file(run);
    return run;
  }

  end(run: ListenerRun): void {
    run.running = false;
    run.place?.chain?.remove(run.place);
    unblock(run);
  }

  count(matches: (run: ListenerRun) => boolean): number {
    return [this.#working, this.#stopping, this.#closing].flatMap((chain) => chain.toArray()).filter(matches).length;
  }

  /**
   * Resolves when the matching listeners that run now have ended. A caller that is a listener itself, of any connection,
   * does not wait for listeners inside such a call, or two would wait for each other.
   */
  ended(matches: (run: ListenerRun) => boolean): Promise<void> {
    return this.#wait(matches, 0);
  }

  /** As `ended`, for a caller that will take the listeners' sessions away, and so outwaits those that only stop. */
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
        // Not at once: the others must first see that this listener is waiting too.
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
