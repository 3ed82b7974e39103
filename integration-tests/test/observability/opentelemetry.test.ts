import { hasSubscribers } from 'node:diagnostics_channel';
import { context, diag, metrics, propagation, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import * as names from '@opentelemetry/semantic-conventions/incubating';
import { ConfigurationError, exchange, IllegalStateError, prepareSend, queue, topic } from 'rhea-jms';
import { instrument } from 'rhea-jms/opentelemetry';
import { afterEach, describe, expect, onTestFinished, test } from 'vitest';
import {
  classic,
  fail,
  fill,
  memory,
  present,
  range,
  startedSession,
  startPool,
  targets,
  uniqueName,
} from '../../src/kit';

class Reader extends MetricReader {
  async onForceFlush() {}
  async onShutdown() {}
}

const systems = { memory: 'amqp', rabbitmq: 'rabbitmq', artemis: 'activemq' };
const foreign = { traceId: 'ab'.repeat(16), spanId: 'cd'.repeat(8) };
const foreignParent = `00-${foreign.traceId}-${foreign.spanId}-01`;
const idsOf = ({ traceId, spanId }) => ({ traceId, spanId });
const linksOf = (span) => span.links.map((link) => idsOf(link.context));

afterEach(() => {
  for (const api of [trace, metrics, context, propagation, diag]) api.disable();
});

function sdk() {
  const exporter = new InMemorySpanExporter();
  const reader = new Reader();
  return {
    tracerProvider: new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }),
    meterProvider: new MeterProvider({ readers: [reader] }),
    async spans(operation, count = 1) {
      const finished = () => exporter.getFinishedSpans().filter(({ name }) => name.split(' ')[0] === operation);
      await expect.poll(() => finished().length).toBe(count);
      return finished();
    },
    async metric(name) {
      const { scopeMetrics } = (await reader.collect()).resourceMetrics;
      return scopeMetrics.flatMap((scope) => scope.metrics).find(({ descriptor }) => descriptor.name === name);
    },
  };
}

function turnOn(options) {
  const instrumentation = instrument(options);
  onTestFinished(() => instrumentation.disable());
  return instrumentation;
}

async function started(target, options) {
  return { ...(await startedSession(target, options)), destination: target.queue() };
}

/** Instruments before the SDK is registered, which is the order that is easier to get wrong. */
async function traced(target = memory, options = {}) {
  const instrumentation = turnOn();
  const telemetry = sdk();
  telemetry.tracerProvider.register();
  metrics.setGlobalMeterProvider(telemetry.meterProvider);
  return { instrumentation, ...telemetry, ...(await started(target, options)) };
}

const inSpan = (name, work) =>
  trace.getTracer('test').startActiveSpan(name, (span) => work().finally(() => span.end()));

async function listen(session, destination, listener = () => {}) {
  (await session.createConsumer(destination)).setMessageListener(listener);
}

test("a prepared send stays in its caller's trace, whoever sends it", async () => {
  const { session, destination, spans } = await traced();
  await listen(session, destination);
  const { bytes } = await inSpan('checkout', () => prepareSend(destination, 'text'));
  await session.sendPrepared(bytes);
  const [[checkout], [send], [process]] = await Promise.all(['checkout', 'send', 'process'].map((name) => spans(name)));
  expect(idsOf(process.parentSpanContext)).toEqual(idsOf(checkout.spanContext()));
  expect(linksOf(send)).toEqual([idsOf(checkout.spanContext())]);
});

