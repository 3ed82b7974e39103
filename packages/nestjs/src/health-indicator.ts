import { describeType } from '@rhea-jms/flow';
import { ConfigurationError, type Connection, type Health } from 'rhea-jms';
import { checkArguments } from './options';

/** An indicator's result, in the form that Terminus expects. */
export type JmsHealthResult<Key extends string> = Record<Key, { status: 'up' | 'down'; reasons: readonly string[] }>;

/** `connection.health()` for Terminus, as in `health.check([() => jms.isReady()])`. Its key is the connection's name, or `jms`. */
export class JmsHealthIndicator<Name extends string = 'jms'> {
  readonly #connection: Connection;
  readonly #name: Name;

  /** @internal */
  constructor(connection: Connection, name: Name) {
    this.#name = name;
    this.#connection = connection;
  }

  /** Down if a restart would help: the connection has given up, or the broker has closed a pool. */
  isLive<Key extends string = Name>(key?: Key): JmsHealthResult<Key> {
    checkArguments('isLive()', arguments, 1);
    return this.#result(key, ({ live }) => live);
  }

  /** Down while the connection cannot send. */
  isReady<Key extends string = Name>(key?: Key): JmsHealthResult<Key> {
    checkArguments('isReady()', arguments, 1);
    return this.#result(key, ({ ready }) => ready);
  }

  /** Down in either case, for an application with one health route. */
  isHealthy<Key extends string = Name>(key?: Key): JmsHealthResult<Key> {
    checkArguments('isHealthy()', arguments, 1);
    return this.#result(key, ({ live, ready }) => live && ready);
  }

  #result<Key extends string>(key: Key | undefined, isUp: (health: Health) => boolean): JmsHealthResult<Key> {
    if (key !== undefined && typeof key !== 'string')
      throw new ConfigurationError(`The key of a health check must be a string, not ${describeType(key)}.`);
    const health = this.#connection.health();
    return {
      [key ?? this.#name]: { status: isUp(health) ? 'up' : 'down', reasons: health.reasons },
    } as JmsHealthResult<Key>;
  }
}
