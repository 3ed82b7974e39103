import { type DynamicModule, type FactoryProvider, Logger, type ModuleMetadata } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { callable, errorText, type Rule, type Rules, stackText } from '@rhea-jms/flow';
import { ConfigurationError, type Connection, ConnectionFactory, type ConnectionFactoryOptions } from 'rhea-jms';
import { JMS_CONNECTION } from './decorators';
import { JmsHealthIndicator } from './health-indicator';
import { modulesOf, placeModule } from './nest-internals';
import { checkArguments, checkOptions } from './options';
import { JmsPools } from './pools';
import { JmsTemplate } from './template';

/** The options of `JmsModule.forRootAsync`. */
export interface JmsModuleAsyncOptions {
  /** The modules that export what `inject` names. */
  readonly imports?: ModuleMetadata['imports'];
  /** What `useFactory` is called with. */
  readonly inject?: FactoryProvider['inject'];
  /** Gives the options of the `ConnectionFactory`. */
  useFactory(...injected: never[]): ConnectionFactoryOptions | Promise<ConnectionFactoryOptions>;
}

const needsFactory = 'forRootAsync() needs "useFactory".';
const list: Rule = { expected: 'an array', accepts: Array.isArray };
const asyncRules: Rules<JmsModuleAsyncOptions> = { imports: list, inject: list, useFactory: callable };

const OPTIONS = Symbol('JmsOptions');
/** As the factory's default. */
const CLOSE_TIMEOUT_MS = 30_000;

const logger = new Logger('JmsModule');

/** Its hooks are the last at start-up and the first at shutdown, where those of `JmsModule` are the opposite. */
class JmsListenersModule {}

/** Connects as the application is made, starts its listeners when it has bootstrapped, and closes when it shuts down. */
// biome-ignore lint/complexity/noStaticOnlyClass: Nest knows a module by its class
export class JmsModule {
  /** Import it once. What it provides can be injected in every module. */
  static forRoot(options: ConnectionFactoryOptions): DynamicModule {
    checkArguments('forRoot()', arguments, 1);
    return JmsModule.forRootAsync({ useFactory: () => options });
  }

  /** The same, with options that come from other providers, such as a `ConfigService`. */
  static forRootAsync(options: JmsModuleAsyncOptions): DynamicModule {
    checkArguments('forRootAsync()', arguments, 1);
    checkOptions('forRootAsync()', options, asyncRules, { useClass: needsFactory, useExisting: needsFactory });
    const { imports = [], inject = [], useFactory } = options ?? {};
    if (useFactory === undefined) throw new ConfigurationError(needsFactory);
    const listeners = {
      provide: 'JmsListenerHooks',
      inject: [JMS_CONNECTION, JmsPools, ModulesContainer, OPTIONS],
      useFactory: listenerHooks,
    };
    const onConnection = (provide: FactoryProvider['provide'], make: (connection: Connection) => unknown) => {
      return { provide, inject: [JMS_CONNECTION], useFactory: make };
    };
    return {
      module: JmsModule,
      global: true,
      imports: [...imports, { module: JmsListenersModule, providers: [listeners] }],
      providers: [
        { provide: OPTIONS, inject, useFactory },
        { provide: JMS_CONNECTION, inject: [OPTIONS, ModulesContainer], useFactory: connect },
        onConnection('JmsConnectionHooks', (connection) => ({ onApplicationShutdown: () => connection.close() })),
        onConnection(JmsTemplate, JmsTemplate.on),
        onConnection(JmsPools, (connection) => new JmsPools(connection)),
        onConnection(JmsHealthIndicator, (connection) => new JmsHealthIndicator(connection)),
      ],
      exports: [JMS_CONNECTION, OPTIONS, JmsTemplate, JmsPools, JmsHealthIndicator],
    };
  }
}

async function connect(options: ConnectionFactoryOptions, modules: ModulesContainer): Promise<Connection> {
  if (modulesOf(modules, JmsModule).length > 1)
    throw new ConfigurationError('JmsModule.forRoot() is imported more than once. Once serves every module.');
  placeModule(modules, JmsModule, 'starts first');
  const connection = await new ConnectionFactory(options).createConnection();
  connection.setExceptionListener((error) =>
    logger.error(
      `${error.code}: ${errorText(error)}`,
      error.cause instanceof Error ? stackText(error.cause) : undefined,
    ),
  );
  connection.on('interrupted', (error) => logger.warn(`The connection is interrupted. ${errorText(error)}`));
  connection.on('restored', ({ address }) => logger.log(`The connection to ${address} is restored.`));
  return connection;
}

function listenerHooks(
  connection: Connection,
  pools: JmsPools,
  modules: ModulesContainer,
  { closeTimeoutMs = CLOSE_TIMEOUT_MS }: ConnectionFactoryOptions,
) {
  placeModule(modules, JmsListenersModule, 'starts last');
  return {
    async onApplicationBootstrap() {
      try {
        await pools.open(modules);
        await connection.start();
      } catch (error) {
        // An open socket would keep alive a process whose application did not start.
        await connection.close();
        throw error;
      }
    },
    async onModuleDestroy() {
      if (connection.state === 'closed') return;
      // The stop is for consumers that the application made itself. Sending goes on, for other providers' hooks.
      const stopping = connection.stop({ signal: AbortSignal.timeout(Math.ceil(closeTimeoutMs)) });
      await Promise.all([
        // A rejection here would keep Nest from destroying anything else.
        stopping.catch((error) => logger.warn(`Not every listener has come to rest. ${errorText(error)}`)),
        ...pools.all().map((pool) => pool.close()),
      ]);
    },
  };
}