describe.each(targets)('$name', (target) => {
  test('one trace runs from the caller, through the send, into the listener', async () => {
    const { session, destination, spans } = await traced(target);
    const seen = [];
    await listen(session, destination, async (message) => {
      await new Promise(setImmediate);
      seen.push(message.properties.traceparent, propagation.getActiveBaggage()?.getEntry('tenant')?.value);
      await inSpan('ship', async () => {});
    });
    const withBaggage = propagation.setBaggage(context.active(), propagation.createBaggage({ tenant: { value: 'a' } }));
    const { messageId } = await context.with(withBaggage, () =>
      inSpan('checkout', () => session.send(destination, 'text', { correlationId: 'order 7' })),
    );

    const chain = (await Promise.all(['checkout', 'send', 'process', 'ship'].map((name) => spans(name)))).flat();
    for (const at of [1, 2, 3]) expect(idsOf(chain[at].parentSpanContext)).toEqual(idsOf(chain[at - 1].spanContext()));
    const [, send, process] = chain;
    const { traceId, spanId } = send.spanContext();
    expect(seen).toEqual([`00-${traceId}-${spanId}-01`, 'a']);
    expect(linksOf(process)).toEqual([{ traceId, spanId }]);

    for (const [span, operation, kind] of [
      [send, names.MESSAGING_OPERATION_TYPE_VALUE_SEND, SpanKind.PRODUCER],
      [process, names.MESSAGING_OPERATION_TYPE_VALUE_PROCESS, SpanKind.CONSUMER],
    ]) {
      expect([span.name, span.kind]).toEqual([`${operation} ${destination.name}`, kind]);
      expect(span.status.code).toBe(SpanStatusCode.UNSET);
      expect(span.attributes).toEqual({
        [names.ATTR_MESSAGING_SYSTEM]: systems[target.family],
        [names.ATTR_MESSAGING_OPERATION_NAME]: operation,
        [names.ATTR_MESSAGING_OPERATION_TYPE]: operation,
        [names.ATTR_MESSAGING_DESTINATION_NAME]: destination.name,
        [names.ATTR_MESSAGING_MESSAGE_ID]: messageId,
        [names.ATTR_MESSAGING_MESSAGE_CONVERSATION_ID]: 'order 7',
        [names.ATTR_SERVER_ADDRESS]: new URL(target.url).hostname,
        [names.ATTR_SERVER_PORT]: target.port,
      });
    }
  });

  test("a pool's listeners that run at once are each in their own message's trace", async () => {
    const { connection, session, destination, spans } = await traced(target);
    const sentIn = [];
    for (const n of range(4)) {
      await inSpan('checkout', () => {
        sentIn[n] = trace.getActiveSpan().spanContext().traceId;
        return session.send(destination, { n });
      });
    }
    const handledIn = [];
    const waiting = [];
    await connection.createListenerPool(destination, {
      maxSession: 4,
      async onMessage({ body }) {
        await new Promise((resolve) => {
          if (waiting.push(resolve) === 4) for (const release of waiting) release();
        });
        handledIn[body.n] = trace.getActiveSpan().spanContext().traceId;
      },
    });
    await spans('process', 4);
    expect(handledIn).toEqual(sentIn);
    expect(new Set(sentIn).size).toBe(4);
  });

  test('a reply joins the trace of its request, and its temporary queue is in no span name or metric', async () => {
    const { session, destination, spans, metric } = await traced(target);
    await listen(session, destination, (request) => session.reply(request, 'answer'));
    await (await session.createRequestor(destination)).request('question');

    const sends = await spans('send', 2);
    const reply = sends.find(({ name }) => name === 'send');
    expect(reply.attributes[names.ATTR_MESSAGING_DESTINATION_TEMPORARY]).toBe(true);
    expect(new Set(sends.map((span) => span.spanContext().traceId)).size).toBe(1);
    const { dataPoints } = await metric(names.METRIC_MESSAGING_CLIENT_SENT_MESSAGES);
    const destinations = dataPoints.map(({ attributes }) => attributes[names.ATTR_MESSAGING_DESTINATION_NAME]);
    expect(destinations.sort()).toEqual([destination.name, undefined]);
  });
});

