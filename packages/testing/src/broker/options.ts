import {
  callable,
  checkOptions,
  either,
  flag,
  integer,
  millisecondsFrom,
  oneOf,
  type Rules,
  record,
} from '@rhea-jms/client/options/check';

/** The options of `startTestBroker`. */
export interface TestBrokerOptions {
  /**
   * With `'rabbitmq'`, the broker takes RabbitMQ's declarations and refuses what RabbitMQ refuses. By default it
   * supports all of JMS.
   */
  readonly like?: 'rabbitmq' | undefined;
  /** The port on 127.0.0.1. Default: a free one. */
  readonly port?: number | undefined;
  /**
   * Passwords by user name. If given, only these users can log in. By default anyone can connect, even with no login.
   */
  readonly users?: Readonly<Record<string, string>> | undefined;
  /**
   * Whether a queue is created when a client first names it. A function decides for each name. Default: true, or false
   * with `like`.
   */
  readonly autoCreate?: boolean | ((queue: string) => boolean) | undefined;
  /** Closes a connection that sends nothing, not even a heartbeat, for this long. Default: never. */
  readonly idleTimeoutMs?: number | undefined;
  /** The largest encoded message that a client may send. Default: 64 MiB, or 16 MiB with `like: 'rabbitmq'`. */
  readonly maxMessageBytes?: number | undefined;
}

export interface BrokerSettings {
  readonly like: TestBrokerOptions['like'];
  readonly port: number;
  readonly users: ReadonlyMap<string, string> | undefined;
  readonly autoCreates: (queue: string) => boolean;
  readonly idleTimeoutMs: number | undefined;
  readonly maxMessageBytes: number;
}

const rules: Rules<TestBrokerOptions> = {
  like: oneOf('rabbitmq'),
  port: integer(0, 65_535),
  users: {
    expected: 'an object that maps user names to passwords',
    accepts: (users) =>
      record.accepts(users) && Object.values(users as object).every((password) => typeof password === 'string'),
  },
  autoCreate: either(flag, callable),
  idleTimeoutMs: millisecondsFrom(2),
  maxMessageBytes: integer(1),
};

export function settingsOf(options: TestBrokerOptions = {}): BrokerSettings {
  checkOptions('startTestBroker', options, rules);
  const {
    like,
    port = 0,
    users,
    autoCreate = !like,
    idleTimeoutMs,
    maxMessageBytes = (like ? 16 : 64) * 2 ** 20,
  } = options;
  return {
    like,
    port,
    users: users && new Map(Object.entries(users)),
    autoCreates: typeof autoCreate === 'function' ? autoCreate : () => autoCreate,
    idleTimeoutMs,
    maxMessageBytes,
  };
}
