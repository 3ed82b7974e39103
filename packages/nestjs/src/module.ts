import { type DynamicModule, type FactoryProvider, Module, type ModuleMetadata, type Type } from '@nestjs/common';
import { LazyModuleLoader, ModulesContainer } from '@nestjs/core';
import { callable, errorText, flag, nonEmptyText, type Rule, type Rules, stackText } from '@rhea-jms/flow';
import { ConfigurationError, type Connection, ConnectionFactory, type ConnectionFactoryOptions } from 'rhea-jms';
import { logger } from './failures';
import { JmsHealthIndicator } from './health-indicator';
import { Listeners } from './listeners';
import {
  afterLazyLoads,
  creationFails,
  isLazy,
  modulesOf,
  type Module as NestModule,
  placeModule,
} from './nest-internals/container';
import { checkArguments, checkOptions, list } from './options';
import { JmsPools } from './pools';
import { JmsTemplate } from './template';
import { getJmsToken, JMS_CONNECTION } from './tokens';

/** The options of the `ConnectionFactory`, and those of the module. */
export interface JmsModuleOptions extends ConnectionFactoryOptions {
  /** False opens no pool, for a replica or a script that only sends. Default: true. */
  readonly listeners?: boolean | undefined;
  /** The global enhancers that are not for listeners: their classes, or all of a kind. Default: none. */
  readonly skipGlobal?: readonly ('guards' | 'interceptors' | 'pipes' | Type)[] | undefined;
}

/** The options of `JmsModule.forRootAsync`. */
export interface JmsModuleAsyncOptions {
  /** Tells this connection from the application's others. Default: none. */
  readonly name?: string | undefined;
  /** The modules that export what `inject` names. */
  readonly imports?: ModuleMetadata['imports'];
  /** What `useFactory` is called with. */
  readonly inject?: FactoryProvider['inject'];
  /** Gives the options. */
  readonly useFactory: FactoryProvider<JmsModuleOptions>['useFactory'];
}

const needsFactory = 'forRootAsync() needs "useFactory".';
const fromFactory = 'Return it from "useFactory".';
const asyncRules: Rules<JmsModuleAsyncOptions> = {
  name: nonEmptyText,
  imports: list,
  inject: list,
  useFactory: callable,
};
const asyncAdvice = {
  useClass: needsFactory,
  useExisting: needsFactory,
  listeners: fromFactory,
  skipGlobal: fromFactory,
};
const enhancers: Rule = {
  expected: "an array of classes, 'guards', 'interceptors' and 'pipes'",
  accepts: (value) =>
    Array.isArray(value) &&
    value.every((each) => Boolean(each?.prototype) || ['guards', 'interceptors', 'pipes'].includes(each)),
};
const ownRules: Rules<Pick<JmsModuleOptions, 'listeners' | 'skipGlobal'>> = { listeners: flag, skipGlobal: enhancers };

const OPTIONS = Symbol('JmsOptions');
/** As the factory's default. */
const CLOSE_TIMEOUT_MS = 30_000;

/**
 * One for all connections. Its hooks are the last at start-up and the first at shutdown, where those of `JmsModule` are
 * the opposite.
 */
class JmsListenersModule {}

Module({
  providers: [{ provide: Listeners, inject: [ModulesContainer, LazyModuleLoader], useFactory: listenersOf }],
  exports: [Listeners],
})(JmsListenersModule);

/** Connects as the application is made, starts its listeners when it has bootstrapped, and closes when it shuts down. */
// biome-ignore lint/complexity/noStaticOnlyClass: Nest knows a module by its class
export class JmsModule {
  /** Import it once for each connection, and give all but one a `name`. What it provides can be injected in every module. */
  static forRoot(options: JmsModuleOptions & Pick<JmsModuleAsyncOptions, 'name'>): DynamicModule {
    checkArguments('forRoot()', arguments, 1);
    const { name, ...rest } = objectOf(options);
    return JmsModule.forRootAsync({ name, useFactory: () => rest });
  }

