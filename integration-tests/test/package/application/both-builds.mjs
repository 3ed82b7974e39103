import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import * as esm from 'rhea-jms';
import * as esmGate from 'rhea-jms/gate';
import { startTestBroker } from 'rhea-jms/testing';

const require = createRequire(import.meta.url);
const cjs = require('rhea-jms');
const cjsGate = require('rhea-jms/gate');
assert.notEqual(esm.JmsError, cjs.JmsError);
assert.deepEqual(Object.keys(cjs).sort(), Object.keys(esm).sort());

const errorNames = Object.keys(esm).filter((name) => name.endsWith('Error'));
const broker = await startTestBroker();

for (const [one, other] of [
  [esm, cjs],
  [cjs, esm],
]) {
  for (const made of errorNames) {
    const error = new one[made]('text', 'text', 'text');
    assert.equal(error.name, made);
    const classes = errorNames.filter((name) => error instanceof other[name]);
    assert.deepEqual(new Set(classes), new Set([made, 'JmsError']));
  }
  assert.ok(!(new Error('text') instanceof other.JmsError));
  assert.throws(() => new one.ConnectionFactory({ url: 5672 }), other.ConfigurationError);
  assert.throws(() => broker.depth('missing'), other.InvalidDestinationError);

  const context = await new one.ConnectionFactory({ url: broker.url }).createContext();
  await context.send(other.queue('orders'), other.streamBody([1]), { properties: { size: other.short(2) } });
  await context.sendPrepared(new other.DecodedSend((await other.prepareSend(other.queue('orders'), { id: 7 })).bytes));
  const consumer = await context.createConsumer(other.queue('orders'));
  const message = await consumer.receive();
  assert.deepEqual([message.kind, message.properties.size], ['stream', 2]);
  assert.deepEqual((await consumer.receive()).body, { id: 7 });
  await context.close();
}
assert.throws(() => esmGate.createGate({ unknown: 1 }), cjsGate.GateError);
assert.throws(() => cjsGate.createGate({ unknown: 1 }), esmGate.GateError);

await broker.close();
console.log(`${errorNames.length} error classes`);
