import { queue } from 'rhea-jms';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  artemis,
  artemisTarget,
  asRestricted,
  bodiesUpToMarker,
  newTopic,
  open,
  present,
  proxyTo,
  range,
  sendAll,
  statsOf,
  uniqueName,
} from '../../src/kit';

async function createQueue(settings: object, name = uniqueName()) {
  const config = { name, address: name, 'routing-type': 'ANYCAST', 'auto-create-address': true, ...settings };
  await artemis.admin.manage('broker', 'createQueue', JSON.stringify(config), true);
  onTestFinished(() => artemis.admin.deleteQueue(name));
  return queue(name);
}

const purging = { 'purge-on-no-consumers': true };

describe.each(present(artemisTarget))('$name', (target) => {
  // One test, since each case must outlast the 5 s after which a stopped consumer detaches.
  test('a long stop or a late start empties no queue that purges, and lets go of any other', async () => {
    const [sender, proxy, restricted] = [await open(target), await proxyTo(target), asRestricted(target)];
    async function stopped(broker, destination, { late = false, subscription = undefined } = {}) {
      const session = await open(broker, { autoStart: !late });
      const consumer = await (subscription
        ? session.createSharedDurableConsumer(destination, subscription)
        : session.createConsumer(destination));
      await sendAll(sender, destination, range(3));
      await session.stop();
      return { session, consumer, destination, link: () => statsOf(session.connection).link };
    }
    const [news, subscription] = [newTopic(), uniqueName()];
    await createQueue({ ...purging, address: news.name, 'routing-type': 'MULTICAST' }, `${subscription}:global`);
    const cases = {
      stop: await stopped(target, await createQueue(purging)),
      late: await stopped(restricted, await createQueue(purging), { late: true }),
      subscription: await stopped(restricted, news, { subscription }),
      plain: await stopped(target, await createQueue({})),
      alone: await stopped(target, await createQueue({ ...purging, 'max-consumers': 1 })),
    };
    const cut = await stopped(proxy, await createQueue(purging));
    const closed = await stopped(target, await createQueue(purging));
    const consumersOf = ({ destination }) => artemis.admin.consumerCount(destination.name);

    for (const each of [cases.stop, cases.late, cases.subscription, cases.plain, cut, closed])
      await expect.poll(each.link).toBe('detached');
    expect([cases.alone.link(), await consumersOf(cases.plain)]).toEqual(['attached', 0]);
    for (const { session, consumer, destination } of Object.values(cases)) {
      await sender.send(destination, 3);
      await session.start();
      expect(await bodiesUpToMarker(sender, destination, consumer)).toEqual(range(4));
    }
    await expect.poll(() => consumersOf(cases.stop)).toBe(1);

    const restored = new Promise((resolve) => cut.session.connection.on('restored', resolve));
    proxy.cut();
    await restored;
    await expect.poll(cut.link).toBe('detached');
    await sender.send(cut.destination, 'after the cut');
    await cut.session.start();
    expect(await bodiesUpToMarker(sender, cut.destination, cut.consumer)).toContain('after the cut');

    await closed.consumer.close();
    expect(await consumersOf(closed)).toBe(0);
  });

  test('a shared subscription that is opened just as its last consumer closes gets its messages', async () => {
    const [news, name] = [newTopic(), uniqueName()];
    const sessions = [await open(asRestricted(target)), await open(asRestricted(target))];
    let last = await sessions[0].createSharedConsumer(news, name);
    for (const round of range(15)) {
      const closing = last.close();
      if (round % 3 > 0) await closing;
      last = await sessions[round % 2].createSharedConsumer(news, name);
      await closing;
      expect(await bodiesUpToMarker(sessions[0], news, last)).toEqual([]);
    }
  });
});