describe('spans', () => {
  test("a receive lasts from its call, stays in the caller's trace, and links to the send", async () => {
    const { session, spans } = await traced(memory, { clientId: uniqueName() });
    const prices = topic(uniqueName());
    const consumer = await session.createDurableConsumer(prices, 'audit');
    const receiving = inSpan('poll', () => consumer.receive());
    const asked = performance.now();
    await session.send(topic(uniqueName()), 'something else');
    const waitedMs = performance.now() - asked;
    await session.send(prices, 'text');
    await receiving;

    const [[, send], [poll], [receive]] = [await spans('send', 2), await spans('poll'), await spans('receive')];
    expect(receive.duration[0] * 1e3 + receive.duration[1] / 1e6).toBeGreaterThanOrEqual(waitedMs);
    expect([receive.name, receive.kind]).toEqual([`receive ${prices.name}`, SpanKind.CLIENT]);
    expect(receive.attributes[names.ATTR_MESSAGING_DESTINATION_SUBSCRIPTION_NAME]).toBe('audit');
    expect(idsOf(receive.parentSpanContext)).toEqual(idsOf(poll.spanContext()));
    expect(linksOf(receive)).toEqual([idsOf(send.spanContext())]);
  });

  test.each([undefined, 'not a traceparent', 7])(
    'with the traceparent %j a listener begins a new trace, though the consumer was made inside a span',
    async (traceparent) => {
      const { session, destination } = await started(memory);
      await session.send(destination, 'text', { properties: { traceparent, baggage: 2 } });
      const { spans } = await traced();
      await inSpan('boot', async () => listen((await started(memory)).session, destination));
      const [process] = await spans('process');
      expect([process.parentSpanContext, process.links]).toEqual([undefined, []]);
    },
  );

  test("the application's own traceparent stays, and the send links to it", async () => {
    const { session, destination, spans } = await traced();
    await session.send(destination, 'text', { properties: { traceparent: foreignParent } });
    await listen(session, destination);
    const [[send], [process]] = [await spans('send'), await spans('process')];
    expect([send.kind, linksOf(send)]).toEqual([SpanKind.CLIENT, [foreign]]);
    expect(idsOf(process.parentSpanContext)).toEqual(foreign);
  });

  test('a forwarded message gets the new context, with nothing of the old', async () => {
    const { session, destination, spans } = await traced();
    const consumer = await session.createConsumer(destination);
    await session.send(destination, 'text', { properties: { traceparent: foreignParent, tracestate: 'a=1', n: 1 } });
    await session.send(destination, await consumer.receive());
    const { traceId, spanId } = (await spans('send', 2))[1].spanContext();
    expect({ ...(await consumer.receive()).properties }).toEqual({ traceparent: `00-${traceId}-${spanId}-01`, n: 1 });
  });

  test.each(present(classic))("a routing key is only in a span's attributes", async (target) => {
    const { session, destination, spans, metric } = await traced(target);
    await session.createConsumer(topic(destination.name));
    await session.send(exchange('amq.topic', destination.name), 'text');
    const key = names.ATTR_MESSAGING_RABBITMQ_DESTINATION_ROUTING_KEY;
    const [point] = (await metric(names.METRIC_MESSAGING_CLIENT_SENT_MESSAGES)).dataPoints;
    await session.send(topic(destination.name), 'text');
    const name = `amq.topic:${destination.name}`;
    const span = {
      name: 'send amq.topic',
      attributes: { [key]: destination.name, [names.ATTR_MESSAGING_DESTINATION_NAME]: name },
    };
    expect(await spans('send', 2)).toMatchObject([span, span]);
    expect(point.attributes[names.ATTR_MESSAGING_DESTINATION_NAME]).toBe('amq.topic');
    expect(Object.keys(point.attributes)).not.toContain(key);
    const elsewhere = topic(destination.name, { exchange: 'amq.direct' });
    await session.send(elsewhere, 'text');
    expect((await spans('send', 3))[2].name).toBe('send amq.direct');
  });

  test.each([
    ...present(classic).map((target) => ['topics on RabbitMQ', target, topic, 50, 1]),
    ['topics elsewhere', memory, topic, 50, 21],
    ['queues', memory, queue, 210, 201],
  ])('many %s give a bounded number of span names and series', async (_kind, target, named, count, bound) => {
    const { session, destination, spans, metric } = await traced(target);
    await Promise.all(range(count).map((n) => session.send(named(`${destination.name}.${n}`), 'text')));
    const sent = await spans('send', count);
    expect(new Set(sent.map(({ name }) => name)).size).toBe(bound);
    expect(new Set(sent.map(({ attributes }) => attributes[names.ATTR_MESSAGING_DESTINATION_NAME])).size).toBe(count);
    expect((await metric(names.METRIC_MESSAGING_CLIENT_SENT_MESSAGES)).dataPoints).toHaveLength(bound);
  });

  test('a failed send has its error code', async () => {
    const { session, destination, spans, metric } = await traced(memory, { maxMessageBytes: 1000 });
    await expect(session.send(destination, 'x'.repeat(2000))).rejects.toThrow('maxMessageBytes');
    const [send] = await spans('send');
    expect(send.status).toEqual({ code: SpanStatusCode.ERROR, message: expect.stringContaining('maxMessageBytes') });
    const [point] = (await metric(names.METRIC_MESSAGING_CLIENT_SENT_MESSAGES)).dataPoints;
    for (const { attributes } of [send, point]) expect(attributes[names.ATTR_ERROR_TYPE]).toBe('MESSAGE_TOO_LARGE');
  });

  test("a span has the causes of its listener's error, and no secret of a URL", async () => {
    const { session, destination, spans } = await traced();
    await session.send(destination, 'text');
    await listen(session, destination, ({ redelivered }) => {
      const cause = Object.assign(new Error('no route'), { code: 'EHOSTUNREACH' });
      if (!redelivered) throw new Error('https://app:hunter2@bank/pay?key=hunter2 failed', { cause });
    });
    const [{ status, events }] = await spans('process', 2);
    expect(status.message).toBe('https://bank/pay failed; caused by: no route [EHOSTUNREACH]');
    expect(events[0].attributes['exception.stacktrace']).toContain('opentelemetry.test.ts');
    expect(JSON.stringify(events)).not.toContain('hunter2');
  });

  test.each([
    ['OutOfStock', new (class OutOfStock extends Error {})('none left'), 1],
    ['_OTHER', 'text', 1],
    ['_OTHER', undefined, 0],
    ['_OTHER', Object.create(null), 0],
  ])('a listener that fails has the error type %s, and its retry has none', async (type, thrown, exceptions) => {
    const { session, destination, spans } = await traced();
    await session.send(destination, 'text');
    await listen(session, destination, ({ redelivered }) => {
      if (!redelivered) throw thrown;
    });
    const attempts = await spans('process', 2);
    expect(attempts.map((span) => [span.status.code, span.attributes['error.type'], span.events.length])).toEqual([
      [SpanStatusCode.ERROR, type, exceptions],
      [SpanStatusCode.UNSET, undefined, 0],
    ]);
  });
});

