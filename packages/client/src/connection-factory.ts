import { Connection } from './connection';
import { ConnectionCore } from './connection/connection-core';
import { signalOf, type WaitOptions } from './connection/wait-options';
import { Context, type ContextOptions } from './context';
import { checkArguments } from './message/check-arguments';
import { checkOptions, flag, type Rules } from './options/check';
import { type ConnectionFactoryOptions, resolveSettings } from './options/factory-options';
import type { ConnectionSettings } from './options/settings';
import { sessionAdvice, sessionRules } from './session/session';
import { SessionCore } from './session/session-core';

const contextRules: Rules<ContextOptions> = { ...sessionRules, autoStart: flag };

/**
 * Holds the options for connections, and makes them.
 *
 * @example
 * const factory = new ConnectionFactory({ url: 'amqp://user:secret@localhost:5672' });
 * const connection = await factory.createConnection();
 */
export class ConnectionFactory {
  readonly #settings: ConnectionSettings;

  /** Throws `ConfigurationError` for a URL or option that cannot be used. */
  constructor(options: ConnectionFactoryOptions) {
    checkArguments('new ConnectionFactory()', arguments, 1);
    this.#settings = resolveSettings(options);
  }

  /** Connects and logs in. The new connection is stopped until you call `start`. */
  async createConnection(options?: WaitOptions): Promise<Connection> {
    checkArguments('createConnection()', arguments, 1);
    return new Connection(await ConnectionCore.open(this.#settings, signalOf('createConnection()', options)));
  }

  /** Makes a connection with one session, which starts itself with its first consumer. */
  async createContext(options: ContextOptions = {}): Promise<Context> {
    checkArguments('createContext()', arguments, 1);
    checkOptions('createContext()', options, contextRules, sessionAdvice);
    const core = await ConnectionCore.open(this.#settings, options.signal);
    const session = new SessionCore(core.runtime, options.acknowledge ?? 'auto');
    try {
      await session.open(options.signal);
    } catch (error) {
      await core.close();
      throw error;
    }
    return new Context(new Connection(core), session, options.autoStart ?? true);
  }
}
