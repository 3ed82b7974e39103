import { brokerFamilies } from '@rhea-jms/flow';
import { ConfigurationError } from '../message/errors';
import { attempts, resolveDelays } from './back-off';
import {
  type Advice,
  callable,
  checkOptions,
  either,
  flag,
  integer,
  milliseconds,
  millisecondsFrom,
  nonEmptyText,
  oneOf,
  type Rules,
  record,
  text,
} from './check';
import {
  type DeliveryOptions,
  defaultConsumerSettings,
  deliveryRules,
  resolveConsumerSettings,
} from './consumer-options';
import type { ConnectionSettings, DialectName, Endpoint, ReconnectSettings } from './settings';
import { checkTlsOptions, type TlsOptions, tlsRules } from './tls-options';
import { normalizeVhost, parseUrls } from './url';
import { connectionNameRule, type UrlValues } from './url-option-kinds';
import { readUrlOptions } from './url-options';
import { tlsFromUrl } from './url-tls';

/** When to try the hosts again. One attempt is one pass over all of them. */
export interface ReconnectOptions {
  /** The first wait. It doubles with each attempt. Default: 50. */
  readonly initialDelayMs?: number | undefined;
  /** The longest wait. Default: 5000. */
  readonly maxDelayMs?: number | undefined;
  /** Attempts after a connection is lost. Default: `Infinity`. */
  readonly maxAttempts?: number | undefined;
  /** Attempts for the first connection. Default: 1. */
  readonly startupAttempts?: number | undefined;
}

/** Where and how to connect, and the defaults for consumers. An option overrides the same setting in a URL. */
export interface ConnectionFactoryOptions extends DeliveryOptions {
  /**
   * The broker, as in `amqp://user:secret@host:5672/vhost`. Several are tried in order: give an array, a
   * comma-separated list or a Qpid JMS `failover:(…)` URI. Required; the type admits `undefined` so that an
   * environment variable can be passed as it is, and an unset one is a ConfigurationError.
   */
  readonly url: string | URL | readonly (string | URL)[] | undefined;
  /** The login for every host. Default: the one in each URL, or none. */
  readonly username?: string | undefined;
  /**
   * The password, not percent-encoded. A function is called for each connection attempt, and on RabbitMQ again before
   * the token that it returned expires. Default: the one in each URL, or none.
   */
  readonly password?: string | (() => string | Promise<string>) | undefined;
  /** The virtual host, on RabbitMQ or Qpid Broker-J. Default: the path of each URL, or the broker's default. */
  readonly vhost?: string | undefined;
  /** Identifies this client, and owns its durable subscriptions. Default: none. */
  readonly clientId?: string | undefined;
  /** What the broker's management tools show for the connection. Replicas may share it. Default: none. */
  readonly connectionName?: string | undefined;
  /** Node's TLS options, for `amqps` and `wss` URLs. Default: the broker is verified against Node's CAs. */
  readonly tls?: TlsOptions | undefined;
  /** How a long is read: 'auto' gives a number where that is exact and a bigint otherwise. Default: 'auto'. */
  readonly longs?: 'auto' | 'bigint' | undefined;
  /** Which broker's conventions to follow. Default: 'auto', which goes by what the broker says it is. */
  readonly dialect?: DialectName | 'auto' | undefined;
  /** The largest encoded message. Default: 64 MiB. */
  readonly maxMessageBytes?: number | undefined;
  /** The most encoded bytes that a connection's unconfirmed sends may hold. Default: 256 MiB. */
  readonly maxPendingSendBytes?: number | undefined;
  /** Marks each send so that Artemis stores it once, even if it is sent again after a reconnect. Default: false. */
  readonly duplicateDetection?: boolean | undefined;
  /** Whether, and how, a lost connection is made again. Default: true. */
  readonly reconnect?: boolean | ReconnectOptions | undefined;
  /** How long one host has to accept a connection. Default: 30000. */
  readonly connectTimeoutMs?: number | undefined;
  /** How long a send may wait for its confirmation. Default: 30000. */
  readonly sendTimeoutMs?: number | undefined;
  /** How long the broker has to answer when a consumer gives up its credit. Default: 30000. */
  readonly drainTimeoutMs?: number | undefined;
  /** How long the broker has to answer a close. Default: 30000. */
  readonly closeTimeoutMs?: number | undefined;
  /** How long the broker may be silent before the connection counts as lost; 0 for no limit. Default: 30000. */
  readonly idleTimeoutMs?: number | undefined;
}

