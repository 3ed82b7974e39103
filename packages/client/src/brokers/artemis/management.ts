import { randomUUID } from 'node:crypto';
import { artemisManagement } from '@rhea-jms/flow';
import { decodeMessage } from '../../codec/decode-message';
import { encodeMessage } from '../../codec/encode-message';
import type { JmsError } from '../../message/errors';
import type { Prober } from '../probe';

/** Reads the attributes of a queue, for a user who has the `manage` permission. */
export class ArtemisManagement {
  /** The broker logs each refusal, so one is enough. */
  refused = false;
  readonly #prober: Prober;

  constructor(prober: Prober) {
    this.#prober = prober;
  }

  /** `undefined` if the broker does not tell. */
  async attributeOf(queue: string, attribute: string): Promise<unknown> {
    if (this.refused) return undefined;
    const [name, label] = [`rhea-jms:management:${randomUUID()}`, 'its management address'];
    const node = { name, label, node: { address: artemisManagement.address } };
    const replies = { name: `${name}:replies`, label, presettled: true, node: { dynamic: true } };
    const properties = artemisManagement.question(queue, attribute);
    try {
      const bytes = await this.#prober((probe) =>
        probe.request(node, replies, (replyTo) => encodeMessage('[]', { replyTo, properties })),
      );
      const reply = decodeMessage(bytes, 'auto');
      return artemisManagement.answerIn(reply.properties, reply.body);
    } catch (error) {
      this.refused = !(error as JmsError).retryable;
      return undefined;
    }
  }
}
