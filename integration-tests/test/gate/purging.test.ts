import { createGate } from 'rhea-jms/gate';
import { describe, expect, onTestFinished, test } from 'vitest';
import { inbox, libraries } from '../../../packages/gate/test/libraries';
import { artemisSites, range, uniqueName } from '../../src/kit';

describe.each(artemisSites)('$name', (site) => {
  // One test, since each case must outlast the 5 s after which a held receiver detaches.
  test('a late start empties no queue that purges, and lets go of any other', async () => {
    const restricted = { ...site, login: { username: 'restricted', password: 'restricted' } };
    const purging = { 'purge-on-no-consumers': true };
    async function held(library, broker, settings, isSubscription = false) {
      const address = uniqueName('gate');
      const name = isSubscription ? `${address}:global` : address;
      const config = { name, address, 'routing-type': isSubscription ? 'MULTICAST' : 'ANYCAST', ...settings };
      await site.admin.manage(
        'broker',
        'createQueue',
        JSON.stringify({ ...config, 'auto-create-address': true }),
        true,
      );
      onTestFinished(() => site.admin.deleteQueue(name));
      const [gate, got] = [createGate(), inbox()];
      const source = { address, durable: 2, expiry_policy: 'never', capabilities: ['topic', 'shared', 'global'] };
      const options = isSubscription ? { name: `${address}|global`, source } : { source: address };
      await library.open(gate, await library.connect(broker), options, got);
      await site.send({ address }, range(3));
      const consumers = async () =>
        JSON.parse(await site.admin.manage(`queue.${name}`, 'listConsumersAsJSON')).map(
          (it) => it.sequentialId ?? it.sequentialID,
        );
      return { gate, got, address, consumers, first: await consumers() };
    }
    const [rhea3] = libraries;
    const alone = await held(rhea3, site, { ...purging, 'max-consumers': 1 });
    const standingIn = [await held(rhea3, site, purging, true), await held(rhea3, restricted, purging)];
    for (const library of libraries) standingIn.push(await held(library, site, purging));
    const plain = await held(rhea3, site, {});

    await expect.poll(plain.consumers).toEqual([]);
    for (const { consumers, first } of standingIn) await expect.poll(consumers).not.toContain(first[0]);
    expect(await alone.consumers()).toEqual(alone.first);
    for (const { gate, got, address, consumers } of [alone, plain, ...standingIn]) {
      await site.send({ address }, [3]);
      await gate.start();
      await expect.poll(() => got.bodies).toEqual(range(4));
      await expect.poll(consumers).toHaveLength(1);
    }
  });
});
