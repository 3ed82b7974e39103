import { abortable } from '../async/abort';
import { checkFunction } from '../connection/events';
import { signalOf, type WaitOptions, waitRules } from '../connection/wait-options';
import { checkArguments } from '../message/check-arguments';
import type { Destination } from '../message/destination';
import { checkOptions, either, flag, integer, millisecondsOrInfinity, oneOf, type Rules, text } from '../options/check';
import { type DeliveryOptions, deliveryRules } from '../options/consumer-options';
import type { Message } from '../receive/message';
import type { Loop } from '../receive/receives';
import type { ConsumerCore } from './consumer-core';
import type { Session } from './session';

/** How a consumer filters and fetches. What is not given comes from the factory. */
export interface ConsumerOptions extends DeliveryOptions, WaitOptions {
  /** A JMS selector. Build it with the `selector` tag if it holds users' text. */
  readonly selector?: string | null | undefined;
  /** On a topic: leaves out what this connection has published. */
  readonly noLocal?: boolean | undefined;
  /** The broker prefers consumers with a higher number, for as long as they have credit. Default: 0. */
  readonly consumerPriority?: number | undefined;
}

export const selectorRule = either(text, oneOf(null));
export const consumerRules: Rules<ConsumerOptions> = {
  ...deliveryRules,
  ...waitRules,
  selector: selectorRule,
  noLocal: flag,
  consumerPriority: integer(-(2 ** 31), 2 ** 31 - 1),
};

/** How long `receive` waits. */
export interface ReceiveOptions extends WaitOptions {
  /** The longest wait. With 0 it does not wait for a new message. Default: no limit. */
  readonly timeoutMs?: number | undefined;
}

const receiveRules: Rules<ReceiveOptions> = { ...waitRules, timeoutMs: millisecondsOrInfinity };

/** What a listener gets besides its message. */
export interface ListenerContext {
  /** A session for sends and replies. In a transacted pool, its sends commit together with the message. */
  readonly session: Session;
  /** Aborts at `listenerTimeoutMs`, when the connection is lost, or when a close times out. */
  readonly signal: AbortSignal;
}

/** Handles one message. It is running until its promise settles, and has failed if it throws or rejects. */
export type MessageListener<Body = unknown> = (message: Message<Body>) => unknown;

/** Reads from one destination, while its connection is started and it is not paused. */
export class Consumer<Body = unknown> implements AsyncDisposable {
  readonly #core: ConsumerCore;

  /** @internal */
  constructor(core: ConsumerCore) {
    this.#core = core;
  }

  /** What it reads from. */
  get destination(): Destination {
    return this.#core.receiver.link.request.destination;
  }

  /** Sets the function that gets each message, or removes it with `null`. A session runs one listener at a time. */
  setMessageListener(listener: ((message: Message<Body>, context: ListenerContext) => unknown) | null): void {
    checkArguments('setMessageListener()', arguments, 1);
    this.#core.checkOpen();
    if (listener !== null) checkFunction('message listener', listener);
    this.#core.setListener(listener ?? undefined);
  }

  /**
   * Resolves to the next message, or to null at the timeout or a close. In auto mode the message is already
   * acknowledged.
   */
  async receive(options?: ReceiveOptions): Promise<Message<Body> | null> {
    checkArguments('receive()', arguments, 1);
    const core = this.#core;
    checkOptions('receive()', options, receiveRules);
    core.checkCanReceive();
    const askedAt = core.askedAt();
    const next = core.next(options?.timeoutMs ?? Number.POSITIVE_INFINITY, options?.signal);
    const received = next instanceof Promise ? await next : next;
    return received && (core.received(received, askedAt) as Message<Body>);
  }

  /** Resolves to a message that is prefetched or that the broker has now, and otherwise to null. */
  async receiveNoWait(options?: WaitOptions): Promise<Message<Body> | null> {
    checkArguments('receiveNoWait()', arguments, 1);
    return this.receive({ timeoutMs: 0, signal: signalOf('receiveNoWait()', options) });
  }

  /**
   * Iterates over the messages until the consumer closes. In auto mode a message is acknowledged when the loop asks for
   * the next, or when you call its `acknowledge()`. If the loop throws or breaks before that, the message counts as
   * failed.
   */
  messages(options?: WaitOptions): AsyncIterableIterator<Message<Body>> {
    checkArguments('messages()', arguments, 1);
    const signal = signalOf('messages()', options);
    this.#core.checkCanReceive();
    const loop: Loop = { left: false };
    const iterator = this.#messages(signal, loop);
    // A generator would queue these calls behind a pending `next`, which waits for as long as the queue is empty.
    for (const name of ['return', 'throw'] as const) {
      const end = iterator[name].bind(iterator);
      iterator[name] = (value: never) => {
        this.#core.receives.leave(loop);
        return end(value);
      };
    }
    return iterator;
  }

  /** Like `connection.stop()`, for this consumer alone. Only `resume` ends it. */
  async pause(options?: WaitOptions): Promise<void> {
    checkArguments('pause()', arguments, 1);
    const signal = signalOf('pause()', options);
    this.#core.checkOpen();
    await abortable(this.#core.pause(), signal);
  }

  /** Ends a pause. Messages flow again if the connection is started. */
  async resume(): Promise<void> {
    checkArguments('resume()', arguments, 0);
    this.#core.checkOpen();
    this.#core.receiver.lift('paused');
  }

  /**
   * Waits for its running listener and returns prefetched messages. Messages that you already have can still be
   * acknowledged.
   */
  async close(): Promise<void> {
    checkArguments('close()', arguments, 0);
    return this.#core.close();
  }

  /** Calls `close`, for `await using`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async *#messages(signal: AbortSignal | undefined, loop: Loop): AsyncGenerator<Message<Body>> {
    const core = this.#core;
    while (!core.closed && !loop.left) {
      core.checkCanReceive();
      const askedAt = core.askedAt();
      const received = await core.next(Number.POSITIVE_INFINITY, signal, loop);
      if (received === null) return;
      let finished = false;
      try {
        yield core.received(received, askedAt) as Message<Body>;
        finished = true;
      } finally {
        core.finished(received.attempt, finished);
      }
    }
    // The link may have failed while the loop was busy with a message.
    if (core.error) throw core.error;
  }
}