describe('metrics', () => {
  test('sends, deliveries and their durations in seconds', async () => {
    const { session, destination, spans, metric } = await traced();
    await fill(memory, destination, 3);
    const consumer = await session.createConsumer(destination);
    await consumer.receive();
    consumer.setMessageListener(() => new Promise((resolve) => setTimeout(resolve, 20)));
    const processes = await spans('process', 2);

    const byOperation = async (name) => {
      const { dataPoints } = await metric(name);
      return Object.fromEntries(dataPoints.map((point) => [point.attributes['messaging.operation.name'], point.value]));
    };
    expect(await byOperation(names.METRIC_MESSAGING_CLIENT_SENT_MESSAGES)).toEqual({ send: 3 });
    expect(await byOperation(names.METRIC_MESSAGING_CLIENT_CONSUMED_MESSAGES)).toEqual({ receive: 1, process: 2 });
    expect(await byOperation(names.METRIC_MESSAGING_CLIENT_OPERATION_DURATION)).toMatchObject({
      send: { count: 3 },
      receive: { count: 1 },
    });

    const { descriptor, dataPoints } = await metric(names.METRIC_MESSAGING_PROCESS_DURATION);
    const [{ value }] = dataPoints;
    expect([descriptor.unit, value.count, value.buckets.boundaries.at(0)]).toEqual(['s', 2, 0.005]);
    const spanSeconds = processes.reduce((sum, { duration }) => sum + duration[0] + duration[1] / 1e9, 0);
    expect(value.sum / spanSeconds).toBeGreaterThan(0.1);
    expect(value.sum / spanSeconds).toBeLessThan(100);
  });

  test('the state and back-offs of a pool, also of one that was there first, until it closes', async () => {
    const orders = memory.queue();
    const redelivery = { initialDelayMs: 60_000, maxDelayMs: 60_000 };
    const { pool, untilStats } = await startPool(memory, orders, { name: 'billing', redelivery }, fail);
    await fill(memory, orders, 1);
    await untilStats({ backingOff: 1 });
    const { meterProvider, metric } = sdk();
    turnOn({ meterProvider });
    const read = async (name) => {
      const points = (await metric(name)).dataPoints.filter(({ attributes }) => attributes['rhea_jms.pool.name']);
      return Object.fromEntries(
        points.map(({ attributes, value }) => [attributes['rhea_jms.pool.state'] ?? 'all', value]),
      );
    };
    expect(await read('rhea_jms.pools')).toEqual({ running: 1, paused: 0, probing: 0 });
    expect([await read('rhea_jms.messages.backing_off'), await read('rhea_jms.listeners.running')]).toEqual([
      { all: 1 },
      { all: 0 },
    ]);
    await pool.pause();
    expect(await read('rhea_jms.pools')).toEqual({ running: 0, paused: 1, probing: 0 });
    await pool.close();
    expect(await read('rhea_jms.pools')).toEqual({ running: 0, paused: 0, probing: 0 });
  });

  test('connection events', async () => {
    const { connection, metric } = await traced();
    await connection.close();
    const { dataPoints } = await metric('rhea_jms.connection.events');
    const events = dataPoints.map(({ attributes, value }) => [attributes['rhea_jms.connection.event'], value]);
    expect(Object.fromEntries(events)).toEqual({ opened: 1, started: 1, closed: 1 });
  });
});

