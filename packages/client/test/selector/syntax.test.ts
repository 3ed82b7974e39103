import { describe, expect, test } from 'vitest';
import { InvalidSelectorError } from '../../src/message/errors';
import { compileSelector } from '../../src/selector';
import { contentOf } from './content';

test.each([
  ['a =', 4, /its end.*expected a name, a value or \(/],
  ['a = 1 b = 2', 7, /expected AND, OR or the end/],
  ['(a = 1', 7, /expected \)/],
  ['a = 1)', 6, /expected AND, OR or the end/],
  ["a = 'x", 5, /never closed/],
  ['a == 1', 3, /write = to compare/],
  ['a != 1', 3, /write <>/],
  ['a && b', 3, /write AND/],
  ['a || b', 3, /write OR/],
  ['!a', 1, /write NOT/],
  ['a = ‘x’', 5, /plain single quotes/],
  ['a.b = 1', 2, /U\+002E .* double quotes/],
  ['a\u00a0= 1', 2, /U\+00A0/],
  ["a = '\ud83d'", 6, /surrogate/],
  ['a = 1 -- why', 7, /no comments/],
  ['a = 1 /* why */', 7, /no comments/],
  ['a = NULL', 5, /write IS NULL/],
  ['a IS 1', 6, /expected NULL/],
  ["a < 'x'", 5, /only numbers have an order/],
  ["a BETWEEN 'a' AND 'b'", 11, /only numbers have an order/],
  ['a BETWEEN 1 OR 2', 13, /expected AND/],
  ['a NOT 1', 7, /expected BETWEEN, IN or LIKE/],
  ['a IN ()', 7, /expected a string/],
  ['a IN (1, 2)', 7, /IN takes only strings/],
  ["a IN ('x' 'y')", 11, /expected , or \)/],
  ["'x' IN ('x')", 1, /name of a property/],
  ['a LIKE b', 8, /string in single quotes/],
  ["a LIKE 'x' ESCAPE ''", 19, /exactly one character/],
  ['1 + 1', 1, /expected a condition, not a number/],
  ["a AND 'x'", 7, /expected a condition, not a string/],
  ["a + 'x' = 1", 5, /expected a number, not a string/],
  ["event-type = 'a'", 1, /a number never equals a string; .* as in "event-type"/],
  ["'a' <> x-event-type", 1, /as in "x-event-type"/],
  ["event-type IN ('a')", 1, /as in "event-type"/],
  ["event-type LIKE 'a%'", 1, /as in "event-type"/],
  ['is_rush AND gift-wrap', 13, /as in "gift-wrap"/],
  ['x-tenant IS NOT NULL', 1, /as in "x-tenant"/],
  ['is-rush = TRUE', 1, /as in "is-rush"/],
  ["JMSPriority IN ('1')", 1, /expected a string, not a number/],
  ["JMSTimestamp LIKE '17%'", 1, /expected a string, not a number/],
  ["JMSDeliveryMode = 'persistent'", 19, /write 'PERSISTENT'/],
  ["JMSDeliveryMode <> 'NON-PERSISTENT'", 20, /write 'NON_PERSISTENT'/],
  ['TRUE = 0', 1, /a condition never equals a number\./],
  ["JMSPriority = '9'", 1, /a number never equals a string\./],
  ['JMSDeliveryMode = 2', 1, /a string never equals a number/],
  ['JMSType > 1', 1, /a string never equals a number/],
  ['a = 09', 5, /octal/],
  ['a = 9223372036854775808', 5, /does not fit a long/],
  ['a = 1e999', 5, /does not fit a double/],
  ['a = 1e39f', 5, /does not fit a float/],
  ['like = 1', 1, /expected a name/],
])('%j is refused at position %i', (text, position, problem) => {
  const compile = () => compileSelector(text);
  expect(compile).toThrow(InvalidSelectorError);
  expect(compile).toThrow(`at position ${position} (`);
  expect(compile).toThrow(problem);
});

test('what is not a string is refused', () => {
  expect(() => compileSelector({ a: 1 })).toThrow(InvalidSelectorError);
});

describe('limits', () => {
  const content = contentOf({ application_properties: { a: 1, t: true } });

  test('32768 characters', () => {
    expect(compileSelector('t'.padEnd(32_768))(content)).toBe(true);
    expect(() => compileSelector('t'.padEnd(32_769))).toThrow(/32769 characters. The limit is 32768/);
  });

  test.each([
    ['parentheses', (depth) => `${'('.repeat(depth)}t${')'.repeat(depth)}`],
    ['NOTs', (depth) => `${'NOT '.repeat(depth)}t`],
    ['signs', (depth) => `${'- '.repeat(depth)}a = 1`],
  ])('100 nested %s', (_, nest) => {
    expect(compileSelector(nest(100))(content)).toBe(true);
    for (const depth of [101, 8000]) expect(() => compileSelector(nest(depth))).toThrow(/limit of 100/);
  });

  test.each([
    ['OR', `${'(a=0) OR '.repeat(3000)}t`],
    ['AND', `${'t AND '.repeat(5000)}t`],
    ['+', `${'a+'.repeat(16_000)}0 = 16000`],
  ])('a long chain of %s is not nesting', (_, text) => {
    expect(compileSelector(text)(content)).toBe(true);
  });
});
