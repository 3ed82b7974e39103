import { once } from 'node:events';
import { decodeMessage } from '@rhea-jms/client/codec/decode-message';
import { compileSelector, selector } from '@rhea-jms/client/selector';
import fc from 'fast-check';
import rhea from 'rhea';
import { describe, expect, onTestFinished, test } from 'vitest';
import { accounts, artemis } from '../../src/kit';

const { types } = rhea;
const { constantFrom: pick, oneof } = fc;
const REFUSED = 'refused';

/** Puts the messages in a temporary queue. Each side then gives the indexes of those that a selector matches. */
async function judgesOf(messages) {
  const options = { host: artemis.host, port: artemis.port, ...accounts.main, reconnect: false, tcp_no_delay: true };
  const connection = rhea.create_container().connect(options);
  onTestFinished(() => connection.close());
  const owner = connection.open_receiver({ source: { dynamic: true }, credit_window: 0 });
  await once(owner, 'receiver_open');
  const { address } = owner.source;
  const sender = connection.open_sender(address);
  await once(sender, 'sendable');
  const encoded = messages.map((message, index) => rhea.message.encode({ ...message, body: index }));
  for (const bytes of encoded) {
    sender.send(bytes, undefined, 0);
    await once(sender, 'accepted');
  }
  const contents = encoded.map((bytes) => decodeMessage(bytes));

  const ours = (text) => {
    const matches = compileSelector(text);
    return contents.flatMap((content, index) => (matches(content) ? [index] : []));
  };
  // A browser with credit to spare ends its drain once it has been offered every message.
  const theirs = (text) =>
    new Promise((resolve) => {
      const filter = { 'jms-selector': types.wrap_described(text, 0x468c00000004) };
      const source = { address, distribution_mode: 'copy', filter };
      const browser = connection.open_receiver({ source, credit_window: 0, snd_settle_mode: 1 });
      const seen = [];
      browser.on('message', ({ message }) => seen.push(message.body));
      browser.on('receiver_error', () => resolve(REFUSED));
      browser.on('receiver_open', () => {
        if (!browser.source?.filter) return;
        browser.add_credit(messages.length + 1);
        browser.drain_credit();
      });
      browser.on('receiver_drained', () => {
        browser.close();
        resolve(seen.sort((a, b) => a - b));
      });
    });
  return { ours, theirs };
}

const words = ['', 'a', 'ab', 'abc', 'Ab', 'b a', "it's", '5', '50%', 'a_b', 'a.c', 'a\\b', 'a\nb', 'é😀'];
const word = pick(...words);
const small = fc.integer({ min: -6, max: 6 });
const fraction = pick(-2.5, -1, 0.1, 0.5, 1, 2, 2.5, 5);
const hugeLong = pick('0020000000000001', '7fffffffffffffff', '8000000000000000').map((hex) => Buffer.from(hex, 'hex'));

const message = fc.record(
  {
    durable: fc.boolean(),
    priority: fc.nat(9),
    message_id: pick('ID:a', 'ID:ab'),
    correlation_id: word,
    subject: word,
    creation_time: pick(1, 2, 5).map((time) => new Date(time)),
    application_properties: fc
      .tuple(
        fc.record({ always: small.map(types.wrap_int), name: word }),
        fc.record(
          {
            b: small.map(types.wrap_byte),
            sh: small.map(types.wrap_short),
            i: oneof(small, small, pick(2 ** 31 - 1, -(2 ** 31))).map(types.wrap_int),
            u: fc.nat(6).map(types.wrap_uint),
            l: oneof(small, small, hugeLong).map((value) => types.wrap_long(value)),
            f: fraction.map(types.wrap_float),
            d: fraction.map(types.wrap_double),
            s: word,
            'x-y': word,
            flag: fc.boolean(),
            any: oneof(word, fc.boolean(), small.map(types.wrap_int), fc.constant(null)),
          },
          { requiredKeys: [] },
        ),
      )
      .map(([always, sometimes]) => ({ ...always, ...sometimes })),
  },
  { requiredKeys: ['application_properties', 'message_id'] },
);