const mebibyte = 1024 * 1024;
export const DEFAULT_MAX_MESSAGE_BYTES = 64 * mebibyte;
const defaultTimeoutMs = 30_000;
const deadline = millisecondsFrom(1);
const isUrl = (value: unknown) => typeof value === 'string' || value instanceof URL;

const factoryRules: Rules<ConnectionFactoryOptions> = {
  url: {
    expected: 'a URL, or an array of one or more URLs with none missing',
    accepts: (value) => (Array.isArray(value) ? value.length > 0 && [...value].every(isUrl) : isUrl(value)),
  },
  username: nonEmptyText,
  password: either(text, callable),
  vhost: nonEmptyText,
  clientId: nonEmptyText,
  connectionName: connectionNameRule,
  tls: { ...record, expected: "an object of Node's TLS options (an amqps:// url turns TLS on)" },
  ...deliveryRules,
  longs: oneOf('auto', 'bigint'),
  dialect: oneOf('auto', ...brokerFamilies),
  maxMessageBytes: integer(1, 2 ** 31 - 1),
  maxPendingSendBytes: integer(1),
  duplicateDetection: flag,
  reconnect: either(flag, record),
  connectTimeoutMs: deadline,
  sendTimeoutMs: deadline,
  drainTimeoutMs: deadline,
  closeTimeoutMs: deadline,
  idleTimeoutMs: milliseconds,
};

const reconnectRules: Rules<ReconnectOptions> = {
  initialDelayMs: milliseconds,
  maxDelayMs: milliseconds,
  maxAttempts: attempts,
  startupAttempts: attempts,
};

const meant = (what: string, names: string[]) => names.map((name) => [name, `Did you mean ${what}?`]);
const inside = (parent: string, rules: object) =>
  Object.keys(rules).flatMap((name) => meant(`${parent}: { ${name} }`, [name]));

/** Advice for unknown options, most of which come from rhea or from other clients. */
const factoryAdvice: Advice = Object.fromEntries([
  ...inside('tls', tlsRules),
  ...inside('reconnect', reconnectRules),
  ...meant("url: 'amqp://host:port'", ['host', 'hostname', 'hosts', 'port', 'connection_details']),
  ...meant('an amqps:// url, with certificates in tls: { ca, cert, key }', ['transport', 'ssl', 'tls_options']),
  ...meant('"clientId"', ['container_id', 'containerId']),
  ...meant('"connectionName"', ['name', 'connection_name', 'clientProperties', 'clientIdPrefix', 'clientIDPrefix']),
  ...meant('"prefetch"', ['credit_window']),
  ...meant('"idleTimeoutMs"', ['heartbeat']),
  ...meant('"vhost"', ['virtualHost']),
  ...meant('reconnect: { maxAttempts }', ['reconnect_limit']),
  ...meant('reconnect: { initialDelayMs }', ['initial_reconnect_delay']),
  ...meant('reconnect: { maxDelayMs }', ['max_reconnect_delay']),
]);

