import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { artemis, artemisTarget, newTopic, open, present, proxyTo, uniqueName } from '../../src/kit';

const manual = readFileSync(new URL('../../../docs/reference/stored-formats.md', import.meta.url), 'utf8');

// These are a stored format. RabbitMQ's are pinned in rabbitmq-subscriptions.test.ts.
const cases = [
  ['createDurableConsumer', 'shop', ['billing'], 'shop.billing'],
  ['createSharedDurableConsumer', 'shop', ['billing', 'billing|2'], 'shop.billing'],
  ['createSharedDurableConsumer', undefined, ['billing|global', 'billing|global2'], 'billing:global'],
  ['createSharedConsumer', 'shop', ['billing|volatile1', 'billing|volatile2'], 'shop.billing:shared-volatile'],
  [
    'createSharedConsumer',
    undefined,
    ['billing|global-volatile1', 'billing|global-volatile2'],
    'billing:shared-volatile:global',
  ],
] as const;

describe.each(present(artemisTarget))('$name', (target) => {
  test.each(cases)('%s with the client id %s has the links %j and the queue %s', async (create, shop, links, queue) => {
    const suffix = uniqueName('').replace('.', '-');
    const unique = (text: string) => text.replace(/shop|billing/g, `$&${suffix}`);
    const [news, proxy] = [newTopic(), await proxyTo(target)];
    const session = await open(proxy, { clientId: shop && unique(shop) });
    for (const _ of links) await session[create](news, unique('billing'));
    // The client's probes have sessions of their own.
    const consumers = proxy.toBroker.ofType('attach').filter(({ channel }) => channel === 0);
    expect(consumers.map(({ name }) => name)).toEqual(links.map(unique));
    expect(await artemis?.admin.consumerCount(unique(queue))).toBe(links.length);
    for (const name of [...links, queue]) expect(manual).toContain(`\`${name.replace('|', '\\|')}\``);
  });
});
