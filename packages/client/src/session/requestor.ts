import { type WaitOptions, waitRules } from '../connection/wait-options';
import { checkArguments } from '../message/check-arguments';
import { checkOptions, flag, millisecondsOrInfinity, type Rules } from '../options/check';
import type { Message } from '../receive/message';
import { type MessageOptions, messageRules } from '../send/send-options';
import type { RequestorCore } from './requestor-core';

const DEFAULT_TIMEOUT_MS = 30_000;

/** The options of `createRequestor`. */
export interface RequestorOptions extends WaitOptions {
  /** With false, each request gets its own reply queue, for responders that set no correlation id. Default: true. */
  readonly correlate?: boolean | undefined;
}

export const requestorRules: Rules<RequestorOptions> = { ...waitRules, correlate: flag };

/** The options of one request. The requestor sets the ids and `replyTo` itself. */
export interface RequestOptions extends Omit<MessageOptions, 'messageId' | 'correlationId' | 'replyTo'> {
  /** How long to wait for the reply. Without `timeToLiveMs`, the request also expires then. Default: 30000. */
  readonly timeoutMs?: number | undefined;
}

const { messageId, correlationId, replyTo, ...allowed } = messageRules;
const requestRules: Rules<RequestOptions> = { ...allowed, timeoutMs: millisecondsOrInfinity };
const setByRequestor = 'The requestor sets it, to match the reply.';
const requestAdvice = { messageId: setByRequestor, correlationId: setByRequestor, replyTo: setByRequestor };

/** Sends requests and waits for their replies, any number at once, whether or not the connection is started. */
export class Requestor<Input = unknown, Reply = unknown> implements AsyncDisposable {
  readonly #core: RequestorCore;

  /** @internal */
  constructor(core: RequestorCore) {
    this.#core = core;
  }

  /**
   * Sends a request and resolves to its reply. Rejects with `RemoteError` if the responder gives the request up, with
   * `TimeoutError` if no reply comes, and with `ConnectionError` if the reply queue is lost.
   */
  async request(body: Input | Message<Input>, options: RequestOptions = {}): Promise<Message<Reply>> {
    checkArguments('request()', arguments, 2);
    checkOptions('request()', options, requestRules, requestAdvice);
    return this.#core.request(body, options, options.timeoutMs ?? DEFAULT_TIMEOUT_MS) as Promise<Message<Reply>>;
  }

  /** Rejects the requests that are waiting, and deletes the reply queue. */
  async close(): Promise<void> {
    checkArguments('close()', arguments, 0);
    return this.#core.close();
  }

  /** Calls `close`, for `await using`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
