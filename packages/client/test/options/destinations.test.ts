import { expect, test } from 'vitest';
import { ConfigurationError, InvalidDestinationError } from '../../src/message/errors';
import { checkDestination, exchange, queue, stream, topic } from '../../src/options/destinations';

const schema = { '~standard': { version: 1, validate: (value) => ({ value }) } };
const declaration = { type: 'quorum', arguments: { 'x-max-length': 5 }, deadLetterQueue: 'dead' };

test.each([
  [queue('a'), { kind: 'queue' }],
  [queue('a', { declare: false }), { kind: 'queue' }],
  [queue('a', { declare: true, schema }), { kind: 'queue', declare: {}, schema }],
  [queue('a', { declare: declaration }), { kind: 'queue', declare: declaration }],
  [topic('a'), { kind: 'topic' }],
  [topic('a', { wildcard: true }), { kind: 'topic', wildcard: true }],
  [exchange('a'), { kind: 'exchange', routingKey: '' }],
  [exchange('a', 'k', { schema }), { kind: 'exchange', routingKey: 'k', schema }],
  [stream('a'), { kind: 'stream', offset: 'next' }],
  [stream('a', { offset: 0, declare: true }), { kind: 'stream', offset: 0, declare: {} }],
  [stream('a', { offset: 2n ** 60n }), { kind: 'stream', offset: 2n ** 60n }],
])('destination %# is a frozen value that passes the check', (destination, expected) => {
  expect(destination).toStrictEqual({ name: 'a', temporary: false, ...expected });
  expect(Object.isFrozen(destination)).toBe(true);
  expect(() => checkDestination({ ...destination })).not.toThrow();
});

test.each([' a ', 'a/b::c', '*.#', 'größe😀', 'n'.repeat(1024)])('name %# is kept as written', (name) => {
  expect(queue(name).name).toBe(name);
});

test('a later change to the options does not reach the destination', () => {
  const declare = { arguments: { 'x-max-age': '1D' } };
  const offset = new Date(5);
  const events = stream('a', { declare, offset });
  declare.arguments['x-max-age'] = '2D';
  offset.setTime(6);
  expect(events).toMatchObject({ declare: { arguments: { 'x-max-age': '1D' } }, offset: new Date(5) });
});

test.each([
  [/queue name must be a string, not undefined/, () => queue(undefined)],
  [/topic name is empty/, () => topic('')],
  [/limit of 1024/, () => stream('n'.repeat(1025))],
  [/NUL/, () => queue('a\0')],
  [/lone surrogate/, () => queue('\ud83d')],
  [/routing key must be a string/, () => exchange('a', { schema })],
  [/deadLetterQueue name is empty/, () => queue('a', { declare: { deadLetterQueue: '' } })],
  [/Use queue\(name\) or topic\(name\)/, () => checkDestination('orders')],
  [/this is null/, () => checkDestination(null)],
  [/this is an object/, () => checkDestination({ name: 'a' })],
  [/this is an instance of Promise/, () => checkDestination(Promise.resolve(queue('a')))],
])('InvalidDestinationError: %s', (message, make) => {
  expect(make).toThrow(InvalidDestinationError);
  expect(make).toThrow(message);
});

test.each([
  [/Did you mean declare: \{ type \}/, () => queue('a', { type: 'quorum' })],
  [/'classic' or 'quorum'/, () => queue('a', { declare: { type: 'stream' } })],
  [/"arguments" of declare/, () => queue('a', { declare: { arguments: { a: Number.NaN } } })],
  [/Standard Schema/, () => queue('a', { schema: { parse() {} } })],
  [/"declare" of topic\(\)/, () => topic('a', { declare: true })],
  [/"offset" of stream\(\)/, () => stream('a', { offset: -1 })],
  [/valid Date/, () => stream('a', { offset: new Date('soon') })],
  [/"type" of declare/, () => stream('a', { declare: { type: 'quorum' } })],
])('ConfigurationError: %s', (message, make) => {
  expect(make).toThrow(ConfigurationError);
  expect(make).toThrow(message);
});

test.each([
  [() => queue('queue://orders'), 'Write queue("orders")'],
  [() => queue('topic://news'), 'Write topic("news")'],
  [() => queue('a', { format: 'xml' }), '"format"'],
  [() => queue('a', { declare: { bindings: [{ key: 'k' }] } }), 'needs the option "exchange"'],
  [() => queue('a', { declare: { bindings: [{ exchange: 'x', routingKey: 'k' }] } }), 'Did you mean "key"?'],
  [() => queue('a', { declare: { bindings: [{ exchange: exchange('x', 'k') }] } }), 'has no use here'],
  [() => topic('a', { exchange: '' }), 'exchange name is empty'],
  [() => exchange('x', '', { declare: true }), "such as { type: 'topic' }"],
  [() => exchange('x', '', { declare: { type: 'Topic' } }), '"type"'],
])('a mistake in a name, format, binding or exchange is named (%#)', (make, reason) => {
  expect(make).toThrow(reason);
});
