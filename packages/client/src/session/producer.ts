import { checkArguments } from '../message/check-arguments';
import type { Destination } from '../message/destination';
import { checkOptions } from '../options/check';
import type { Message } from '../receive/message';
import type { ProducerCore } from '../send/producer-core';
import { type SendOptions, type SendResult, sendAdvice, sendRules } from '../send/send-options';

const noOptions: SendOptions = {};

/** Sends to one destination or, if it was made without one, to any. */
export class Producer<Input = unknown> implements AsyncDisposable {
  readonly #core: ProducerCore;

  /** @internal */
  constructor(core: ProducerCore) {
    this.#core = core;
  }

  /** Where it sends, or `undefined` if each send names a destination. */
  get destination(): Destination | undefined {
    return this.#core.destination;
  }

  /** Resolves when the broker has confirmed the message. Sends that are not awaited go out in the order of the calls. */
  send(body: Input | Message<Input>, options: SendOptions = noOptions): Promise<SendResult> {
    try {
      checkArguments('send()', arguments, 2);
      checkOptions('send()', options, sendRules, sendAdvice);
      return this.#core.send(options.to, body, options);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** Closes the producer, after waiting for its unfinished sends. */
  async close(): Promise<void> {
    checkArguments('close()', arguments, 0);
    return this.#core.close();
  }

  /** Calls `close`, for `await using`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
