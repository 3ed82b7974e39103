import { closedError } from '../connection/runtime';
import { type WaitOptions, waitRules } from '../connection/wait-options';
import { checkArguments } from '../message/check-arguments';
import type { Destination } from '../message/destination';
import { ConnectionError } from '../message/errors';
import { integer, type Rules } from '../options/check';
import type { Message } from '../receive/message';
import { selectorRule } from './consumer';
import { Reader } from './reader';
import type { SessionCore } from './session-core';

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

async function nextOf(pass: Reader): Promise<Message | null> {
  for (let emptyDrains = 0; emptyDrains < EMPTY_DRAINS_AT_END && !pass.closed; emptyDrains++) {
    const message = await pass.next(QUIET_MS);
    if (message !== null) return message;
  }
  // A list that was cut short must not look complete.
  if (pass.error) throw pass.error;
  if (!pass.closed && !pass.receiver.link.reachable)
    throw new ConnectionError('The link was lost before the end of the queue.');
  return null;
}

/**
 * Lists a queue's messages and leaves them there. Each iteration begins at the head, and works on a stopped connection
 * too.
 */
export class Browser<Body = unknown> implements AsyncIterable<Message<Body>>, AsyncDisposable {
  readonly #session: SessionCore;
  readonly #destination: Destination;
  readonly #options: BrowserOptions;
  readonly #passes = new Set<Reader>();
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

  /** Iterates over the messages, and ends at the end of the queue. */
  async *[Symbol.asyncIterator](): AsyncIterableIterator<Message<Body>> {
    const pass = await this.#begin(undefined);
    try {
      for (let message = await nextOf(pass); message !== null; message = await nextOf(pass))
        yield message as Message<Body>;
    } finally {
      await this.#finish(pass);
    }
  }

  /** Ends the iterations that are under way. */
  async close(): Promise<void> {
    checkArguments('close()', arguments, 0);
    this.#closed = true;
    await Promise.all([...this.#passes].map((pass) => this.#finish(pass)));
  }

  /** Calls `close`, for `await using`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #begin(signal: AbortSignal | undefined): Promise<Reader> {
    if (this.#closed) throw closedError('browser', undefined);
    this.#session.checkCanConsume();
    const { prefetch: inherited } = this.#session.runtime.settings.consumer;
    const { selector, prefetch = inherited === 'auto' ? DEFAULT_PREFETCH : inherited } = this.#options;
    const choice = { destination: this.#destination, selector, browse: true, onePass: true, keepsOversize: false };
    const pass = await new Reader(this.#session, choice, {}, Math.max(1, prefetch)).open(signal);
    this.#passes.add(pass);
    if (this.#closed) pass.closeBegan();
    return pass;
  }

  async #finish(pass: Reader): Promise<void> {
    if (this.#passes.delete(pass)) await pass.close();
  }
}
