import { MetadataScanner, type ModulesContainer } from '@nestjs/core';
import {
  type BatchPoolOptions,
  ConfigurationError,
  type Connection,
  type ListenerContext,
  type ListenerPool,
  type Message,
} from 'rhea-jms';
import { declarationsOn, type ListenerDeclaration } from './decorators';
import { componentsOf, type Handler } from './nest-internals';
import { checkArguments } from './options';

/** The pools of the application's listeners, to pause, resume or watch. They exist once it has bootstrapped. */
export class JmsPools {
  readonly #connection: Connection;
  readonly #opened: { readonly instance: object; readonly method: string; readonly pool: ListenerPool }[] = [];

  /** @internal */
  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Every pool. */
  all(): ListenerPool[] {
    checkArguments('all()', arguments, 0);
    return this.#opened.map(({ pool }) => pool);
  }

  /** The pool of a listener, as in `pools.get(Kitchen, 'cook')`. */
  get<Instance>(type: abstract new (...args: never[]) => Instance, method: keyof Instance & string): ListenerPool {
    checkArguments('get()', arguments, 2);
    const found = this.#opened.find((each) => each.instance instanceof type && each.method === method);
    if (found) return found.pool;
    throw new ConfigurationError(
      `${type?.name}.${method} has no pool: it is no listener, or has not been started yet.`,
    );
  }

  /** @internal */
  async open(modules: ModulesContainer): Promise<void> {
    const scanner = new MetadataScanner();
    for (const { name, instance, handlerOf } of componentsOf(modules)) {
      for (const method of scanner.getAllMethodNames(Object.getPrototypeOf(instance))) {
        for (const declaration of declarationsOn(instance, method)) {
          const pool = await this.#openPool(declaration, handlerOf(method)).catch((error: Error) => {
            error.message = `@JmsListener of ${name}.${method}: ${error.message}`;
            throw error;
          });
          this.#opened.push({ instance, method, pool });
        }
      }
    }
  }

  #openPool({ destination, options }: ListenerDeclaration, handler: Handler): Promise<ListenerPool> {
    if (options?.batch !== undefined)
      return this.#connection.createListenerPool(destination, { ...options, onBatch: handler } as BatchPoolOptions);
    const onMessage = async (message: Message, context: ListenerContext) => {
      const result = await handler(message, context);
      if (message.replyTo !== undefined && isReply(result)) await context.session.reply(message, result);
    };
    return this.#connection.createListenerPool(destination, { ...options, onMessage });
  }
}

/** A listener that ends in `return session.reply(…)` or `return template.send(…)` has no more to say. */
function isReply(result: unknown): boolean {
  if (result === undefined || result === null) return false;
  return typeof result !== 'object' || !['messageId', 'destination', 'deliveryTime'].every((key) => key in result);
}
