import type { Runtime } from '../connection/runtime';
import type { JmsError } from '../message/errors';
import type { RateLimit } from '../receive/rate-limit';
import type { RateLimitOptions } from './pool-options';
import { type Peer, Roster, type RosterMember } from './roster';

/** Only a quota shows whether there is work, so a replica that had none asks for one again after this many beats. */
const IDLE_BEATS = 12;

/** What a replica tells the others. */
interface Usage {
  /** The part of the limit that they must leave to it: its quota, or its starts in the latest window if those are more. */
  readonly claim: number;
  /** How many starts it could use in a window. -1 while it is stopped or paused. */
  readonly demand: number;
  /** For how many beats it has had no quota. */
  readonly waited: number;
  /** The claims of replicas that have gone within the latest window, of which a newcomer cannot know. */
  readonly departed: number;
}

type Bidder = Pick<Usage, 'demand' | 'waited'> & { readonly id: string };

/** Nobody gets more than it can use while another could use more. What is left then is spread evenly. */
export function sharesOf(max: number, bidders: readonly Bidder[]): Map<string, number> {
  const inTurn = bidders
    .filter(({ demand }) => demand >= 0)
    .sort((a, b) => a.demand - b.demand || b.waited - a.waited || (a.id < b.id ? -1 : 1));
  const shares = new Map<string, number>();
  let left = max;
  for (const capped of [true, false]) {
    for (const [index, { id, demand }] of inTurn.entries()) {
      const share = Math.min(capped ? demand : left, Math.ceil(left / (inTurn.length - index)));
      shares.set(id, (shares.get(id) ?? 0) + share);
      left -= share;
    }
  }
  return shares;
}

export interface LimitedPool {
  /** Whether it would take messages if it had a quota. */
  readonly active: boolean;
  wake(): void;
  fail(error: JmsError): void;
}

/**
 * Divides a rate limit among the replicas of a pool, with no leader. A replica lowers its quota at once. It raises it
 * only to what nobody else claims, and only when its own claim has come back, so that of two claims the first wins.
 */
export class SharedRate implements RosterMember<Usage> {
  readonly roster: Roster<Usage>;
  readonly #limit: RateLimit;
  readonly #options: RateLimitOptions;
  readonly #pool: LimitedPool;
  readonly #departed = new Map<string, { readonly claim: number; readonly until: number }>();
  #claim = 0;
  #demand: number;
  #waited = 0;
  #idleBeats = 0;
  /** Since the last beat. */
  #peak = 0;
  #lowestQuota = 0;
  #exhausted = false;

  constructor(runtime: Runtime, name: string, limit: RateLimit, options: RateLimitOptions, pool: LimitedPool) {
    this.roster = new Roster(runtime, ['rate', name], this);
    this.#limit = limit;
    this.#options = options;
    this.#pool = pool;
    this.#demand = options.max;
    limit.quota = 0;
  }

  state(): Usage {
    const now = performance.now();
    for (const [id, { until }] of this.#departed)
      if (until <= now || this.roster.peers.has(id)) this.#departed.delete(id);
    const departed = [...this.#departed.values()].reduce((sum, { claim }) => sum + claim, 0);
    return { claim: this.#claim, demand: this.#pool.active ? this.#demand : -1, waited: this.#waited, departed };
  }

  accepts({ claim, demand, waited, departed }: Partial<Record<keyof Usage, unknown>>): boolean {
    return [claim, demand, waited, departed].every(Number.isSafeInteger) && (claim as number) >= 0;
  }

  /** Follows each start. */
  started(): void {
    const { used, quota } = this.#limit;
    this.#peak = Math.max(this.#peak, used);
    this.#exhausted ||= used >= quota;
  }

  beat(): void {
    const { used, quota } = this.#limit;
    const { max } = this.#options;
    const peak = Math.max(this.#peak, used);
    if (peak > 0 || this.#lowestQuota > 0) {
      this.#demand = this.#exhausted || (used > 0 && used >= quota) ? max : Math.min(max, peak && peak + 1);
      this.#waited = this.#idleBeats = 0;
    } else {
      this.#waited++;
      if (++this.#idleBeats > IDLE_BEATS) this.#demand ||= 1;
    }
    this.#peak = 0;
    this.#lowestQuota = quota;
    this.#exhausted = false;
    this.heard(undefined);
  }

  /** Also for when a start has left the window. */
  heard(echo: Usage | undefined): void {
    const { roster } = this;
    const limit = this.#limit;
    const { max } = this.#options;
    const own = { id: roster.id, ...this.state() };
    const others = [...roster.peers.values()].map(({ id, state }) => ({ ...state, id }));
    const share = roster.complete ? (sharesOf(max, [own, ...others]).get(own.id) ?? 0) : 0;
    const departed = Math.max(own.departed, ...others.map((other) => other.departed));
    const free = others.reduce((left, { claim }) => left - claim, max - departed);
    const before = limit.quota;
    limit.quota = Math.min(share, Math.max(before, Math.min(echo?.claim ?? 0, free)));
    this.#lowestQuota = Math.min(this.#lowestQuota, limit.quota);
    this.#claim = Math.max(limit.used, limit.quota, Math.min(share, free));
    if (this.#claim !== own.claim) roster.announce();
    if (limit.quota !== before) this.#pool.wake();
  }

  /** It may have begun listeners until its next beat was due. */
  gone({ id, state: { claim }, heardAt }: Peer<Usage>): void {
    this.#departed.set(id, { claim, until: heardAt + this.roster.beatMs + this.#options.perMs });
  }

  /** Leaves only the starts that it has made for the others to count. */
  close(): void {
    this.#claim = this.#limit.used;
    this.roster.close();
  }

  lapsed(): void {
    this.heard(undefined);
  }

  failed(error: JmsError): void {
    this.#pool.fail(error);
  }
}
