import { decodeMessage } from '../../codec/decode-message';
import { encodeMessage } from '../../codec/encode-message';
import type { LinkSpec, Terminus } from '../link-spec';
import type { Probe } from '../probe';
import { type Census, type Inspector, lookUp, topicAt } from './durable';
import { filtersIn } from './filters';

/** The address of the in-memory broker's management node, and the capability by which it offers one. */
export const TEST_BROKER_MANAGEMENT = 'rhea-jms:management';

/** Asks the management node, which counts delayed messages too. `queueOf` gives its name for a subscription. */
export function inMemoryInspector(queueOf: (topic: string, subscription: string) => string): Inspector {
  return {
    wouldReplace: async ({ lookup, link, sameFilters }) =>
      !sameFilters || lookup.reply.address !== (link.node as Terminus).address,
    async contents({ probe, lookup, name }) {
      const { address = '' } = lookup.reply;
      return { topic: topicAt(address), isEmpty: (await countsOf(probe, queueOf(address, name)))?.depth === 0 };
    },
  };
}

/** `queueOf` gives the management node's name for the subscription, from its topic. */
export async function inMemoryCensus(
  probe: Probe,
  spec: LinkSpec,
  queueOf: (topic: string) => string,
): Promise<Census | undefined> {
  const lookup = await lookUp(probe, spec);
  if (lookup === undefined) return undefined;
  // It would count as a consumer.
  await lookup.detach();
  const { address = '' } = lookup.reply;
  const counts = await countsOf(probe, queueOf(address));
  if (counts === null) return undefined;
  const { consumers, due, depth, unsettled } = counts;
  return {
    address,
    selector: filtersIn(lookup.reply).selector,
    consumers,
    due,
    delayed: depth - due,
    messages: depth + unsettled,
  };
}

async function countsOf(probe: Probe, name: string) {
  const label = 'its management node';
  const reply = await probe.request(
    { name: 'management', label, node: { address: TEST_BROKER_MANAGEMENT } },
    { name: 'management:replies', label, presettled: true, node: { dynamic: true } },
    (replyTo) => encodeMessage({ operation: 'inspect', name }, { replyTo }),
  );
  return (decodeMessage(reply, 'auto').body ?? null) as Record<
    'depth' | 'due' | 'unsettled' | 'consumers',
    number
  > | null;
}
