import { checkArguments } from '../message/check-arguments';
import { ConfigurationError, JmsError } from '../message/errors';
import { describeType } from '../options/check';
import { callOutsideListeners } from './running-listeners';

export function checkFunction(what: string, value: unknown): void {
  if (typeof value !== 'function')
    throw new ConfigurationError(`The ${what} must be a function, not ${describeType(value)}.`);
}

/** Runs the application's callback so that nothing it does can harm the caller. */
export async function callSafely<Argument>(
  callback: (argument: Argument) => unknown,
  argument: Argument,
  failed: (thrown: unknown) => void,
): Promise<void> {
  try {
    await undefined;
    await callOutsideListeners(() => callback(argument));
  } catch (error) {
    failed(error);
  }
}

export function handlerFailure(handler: string, cause: unknown): JmsError {
  return new JmsError(`${handler} failed.`, { code: 'HANDLER_FAILED', cause });
}

type Handler = (event: never) => unknown;

/** Typed events. Handlers run after the code that caused the event, and an error in one goes to the exception listener. */
export abstract class Emitter<Events> {
  readonly #handlers = new Map<PropertyKey, Map<Handler, 'on' | 'once'>>();
  readonly #report: (error: JmsError) => void;

  /** @internal */
  constructor(names: readonly (keyof Events)[], report: (error: JmsError) => void) {
    this.#report = report;
    for (const name of names) this.#handlers.set(name, new Map());
  }

  /** Calls `handler` on each such event. */
  on<Name extends keyof Events>(name: Name, handler: (event: Events[Name]) => unknown): this {
    checkArguments('on()', arguments, 2);
    return this.#add(name, handler, 'on');
  }

  /** Calls `handler` on the next such event. */
  once<Name extends keyof Events>(name: Name, handler: (event: Events[Name]) => unknown): this {
    checkArguments('once()', arguments, 2);
    return this.#add(name, handler, 'once');
  }

  /** Removes a handler. */
  off<Name extends keyof Events>(name: Name, handler: (event: Events[Name]) => unknown): this {
    checkArguments('off()', arguments, 2);
    if (name !== 'error') this.#handlersOf(name).delete(handler);
    return this;
  }

  /** The same as `off`, by the name that Node's `events.on` and `events.once` use. */
  removeListener<Name extends keyof Events>(name: Name, handler: (event: Events[Name]) => unknown): this {
    checkArguments('removeListener()', arguments, 2);
    return this.off(name, handler);
  }

  /** Says whether there was a handler. @internal */
  protected emit<Name extends keyof Events>(name: Name, event: Events[Name]): boolean {
    const handlers = this.#handlers.get(name);
    if (!handlers?.size) return false;
    const failed = (cause: unknown) => this.#report(handlerFailure(`A handler of the event '${String(name)}'`, cause));
    for (const [handler, mode] of handlers) {
      if (mode === 'once') handlers.delete(handler);
      void callSafely(handler, event as never, failed);
    }
    return true;
  }

  #add(name: PropertyKey, handler: Handler, mode: 'on' | 'once'): this {
    // Node's `events.on` and `events.once` also subscribe to 'error', so allow them. An application gets an error
    // instead, since no such event is ever emitted.
    if (name === 'error' && isCalledByNodeEvents(Emitter.prototype[mode])) return this;
    const handlers = this.#handlersOf(name);
    checkFunction('event handler', handler);
    handlers.set(handler, mode);
    return this;
  }

  #handlersOf(name: PropertyKey): Map<Handler, 'on' | 'once'> {
    const handlers = this.#handlers.get(name);
    if (handlers === undefined) {
      const known = [...this.#handlers.keys()].join(', ');
      throw new ConfigurationError(
        `Unknown event ${JSON.stringify(String(name))}. The events are: ${known}. Errors go to setExceptionListener.`,
      );
    }
    return handlers;
  }
}

/** If stack traces are turned off, this assumes that the caller is Node. */
function isCalledByNodeEvents(method: (...parameters: never[]) => unknown): boolean {
  const trace: { stack?: unknown } = {};
  Error.captureStackTrace(trace, method);
  const [, caller] = String(trace.stack).split('\n');
  return caller === undefined || caller.includes('node:events:');
}
