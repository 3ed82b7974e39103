import rhea from 'rhea';
import { describe, expect, test } from 'vitest';
import { range } from './numbers';
import { bodiesOf, connect, countsOf, selector, setUp, startBroker, topic } from './rhea-client';

const noLocal = { 'no-local': rhea.types.wrap_described('NoLocalFilter{}', 0x468c00000003) };
const kept = { durable: 2, expiry_policy: 'never', distribution_mode: 'copy' };
const durable = (fields?) => topic('t', { ...kept, ...fields });
const shared = (fields?) => topic('t', { capabilities: ['topic', 'shared'], ...fields });
const everywhere = (fields?) => shared({ capabilities: ['topic', 'shared', 'global'], ...fields });
const conditionOf = async (link) => (await (await link).closed).condition;

describe('plain subscribers', () => {
  test('each collects its own copies from its attach on, also with no credit', async () => {
    const { client } = await setUp({ autoCreate: false });
    await client.send(topic('t'), 'before');
    const all = await client.receiver(topic('t'));
    const urgent = await client.receiver(topic('t', { filter: selector('JMSPriority > 4') }));
    await client.send(topic('t'), 'a', { body: 'b', priority: 5 });
    expect([await all.pull(9), await urgent.pull(9)]).toEqual([['b', 'a'], ['b']]);
  });

  test('a queue of the same name is another thing, and the annotation picks one for an anonymous sender', async () => {
    const { client } = await setUp();
    const subscriber = await client.receiver(topic('t'));
    const to = (body, kind) => ({
      to: 't',
      body,
      message_annotations: { 'x-opt-jms-dest': rhea.types.wrap_byte(kind) },
    });
    await client.send({}, to('queue', 0), to('topic', 1));
    expect(await subscriber.pull(9)).toEqual(['topic']);
    expect(bodiesOf(await client.takeAll('t'))).toEqual(['queue']);
  });

  test('no-local hides the messages of its own connection only', async () => {
    const { broker, client } = await setUp();
    const subscriber = await client.receiver(topic('t', { filter: noLocal }));
    await client.send(topic('t'), 'own');
    await (await connect(broker)).send(topic('t'), 'foreign');
    expect(await subscriber.pull(9)).toEqual(['foreign']);
  });

  test("a rejected copy goes to the topic's dead-letter queue", async () => {
    const { client } = await setUp();
    const subscriber = await client.receiver(topic('t'));
    await client.send(topic('t'), 'a');
    await subscriber.pull(1);
    await subscriber.settle(0, 'reject');
    expect(bodiesOf(await client.takeAll('DLQ.t'))).toEqual(['a']);
  });
});

describe('durable subscriptions', () => {
  async function withBacklog(source = durable(), name = 's') {
    const broker = await startBroker();
    const first = await connect(broker, { container_id: 'app' });
    await first.receiver(source, { name });
    await first.close();
    const client = await connect(broker, { container_id: 'app' });
    await client.send(topic('t'), 'kept');
    return { broker, client };
  }

  test('one outlives its connection and a detach, belongs to its container id, and ends with a close', async () => {
    const { broker, client } = await withBacklog();
    expect(await (await connect(broker)).takeAll(durable(), { name: 's' })).toEqual([]);
    const subscriber = await client.receiver(durable(), { name: 's' });
    expect(await subscriber.pull(9)).toEqual(['kept']);
    await subscriber.detach();
    const again = await client.receiver(durable(), { name: 's' });
    await again.pull(9);
    expect(countsOf(again.messages)).toEqual([['kept', 0]]);
    await again.close();
    expect(await client.takeAll(durable(), { name: 's' })).toEqual([]);
  });

  test.each([{ address: 'other' }, { filter: selector('a IS NULL') }, { filter: noLocal }])(
    'a changed source starts it afresh (%#)',
    async (change) => {
      const { client } = await withBacklog();
      expect(await client.takeAll(durable(change), { name: 's' })).toEqual([]);
    },
  );

  test('an unshared one has one consumer, and cannot be joined as shared or unsubscribed while in use', async () => {
    const { broker, client } = await withBacklog();
    const subscriber = await client.receiver(durable(), { name: 's' });
    const twin = await connect(broker, { container_id: 'app' });
    expect(await conditionOf(twin.receiver(durable(), { name: 's|2' }))).toBe('amqp:resource-locked');
    expect(await conditionOf(twin.receiver(shared(kept), { name: 's|3' }))).toBe('amqp:illegal-state');
    expect(await conditionOf(twin.receiver(undefined, { name: 's' }))).toBe('amqp:resource-locked');
    expect(await subscriber.pull(9)).toEqual(['kept']);
  });

  test.each([
    ['s', durable()],
    ['s|global', everywhere(kept)],
  ])('a link named %s with no source finds it, and closing that unsubscribes', async (name, source) => {
    const { client } = await withBacklog(source, name);
    const lookup = await client.receiver(undefined, { name });
    expect(lookup.link.source.address).toBe('t');
    expect(await lookup.close()).toBeUndefined();
    expect(await conditionOf(client.receiver(undefined, { name }))).toBe('amqp:not-found');
  });
});

