import type { EventEmitter } from 'node:events';
import type { Link } from '../rhea-shapes';
import { claim } from './members';

/**
 * Calls the application's `message` handlers in rhea's place. rhea would accept a message before they have run, drop the
 * promises that they return, and end the connection if one throws.
 */
export class MessageListeners {
  /** Whether the receiver has rhea's `autoaccept`, which is now the gate's to carry out. */
  readonly autoAccepts: boolean;
  readonly #link: Link;
  #promises: PromiseLike<unknown>[] = [];
  #heard = false;

  constructor(link: Link) {
    // A bundler may rename it. The only others that rhea adds are the credit window's, which are bound.
    const observers = link.observers.listeners('message') as (() => void)[];
    const accept = link.get_option('autoaccept', true)
      ? observers.find(({ name }) => !name.startsWith('bound '))
      : undefined;
    if (accept) link.observers.off('message', accept);
    this.autoAccepts = Boolean(accept);
    this.#link = link;
  }

  /**
   * Dispatches a message as rhea does, and gives the promises of its handlers. A throw gives one that rejects, and
   * so does a message that nobody listens for, as before a handler has been added.
   */
  dispatch(context: object): PromiseLike<unknown>[] {
    const link = this.#link;
    const promises: PromiseLike<unknown>[] = [];
    this.#promises = promises;
    const emitters = [link, link.session, link.connection, link.connection.container] as unknown as (
      | Emitter
      | undefined
    )[];
    try {
      for (const emitter of emitters) {
        emitter?.observers?.emit('message', context);
        if (emitter && this.#callListeners(emitter, context)) break;
      }
      if (!this.#heard) throw new Error('It has no "message" handler.');
    } catch (error) {
      promises.push(Promise.reject(error));
    }
    return promises;
  }

  /** A receiver of rhea-promise emits each message again, to the application's handlers. */
  include(wrapper: EventEmitter): void {
    if (!claim(wrapper)) return;
    const emit = wrapper.emit.bind(wrapper);
    const value: EventEmitter['emit'] = (event, ...parameters) =>
      event === 'message' ? this.#callListeners(wrapper, parameters[0]) : emit(event, ...parameters);
    Object.defineProperty(wrapper, 'emit', { value, configurable: true, writable: true });
  }

  #callListeners(emitter: EventEmitter, context: unknown): boolean {
    const listeners = emitter.rawListeners('message');
    // A wrapper is called from its link's listener, and so has the last word.
    this.#heard = listeners.length > 0;
    for (const listener of listeners) {
      const result: PromiseLike<unknown> | undefined = listener.call(emitter, context);
      if (typeof result?.then === 'function') this.#promises.push(result);
    }
    return listeners.length > 0;
  }
}

type Emitter = EventEmitter & { readonly observers?: EventEmitter };
