import { queue } from 'rhea-jms';
import { expect } from 'vitest';
import { encoded, startPeer, watch } from '../failover/watched';

export const asArtemis = { open: { properties: { product: 'apache-activemq-artemis' } } };

/** A started consumer on a scripted peer. */
export async function consuming({ acknowledge, ...options } = {}, defaults?) {
  const peer = await startPeer(defaults);
  const client = await watch(peer.url, { detachAfterMs: Number.POSITIVE_INFINITY, ...options });
  const { connection } = client;
  const session = await connection.createSession({ acknowledge });
  const consumer = await session.createConsumer(queue('orders'));
  const link = await peer.link(({ role }) => role === 'receiver');
  await connection.start();
  const roundTrip = async () => (await connection.createSession()).close();
  await roundTrip();
  const stats = () => connection.stats().consumers[0];
  return {
    ...{ peer, client, connection, session, consumer, link, stats, roundTrip },
    deliver: (...bodies) => bodies.map((body) => link.deliver(encoded(body))),
    credited: () => expect.poll(() => link.credit).toBeGreaterThan(0),
    flows: () =>
      peer.received
        .ofType('flow')
        .filter(({ handle }) => handle !== undefined)
        .map(({ linkCredit, drain }) => `${drain ? 'drain' : 'grant'} ${linkCredit}`),
  };
}