/** Checks a factory's options, merges them with those in its URLs, and fills in the defaults. */
export function resolveSettings(options: ConnectionFactoryOptions): ConnectionSettings {
  if (isUrl(options)) throw new ConfigurationError('ConnectionFactory takes an object of options: write { url }.');
  checkOptions('ConnectionFactory', options, factoryRules, factoryAdvice);
  if (options?.url === undefined) {
    throw new ConfigurationError(
      `The option "url" of ConnectionFactory is missing. Is an environment variable not set? Write url: 'amqp://host:5672'.`,
    );
  }
  const { endpoints, values } = readUrlOptions(parseUrls([options.url].flat().map(String)));
  const fromUrl = { prefetch: values.prefetch, redelivery: { maxAttempts: values.deliveryAttempts } };
  return {
    endpoints: endpoints.map((endpoint) => withLogin(endpoint, options)),
    clientId: options.clientId ?? values.clientId,
    connectionName: options.connectionName ?? values.connectionName ?? values.connectionIdPrefix,
    queuePrefix: values.queuePrefix,
    topicPrefix: values.topicPrefix,
    tls: resolveTls(options.tls, values, endpoints),
    consumer: resolveConsumerSettings(resolveConsumerSettings(defaultConsumerSettings, fromUrl), options),
    longs: options.longs ?? 'auto',
    dialect: options.dialect ?? 'auto',
    maxMessageBytes: options.maxMessageBytes ?? DEFAULT_MAX_MESSAGE_BYTES,
    maxPendingSendBytes: options.maxPendingSendBytes ?? 256 * mebibyte,
    duplicateDetection: options.duplicateDetection ?? false,
    reconnect: resolveReconnect(options.reconnect, values),
    connectTimeoutMs: options.connectTimeoutMs ?? values.connectTimeoutMs ?? values.socketTimeoutMs ?? defaultTimeoutMs,
    requestTimeoutMs: options.connectTimeoutMs === undefined ? values.requestTimeoutMs : undefined,
    sendTimeoutMs: options.sendTimeoutMs ?? values.sendTimeoutMs ?? defaultTimeoutMs,
    drainTimeoutMs: options.drainTimeoutMs ?? values.drainTimeoutMs ?? defaultTimeoutMs,
    closeTimeoutMs: options.closeTimeoutMs ?? values.closeTimeoutMs ?? defaultTimeoutMs,
    idleTimeoutMs: options.idleTimeoutMs ?? values.idleTimeoutMs ?? defaultTimeoutMs,
  };
}

function withLogin(endpoint: Endpoint, options: ConnectionFactoryOptions): Endpoint {
  const { username = endpoint.username, password = endpoint.password } = options;
  if (username === undefined && password !== undefined) {
    throw new ConfigurationError('A "password" is given with no "username". With a token, give any name.');
  }
  if (endpoint.withoutSasl && username !== undefined) {
    throw new ConfigurationError(
      'The url has amqp.saslLayer=false, which leaves no way to log in. Remove one of them.',
    );
  }
  // SASL PLAIN separates its fields with NUL.
  if ([username, password].some((part) => typeof part === 'string' && part.includes('\0'))) {
    throw new ConfigurationError('The "username" and "password" cannot hold a NUL character.');
  }
  const vhost = options.vhost === undefined ? endpoint.vhost : normalizeVhost(options.vhost);
  return { ...endpoint, username, password, vhost };
}

function resolveTls(given: TlsOptions | undefined, values: UrlValues, endpoints: Endpoint[]): TlsOptions | undefined {
  // Leave out undefined members, since they would override Node's defaults.
  const own: TlsOptions = Object.fromEntries(Object.entries(given ?? {}).filter(([, value]) => value !== undefined));
  const fromUrl = tlsFromUrl(values, own);
  if (given === undefined && Object.keys(fromUrl).length === 0) return undefined;
  const tls = { ...fromUrl, ...own };
  checkTlsOptions(tls);
  if (endpoints.some(({ secure }) => secure)) return tls;
  const source = given === undefined ? 'The url has an option for TLS' : 'The option "tls" is given';
  throw new ConfigurationError(`${source}, but no url uses TLS. Write amqps:// or wss://.`);
}

function resolveReconnect(option: ConnectionFactoryOptions['reconnect'], values: UrlValues): ReconnectSettings {
  const given = typeof option === 'object' ? option : {};
  checkOptions('reconnect', given, reconnectRules);
  const fromUrl = resolveDelays(
    'the failover url',
    { initialDelayMs: 50, maxDelayMs: 5000 },
    {
      ...values,
      initialDelayMs: values.initialDelayMs ?? values.firstDelayMs,
    },
  );
  const firstDiffers = given.initialDelayMs === undefined && values.firstDelayMs !== fromUrl.initialDelayMs;
  return {
    enabled: option === undefined ? values.reconnectAttempts !== 0 : option !== false,
    ...resolveDelays('reconnect', fromUrl, given),
    maxAttempts: given.maxAttempts ?? (values.reconnectAttempts || Number.POSITIVE_INFINITY),
    startupAttempts: given.startupAttempts ?? values.startupAttempts ?? 1,
    multiplier: values.backOff === false ? 1 : values.multiplier,
    firstDelayMs: firstDiffers ? values.firstDelayMs : undefined,
    randomize: values.randomize,
    advertisedHosts: values.advertisedHosts,
  };
}
