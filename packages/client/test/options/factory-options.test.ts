import { generateKeyPairSync } from 'node:crypto';
import { createSecureContext, rootCertificates } from 'node:tls';
import { describe, expect, test } from 'vitest';
import { resolveConsumerSettings } from '../../src/options/consumer-options';
import { resolveSettings } from '../../src/options/factory-options';
import { refusalOf } from './refusal';

const url = 'amqps://broker';
const settingsOf = (options) => resolveSettings({ url, ...options });

test('the defaults', () => {
  expect(settingsOf({})).toEqual({
    endpoints: [{ host: 'broker', port: 5671, secure: true }],
    consumer: {
      prefetch: 'auto',
      deferPrefetchUntilStarted: true,
      prefetchedOnStop: 'release',
      maxReturns: 2,
      redelivery: { initialDelayMs: 100, maxDelayMs: 5000 },
    },
    longs: 'auto',
    dialect: 'auto',
    maxMessageBytes: 64 * 2 ** 20,
    maxPendingSendBytes: 256 * 2 ** 20,
    duplicateDetection: false,
    reconnect: { enabled: true, initialDelayMs: 50, maxDelayMs: 5000, maxAttempts: Infinity, startupAttempts: 1 },
    connectTimeoutMs: 30_000,
    sendTimeoutMs: 30_000,
    drainTimeoutMs: 30_000,
    closeTimeoutMs: 30_000,
    idleTimeoutMs: 30_000,
  });
});

test('every option reaches its setting, also when it is zero or false', () => {
  const consumer = {
    prefetch: 0,
    deferPrefetchUntilStarted: false,
    prefetchedOnStop: 'keep',
    detachAfterMs: 0,
    maxReturns: 0,
    redelivery: { maxAttempts: 1, initialDelayMs: 0, maxDelayMs: 0 },
  };
  const reconnect = { initialDelayMs: 0, maxDelayMs: 1, maxAttempts: 2, startupAttempts: Infinity };
  const connection = {
    clientId: 'c',
    tls: { rejectUnauthorized: false },
    longs: 'bigint',
    dialect: 'artemis',
    maxMessageBytes: 1,
    maxPendingSendBytes: 2,
    duplicateDetection: true,
    connectTimeoutMs: 3,
    sendTimeoutMs: 4,
    drainTimeoutMs: 5,
    closeTimeoutMs: 6.5,
    idleTimeoutMs: 0,
  };
  expect(settingsOf({ ...consumer, ...connection, reconnect })).toEqual({
    ...connection,
    endpoints: settingsOf({}).endpoints,
    consumer,
    reconnect: { enabled: true, ...reconnect },
  });
});

test('undefined means not given', () => {
  const options = { prefetch: undefined, tls: undefined, password: undefined, reconnect: { maxAttempts: undefined } };
  expect(settingsOf(options)).toEqual(settingsOf({}));
});

test('reconnect: false makes a loss final', () => {
  expect(settingsOf({ reconnect: false }).reconnect.enabled).toBe(false);
});

test('the login options are raw, and replace those of every URL', () => {
  const login = { username: 'bob', password: 'p@ss:/=$%2F%', vhost: 'shop' };
  expect(settingsOf({ url: 'amqp://ann:x@a/other,amqp://b', ...login }).endpoints).toMatchObject([login, login]);
});

test('a password function is kept for each attempt, and not called yet', () => {
  const password = () => expect.fail('called');
  expect(settingsOf({ username: 'ann', password }).endpoints[0].password).toBe(password);
});

test("a consumer's options override its factory's one by one", () => {
  const factory = settingsOf({ prefetch: 7, maxReturns: 1, redelivery: { maxAttempts: 4 } }).consumer;
  expect(resolveConsumerSettings(factory, undefined)).toEqual(factory);
  expect(resolveConsumerSettings(factory, { prefetch: 0, redelivery: { initialDelayMs: 9000 } })).toEqual({
    ...factory,
    prefetch: 0,
    redelivery: { maxAttempts: 4, initialDelayMs: 9000, maxDelayMs: 9000 },
  });
});