describe('instrument()', () => {
  const channels = ['send:start', 'send:end', 'receive', 'process:start', 'process:end', 'connection'];
  const subscribed = () => channels.filter((name) => hasSubscribers(`rhea-jms:${name}`));

  test('with no SDK, messages are as they were', async () => {
    turnOn();
    const { session, destination } = await started(memory);
    await session.send(destination, 'text');
    const seen = [];
    await listen(session, destination, ({ body, properties }) => seen.push([body, Object.keys(properties)]));
    await expect.poll(() => seen).toEqual([['text', []]]);
  });

  test('takes providers and a propagator that are not global', async () => {
    const { tracerProvider, meterProvider, spans, metric } = sdk();
    const propagator = {
      inject: (from, carrier, setter) => setter.set(carrier, 'span', trace.getSpanContext(from).spanId),
      extract: (into) => into,
      fields: () => ['span'],
    };
    turnOn({ tracerProvider, meterProvider, propagator });
    const { session, destination } = await started(memory);
    await session.send(destination, 'text');
    const { properties } = await (await session.createConsumer(destination)).receive();
    expect({ ...properties }).toEqual({ span: (await spans('send'))[0].spanContext().spanId });
    expect((await metric(names.METRIC_MESSAGING_CLIENT_SENT_MESSAGES)).dataPoints).toMatchObject([{ value: 1 }]);
  });

  test('a fault in telemetry goes to its diagnostic logger, and the message still flows', async () => {
    const logged = [];
    diag.setLogger({ error: (_text, error) => logged.push(error.message) });
    const broken = () => {
      throw new Error('broken propagator');
    };
    turnOn({ propagator: { inject: broken, extract: broken, fields: () => [] } });
    const { session } = await started(memory);
    const orders = queue(uniqueName());
    await session.send(orders, 'text');
    const bodies = [];
    await listen(session, orders, ({ body }) => bodies.push(body));
    await expect.poll(() => bodies).toEqual(['text']);
    expect(logged).toEqual(['broken propagator', 'broken propagator']);
  });

  test('disable() lets a span that is under way end, and then leaves every channel', async () => {
    const { instrumentation, session, destination, spans } = await traced();
    const producer = await session.createProducer(destination);
    expect(subscribed()).toEqual(channels);
    const underWay = producer.send('traced');
    instrumentation.disable();
    await Promise.all([underWay, producer.send('not traced')]);
    await spans('send', 1);
    expect(subscribed()).toEqual([]);
  });

  test('a second call is refused until the first is disabled', () => {
    const first = instrument();
    expect(() => instrument()).toThrow(IllegalStateError);
    first[Symbol.dispose]();
    turnOn();
    first.disable();
    expect(() => instrument()).toThrow(IllegalStateError);
    expect(subscribed()).toEqual(channels);
  });

  test.each([
    [{ traceProvider: trace }, 'Did you mean "tracerProvider"?'],
    [{ tracerProvider: trace.getTracer('test') }, 'must be a TracerProvider'],
    [{ meterProvider: null }, 'must be a MeterProvider'],
  ])('a bad option is named (%#)', (options, cause) => {
    expect(() => instrument(options)).toThrow(ConfigurationError);
    expect(() => instrument(options)).toThrow(cause);
    expect(subscribed()).toEqual([]);
  });
});

describe.each(targets)('retries and dead letters on $name', (target) => {
  test('are counted, and one trace runs through them', async () => {
    const { session, destination, spans, metric } = await traced(target);
    const deadLetter = target.queue();
    await session.send(destination, { n: 0 });
    const [send] = await spans('send');
    await startPool(target, destination, { deadLetter, redelivery: { delaysMs: [10, 10] } }, fail);
    await (await startPool(target, deadLetter)).untilHandled(1);
    const traces = (await spans('process', 4)).map((span) => span.spanContext().traceId);
    expect(new Set(traces)).toEqual(new Set([send.spanContext().traceId]));
    const points = async (name) => (await metric(`rhea_jms.messages.${name}`))?.dataPoints;
    const attributes = { 'messaging.destination.name': destination.name };
    expect(await points('retried')).toMatchObject([{ value: 2, attributes }]);
    await expect
      .poll(() => points('dead_lettered'))
      .toMatchObject([{ value: 1, attributes: { ...attributes, 'rhea_jms.dead_letter.reason': 'attempts' } }]);
  });
});

test('a batch has one span, which links to the send of each message', async () => {
  const { connection, session, destination, spans, metric } = await traced();
  for (const n of range(3)) await session.send(destination, { n });
  await connection.createListenerPool(destination, { batch: { size: 3, waitMs: 60_000 }, onBatch() {} });
  const [process] = await spans('process');
  expect(linksOf(process)).toEqual((await spans('send', 3)).map((span) => idsOf(span.spanContext())));
  expect(process.attributes[names.ATTR_MESSAGING_BATCH_MESSAGE_COUNT]).toBe(3);
  expect((await metric('messaging.client.consumed.messages')).dataPoints).toMatchObject([{ value: 3 }]);
});
