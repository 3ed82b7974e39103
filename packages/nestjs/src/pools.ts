import { ConfigurationError, type ListenerPool } from 'rhea-jms';
import { checkArguments } from './options';

/** The pools of a connection's listeners, to pause, resume or watch. They exist once the application has bootstrapped. */
export class JmsPools {
  readonly #opened: { readonly prototype: object; readonly method: string; readonly pool: ListenerPool }[] = [];

  /** Every pool. */
  all(): ListenerPool[] {
    checkArguments('all()', arguments, 0);
    return [...new Set(this.#opened.map(({ pool }) => pool))];
  }

  /** The pool of a listener, as in `pools.get(Kitchen, 'cook')`. */
  get<Instance>(type: abstract new (...args: never[]) => Instance, method: keyof Instance & string): ListenerPool {
    checkArguments('get()', arguments, 2);
    const found = this.#opened.find((each) => each.method === method && Object.create(each.prototype) instanceof type);
    if (found) return found.pool;
    throw new ConfigurationError(
      `${type?.name}.${method} has no pool: it is no listener of this connection, or has not been started.`,
    );
  }

  /** The methods whose pools have a listener running. @internal */
  runningLabels(): string[] {
    const running = this.#opened.filter(({ pool }) => pool.stats().running > 0);
    return [...new Set(running.map(({ prototype, method }) => `${prototype.constructor.name}.${method}`))];
  }

  /** @internal */
  add(prototype: object, method: string, pool: ListenerPool): void {
    this.#opened.push({ prototype, method, pool });
  }
}
