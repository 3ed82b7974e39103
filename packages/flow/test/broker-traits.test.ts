import { expect, test } from 'vitest';
import { familyOf, returnCouldDrop, traitsOf } from '../src';

test.each([
  ['RabbitMQ', 'rabbitmq'],
  ['apache-activemq-artemis', 'artemis'],
  ['ActiveMQ', 'activemq'],
  ['qpid-cpp', 'generic'],
  [undefined, 'generic'],
])('the product %s is of the family %s', (product, family) => {
  expect(familyOf(product)).toBe(family);
});

test.each([
  ['rabbitmq', '4.2.5', 1, false],
  ['rabbitmq', '4.2.5', undefined, false],
  ['rabbitmq', '4.2.5', 2, true],
  ['rabbitmq', undefined, 2, true],
  ['rabbitmq', '4.3.0-beta.1', 2, false],
  ['rabbitmq', '4.10.0', 2, false],
  ['rabbitmq', '5.0.0', 2, false],
  ['artemis', '2.57.0', 2, false],
])('on %s %s, with %s returns so far, another could drop a message: %s', (family, version, returns, couldDrop) => {
  const annotations = { 'x-delivery-count': returns, 'x-acquired-count': returns };
  expect(returnCouldDrop(traitsOf(family, version), 2, (key) => annotations[key])).toBe(couldDrop);
});

test('a queue on a RabbitMQ 4.3 node counts returns for as long as it shows no acquired count', () => {
  const annotations = { 'x-delivery-count': 2 };
  expect(returnCouldDrop(traitsOf('rabbitmq', '4.3.0'), 2, (key) => annotations[key])).toBe(true);
});
