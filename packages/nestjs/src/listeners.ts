import { MetadataScanner, type ModulesContainer } from '@nestjs/core';
import { callable, errorText, flag, nonEmptyText, type Rules } from '@rhea-jms/flow';
import { ConfigurationError, type Connection } from 'rhea-jms';
import { declarationsOn, listenerClassNames } from './decorators';
import { logger } from './failures';
import type { JmsListenerDefinition, JmsListenerFactory } from './listener-types';
import { type Component, componentsOf, dependencyIn, type Module, treeOf } from './nest-internals/container';
import { handlerOf, type Skipped } from './nest-internals/handler';
import { checkOptions } from './options';
import type { JmsPools } from './pools';
import { type Listener, labelsOf, openPool, poolKeyOf } from './shared-pool';

/** What one `forRoot` has made. */
export interface Root {
  readonly name: string | undefined;
  readonly connection: Connection;
  readonly pools: JmsPools;
  readonly listens: boolean;
  readonly skipGlobal: Skipped;
  readonly closeTimeoutMs: number;
}

const ownRules: Rules<Pick<JmsListenerDefinition, 'when' | 'connection' | 'reply'>> = {
  reply: flag,
  when: callable,
  connection: nonEmptyText,
};

/** Finds the application's listeners, and opens and closes their pools on all its connections. */
export class Listeners {
  readonly roots: Root[] = [];
  readonly #modules: ModulesContainer;
  /** By module: the opening of its pools. */
  readonly #opened = new Map<Module, Promise<void>>();
  /** By connection and pool key: who has that pool. */
  readonly #owners = new Map<string, readonly Listener[]>();
  #starting: Promise<void> | undefined;

  constructor(modules: ModulesContainer) {
    this.#modules = modules;
  }

  /** Some ways to start a microservice call it twice. */
  onApplicationBootstrap(): Promise<void> {
    this.#starting ??= this.#start();
    return this.#starting;
  }

  async onModuleDestroy(): Promise<void> {
    const open = this.roots.filter(({ connection }) => connection.state !== 'closed');
    await Promise.all(open.flatMap((root) => [stop(root), ...root.pools.all().map((pool) => pool.close())]));
  }

  /** A module that is loaded before the start is opened with all others. */
  async lazilyLoaded(module: Module): Promise<void> {
    if (this.#starting) await this.#open([...treeOf(module)]);
  }

  async #start(): Promise<void> {
    try {
      // One that is still being loaded lazily has its turn when that is done.
      await this.#open([...this.#modules.values()].filter((module) => module.instance));
      await Promise.all(this.roots.map(({ connection }) => connection.start()));
    } catch (error) {
      // An open socket would keep alive a process whose application did not start.
      await Promise.all(this.roots.map(({ connection }) => connection.close()));
      throw error;
    }
  }

