import { createHash, randomUUID } from 'node:crypto';
import { abortable } from '../async/abort';
import { withDeadline } from '../async/deadline';
import { deferred } from '../async/deferred';
import { callOutsideListeners } from '../connection/running-listeners';
import { closedError, type Runtime } from '../connection/runtime';
import type { Topic } from '../message/destination';
import { type JmsError, SecurityError } from '../message/errors';
import { topic } from '../options/destinations';
import type { Message } from '../receive/message';
import { compose, DEFAULT_PRIORITY, resultFor } from '../send/compose';
import { ProducerCore } from '../send/producer-core';
import { Reader } from '../session/reader';
import { SessionCore } from '../session/session-core';

const SHORTEST_BEAT_MS = 250;
/** A replica is gone when it has been silent for this many beats of one that can hear itself. */
const SILENT_BEATS = 5;
/** The others answer a newcomer at once, so it knows them all by its second beat. */
const BEATS_TO_JOIN = 2;

/** As JSON. Different releases run side by side, so members may only be added. */
interface Announcement<State> {
  readonly id: string;
  readonly sequence: number;
  readonly state: State;
  readonly leaving?: boolean;
}

export interface Peer<State> {
  readonly id: string;
  readonly state: State;
  /** By `performance.now()`. */
  readonly heardAt: number;
  silentBeats: number;
}

/** What a roster is kept for. No method may throw. */
export interface RosterMember<State> {
  /** What to tell the others now. */
  state(): State;
  /** Whether what another has said can be used. */
  accepts(state: Partial<Record<keyof State, unknown>>): boolean;
  /** Something has been heard. `echo` is this replica's own state, which the others now have too. */
  heard(echo: State | undefined): void;
  beat?(): void;
  gone?(peer: Peer<State>): void;
  /** The others may take this replica for gone. */
  lapsed?(): void;
  /** The broker has closed the roster for good. */
  failed(error: JmsError): void;
}

/**
 * How replicas know each other: each announces its state on a topic of their own, at every beat and when it changes.
 * Silence is counted in the replica's own announcements that come back, so a broker that stalls makes nobody seem gone.
 */
export class Roster<State> {
  readonly id = randomUUID();
  readonly peers = new Map<string, Peer<State>>();
  readonly #runtime: Runtime;
  readonly #member: RosterMember<State>;
  readonly #topic: Topic;
  readonly #joined = deferred();
  #session: SessionCore | undefined;
  #producer: ProducerCore | undefined;
  #timer: NodeJS.Timeout | undefined;
  #closed = false;
  #sequence = 0;
  /** How many beats the latest announcement has been on its way. Absent once it has come back. */
  #awaitedBeats: number | undefined;
  #changed = false;
  #beatPassed = true;
  #beatsHeard = 0;

  /** Replicas that give the same `subject` find each other. */
  constructor(runtime: Runtime, subject: readonly string[], member: RosterMember<State>) {
    const digest = createHash('sha256').update(JSON.stringify(subject)).digest('hex');
    this.#runtime = runtime;
    this.#member = member;
    this.#topic = topic(`rhea-jms.replicas.${digest.slice(0, 32)}`);
  }

  /** Whether it has listened for long enough to know the others. */
  get complete(): boolean {
    return this.#beatsHeard >= BEATS_TO_JOIN;
  }

  /** Everyone hears everyone, so many replicas beat slowly. That keeps them to about 1000 deliveries a second. */
  get beatMs(): number {
    return Math.max(SHORTEST_BEAT_MS, (this.peers.size + 1) ** 2);
  }

