import { Heap } from './heap';
import type { Incoming } from './ledger';

/** With each new failure in a row, a message keeps its place for this much more of its delay, and at most 1 ms more. */
const PLACE_KEPT_SHARE = 0.01;
const MAX_PLACE_KEPT_MS = 1000;
/** While nothing succeeds, this many first back-offs overlap, and half as many with each further attempt. */
const OVERLAP = 64;

interface BackOff {
  readonly incoming: Incoming;
  /** Its attempt, since the overdue message with the fewest goes first. */
  readonly position: number;
  readonly delayMs: number;
  readonly successesBefore: number;
  readonly resume: () => void;
  readonly timers: NodeJS.Timeout[];
}

/**
 * The waits of failed messages. A poison message and an outage look alike, and only a success tells them apart. So a
 * waiting message makes room for others, and while none of those succeeds either, the attempts slow down and are spread.
 */
export class BackOffs {
  readonly #setAside: (incoming: Incoming) => void;
  readonly #waiting = new Map<Incoming, BackOff>();
  readonly #overdue = new Heap<BackOff>((backOff) => this.#waiting.get(backOff.incoming) === backOff);
  #gap: NodeJS.Timeout | undefined;
  #successes = 0;
  /** Messages that have failed their first attempt since the last success. */
  #newFailures = 0;

  constructor(setAside: (incoming: Incoming) => void) {
    this.#setAside = setAside;
  }

  has(incoming: Incoming): boolean {
    return this.#waiting.size > 0 && this.#waiting.has(incoming);
  }

  /** Calls `resume` after `delayMs` or later. With `makesRoom`, the message soon gives up its lane and its credit. */
  add(incoming: Incoming, delayMs: number, makesRoom: boolean, resume: () => void): void {
    const { attempt } = incoming;
    const timers: NodeJS.Timeout[] = [];
    const backOff = { incoming, position: attempt, delayMs, successesBefore: this.#successes, resume, timers };
    this.#waiting.set(incoming, backOff);
    const stepMs = Math.min(1, delayMs * PLACE_KEPT_SHARE);
    const keptMs = attempt === 1 ? Math.min(++this.#newFailures * stepMs, MAX_PLACE_KEPT_MS) : 0;
    if (makesRoom) timers.push(setTimeout(this.#setAside, keptMs, incoming));
    timers.push(setTimeout(() => this.#due(backOff), delayMs));
  }

  succeeded(): void {
    this.#successes++;
    this.#newFailures = 0;
    if (this.#gap === undefined) return;
    this.#endGap();
    for (let backOff = this.#overdue.first(); backOff; backOff = this.#overdue.first()) this.#resume(backOff);
  }

  /** The waiting messages since whose failure nothing has succeeded, if there are several, as in an outage. */
  outageVictims(): Set<Incoming> {
    const victims = [...this.#waiting.values()].filter(({ successesBefore }) => successesBefore === this.#successes);
    return new Set(victims.length > 1 ? victims.map(({ incoming }) => incoming) : []);
  }

  /** Ends the wait of this message, without resuming. Says whether it had one. */
  cancel(incoming: Incoming): boolean {
    for (const timer of this.#waiting.get(incoming)?.timers ?? []) clearTimeout(timer);
    return this.#waiting.delete(incoming);
  }

  /** Ends every wait, without resuming, and gives the messages. */
  cancelAll(): Incoming[] {
    const all = [...this.#waiting.keys()];
    for (const incoming of all) this.cancel(incoming);
    this.#endGap();
    this.#overdue.first();
    return all;
  }

  #due(backOff: BackOff): void {
    if (this.#successes > backOff.successesBefore) return this.#resume(backOff);
    this.#overdue.add(backOff);
    if (this.#gap === undefined) this.#resumeNext();
  }

  readonly #resumeNext = (): void => {
    const next = this.#overdue.first();
    this.#gap = next && setTimeout(this.#resumeNext, next.delayMs * Math.min(1, 2 ** (next.position - 1) / OVERLAP));
    if (next) this.#resume(next);
  };

  #resume({ incoming, resume }: BackOff): void {
    this.cancel(incoming);
    resume();
  }

  #endGap(): void {
    clearTimeout(this.#gap);
    this.#gap = undefined;
  }
}
