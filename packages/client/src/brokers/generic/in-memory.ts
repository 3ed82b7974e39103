import { decodeMessage } from '../../codec/decode-message';
import { encodeMessage } from '../../codec/encode-message';
import type { Terminus } from '../link-spec';
import { type Inspector, topicAt } from './durable';

/** The address of the in-memory broker's management node, and the capability by which it offers one. */
export const TEST_BROKER_MANAGEMENT = 'rhea-jms:management';

/** Asks the management node, which counts delayed messages too. `queueOf` gives its name for a subscription. */
export function inMemoryInspector(queueOf: (topic: string, subscription: string) => string): Inspector {
  return {
    wouldReplace: async ({ lookup, link, sameFilters }) =>
      !sameFilters || lookup.reply.address !== (link.node as Terminus).address,
    async contents({ probe, lookup, name }) {
      const { address = '' } = lookup.reply;
      const label = 'its management node';
      const reply = await probe.request(
        { name: 'management', label, node: { address: TEST_BROKER_MANAGEMENT } },
        { name: 'management:replies', label, presettled: true, node: { dynamic: true } },
        (replyTo) => encodeMessage({ operation: 'inspect', name: queueOf(address, name) }, { replyTo }),
      );
      return { topic: topicAt(address), isEmpty: Object(decodeMessage(reply, 'auto').body).depth === 0 };
    },
  };
}
