import { proxyTo } from '../../../packages/client/test/failover/watched';
import type { Target } from './targets';

export { proxyTo };

/** The target behind a proxy that records frames. */
export async function recorded(target: Target) {
  const proxy = await proxyTo(target);
  // The newest receiver is the consumer: RabbitMQ's management links attach before it.
  const sinceAttach = () => {
    const { frames } = proxy.toBroker;
    const at = frames.findLastIndex((frame) => frame.type === 'attach' && frame.role === 'receiver');
    const { channel, handle } = frames[at] as { channel: number; handle: number };
    return frames
      .slice(at)
      .filter(
        (frame) =>
          frame.channel === channel && (frame.type === 'disposition' || ('handle' in frame && frame.handle === handle)),
      );
  };
  return {
    url: proxy.url,
    proxy,
    /** What the client has said about its newest consumer, since that one's latest attach. */
    frames: sinceAttach,
    flows: () =>
      sinceAttach().flatMap((frame) =>
        frame.type === 'flow' ? [{ credit: frame.linkCredit, drain: frame.drain ?? false }] : [],
      ),
    /** The outcome that gives a message back and counts no failure. */
    returned: target.family === 'rabbitmq' ? 'modified' : 'released',
    /** One entry a delivery, in the order in which they were settled. */
    outcomes: () =>
      sinceAttach().flatMap((frame) => {
        if (frame.type !== 'disposition') return [];
        const { first, last = first, state } = frame;
        const name = state?.type === 'modified' && state.deliveryFailed ? 'failed' : state?.type;
        return Array.from({ length: last - first + 1 }, () => name);
      }),
  };
}
