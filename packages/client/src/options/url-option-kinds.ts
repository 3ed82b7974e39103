import { flag, integer, millisecondsFrom, nonEmptyText, oneOf, type Rule } from './check';
import { type Endpoint, type ReconnectSettings, saslMechanisms } from './settings';
import type { UrlTlsValues } from './url-tls';

/** What the options of a URL can set for all hosts. */
export interface UrlValues extends UrlTlsValues {
  clientId?: string;
  connectionName?: string;
  connectionIdPrefix?: string;
  queuePrefix?: string;
  topicPrefix?: string;
  prefetch?: number;
  deliveryAttempts?: number;
  connectTimeoutMs?: number;
  socketTimeoutMs?: number;
  requestTimeoutMs?: number;
  sendTimeoutMs?: number;
  drainTimeoutMs?: number;
  closeTimeoutMs?: number;
  idleTimeoutMs?: number;
  firstDelayMs?: number;
  initialDelayMs?: number;
  maxDelayMs?: number;
  backOff?: boolean;
  multiplier?: number;
  reconnectAttempts?: number;
  startupAttempts?: number;
  randomize?: boolean;
  advertisedHosts?: ReconnectSettings['advertisedHosts'];
}

/** The settings that each host has for itself. */
export const hostKeys = [
  'username',
  'password',
  'vhost',
  'saslMechanisms',
  'withoutSasl',
  'mayLeaveTls',
  'keepAlive',
  'noDelay',
  'localAddress',
  'localPort',
  'maxFrameBytes',
  'channelMax',
] as const satisfies (keyof Endpoint)[];

/** How one option of a URL becomes a setting. */
export interface Mapping {
  readonly key: keyof UrlValues | (typeof hostKeys)[number] | 'defaultPort';
  readonly rule: Rule;
  read(value: string): unknown;
  /** Turns the checked value into ours, which is `undefined` where it asks for the default. */
  convert?(value: never): unknown;
}

/** The options of one kind of URL. */
export interface Vocabulary {
  readonly mappings: Readonly<Record<string, Mapping>>;
  /** Options that tune another client's threads, buffers and logs. Any value is accepted. */
  readonly tuning: readonly string[];
  /** Options that ask, with these values, for what this client does anyway. */
  readonly fixed: Readonly<Record<string, readonly string[]>>;
  /** What to do in place of an option that is refused. */
  readonly waysOut: readonly (readonly [RegExp, string])[];
}

type Key = Mapping['key'];

export const deadline: Rule = millisecondsFrom(1);

/** It goes into the open frame, which some brokers keep small. */
export const connectionNameRule: Rule = {
  expected: 'a string of 1 to 200 characters, on one line',
  accepts: (value) => typeof value === 'string' && /^[^\p{Cc}\p{Cs}]{1,200}$/u.test(value),
};

export const asText = (key: Key, rule = nonEmptyText): Mapping => ({ key, rule, read: (value) => value });

export const asWord = (key: Key, ...words: string[]): Mapping => ({
  key,
  rule: oneOf(...words),
  read: (value) => value.toLowerCase(),
});

export const asNumber = (key: Key, rule: Rule, convert?: (value: number) => number | undefined): Mapping => ({
  key,
  rule,
  read: (value) => (/^(-?\d+(\.\d+)?|0x[\da-f]+)$/i.test(value.trim()) ? Number(value) : undefined),
  convert,
});

export const asFlag = (key: Key, convert?: (value: boolean) => boolean | undefined): Mapping => ({
  key,
  rule: flag,
  read: (value) => (/^(true|false)$/i.test(value) ? value.toLowerCase() === 'true' : undefined),
  convert,
});

/** No limit is written as 0 or -1. */
export const asFrameSize: Mapping = asNumber(
  'maxFrameBytes',
  {
    expected: 'a number of bytes from 512, or 0 for no limit',
    accepts: (value) => integer(-1, 0).accepts(value) || integer(512).accepts(value),
  },
  (bytes) => (bytes > 0 ? bytes : undefined),
);

export const asChannelMax: Mapping = asNumber('channelMax', integer(0, 0xffff), (highest) => highest || undefined);

export const asMechanisms: Mapping = {
  key: 'saslMechanisms',
  rule: {
    expected: `a list with at least one of ${saslMechanisms.join(', ')}`,
    accepts: (value) => Array.isArray(value) && value.length > 0,
  },
  read(value) {
    // AMQPLAIN is PLAIN in the encoding of AMQP 0-9-1.
    const names = value
      .toUpperCase()
      .replaceAll('AMQPLAIN', 'PLAIN')
      .split(/[\s,]+/);
    return saslMechanisms.filter((name) => names.includes(name));
  },
};