  /** The same, with options that come from other providers, such as a `ConfigService`. */
  static forRootAsync(options: JmsModuleAsyncOptions): DynamicModule {
    checkArguments('forRootAsync()', arguments, 1);
    checkOptions('forRootAsync()', options, asyncRules, asyncAdvice);
    const { name, imports = [], inject = [], useFactory } = options ?? {};
    if (useFactory === undefined) throw new ConfigurationError(needsFactory);
    const provided = [JMS_CONNECTION, JmsTemplate, JmsPools, JmsHealthIndicator].map((each) => getJmsToken(each, name));
    const [connection, template, pools, health] = provided as [symbol, symbol, symbol, symbol];
    const onConnection = (provide: FactoryProvider['provide'], make: (connection: Connection) => unknown) => {
      return { provide, inject: [connection], useFactory: make };
    };
    return {
      module: JmsModule,
      global: true,
      imports: [...imports, JmsListenersModule],
      providers: [
        { provide: OPTIONS, inject, useFactory },
        { provide: pools, useFactory: () => new JmsPools() },
        {
          provide: connection,
          inject: [OPTIONS, pools, Listeners, ModulesContainer],
          useFactory: connect.bind(undefined, name),
        },
        onConnection('JmsConnectionHooks', (open) => ({ onApplicationShutdown: () => open.close() })),
        onConnection(template, JmsTemplate.on),
        onConnection(health, (open) => new JmsHealthIndicator(open, name ?? 'jms')),
      ],
      exports: provided,
    };
  }
}

Module({ providers: [{ provide: 'JmsRootCheck', inject: [ModulesContainer], useFactory: checkHasRoot }] })(JmsModule);

/** A bare import of `JmsModule` opens no connection, so its application's listeners would never run. */
function checkHasRoot(modules: ModulesContainer): true {
  if (modulesOf(modules, JmsListenersModule).length > 0) return true;
  throw new ConfigurationError(
    'JmsModule is imported with no connection. Import JmsModule.forRoot({ url }) or forRootAsync() once, in the root module.',
  );
}

function objectOf<Options extends object>(options: Options): Options {
  if (typeof options === 'object' && options !== null && !Array.isArray(options)) return options;
  throw new ConfigurationError('The options of JmsModule must be an object, such as { url }.');
}

function listenersOf(modules: ModulesContainer, loader: LazyModuleLoader): Listeners {
  const listeners = new Listeners(modules);
  placeModule(modules, JmsListenersModule, 'starts last');
  afterLazyLoads(loader, (module) => listeners.lazilyLoaded(module), modules);
  return listeners;
}

async function connect(
  name: string | undefined,
  given: JmsModuleOptions,
  pools: JmsPools,
  all: Listeners,
  modules: ModulesContainer,
): Promise<Connection> {
  const { listeners = true, skipGlobal = [], ...options } = objectOf(given);
  checkOptions('JmsModule', { listeners, skipGlobal }, ownRules);
  if ('name' in options) throw new ConfigurationError('Give "name" to forRootAsync() itself, beside "useFactory".');
  const lazy = isLazy(modules, moduleNamed(modules, name));
  if (lazy && listeners) {
    throw new ConfigurationError(
      'JmsModule.forRoot() is in a module that is loaded lazily, where Nest would never start its listeners. Import it in the root module, or set listeners: false.',
    );
  }
  placeModule(modules, JmsModule, 'starts first');
  const connection = await new ConnectionFactory(options).createConnection();
  logEvents(connection, name === undefined ? '' : `[${name}] `);
  const { closeTimeoutMs = CLOSE_TIMEOUT_MS } = options;
  all.roots.push({ name, connection, pools, listens: listeners, skipGlobal, closeTimeoutMs });
  // An open socket would keep alive a process whose application could not be made.
  if (!lazy) void creationFails([...modules.values()]).then((fails) => (fails ? connection.close() : undefined));
  return connection;
}

function moduleNamed(modules: ModulesContainer, name: string | undefined): NestModule {
  const own = modulesOf(modules, JmsModule).filter((module) => module.hasProvider(getJmsToken(JMS_CONNECTION, name)));
  if (own.length > 1) {
    throw new ConfigurationError(
      `JmsModule.forRoot() is imported more than once with ${name ? `the name ${JSON.stringify(name)}` : 'no name'}. Once serves every module, and another connection needs a "name" of its own.`,
    );
  }
  return own[0] as NestModule;
}

function logEvents(connection: Connection, prefix: string): void {
  connection.setExceptionListener((error) =>
    logger.error(
      `${prefix}${error.code}: ${errorText(error)}`,
      error.cause instanceof Error ? stackText(error.cause) : undefined,
    ),
  );
  connection.on('interrupted', (error) => logger.warn(`${prefix}The connection is interrupted. ${errorText(error)}`));
  connection.on('restored', ({ address }) => logger.log(`${prefix}The connection to ${address} is restored.`));
}