describe('a mistake is named', () => {
  test.each([
    [undefined, /"url" .* is missing/],
    [{ url: undefined }, /environment variable/],
    [null, /must be an object, not null/],
    [url, /write \{ url \}/],
    [new Map([['url', url]]), /not an instance of Map/],
    [Promise.resolve({ url }), /not an instance of Promise/],
    [{ url: [] }, /"url" .* one or more URLs/],
    [{ url: [url, undefined] }, /none missing/],
    [{ host: 'broker', port: 5672 }, /"host" .* Did you mean url: /],
  ])('%o', (options, message) => {
    expect(refusalOf(options)).toMatch(message);
  });

  test.each([
    [{ prefech: 1 }, /"prefech" .* Did you mean "prefetch"/],
    [{ clientID: 'c' }, /Did you mean "clientId"/],
    [{ sendTimeout: 1 }, /Did you mean "sendTimeoutMs"/],
    [{ user: 'ann' }, /Did you mean "username"/],
    [{ credit_window: 1 }, /Did you mean "prefetch"/],
    [{ ca: 'x' }, /Did you mean tls: \{ ca \}/],
    [{ colour: 1 }, /The options are: url, /],
    [{ constructor: 1 }, /Unknown option "constructor"/],
    [JSON.parse('{"__proto__":1}'), /Unknown option "__proto__"/],
    [{ prefetch: '10' }, /"prefetch" .* not the string '10'/],
    [{ prefetch: -1 }, /"prefetch" .* from 0/],
    [{ prefetch: 1.5 }, /"prefetch" .* whole number/],
    [{ prefetch: null }, /"prefetch" .* not null/],
    [{ sendTimeoutMs: Number.NaN }, /"sendTimeoutMs" .* not NaN/],
    [{ sendTimeoutMs: 0 }, /"sendTimeoutMs" .* from 1/],
    [{ sendTimeoutMs: 2 ** 31 }, /to 2147483647/],
    [{ prefetchedOnStop: 'drop' }, /'release' or 'keep'/],
    [{ clientId: '' }, /"clientId" .* not an empty string/],
    [{ password: 'pw' }, /no "username"/],
    [{ reconnect: { retries: 1 } }, /"retries" of reconnect/],
    [{ reconnect: { initialDelayMs: 2, maxDelayMs: 1 } }, /must not exceed/],
    [{ redelivery: { maxAttempts: 0 } }, /"maxAttempts" of redelivery/],
  ])('%o', (options, message) => {
    expect(refusalOf({ url, ...options })).toMatch(message);
  });
});

describe('tls', () => {
  const [ca] = rootCertificates;
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'prime256v1' });
  const key = privateKey.export({ type: 'pkcs8', format: 'pem' });
  const locked = privateKey.export({ type: 'pkcs8', format: 'pem', cipher: 'aes-128-cbc', passphrase: 'right' });

  test.each([[ca], [Buffer.from(ca)], [[ca, Buffer.from(ca)]]])('takes a CA in form %#', (given) => {
    expect(settingsOf({ tls: { ca: given } }).tls).toEqual({ ca: given });
  });

  test('leaves out an undefined member, which would replace a default of Node', () => {
    expect(settingsOf({ tls: { rejectUnauthorized: undefined } }).tls).toStrictEqual({});
  });

  test.each([
    ['true', true, /amqps:\/\/ url turns TLS on/],
    ['a file name', { ca: '/etc/ca.pem' }, /"ca" of tls .* readFileSync/],
    ['nested options', { tls_options: { ca } }, /directly in tls/],
    ['a certificate alone', { cert: ca }, /both "cert" and "key"/],
    ['a key alone', { key }, /both "cert" and "key"/],
    ['an empty list of keys', { cert: ca, key: [] }, /"key" of tls/],
    ['an empty list of CAs', { ca: [] }, /"ca" of tls/],
    ['a context with a CA', { ca, secureContext: createSecureContext() }, /"secureContext" of tls replaces/],
    ['a wrong passphrase', { cert: ca, key: locked, passphrase: 'hunter2' }, /Check the passphrase/],
    ['a damaged PKCS #12 file', { pfx: Buffer.from('hunter2') }, /cannot be used/],
    ['a number as the passphrase of a key', { cert: ca, key: [{ pem: locked, passphrase: 424242 }] }, /cannot be used/],
  ])('refuses %s, and quotes no secret', (_, tls, expected) => {
    const message = refusalOf({ url, tls });
    expect(message).toMatch(expected);
    expect(message).not.toMatch(/hunter2|424242|BEGIN/);
  });

  test('is refused where no url would use it', () => {
    expect(refusalOf({ url: 'amqp://broker', tls: { ca } })).toMatch(/no url uses TLS/);
  });
});
