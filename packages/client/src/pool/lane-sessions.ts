import type { Runtime } from '../connection/runtime';
import type { SessionKeeper } from '../failover/session-keeper';
import { Session } from '../session/session';
import { SessionCore } from '../session/session-core';

export interface LaneSession {
  readonly core: SessionCore;
  readonly session: Session;
}

/**
 * The sessions that listeners get. With transactions there is one a lane, begun when it is first used. Otherwise there
 * is one for all, on the consumer's AMQP session, so that a broker's limit on sessions cannot fail a send.
 */
export class LaneSessions {
  readonly #runtime: Runtime;
  readonly #transacted: boolean;
  readonly #consumerSession: SessionKeeper;
  readonly #all = new Set<LaneSession>();
  readonly #idle: LaneSession[] = [];

  constructor(runtime: Runtime, transacted: boolean, consumerSession: SessionKeeper) {
    this.#consumerSession = consumerSession;
    this.#runtime = runtime;
    this.#transacted = transacted;
  }

  /** Shows at once whether the broker has transactions. */
  async open(signal: AbortSignal | undefined): Promise<void> {
    if (!this.#transacted) return;
    const lane = this.take();
    await lane.core.open(signal);
    this.giveBack(lane);
  }

  take(): LaneSession {
    for (let lane = this.#idle.at(-1); lane !== undefined; lane = this.#idle.at(-1)) {
      if (this.#transacted || lane.core.closed) this.#idle.pop();
      if (!lane.core.closed) return lane;
      this.#all.delete(lane);
    }
    const core = this.#transacted
      ? new SessionCore(this.#runtime, 'lane')
      : new SessionCore(this.#runtime, 'auto', this.#consumerSession);
    const lane = { core, session: new Session(core) };
    this.#all.add(lane);
    if (!this.#transacted) this.#idle.push(lane);
    return lane;
  }

  giveBack(lane: LaneSession): void {
    if (this.#transacted) this.#idle.push(lane);
  }

  close(): Promise<unknown> {
    return Promise.all([...this.#all].map(({ core }) => core.closeAfter(Promise.resolve(), false)));
  }
}