  async #open(modules: readonly Module[]): Promise<void> {
    if (!this.roots.some(({ listens }) => listens)) return;
    const fresh = modules.filter((module) => !this.#opened.has(module));
    const opening = this.#openPools(fresh);
    for (const module of fresh) this.#opened.set(module, opening);
    await Promise.all([opening, ...modules.map((module) => this.#opened.get(module))]);
  }

  async #openPools(modules: readonly Module[]): Promise<void> {
    const found = new Map(this.roots.map((root) => [root, [] as Listener[]]));
    for (const component of componentsOf(modules)) {
      for (const { method, label, declaration } of declarationsIn(component)) {
        const { root, listener } = await naming(label, () => this.#resolve(component, method, label, declaration));
        if (listener) found.get(root)?.push(listener);
      }
    }
    for (const [root, all] of found) {
      const groups = new Map<string | Listener, Listener[]>();
      for (const listener of all) {
        const key = poolKeyOf(listener, all) ?? listener;
        groups.set(key, [...(groups.get(key) ?? []), listener]);
      }
      for (const [key, listeners] of groups) {
        const pool = await naming(labelsOf(listeners), () => {
          if (typeof key === 'string') this.#claim(JSON.stringify([root.name, key]), listeners);
          return openPool(root.connection, listeners);
        });
        for (const { prototype, method } of listeners) root.pools.add(prototype, method, pool);
      }
    }
  }

  #claim(key: string, listeners: readonly Listener[]): void {
    const owners = this.#owners.get(key);
    if (owners === undefined) return void this.#owners.set(key, listeners);
    throw new ConfigurationError(
      `It is loaded lazily, and ${labelsOf(owners)} already has the pool of its destination. Load them together.`,
    );
  }

  async #resolve(component: Component, method: string, label: string, { inject = [], useFactory }: JmsListenerFactory) {
    const injected = await Promise.all(inject.map((wanted) => dependencyIn(component.module, wanted)));
    const { destination, when, connection, reply = true, ...options } = await useFactory(...injected);
    checkOptions('@JmsListener()', { when, connection, reply }, ownRules);
    if (typeof destination?.kind !== 'string')
      throw new ConfigurationError('It needs a "destination" that comes from queue(), topic() or stream().');
    if ('onMessage' in options || 'onBatch' in options)
      throw new ConfigurationError('It takes no "onMessage" or "onBatch": the method is the listener.');
    const root = this.#rootNamed(connection);
    if (!root.listens) return { root };
    const handler = handlerOf(component, method, label, root.skipGlobal, options.batch !== undefined);
    const listener: Listener = {
      label,
      prototype: component.prototype as object,
      method,
      destination,
      when,
      replies: reply,
      options,
      handler,
    };
    return { root, listener };
  }

  #rootNamed(name: string | undefined): Root {
    const root = this.roots.find((each) => each.name === name);
    if (root) return root;
    const describe = (each: string | undefined) => (each === undefined ? 'with no name' : JSON.stringify(each));
    throw new ConfigurationError(
      `There is no connection ${describe(name)}, only ${this.roots.map((each) => describe(each.name)).join(' and ')}. Choose one with the option "connection".`,
    );
  }
}

/** For consumers that the application made itself. Sending goes on, for other providers' hooks. */
async function stop({ connection, pools, closeTimeoutMs }: Root): Promise<void> {
  const signal = AbortSignal.timeout(Math.ceil(closeTimeoutMs));
  // A rejection here would keep Nest from destroying anything else.
  await connection.stop({ signal }).catch((error) => {
    if (!signal.aborted)
      return logger.warn(`The shutdown goes on, though not every consumer has stopped. ${errorText(error)}`);
    const late = pools.runningLabels().join(', ') || 'A consumer';
    logger.warn(
      `${late} did not finish within closeTimeoutMs (${closeTimeoutMs} ms). The shutdown goes on, and unfinished messages will be delivered again.`,
    );
  });
}

function declarationsIn({ prototype, wrapper }: Component) {
  if (prototype === undefined) {
    const made = String(wrapper.metatype).matchAll(/\bnew\s+(?:[\w$]+\.)*([\w$]+)/g);
    const name = [...made].map(([, each]) => each as string).find((each) => listenerClassNames.has(each));
    if (name === undefined) return [];
    throw new ConfigurationError(
      `@JmsListener of ${name}: the factory of ${String(wrapper.name)} is called for each request or consumer, so its listeners cannot be found at the start. Give it the class as its token: provide: ${name}.`,
    );
  }
  return new MetadataScanner().getAllMethodNames(prototype).flatMap((method) =>
    declarationsOn(prototype, method).map((declaration) => {
      return { method, label: `${prototype.constructor.name}.${method}`, declaration };
    }),
  );
}

async function naming<Result>(label: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    // The message of some errors cannot be set.
    if (error instanceof Error) Reflect.set(error, 'message', `@JmsListener of ${label}: ${error.message}`);
    throw error;
  }
}
