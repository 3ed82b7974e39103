import { Message } from '../jms/message';
import type { Feed } from '../jms/receiving/feed';
import type { Incoming } from '../jms/receiving/incoming';
import { callListener } from '../jms/receiving/listener-call';
import type { ListenerRun } from '../jms/running-listeners';
import type { JmsError } from '../message/errors';
import { inTransaction, type LaneSession, type LaneSessions } from './lane-sessions';
import { groupOf, type Places } from './places';
import type { ListenerPoolOptions } from './pool-options';

export interface LanesOwner {
  beginning(incoming: Incoming): void;
  succeeded(incoming: Incoming): void;
  /** Says whether the failure is to count against the message. */
  failed(incoming: Incoming, message: Message, error: unknown): boolean;
  /** The failed message is backing off, rejected, or back in the buffer. */
  failureHandled(incoming: Incoming): void;
  /** A lane has come free, or a message's turn has come. */
  changed(): void;
}

/** A message that has a lane. */
interface Job {
  readonly incoming: Incoming;
  readonly group: string | undefined;
  readonly place: number;
  /** Whether its place is kept for its next coming. */
  reserved: boolean;
}

interface Call {
  readonly job: Job;
  readonly message: Message;
  readonly session: LaneSession;
  readonly run: ListenerRun;
}

/** Runs a pool's listeners. A lane is taken by a message that runs, waits for its group, or backs off. */
export class Lanes {
  maxSession = 0;
  /** Listeners begun so far. */
  begun = 0;
  readonly #feed: Feed;
  readonly #places: Places;
  readonly #sessions: LaneSessions;
  readonly #listener: ListenerPoolOptions['onMessage'];
  readonly #owner: LanesOwner;
  readonly #calls = new Set<Call>();
  /** Those with a message that runs or backs off. */
  readonly #busyGroups = new Set<string | undefined>();
  #waiting: Job[] = [];
  #occupied = 0;
  #freed = 0;

  constructor(
    feed: Feed,
    places: Places,
    sessions: LaneSessions,
    listener: ListenerPoolOptions['onMessage'],
    owner: LanesOwner,
  ) {
    this.#feed = feed;
    this.#places = places;
    this.#sessions = sessions;
    this.#listener = listener;
    this.#owner = owner;
  }

  get running(): number {
    return this.#calls.size;
  }

  get waiting(): number {
    return this.#waiting.length;
  }

