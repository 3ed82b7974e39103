import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { errorText } from '../src';

const coded = (message, code, options?) => Object.assign(new Error(message, options), { code });

test('it has the message of what was thrown, and no other member', () => {
  const hostile = new Proxy({}, { get: () => expect.unreachable() });
  const thrown = [new TypeError('no'), new RangeError(), 'text', null, undefined];
  expect(thrown.map(errorText)).toEqual(['no', 'RangeError', 'text', 'null', undefined]);
  expect(errorText({ password: 'secret' })).not.toContain('secret');
  expect(errorText(new Error('no', { cause: { token: 'secret' } }))).toBe('no');
  expect(errorText(hostile)).toBe('An object that cannot be read was thrown.');
  expect(errorText('a'.repeat(5000))).toHaveLength(1000);
  expect(errorText(`${'a'.repeat(998)}😀😀`).isWellFormed()).toBe(true);
});

describe('the chain of causes', () => {
  test('has each message and code once', () => {
    const socket = coded('other side closed', 'UND_ERR_SOCKET');
    expect(errorText(new Error('fetch failed', { cause: socket }))).toBe(
      'fetch failed; caused by: other side closed [UND_ERR_SOCKET]',
    );
    expect(errorText(new Error(`No: ${socket.message}`, { cause: socket }))).toBe(
      'No: other side closed [UND_ERR_SOCKET]',
    );
    const inner = new Error('fetch failed', { cause: socket });
    expect(errorText(new Error(`No: ${errorText(inner)}`, { cause: inner }))).toBe(`No: ${errorText(inner)}`);
  });

  test("has an AggregateError's errors, also from another realm", () => {
    const foreign = runInNewContext("Object.assign(new Error('timed out'), { code: 'ETIMEDOUT' })");
    const cause = new AggregateError([coded('connect ECONNREFUSED ::1:80', 'ECONNREFUSED'), foreign]);
    expect(errorText(new Error('fetch failed', { cause }))).toBe(
      'fetch failed; caused by: AggregateError; error 1 of 2: connect ECONNREFUSED ::1:80; error 2 of 2: timed out [ETIMEDOUT]',
    );
  });

  test('is bounded, and long messages leave room for the root cause', () => {
    const circle = new Error('a');
    circle.cause = new Error('b', { cause: circle });
    expect(errorText(circle)).toBe('a; caused by: b');
    const text = errorText(new Error('x'.repeat(5000), { cause: coded('y'.repeat(5000), 'ROOT') }));
    expect(text).toMatch(/^x+…; caused by: y+… \[ROOT\]$/);
    expect(text.length).toBeLessThanOrEqual(1000);
    const many = new AggregateError(Array.from({ length: 10_000 }, (_, n) => new Error(`no ${n}`)));
    expect(errorText(many)).toMatch(/error 7 of 10000: no 6$/);
  });
});

describe('secrets', () => {
  test.each([
    ['GET https://app:secret@api.test/v1/pay?key=secret#secret failed', 'GET https://api.test/v1/pay failed'],
    ['(see "https://secret@api.test:8443/a?b=secret").', '(see "https://api.test:8443/a").'],
    ['amqp://app:p@ss:w/rd=$1@broker:5672/vhost', 'amqp://broker:5672/vhost'],
    ['amqp://app:123/secret@broker', 'amqp://broker'],
    ['amqp://app:se?cret@broker', 'amqp://…'],
    ['redis://:secret@[::1]:6379/0', 'redis://[::1]:6379/0'],
    ['https://api.test/find?mail=a@b.test&key=secret', 'https://api.test/find'],
    ['failover:(amqp://a:secret@one:1,amqp://b:secret@two:2)', 'failover:(amqp://one:1,amqp://two:2)'],
    ['POST /v1/pay?key=secret gave 500', 'POST /v1/pay gave 500'],
    ['jdbc:sqlserver://db:1433;user=app;password=secret;x=1', 'jdbc:sqlserver://db:1433;user=app;password=***;x=1'],
    ["host=db password='se cret'", 'host=db password=***'],
  ])('leave %s', (message, expected) => {
    expect(errorText(message)).toBe(expected);
    expect(errorText(new Error('No', { cause: new Error(message) }))).toBe(`No; caused by: ${expected}`);
  });

  test.each([
    'https://registry.test:8443/@scope/name',
    'at run (file:///app/node_modules/.pnpm/rhea@3.0.5/lib/link.js:1:2)',
    "Use amqp://, or add ?amqp.saslLayer=false. Write url: 'amqp://host:port'. Is it a/b?",
    'A login is written amqp://user:password@host.',
  ])('are not seen in %s', (message) => {
    expect(errorText(message)).toBe(message);
  });

  test.each(['secret', '{"card":secret}', `{"padding":"${'x'.repeat(50)}","card":secret,\n"more":"secret-secret"}`])(
    'that JSON.parse quotes are left out (%#)',
    async (text) => {
      const error = await Promise.resolve(text)
        .then(JSON.parse)
        .catch((thrown) => thrown);
      expect(error.message).toContain('secret');
      expect(errorText(error)).toBe('The text is not valid JSON');
    },
  );

  test('leave any URL, wherever the text is cut', () => {
    const around = fc.string().map((text) => `${text}SECRET${text}`);
    const lead = fc.constantFrom(0, 980, 990, 15_980, 15_990).map((length) => 'x'.repeat(length));
    const property = fc.property(around, around, around, lead, (username, password, key, before) => {
      const url = Object.assign(new URL('https://api.test/pay'), { username, password });
      url.searchParams.set('key', key);
      expect(errorText(new Error(`${before} ${url} failed`))).not.toMatch(/SEC/);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