describe('shared subscriptions', () => {
  test.each([
    ['s|volatile1', 's|volatile2', shared(), 'app'],
    ['s', 's|2', shared(kept), 'app'],
    ['s|global-volatile1', 's|global-volatile1', everywhere(), 'other'],
    ['s|global', 's|global2', everywhere(kept), 'other'],
  ])('%s and %s split the messages', async (first, second, source, container_id) => {
    const broker = await startBroker();
    const client = await connect(broker, { container_id: 'app' });
    const a = await client.receiver(source, { name: first });
    const b = await (await connect(broker, { container_id })).receiver(source, { name: second });
    await client.send(topic('t'), ...range(3));
    expect([await a.pull(1), await b.pull(9)]).toEqual([[0], [1, 2]]);
  });

  test('a volatile one ends with its last consumer, and is not the durable one of that name', async () => {
    const { client } = await setUp();
    const lasting = await client.receiver(shared(kept), { name: 's' });
    const a = await client.receiver(shared(), { name: 's|volatile1' });
    const b = await client.receiver(shared(), { name: 's|volatile2' });
    await client.send(topic('t'), 'a');
    await a.close();
    expect([await b.pull(9), await lasting.pull(9)]).toEqual([['a'], ['a']]);
    await b.detach();
    expect(await client.takeAll(shared(), { name: 's|volatile3' })).toEqual([]);
  });

  test('one in use cannot be changed or deleted', async () => {
    const { client } = await setUp();
    const a = await client.receiver(shared(kept), { name: 's' });
    const changed = shared({ ...kept, filter: selector('a = 1') });
    expect(await conditionOf(client.receiver(changed, { name: 's|2' }))).toBe('amqp:illegal-state');
    const b = await client.receiver(shared(kept), { name: 's|3' });
    expect((await b.close()).condition).toBe('amqp:resource-locked');
    await client.send(topic('t'), 'a');
    expect(await a.pull(9)).toEqual(['a']);
  });
});

describe('temporary destinations', () => {
  test.each(['temporary-queue', 'temporary-topic'])(
    'a %s is read by its owner, and ends with its link',
    async (kind) => {
      const { broker, client } = await setUp();
      const other = await connect(broker);
      const creator = await client.sender({ dynamic: true, capabilities: [kind] });
      const terminus = { address: creator.link.target.address, capabilities: [kind] };
      await other.send(terminus, 'early');
      const receiver = await client.receiver(terminus);
      await other.send({}, { to: terminus.address, body: 'reply' });
      expect(await receiver.pull(9)).toEqual(kind === 'temporary-queue' ? ['early', 'reply'] : ['reply']);
      expect(await conditionOf(other.receiver(terminus))).toBe('amqp:unauthorized-access');
      await creator.close();
      expect((await receiver.closed).condition).toBe('amqp:resource-deleted');
      expect(await conditionOf(other.sender(terminus))).toBe('amqp:not-found');
      expect(await conditionOf(other.sender(terminus.address))).toBe('amqp:not-found');
    },
  );

  test('a dynamic source is a queue that ends with the connection', async () => {
    const { broker, client } = await setUp();
    const receiver = await client.receiver({ dynamic: true });
    const { address } = receiver.link.source;
    await client.send(address, 'a', 'b');
    expect(await receiver.pull(1)).toEqual(['a']);
    expect(broker.depth(address)).toBe(1);
    await client.close();
    expect(() => broker.depth(address)).toThrow(/no queue/);
  });
});
