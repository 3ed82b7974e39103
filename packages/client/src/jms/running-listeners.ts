import { AsyncLocalStorage } from 'node:async_hooks';
import { Chain, type Place } from '@rhea-jms/flow';

/** One call of a listener, until its promise settles. */
export class ListenerRun {
  /** The consumer or pool whose listener it is. */
  readonly owner: object;
  readonly session: object;
  /** How many calls of stop, pause or close it is inside. */
  waits = 0;
  /** How many of those close a session or a connection. */
  closes = 0;
  running = true;
  place: Place<ListenerRun> | undefined;
  /** The waits that are held up by this run, to be looked at again when it ends or begins to wait itself. */
  blocked: (() => void)[] | undefined;

  constructor(owner: object, session: object) {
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

/** For callbacks that a listener may have caused, but that are no part of it. */
export function callOutsideListeners<Result>(callback: () => Result): Result {
  return currentRun.getStore() === undefined ? callback() : currentRun.run(undefined, callback);
}

/** A connection's running listeners, and the waits for them to end. */
export class RunningListeners {
  readonly #runs = new Chain<ListenerRun>();

  /** The listener of this connection that the calling code belongs to, also after an await. */
  get caller(): ListenerRun | undefined {
    const run = currentRun.getStore();
    return run?.place?.chain === this.#runs ? run : undefined;
  }

  begin(owner: object, session: object): ListenerRun {
    const run = new ListenerRun(owner, session);
    run.place = this.#runs.add(run);
    return run;
  }

  end(run: ListenerRun): void {
    run.running = false;
    this.#runs.remove(run.place);
    unblock(run);
  }

  count(matches: (run: ListenerRun) => boolean): number {
    return this.#runs.toArray().filter(matches).length;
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
    const awaited = this.#runs.toArray().filter(matches);
    const excused = (run: ListenerRun) => caller?.running && (closes ? run.closes : run.waits) > 0;
    const count = (sign: 1 | -1) => {
      if (caller === undefined) return;
      caller.waits += sign;
      caller.closes += sign * closes;
    };
    count(1);
    return new Promise((resolve) => {
      let at = awaited.length - 1;
      // Going on from the run that last held it up keeps many waits for many runs cheap.
      const check = () => {
        for (let left = awaited.length; left > 0; left--, at = (at || awaited.length) - 1) {
          const run = awaited[at] as ListenerRun;
          if (!run.running || excused(run)) continue;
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
}

function unblock(run: ListenerRun): void {
  const { blocked } = run;
  run.blocked = undefined;
  if (blocked) for (const check of blocked) check();
}