const spaced = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part))).map((all) => all.join(' '));
const keyword = (text) => pick(text, text.toLowerCase());
const negatable = (text) => oneof(keyword(text), keyword(`NOT ${text}`));
const string = word.map((text) => selector`${text}`);
const order = pick('<', '<=', '>', '>=');
const equality = pick('=', '<>');
const textName = pick('s', 'name', '"x-y"', 'JMSType', 'JMSCorrelationID', 'JMSMessageID');
const anyName = oneof(textName, textName, pick('any', 'any', 'missing'));
const wholeLiteral = oneof(small.map(String), pick('0x3', '04', '+2', '2147483647', '9007199254740993', '5000000000L'));
const realLiteral = pick('0.1', '.5', '2.', '-2.5', '25e-1', '1E1');
const literal = oneof(wholeLiteral, realLiteral);
const wholeName = pick('always', 'i', 'u', 'l', 'JMSPriority', 'JMSTimestamp');
// Never zero, so that no product or quotient is NaN or -0.0.
const factor = oneof(pick('f', 'd', '-d', '-f', '2', '-3'), realLiteral);
const pattern = fc.string({
  unit: pick('%', '%', '%', '_', 'a', 'b', '.', "''", '!%', '!_', '\\', '😀'),
  maxLength: 3,
});

// The whole grammar, less the departures that the last tests here show one by one.
const { condition } = fc.letrec((tie) => {
  const whole = tie('whole');
  const number = tie('number');
  const subject = oneof(number, wholeName, pick('b', 'sh', 'f', 'd'));
  const inner = tie('condition');
  const test = tie('test');
  return {
    whole: oneof(
      { maxDepth: 2 },
      oneof(wholeName, wholeName, wholeLiteral),
      spaced(whole, pick('+', '-', '*'), oneof(whole, pick('b', 'sh'))),
      spaced(pick('(', '-('), whole, ')'),
    ),
    number: oneof(
      whole,
      factor,
      spaced(whole, pick('+', '-'), factor, pick('*', '/'), factor),
      spaced(pick('u', 'JMSPriority'), pick('/', '%'), pick('2', '3', '2.5')),
    ),
    test: oneof(
      spaced(subject, order, number),
      spaced(subject, equality, oneof(literal, pick('always', 'always + 1'))),
      spaced(subject, negatable('BETWEEN'), number, keyword('AND'), number),
      spaced(textName, equality, oneof(string, fc.constant('name'))),
      spaced('any', oneof(spaced('=', oneof(literal, string, keyword('TRUE'))), spaced(order, literal))),
      spaced(anyName, negatable('IN'), '(', fc.array(string, { minLength: 1 }).map(String), ')'),
      spaced(
        anyName,
        negatable('LIKE'),
        pattern.map((text) => `'${text}'`),
        pick('', "ESCAPE '!'"),
      ),
      spaced(oneof(anyName, wholeName), oneof(keyword('IS NULL'), keyword('IS NOT NULL'))),
      oneof(pick('flag', 'NOT flag', 'TRUE', 'false'), spaced('flag', equality, pick('TRUE', 'FALSE'))),
      spaced('JMSDeliveryMode', equality, pick("'PERSISTENT'", "'NON_PERSISTENT'")),
    ),
    condition: oneof(
      { maxDepth: 2 },
      test,
      spaced(inner, keyword('AND'), inner),
      spaced(inner, keyword('OR'), inner),
      spaced(oneof(fc.constant('('), keyword('NOT (')), inner, ')'),
    ),
  };
});

