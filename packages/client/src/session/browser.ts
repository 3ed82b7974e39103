import { Deadline } from '../async/deadline';
import { closedError } from '../connection/runtime';
import { type WaitOptions, waitRules } from '../connection/wait-options';
import type { Destination } from '../message/destination';
import { ConnectionError, type JmsError } from '../message/errors';
import { Message } from '../message/message';
import { integer, type Rules } from '../options/check';
import { withoutCopies } from '../options/consumer-options';
import { NoAcknowledger } from '../receive/acknowledge/automatic';
import { Source } from '../receive/receiver';
import { Receives } from '../receive/receives';
import { selectorRule } from './consumer';
import type { SessionChild, SessionCore } from './session-core';

/** What a browser lists. */
export interface BrowserOptions extends WaitOptions {
  /** A JMS selector. */
  readonly selector?: string | null | undefined;
  /** How many messages to fetch at a time. Default: the factory's if that is a number, or else 100. */
  readonly prefetch?: number | undefined;
}

export const browserRules: Rules<BrowserOptions> = {
  ...waitRules,
  selector: selectorRule,
  prefetch: integer(0, 2 ** 31 - 1),
};

const DEFAULT_PREFETCH = 100;
// Only a drain shows the end of a queue, and Artemis can answer one as empty when it closely follows another.
const QUIET_MS = 20;
const EMPTY_DRAINS_AT_END = 2;

const looker = { acknowledger: new NoAcknowledger(), closed: false };

/** One pass over a queue. It has no holds, since copies strand nothing. */
class Pass implements SessionChild {
  readonly source: Source;
  readonly #receives: Receives;
  #closed = false;
  #error: JmsError | undefined;

  constructor(session: SessionCore, destination: Destination, { selector, prefetch }: BrowserOptions) {
    const { runtime, sessionKeeper } = session;
    const { consumer } = runtime.settings;
    const inherited = consumer.prefetch === 'auto' ? DEFAULT_PREFETCH : consumer.prefetch;
    const settings = { ...withoutCopies(consumer), prefetch: prefetch ?? inherited };
    const reader = {
      changed: () => this.#receives.changed(),
      freed: () => this.#fetch(),
      ended: (error: JmsError | undefined) => {
        session.children.delete(this);
        if (error) this.end(error);
      },
    };
    this.source = new Source(
      runtime,
      sessionKeeper,
      { destination, selector, browse: true, presettled: true },
      settings,
      reader,
    );
    this.#receives = new Receives(this.source, {
      handOver: (incoming) => {
        looker.acknowledger.handedOver(incoming);
        this.source.deliveries.done(incoming);
      },
      waitingChanged() {},
    });
  }

  async next(): Promise<Message | null> {
    this.#fetch();
    for (let emptyDrains = 0; emptyDrains < EMPTY_DRAINS_AT_END && !this.#closed; emptyDrains++) {
      const incoming = await this.#receives.next(QUIET_MS, undefined);
      if (incoming !== null) return new Message(incoming, looker);
    }
    // A list that was cut short must not look complete.
    if (this.#error) throw this.#error;
    if (!this.#closed && !this.source.link.reachable)
      throw new ConnectionError('The link was lost before the end of the queue.');
    return null;
  }

  closeBegan(): void {
    this.#closed = true;
    this.#receives.endAll(undefined);
  }

  close(): Promise<void> {
    this.closeBegan();
    return this.source.close(new Deadline(this.source.runtime.settings.closeTimeoutMs));
  }

  end(error: JmsError | undefined): void {
    this.#error ??= error;
    this.source.link.abandon();
    this.closeBegan();
  }

  #fetch(): void {
    const window = Math.max(1, this.source.prefetch.size);
    this.source.want(window, Math.floor(window / 2));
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
    await this.#session.adopt(pass, () => pass.source.open(signal));
    this.#passes.add(pass);
    if (this.#closed) pass.closeBegan();
    return pass;
  }

  async #finish(pass: Pass): Promise<void> {
    if (this.#passes.delete(pass)) await pass.close();
  }
}
