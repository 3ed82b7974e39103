import { readFileSync } from 'node:fs';
import {
  type Consumer,
  type Context,
  type Destination,
  exchange,
  type MessageOptions,
  queue,
  stream,
  topic,
  UnsupportedFeatureError,
} from 'rhea-jms';
import { describe, expect, test } from 'vitest';
import {
  activemqTarget,
  artemisTarget,
  bodiesIn,
  bodiesUpToMarker,
  classics,
  listed,
  memory,
  memoryClassic,
  newTopic,
  next,
  open,
  present,
  type Target,
  uniqueName,
} from '../../src/kit';

const headings = { rabbitmq: 'RabbitMQ', artemis: 'Artemis', activemq: 'ActiveMQ Classic', memory: 'In memory' };

const manual = readFileSync(new URL('../../../docs/brokers/README.md', import.meta.url), 'utf8');
const [header = [], , ...rows] = (/^## Features$[^#]*/m.exec(manual)?.[0].match(/^\|.*/gm) ?? []).map((line) =>
  line
    .split('|')
    .slice(1, -1)
    .map((cell) => cell.trim()),
);

/** Uses a feature, and fails if it has no effect. */
type Trial = (session: Context, target: Target) => Promise<void>;

/** Shows that the consumer gets a plain message, and not one that is sent with these options. */
async function passesOver(sender: Context, destination: Destination, consumer: Consumer, options: MessageOptions) {
  await sender.send(destination, 'passed over', options);
  expect(await bodiesUpToMarker(sender, destination, consumer)).toEqual([]);
}

async function delivers(session: Context, destination: Destination, source = destination) {
  const consumer = await session.createConsumer(source);
  await session.send(destination, 'a');
  expect((await next(consumer)).body).toBe('a');
}

const selects = async (session: Context, source: Destination) =>
  passesOver(session, source, await session.createConsumer(source, { selector: 'skip IS NULL' }), {
    properties: { skip: true },
  });

const shares =
  (create: 'createSharedConsumer' | 'createSharedDurableConsumer'): Trial =>
  async (session) => {
    const [news, name] = [newTopic(), uniqueName()];
    const first = await session[create](news, name, { prefetch: 0 });
    const second = await session[create](news, name, { prefetch: 0 });
    for (const body of [1, 2]) await session.send(news, body);
    expect([(await next(first)).body, (await next(second)).body]).toEqual([1, 2]);
  };

const trials: Record<string, Trial> = {
  Queues: (session, target) => delivers(session, target.queue()),
  Topics: (session) => delivers(session, newTopic()),
  async 'Wildcard topics'(session) {
    const root = uniqueName();
    await delivers(session, topic(`${root}.a`), topic(`${root}.*`, { wildcard: true }));
    await delivers(session, topic(`${root}.a.b`), topic(`${root}.#`, { wildcard: true }));
  },
  async 'Durable subscriptions'(_, target) {
    const [news, session] = [newTopic(), await open(target, { clientId: uniqueName() })];
    await (await session.createDurableConsumer(news, 'name')).close();
    await session.send(news, 'kept');
    expect((await next(await session.createDurableConsumer(news, 'name'))).body).toBe('kept');
  },
  'Shared subscriptions': shares('createSharedConsumer'),
  'Shared durable subscriptions': shares('createSharedDurableConsumer'),
  async '`noLocal`'(session, target) {
    const news = newTopic();
    const consumer = await session.createConsumer(news, { noLocal: true });
    await session.send(news, 'own');
    expect(await bodiesUpToMarker(await open(target), news, consumer)).toEqual([]);
  },
  'Selectors on topics': (session) => selects(session, newTopic()),
  'Selectors on queues': (session, target) => selects(session, target.queue()),
  async Browsers(session, target) {
    const orders = target.queue();
    await session.send(orders, 'a');
    expect([await listed(await session.createBrowser(orders)), await bodiesIn(target, orders)]).toEqual([['a'], ['a']]);
  },
  async Transactions(_, target) {
    const [orders, session] = [target.queue(), await open(target, { acknowledge: 'transacted' })];
    for (const end of ['rollback', 'commit'] as const) {
      await session.send(orders, end);
      await session[end]();
    }
    expect(await bodiesIn(target, orders)).toEqual(['commit']);
  },
  'Temporary queues': async (session) => delivers(session, await session.createTemporaryQueue()),
  'Temporary topics': async (session) => delivers(session, await session.createTemporaryTopic()),
  async 'Request and reply'(session, target) {
    const [service, server] = [target.queue(), await open(target)];
    (await server.createConsumer(service)).setMessageListener((request) => server.reply(request, 'pong'));
    expect((await (await session.createRequestor(service)).request('ping')).body).toBe('pong');
  },
  async '`consumerPriority`'(session, target) {
    const orders = target.queue();
    await session.createConsumer(orders, { prefetch: 10, consumerPriority: -1 });
    const preferred = await session.createConsumer(orders, { prefetch: 10, consumerPriority: 1 });
    for (const body of [1, 2]) await session.send(orders, body);
    expect([(await next(preferred)).body, (await next(preferred)).body]).toEqual([1, 2]);
  },
  async Expiry(session, target) {
    const orders = target.queue();
    const { expiration } = await session.send(orders, 'expired', { timeToLiveMs: 1 });
    await expect.poll(Date.now).toBeGreaterThan(expiration);
    expect(await bodiesIn(target, orders)).toEqual([]);
  },
  async 'Delivery delay'(session, target) {
    const orders = target.queue();
    await passesOver(session, orders, await session.createConsumer(orders), { deliveryDelayMs: 3_600_000 });
  },
  async '`duplicateDetection`'(_, target) {
    const [orders, session] = [target.queue(), await open(target, { duplicateDetection: true })];
    for (const body of ['first', 'again']) await session.send(orders, body, { messageId: 'ID:one' });
    expect(await bodiesIn(target, orders)).toEqual(['first']);
  },
  async 'Virtual hosts'(_, target) {
    const orders = target.queue();
    await (await open(target, { vhost: 'tenant' })).send(orders, 'elsewhere');
    expect(await bodiesIn(target, orders)).toEqual([]);
  },
  async '`declare` with settings'(session, target) {
    const latest = queue(uniqueName(), { declare: { arguments: { 'x-max-length': 1 } } });
    for (const body of [1, 2]) await session.send(latest, body);
    expect(await target.admin.depth(latest.name)).toBe(1);
  },
  async Exchanges(session) {
    const news = newTopic();
    await delivers(session, exchange('amq.topic', news.name), news);
  },
  Streams: (session) => delivers(session, stream(uniqueName(), { declare: true, offset: 'first' })),
};

test('the manual has a row for each trial, and a column for each broker', () => {
  expect(rows.map(([feature]) => feature)).toEqual(Object.keys(trials));
  expect(header.slice(1)).toEqual(Object.values(headings));
});

describe.each(present(...classics, artemisTarget, activemqTarget, memory))('$name', (target) => {
  const cells = rows
    .map((row) => [row[0] ?? '', row[header.indexOf(headings[target.family])] ?? ''])
    // Like RabbitMQ, a test broker is one virtual host.
    .filter(([feature]) => target !== memoryClassic || feature !== 'Virtual hosts');

  test.each(cells)('%s: %s', async (feature, cell) => {
    expect(cell).toMatch(/^(yes|no$)/);
    const trial = trials[feature]?.(await open(target), target);
    if (cell === 'no') await expect(trial).rejects.toThrow(UnsupportedFeatureError);
    else await expect(trial).resolves.toBeUndefined();
  });
});