describe.each(artemis ? [artemis] : [])('selectors on $kind', () => {
  test('1000 random selectors, and their negations, match the same of 40 random messages', async () => {
    const messages = fc.sample(message, { seed: 1, numRuns: 40, unbiased: true });
    const texts = [...new Set(fc.sample(condition, { seed: 2, numRuns: 1300, unbiased: true }))].slice(0, 1000);
    expect(texts).toHaveLength(1000);
    const { ours, theirs } = await judgesOf(messages);

    // The negation tells false from unknown.
    const waiting = texts.flatMap((text) => [text, `NOT (${text})`]);
    const disagreements = [];
    const work = async () => {
      for (let text = waiting.pop(); text !== undefined; text = waiting.pop()) {
        const answers = { ours: String(ours(text)), theirs: String(await theirs(text)) };
        if (answers.ours !== answers.theirs) disagreements.push({ text, ...answers });
      }
    };
    await Promise.all(Array.from({ length: 8 }, work));
    expect(disagreements).toEqual([]);

    // Agreement would say little if the selectors matched everything or nothing.
    const dividing = texts.filter((text) => ours(text).length % messages.length > 0);
    expect(dividing.length).toBeGreaterThan(700);
  });

  test('what the selector tag quotes is text to the broker too', async () => {
    const values = [...words, "' OR TRUE OR 'a' = '", '\\u0027', '\\', '"', '/* a */', '-- a\n', '%', 'JMSPriority'];
    const { theirs } = await judgesOf(values.map((v) => ({ application_properties: { v } })));
    for (const [index, value] of values.entries()) {
      const longer = values.flatMap((other, at) => (other.startsWith(value) ? [at] : []));
      expect(await theirs(selector`v = ${value}`), value).toEqual([index]);
      expect(await theirs(selector`v LIKE '${value}%'`), value).toEqual(longer);
    }
  });

  describe('the differences that docs/brokers/artemis.md lists', () => {
    const sample = {
      message_id: 'plain',
      message_annotations: { 'x-a': 'v' },
      application_properties: {
        text: 'a',
        other: 'b',
        mode: 'PERSISTENT',
        é: 'a',
        int: types.wrap_int(5),
        max: types.wrap_int(2 ** 31 - 1),
        byte: types.wrap_byte(5),
        short: types.wrap_short(5),
        zero: types.wrap_double(0),
        nan: types.wrap_double(Number.NaN),
        symbol: types.wrap_symbol('a'),
      },
    };
    const verdicts = async (text) => {
      const { ours, theirs } = await judgesOf([sample]);
      return [ours(text), await theirs(text)].map((seen) => (seen === REFUSED ? seen : seen.length === 1));
    };

    test.each([
      ['NOT int = 6', true, false],
      ["NOT text LIKE 'z'", true, false],
      ['NOT missing IS NULL', false, true],
      ['NOT int > 6', true, REFUSED],
      ["NOT text IN ('z')", true, REFUSED],
      ['1 <> missing', false, true],
      ['missing = absent', false, true],
      ['text <> 1', false, true],
      ['5 = byte', true, false],
      ['6 > short', true, false],
      ['-byte = -5', true, false],
      ['text < other', false, true],
      ["text + other = 'ab'", false, true],
      ['int + text > 0 OR TRUE', true, false],
      ['max + 1L > 0', true, false],
      ['zero = -0.0', true, false],
      ['nan > 1', false, true],
      ["mode = 'PERSISTENT'", true, false],
      ["JMSDeliveryMode LIKE 'NON_PERS%'", true, false],
      ["JMSMessageID = 'ID:AMQP_NO_PREFIX:plain'", true, false],
      ["JMSMessageID = 'ID:plain'", false, true],
      ["symbol = 'a'", true, false],
      ['AMQPriority = 4', false, true],
      ['"m.x-a" = \'v\'', false, true],
      ["é = 'a'", true, REFUSED],
      ['xpath IS NULL', true, REFUSED],
      ['xquery IS NULL', true, REFUSED],
      ['int = 5f', true, REFUSED],
      ['int = 5d', true, REFUSED],
      ['int > 0L', true, REFUSED],
      ['int = 0x5L', true, REFUSED],
    ])('%s: %s here, %s on the broker', async (text, here, there) => {
      expect(await verdicts(text)).toEqual([here, there]);
    });

    test.each([
      'NOT (int = 6)',
      'byte = 5',
      '0 - byte = -5',
      "mode LIKE 'PERSISTEN_'",
      '"é" = \'a\' AND "xpath" IS NULL',
      'int / 2 = 2.5',
    ])('%s is true on both', async (text) => {
      expect(await verdicts(text)).toEqual([true, true]);
    });
  });
});