  /** Begins one listener, or moves one message toward that. Says `false` if there is nothing to do. */
  step(overtaking: boolean): boolean {
    const feed = this.#feed;
    if (feed.driver.held || this.#calls.size >= this.maxSession) return false;
    const due = this.#waiting.findIndex(this.#hasTurn);
    if (due >= 0) {
      this.#begin(this.#waiting.splice(due, 1)[0] as Job);
      return true;
    }
    const incoming = this.#occupied < this.maxSession && !this.#places.recalling ? feed.take() : undefined;
    if (incoming === undefined) return false;
    const group = groupOf(incoming);
    const place = this.#places.claim(incoming, group, overtaking);
    if (typeof place !== 'number') {
      feed.settler.requeue([incoming], false);
      this.#freed++;
      return this.#places.bringForward(place);
    }
    this.#occupied++;
    const job = { incoming, group, place, reserved: false };
    if (this.#hasTurn(job)) this.#begin(job);
    else this.#waiting.push(job);
    return true;
  }

  /** How many lanes have come free since the last call, so that one flow can refill them all. */
  takeFreed(): number {
    const freed = this.#freed;
    this.#freed = 0;
    return freed;
  }

  /** Messages that wait for their group are unseen, and return to the buffer. Call it while the feed is frozen. */
  unwind(which: (job: Job) => boolean = () => true): void {
    const jobs = this.#waiting.filter(which);
    if (jobs.length === 0) return;
    this.#waiting = this.#waiting.filter((job) => !which(job));
    for (const job of jobs) this.#reserve(job);
    this.#feed.settler.requeue(
      jobs.map(({ incoming }) => incoming),
      false,
    );
    this.#free(jobs.length);
  }

  /** After the loss of a link: what the broker has taken back needs its place again, and no lane to wait in. */
  dropStale(): void {
    for (const { job } of this.#calls) if (this.#isStale(job)) this.#reserve(job);
    this.unwind(this.#isStale);
  }

  /** Gives up on the running listeners: their messages come again, and nothing that they do from here on counts. */
  abandon(reason: JmsError): void {
    const calls = [...this.#calls];
    this.#calls.clear();
    for (const { job, session, run } of calls) {
      session.transacted?.withdraw(job.incoming);
      session.transacted?.transaction.abort(reason);
      this.#feed.runtime.listeners.end(run);
    }
    this.#feed.settler.giveBack(
      calls.map(({ job }) => job.incoming),
      'failed',
    );
    if (calls.length > 0) queueMicrotask(() => this.#sessions.abortListeners(reason));
  }

  readonly #hasTurn = ({ group }: Job): boolean => !this.#busyGroups.has(group);

  readonly #isStale = ({ incoming }: Job): boolean => this.#feed.settler.isStale(incoming);

  #begin(job: Job): void {
    const feed = this.#feed;
    const { incoming, group } = job;
    if (group !== undefined) this.#busyGroups.add(group);
    if (this.#isStale(job)) return this.#leave(job);
    const session = this.#sessions.take();
    const run = feed.runtime.listeners.begin(feed, session.core);
    const call: Call = { job, message: new Message(incoming, session.core), session, run };
    const listen = () => callListener(feed, run, (message) => this.#listener(message, session.context), call.message);
    this.#calls.add(call);
    this.begun++;
    this.#owner.beginning(incoming);
    try {
      const result = session.transacted ? inTransaction(session.transacted, incoming, listen) : listen();
      if (typeof (result as PromiseLike<unknown> | undefined)?.then === 'function') {
        Promise.resolve(result).then(
          () => this.#succeeded(call),
          (error: unknown) => this.#failed(call, error),
        );
        return;
      }
    } catch (error) {
      return this.#failed(call, error);
    }
    this.#succeeded(call);
  }

  #succeeded(call: Call): void {
    if (!this.#calls.delete(call)) return;
    const { job } = call;
    this.#feed.settler.accept(job.incoming);
    this.#leave(job);
    this.#owner.succeeded(job.incoming);
    this.#end(call);
  }

  #failed(call: Call, error: unknown): void {
    if (!this.#calls.delete(call)) return;
    const { job } = call;
    const { incoming } = job;
    if (this.#owner.failed(incoming, call.message, error)) {
      this.#feed.settler.redeliver(
        incoming,
        'The listener failed',
        () => this.#leave(job),
        () => this.#giveBack(job, true),
      );
    } else {
      this.#giveBack(job, false);
      this.#leave(job);
    }
    this.#owner.failureHandled(incoming);
    this.#end(call);
  }

  #end({ session, run }: Call): void {
    this.#sessions.giveBack(session);
    this.#feed.runtime.listeners.end(run);
  }

  /** Its group's later messages go with it. With no failure counted, they all go only as far as the buffer. */
  #giveBack(job: Job, counted: boolean): void {
    const feed = this.#feed;
    const { incoming, group } = job;
    // Behind a stale message there may wait only what has come since, its own next copy first.
    const followed = group !== undefined && !this.#isStale(job);
    // A hold gives back the whole buffer by itself, once credit is gone.
    const returnsFollowers = followed && counted && !feed.driver.machine.inactive;
    const thaw = followed ? feed.freeze() : undefined;
    if (followed) this.unwind((other) => other.group === group);
    this.#reserve(job);
    if (counted) feed.settler.giveBack([incoming], 'failed');
    else if (incoming.verdict === undefined) feed.settler.requeue([incoming], false);
    if (returnsFollowers && incoming.verdict !== 'requeued') feed.returnUnseen((other) => groupOf(other) === group);
    thaw?.();
  }

  #reserve(job: Job): void {
    if (!job.reserved) this.#places.reserve(job.incoming, job.group, job.place);
    job.reserved = true;
  }

  #leave(job: Job): void {
    if (this.#isStale(job)) this.#reserve(job);
    this.#busyGroups.delete(job.group);
    this.#free(1);
  }

  #free(count: number): void {
    this.#occupied -= count;
    this.#freed += count;
    this.#owner.changed();
  }
}
