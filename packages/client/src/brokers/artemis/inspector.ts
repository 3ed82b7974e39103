import { Field, MessageParts } from '../../codec/message-parts';
import { IllegalStateError, ResourceAllocationError } from '../../message/errors';
import { type Found, type Inspector, topicAt } from '../generic/durable';
import type { ArtemisManagement } from './management';

/** Artemis answers a look-up with the name of the subscription's queue, and not with its topic. */
export class ArtemisInspector implements Inspector {
  readonly #management: ArtemisManagement;

  constructor(management: ArtemisManagement) {
    this.#management = management;
  }

  /**
   * The look-up counts as a consumer, so Artemis now refuses what it would otherwise replace. That leaves the comparison
   * to the broker, which knows its address prefixes, and never replaces a queue of its configuration.
   */
  async wouldReplace({ probe, link }: Found): Promise<boolean> {
    try {
      await probe.attach(link);
      return false;
    } catch (error) {
      if (error instanceof IllegalStateError && /recreate subscription/.test(error.message)) return true;
      // It has passed the comparison, and the look-up has the one place on a subscription that is not shared.
      if (error instanceof ResourceAllocationError) return false;
      throw error;
    }
  }

  /** Only management counts messages that are delayed. */
  async contents({ lookup, sameFilters }: Found): Promise<{ topic: string; isEmpty: boolean }> {
    const queue = lookup.reply.address ?? '';
    const count = await this.#management.attributeOf(queue, 'messageCount');
    const head = typeof count === 'number' && count > 0 ? undefined : await lookup.peek();
    const address = (await this.#management.attributeOf(queue, 'address')) ?? addressIn(head);
    const unnamed = sameFilters ? 'another topic' : 'a topic that the broker does not name';
    return { topic: typeof address === 'string' ? topicAt(address) : unnamed, isEmpty: !count && head === undefined };
  }
}

function addressIn(message: Buffer | undefined): unknown {
  return message && new MessageParts(message, true).fields.read(Field.To);
}
