import { startScriptedPeer } from '@rhea-jms/testing/scripted-peer';
import rhea from 'rhea';
import { expect, onTestFinished, vi } from 'vitest';

export const RABBITMQ = { open: { properties: { product: 'RabbitMQ', version: '4.2.5' } } };

/** A scripted peer, in a test that fails if anything is printed. */
export async function startPeer(defaults?) {
  const peer = await startScriptedPeer(defaults);
  const printers = ['error', 'warn'].map((method) => vi.spyOn(console, method));
  onTestFinished(async () => {
    const printed = printers.flatMap((printer) => printer.mock.calls);
    vi.restoreAllMocks();
    await peer.close();
    expect(printed).toEqual([]);
  });
  const flows = () => peer.received.ofType('flow').filter(({ handle }) => handle !== undefined);
  return Object.assign(peer, {
    flows: () => flows().map(({ linkCredit, drain }) => `${drain ? 'drain' : 'grant'} ${linkCredit}`),
    /** The outcome of each delivery, in the order of the frames. */
    outcomes: () =>
      peer.received.ofType('disposition').flatMap(({ first, last = first, state }) => {
        const name = state.deliveryFailed ? 'failed' : state.type;
        return Array.from({ length: last - first + 1 }, (_, index) => [first + index, name]);
      }),
    async credited() {
      await expect.poll(() => flows().length).toBeGreaterThan(0);
      return peer.link();
    },
  });
}

export function deliver(link, bodies, options?) {
  for (const body of bodies) link.deliver(rhea.message.encode({ body }), options);
}
