import type { EventEmitter } from 'node:events';
import type { Link } from '../rhea-shapes';
import { claim } from './members';

/**
 * Takes the place of rhea's autoaccept, which accepts a message before its handlers have run. An `EventEmitter` drops
 * what its listeners return, so this calls them itself.
 */
export class AutoAccept {
  readonly #link: Link;
  #returned: unknown[] = [];

  /** Gives nothing for a receiver that was opened with `autoaccept: false`. */
  static takeOver(link: Link): AutoAccept | undefined {
    if (!link.get_option('autoaccept', true)) return undefined;
    // A bundler may rename it. The only others that rhea adds are the credit window's, which are bound.
    const listeners = link.observers.listeners('message') as (() => void)[];
    const own = listeners.find(({ name }) => !name.startsWith('bound '));
    return own && new AutoAccept(link, own);
  }

  private constructor(link: Link, own: () => void) {
    this.#link = link;
    link.observers.off('message', own);
  }

  /** Dispatches a message as rhea does, and gives the promises that its handlers returned. */
  dispatch(context: object): PromiseLike<unknown>[] {
    const link = this.#link;
    const returned: unknown[] = [];
    this.#returned = returned;
    const emitters = [link, link.session, link.connection, link.connection.container] as unknown as (
      | Emitter
      | undefined
    )[];
    for (const emitter of emitters) {
      emitter?.observers?.emit('message', context);
      if (emitter && this.#callListeners(emitter, context)) break;
    }
    return returned.filter((result): result is PromiseLike<unknown> => typeof Object(result).then === 'function');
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
    for (const listener of listeners) {
      const result: unknown = listener.call(emitter, context);
      if (result !== undefined) this.#returned.push(result);
    }
    return listeners.length > 0;
  }
}

type Emitter = EventEmitter & { readonly observers?: EventEmitter };