  /** Resolves when it is complete, or at once during a memory alarm, which only consumers can end. */
  open(signal: AbortSignal | undefined): Promise<void> {
    // It outlives a listener that happens to make the pool.
    const joining = callOutsideListeners(() => this.#join());
    joining.catch((error: JmsError) => this.#closed || setImmediate(() => this.#fail(error)));
    return abortable(this.#runtime.failover.dialect.unlessBlocked(joining), signal);
  }

  /** Tells the others of a new state. One announcement is on its way at a time. */
  announce(): void {
    this.#changed = this.#awaitedBeats !== undefined;
    if (!this.#changed && !this.#closed) this.#send(false);
  }

  /** Says goodbye if it can. The others do without that after a few beats. */
  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    clearTimeout(this.#timer);
    this.#joined.resolve();
    if (this.#session === undefined) return;
    this.#send(true);
    // A goodbye is not worth waiting for, as the close of a session would.
    const session = this.#session;
    this.#producer?.end(undefined);
    void callOutsideListeners(() => session.close());
  }

  async #join(): Promise<void> {
    const runtime = this.#runtime;
    if (this.#closed) throw closedError('pool', undefined);
    const session = new SessionCore(runtime, 'auto');
    // A connection that closes its sessions is still running listeners, which the others must know of.
    runtime.closables.delete(session);
    this.#session = session;
    const events = { received: this.#received, lost: () => this.#lapse(), failed: this.#fail };
    try {
      await new Reader(session, { destination: this.#topic }, events).open(undefined);
      const producer = new ProducerCore(session, this.#topic, {});
      await session.adopt(producer, () => producer.open(undefined));
      this.#producer = producer;
      this.#beat(performance.now());
      const silence = () => `No announcement came back from the topic ${JSON.stringify(this.#topic.name)}`;
      await withDeadline(this.#joined.promise, runtime.settings.connectTimeoutMs, silence);
    } catch (cause) {
      if (!(cause instanceof SecurityError)) throw cause;
      throw new SecurityError(
        `Replicas find each other on the topic ${JSON.stringify(this.#topic.name)}. Let this user subscribe and send to the topics that begin "rhea-jms.replicas.", which on RabbitMQ takes read and write for amq.topic. ${cause.message}`,
        { cause },
      );
    }
  }

  #beat(dueAt: number): void {
    if (this.#closed) return;
    const { beatMs } = this;
    const now = performance.now();
    if (now - dueAt > (SILENT_BEATS - 1) * beatMs) this.#lapse();
    this.#timer = setTimeout(() => this.#beat(now + beatMs), beatMs).unref();
    this.#beatPassed = true;
    this.#member.beat?.();
    // One can be lost, as while the subscription is being made again.
    if (this.#awaitedBeats !== undefined && ++this.#awaitedBeats > 2) this.#awaitedBeats = undefined;
    this.announce();
  }

  /** Past observers and the application's defaults, since it is none of the application's messages. */
  #send(leaving: boolean): void {
    const runtime = this.#runtime;
    const producer = this.#producer;
    if (producer === undefined || runtime.failover.epoch === undefined) return;
    const body: Announcement<State> = { id: this.id, sequence: ++this.#sequence, state: this.#member.state(), leaving };
    const calledAt = Date.now();
    const result = resultFor(this.#topic, producer.nextMessageId(), {}, {}, calledAt);
    const route = runtime.failover.dialect.routeTo(this.#topic);
    this.#awaitedBeats = 0;
    const send = async () => {
      const bytes = compose(runtime, route, body, { persistent: false }, {}, result);
      await producer.dispatch({ bytes, result, route, delayMs: 0, calledAt, priority: DEFAULT_PRIORITY });
    };
    // The next beat makes up for one that fails, as some do when a subscriber's queue is just going.
    send().catch((error) => error instanceof SecurityError && this.#joined.reject(error));
  }

  readonly #received = ({ body }: Message): void => {
    const { id, sequence, state, leaving }: Announcement<State> = Object(body);
    if (this.#closed || typeof id !== 'string' || !this.#member.accepts(Object(state))) return;
    if (id === this.id) return void (sequence === this.#sequence && this.#echoed(state));
    const isNew = !this.peers.has(id);
    const peer = { id, state, heardAt: performance.now(), silentBeats: 0 };
    if (leaving) this.#remove(peer);
    else this.peers.set(id, peer);
    this.#member.heard(undefined);
    if (isNew) this.announce();
  };

  #echoed(state: State): void {
    if (this.#beatPassed) {
      this.#beatPassed = false;
      this.#beatsHeard++;
      for (const peer of this.peers.values()) if (++peer.silentBeats > SILENT_BEATS) this.#remove(peer);
    }
    this.#member.heard(state);
    this.#awaitedBeats = undefined;
    if (this.#changed) this.announce();
    if (this.complete) this.#joined.resolve();
  }

  #remove(peer: Peer<State>): void {
    this.peers.delete(peer.id);
    this.#member.gone?.(peer);
  }

  #lapse(): void {
    this.#beatsHeard = 0;
    this.#awaitedBeats = undefined;
    this.#sequence++;
    this.#member.lapsed?.();
  }

  readonly #fail = (error: JmsError): void => {
    if (!this.#closed) this.#member.failed(error);
  };
}
