import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { RabbitMqDelayLadder } from '../../src/brokers/rabbitmq/delay';
import {
  keyedStep,
  levelMarks,
  MAX_DELAY_MS,
  overflowQueue,
  topLevelOf,
} from '../../src/brokers/rabbitmq/delay-format';
import { decodeMessage } from '../../src/codec/decode-message';
import { encodeMessage } from '../../src/codec/encode-message';
import { MessageParts } from '../../src/codec/message-parts';
import { deadLetterOf, deadLetterProperties, earlierAttempts } from '../../src/send/dead-letters';

const page = readFileSync(new URL('../../../../docs/reference/stored-formats.md', import.meta.url), 'utf8');
const seeded = { seed: 1, numRuns: 500 };

function marksOf(route, delayMs, priority) {
  const message = encodeMessage(Buffer.alloc(1), { timeToLiveMs: 5 });
  const parts = new MessageParts(new RabbitMqDelayLadder().mark(message, { route, delayMs, priority }, {}, 0));
  parts.annotations.delete('x-opt-jms-msg-type');
  expect(decodeMessage(parts.encode()).timeToLiveMs).toBeUndefined();
  return Object.fromEntries([...parts.annotations.keys()].map((key) => [key, parts.annotation(key)]));
}

describe('the delay ladder', () => {
  test('has these annotations for its levels', () => {
    expect(marksOf({ address: '/queues/a%2Fb' }, 625, 4)).toEqual({
      'x-opt-rhea-jms-delay-from': 'rhea-jms.delay.02',
      'x-opt-rhea-jms-delay-01': 'skip',
      'x-opt-rhea-jms-delay-00': 'normal',
    });
    expect(marksOf({ address: '/exchanges/amq.topic/news' }, 375, 5)).toEqual({
      'x-opt-rhea-jms-delay-from': 'rhea-jms.delay.01.high',
      'x-opt-rhea-jms-delay-00': 'high',
    });
  });

  test('has 28 levels, and names within the limit for any queue', () => {
    expect(topLevelOf(MAX_DELAY_MS)).toBe(27);
    expect([keyedStep('shop', 7), keyedStep('shop', undefined)]).toEqual([
      'rhea-jms.delay.to.07:shop',
      'rhea-jms.delay.to:shop',
    ]);
    expect(overflowQueue('orders')).toBe('rhea-jms.delay.for:orders');
    expect(overflowQueue('a'.repeat(255))).toBe(
      'rhea-jms.delay.for:b0f3323e7a3cad8ae6778340cc2a17ae0cb31c818df3767cda7c3dd423725e90',
    );
  });

  test('holds a message for no less than what is left of its delay, and for under 250 ms more', () => {
    const times = [fc.integer({ min: 1, max: MAX_DELAY_MS }), fc.integer({ min: 0, max: 60_000 })];
    const property = fc.property(...times, (delayMs, elapsedMs) => {
      const levels = Object.entries(levelMarks(delayMs, elapsedMs, 'normal'))
        .filter(([, value]) => value !== 'skip')
        .map(([key, value]) => Number((key.endsWith('from') ? value : key).slice(-2)));
      const late = levels.reduce((sum, level) => sum + 125 * 2 ** level, 0) - Math.max(0, delayMs - elapsedMs);
      expect(late).toBeGreaterThanOrEqual(0);
      expect(late).toBeLessThan(250);
    });
    fc.assert(property, seeded);
  });
});

describe('a copy', () => {
  test('is a dead letter by these properties, which the manual lists', () => {
    const properties = {
      deadLetterReason: 'attempts',
      deadLetterError: 'no',
      deadLetterSource: 'news',
      deadLetterSourceKind: 'topic',
      deadLetterSourceExchange: 'shop',
      deadLetterSubscription: 'billing',
      deadLetterSubscriptionQueue: 'news::billing:global',
      deadLetterAttempts: 3,
      deadLetterTime: 1_900_000_000_000,
    };
    expect(Object.values(deadLetterProperties)).toEqual(Object.keys(properties));
    for (const name of Object.keys(properties)) expect(page).toContain(`\`${name}\``);
    expect(deadLetterOf(decodeMessage(encodeMessage('a', { properties })))).toEqual({
      reason: 'attempts',
      error: 'no',
      source: { kind: 'topic', name: 'news', exchange: 'shop', temporary: false },
      attempts: 3,
      time: 1_900_000_000_000,
    });
  });

  test('is a retry by this annotation, until a broker dead-letters it', () => {
    const attemptsWith = (annotations) => earlierAttempts(decodeMessage(encodeMessage('a', { annotations })));
    const retry = { 'x-opt-rhea-jms-attempts': 2 };
    const diedIn = (queue) => ({ 'x-opt-deaths': [new Map([['queue', queue]])] });
    expect(attemptsWith({ ...retry, ...diedIn('rhea-jms.delay.03') })).toBe(2);
    expect(attemptsWith({ ...retry, ...diedIn('orders') })).toBe(0);
    for (const odd of [-1, 1.5, 'two']) expect(attemptsWith({ 'x-opt-rhea-jms-attempts': odd })).toBe(0);
  });

  test('can be made of any bytes, and of a whole message is that message', () => {
    const headers = {
      durable: true,
      messageId: 'ID:1',
      groupId: 'g',
      properties: { a: 1n },
      annotations: { 'x-a': 1 },
    };
    const whole = encodeMessage(new Map([['id', 7]]), headers);
    expect(new MessageParts(whole).encode()).toEqual(whole);
    const damage = [fc.nat(whole.length - 1), fc.nat(255), fc.nat(whole.length)];
    const property = fc.property(...damage, (at, value, length) => {
      const bytes = Buffer.from(whole)
        .fill(value, at, at + 1)
        .subarray(0, length);
      const parts = new MessageParts(bytes);
      parts.properties.write('mark', 'here');
      const copy = parts.encode();
      expect(new MessageParts(copy, true).properties.read('mark')).toBe('here');
      if (parts.wrapped) expect(copy.includes(bytes)).toBe(true);
    });
    fc.assert(property, seeded);
  });
});
