import { Deadline } from '../async/deadline';
import type { Destination } from '../message/destination';
import { ConnectionError, type JmsError } from '../message/errors';
import { integer, type Rules } from '../options/check';
import { NoAcknowledger } from './acknowledge/automatic';
import { selectorRule } from './consumer';
import { Message } from './message';
import { Feed } from './receiving/feed';
import { Receives } from './receiving/receives';
import { closedError } from './runtime';
import type { SessionChild, SessionCore } from './session-core';
import { type WaitOptions, waitRules } from './wait-options';

/** What a browser lists. */
export interface BrowserOptions extends WaitOptions {
  /** A JMS selector. */
  readonly selector?: string | null | undefined;
  /** How many messages to fetch at a time. Default: the factory's. */
  readonly prefetch?: number | undefined;
}

export const browserRules: Rules<BrowserOptions> = {
  ...waitRules,
  selector: selectorRule,
  prefetch: integer(0, 2 ** 31 - 1),
};

// Only a drain shows the end of a queue, and Artemis can answer one as empty when it closely follows another.
const QUIET_MS = 20;
const EMPTY_DRAINS_AT_END = 2;

const looker = { acknowledger: new NoAcknowledger(), closed: false };

/** One pass over a queue. It has no holds, since copies strand nothing. */
class Pass implements SessionChild {
  readonly feed: Feed;
  readonly #receives: Receives;
  #closed = false;
  #error: JmsError | undefined;

  constructor(session: SessionCore, destination: Destination, { selector, prefetch }: BrowserOptions) {
    const { runtime, sessionKeeper } = session;
    const settings = { ...runtime.settings.consumer, prefetch: prefetch ?? runtime.settings.consumer.prefetch };
    const reader = { changed: () => this.#receives.changed(), failed: (error: JmsError) => this.end(error) };
    this.feed = new Feed(
      runtime,
      sessionKeeper,
      { destination, selector, browse: true, presettled: true },
      settings,
      reader,
    );
    this.#receives = new Receives(this.feed, {
      handOver: (incoming) => {
        looker.acknowledger.handedOver(incoming);
        this.feed.driver.done();
      },
      waitingChanged() {},
    });
    void this.feed.ended.then(() => session.children.delete(this));
  }

  async next(): Promise<Message | null> {
    const { driver, settings } = this.feed;
    const window = Math.max(1, settings.prefetch);
    driver.demand(window, Math.floor(window / 2));
    for (let emptyDrains = 0; emptyDrains < EMPTY_DRAINS_AT_END && !this.#closed; emptyDrains++) {
      const incoming = await this.#receives.next(QUIET_MS, undefined);
      if (incoming !== null) return new Message(incoming, looker);
    }
    // A list that was cut short must not look complete.
    if (this.#error) throw this.#error;
    if (!this.#closed && !this.feed.reachable)
      throw new ConnectionError('The link was lost before the end of the queue.');
    return null;
  }

  closeBegan(): void {
    this.#closed = true;
    this.#receives.endAll(undefined);
  }

  close(): Promise<void> {
    this.closeBegan();
    return this.feed.close(new Deadline(this.feed.runtime.settings.closeTimeoutMs));
  }

  end(error: JmsError | undefined): void {
    this.#error ??= error;
    this.feed.abandon();
    this.closeBegan();
  }
}

/** Lists a queue's messages and leaves them there. Each iteration begins at the head, started connection or not. */
export class Browser<Body = unknown> implements AsyncIterable<Message<Body>>, AsyncDisposable {
  readonly #session: SessionCore;
  readonly #destination: Destination;
  readonly #options: BrowserOptions;
  readonly #passes = new Set<Pass>();
  #closed = false;

  /** @internal */
  constructor(session: SessionCore, destination: Destination, options: BrowserOptions) {
    this.#session = session;
    this.#destination = destination;
    this.#options = options;
  }

  /** Attaches once, so that a refusal comes at creation. @internal */
  async probe(): Promise<void> {
    await this.#finish(await this.#begin(this.#options.signal));
  }

  /** Ends by itself when the broker has no more. */
  async *[Symbol.asyncIterator](): AsyncIterableIterator<Message<Body>> {
    const pass = await this.#begin(undefined);
    try {
      for (let message = await pass.next(); message !== null; message = await pass.next())
        yield message as Message<Body>;
    } finally {
      await this.#finish(pass);
    }
  }

  /** Ends the iterations that are under way. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#passes].map((pass) => this.#finish(pass)));
  }

  /** Closes it. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #begin(signal: AbortSignal | undefined): Promise<Pass> {
    if (this.#closed) throw closedError('browser', undefined);
    this.#session.checkCanConsume();
    const pass = new Pass(this.#session, this.#destination, this.#options);
    await this.#session.adopt(pass, () => pass.feed.open(signal));
    this.#passes.add(pass);
    if (this.#closed) pass.closeBegan();
    return pass;
  }

  async #finish(pass: Pass): Promise<void> {
    if (this.#passes.delete(pass)) await pass.close();
  }
}
