// A session's sends share one link, and one destination can make the broker withhold that link's credit.
import fc from 'fast-check';
import { prepareSend, queue, topic } from 'rhea-jms';
import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import {
  artemisTarget,
  classic,
  emptyOut,
  newVhost,
  numbersOf,
  open,
  present,
  proxyTo,
  quorum,
  range,
  takeBodies,
} from '../../../src/kit';

const SEED = Number(process.env.RHEA_JMS_SEED ?? 1);
/** More than a link takes before it stalls. */
const MANY = 2500;
const schema = z.any().refine(async () => true);

/** On RabbitMQ a stalled queue is suspended until `resume`. On Artemis it is full until it is read. */
async function setUp(target, options?) {
  const vhost = target.family === 'rabbitmq' ? await newVhost() : undefined;
  const proxy = await proxyTo(target);
  const broker = vhost ?? target;
  const session = await open({ url: vhost ? `${proxy.url}/${vhost.name}` : proxy.url }, options);
  /** `ways` are destinations that lead to it. */
  async function newQueue(prefix) {
    const { name } = target.queue(prefix);
    const bindings = vhost && [{ exchange: 'amq.topic', key: `${name}.#` }];
    await (await open(broker)).createProducer(queue(name, { declare: { type: target.queueType, bindings } }));
    // RabbitMQ stops a whole session whose first send to a quorum queue gets no answer.
    await session.send(queue(name), 'first');
    await emptyOut(broker, queue(name));
    const ways = vhost ? [topic(`${name}.a`), topic(`${name}.b`, { schema })] : [queue(name, { schema })];
    if (!vhost) onTestFinished(() => target.admin.deleteQueue(name));
    return { queue: queue(name), ways: [queue(name), ...ways] };
  }
  async function newStalledQueue() {
    const made = await newQueue('block');
    const resume = (await vhost?.admin.suspendQueue(made.queue.name)) ?? (async () => {});
    onTestFinished(resume);
    return { ...made, resume };
  }
  return { broker, proxy, session, newStalledQueue, healthy: await newQueue('healthy') };
}

const sendMany = (send) => Promise.allSettled(range(MANY).map((n) => send({ n })));

describe.each(present(classic, quorum, artemisTarget))('beside a stalled destination on $name', (target) => {
  test('other sends go on, and each destination gets its messages once and in order', async () => {
    const { broker, session, healthy, newStalledQueue } = await setUp(target);
    const sides = { healthy, stalled: await newStalledQueue() };
    const producer = await session.createProducer();
    const verbs = {
      send: (to, body) => session.send(to, body),
      producer: (to, body) => producer.send(body, { to }),
      sendPrepared: async (to, body) => session.sendPrepared((await prepareSend(to, body)).bytes),
    };
    const burst = fc.record({
      side: fc.constantFrom(...Object.keys(sides)),
      way: fc.nat(healthy.ways.length - 1),
      verb: fc.constantFrom(...Object.keys(verbs)),
      count: fc.integer({ min: 1, max: 150 }),
    });
    const sent = { stalled: [], healthy: [] };
    const begin = ({ side, way, verb, count }) => {
      for (const _ of range(count))
        sent[side].push(verbs[verb](sides[side].ways[way], { n: sent[side].length, line: `${way} ${verb}` }));
    };
    const bursts = fc.sample(burst, { seed: SEED, numRuns: 45 });
    bursts.splice(0, 15).forEach(begin);
    begin({ side: 'stalled', way: 0, verb: 'send', count: MANY });
    begin({ side: 'healthy', way: 0, verb: 'send', count: 1 });
    bursts.splice(0, 15).forEach(begin);
    await Promise.all(sent.healthy);
    await sides.stalled.resume();
    bursts.forEach(begin);

    const reader = await open(broker);
    for (const side of ['stalled', 'healthy']) {
      const consumer = await reader.createConsumer(sides[side].queue);
      const [bodies] = await Promise.all([takeBodies(consumer, sent[side].length), Promise.all(sent[side])]);
      await consumer.close();
      const inOrder = bodies.toSorted((a, b) => a.n - b.n);
      const byLine = (list) => list.toSorted((a, b) => a.line.localeCompare(b.line));
      expect(inOrder.map(({ n }) => n)).toEqual(range(sent[side].length));
      expect(byLine(bodies)).toEqual(byLine(inOrder));
      expect(await emptyOut(broker, sides[side].queue)).toEqual([]);
    }
  });
});

describe.each(present(classic, artemisTarget))('beside a stalled destination on $name', (target) => {
  test('sends go on after a reconnect, and a close waits for those that can', async () => {
    const { broker, proxy, session, healthy, newStalledQueue } = await setUp(target, { closeTimeoutMs: 5000 });
    const stalled = await newStalledQueue();
    const { connection } = session;
    void sendMany((body) => session.send(stalled.queue, body));
    await session.send(healthy.queue, { n: 0 });
    await new Promise((resolve) => {
      connection.on('restored', resolve);
      proxy.cut();
    });
    await session.send(healthy.queue, { n: 1 });

    async function closeWhileStalled(owner, send, n) {
      const held = sendMany((body) => send(stalled.queue, body));
      await Promise.all([send(healthy.queue, { n }), owner.close()]);
      return (await held).at(-1).reason.code;
    }
    const [other, producer] = [await connection.createSession(), await session.createProducer()];
    const codes = await Promise.all([
      closeWhileStalled(other, (to, body) => other.send(to, body), 2),
      closeWhileStalled(producer, (to, body) => producer.send(body, { to }), 3),
    ]);
    expect(codes).toEqual(['ILLEGAL_STATE', 'ILLEGAL_STATE']);
    expect(numbersOf(await emptyOut(broker, healthy.queue)).sort()).toEqual(range(4));
  });
});

test.runIf(quorum)('a queue that comes back does not wait for another that stays stalled', async () => {
  const { broker, session, healthy, newStalledQueue } = await setUp(quorum);
  const [brief, lasting] = [await newStalledQueue(), await newStalledQueue()];
  const first = session.send(brief.queue, { n: 0 });
  const held = sendMany((body) => session.send(lasting.queue, body));
  const second = session.send(brief.queue, { n: 1 });
  await session.send(healthy.queue, {});
  await brief.resume();
  await Promise.all([first, second]);
  expect(numbersOf(await emptyOut(broker, brief.queue))).toEqual([0, 1]);
  await lasting.resume();
  expect((await held).filter(({ reason }) => reason)).toEqual([]);
});

test.runIf(quorum)(
  'a missing or forbidden destination fails during a stall as it does otherwise, and alone',
  async () => {
    const vhost = await newVhost({ permissions: ['.*', '^amq[.]default$', '.*'] });
    const [stalled, healthy] = [quorum.queue(), quorum.queue()];
    const session = await open(vhost.limited);
    for (const each of [stalled, healthy]) await session.send(each, { n: -1 });
    const codes = () =>
      Promise.all([queue('missing'), topic('forbidden')].map((to) => session.send(to, {}).catch(({ code }) => code)));
    expect(await codes()).toEqual(['SEND_RELEASED', 'SECURITY']);
    const resume = await vhost.admin.suspendQueue(stalled.name);
    onTestFinished(resume);
    const held = sendMany((body) => session.send(stalled, body));
    await session.send(healthy, {});
    expect(await codes()).toEqual(['SEND_RELEASED', 'SECURITY']);
    await session.send(healthy, {});
    await resume();
    await held;
    expect(numbersOf(await emptyOut(vhost, stalled))).toEqual(range(MANY + 1, -1));
  },
);
