import { randomUUID } from 'node:crypto';
import { encodeMessage } from '../../codec/encode-message';
import { InvalidDestinationError } from '../../message/errors';
import type { Markers } from '../dialect';
import type { LinkSpec } from '../link-spec';
import type { Prober } from '../probe';

/** A marker is set while its queue has a message. `addressOf` gives that queue's address. */
export class QueueMarkers implements Markers {
  readonly permissions = {
    read: 'createAddress, createDurableQueue and browse',
    write: 'createAddress, createDurableQueue, send, browse and consume',
  };

  constructor(
    private readonly prober: Prober,
    private readonly addressOf: (name: string) => string,
  ) {}

  isSet(name: string): Promise<boolean> {
    return this.#takeOne(name, 'copy').catch((error: unknown) => {
      if (error instanceof InvalidDestinationError) return false;
      throw error;
    });
  }

  async set(name: string): Promise<void> {
    if (await this.isSet(name)) return;
    const message = encodeMessage(new Date().toISOString(), { durable: true });
    await this.prober((probe) => probe.send(this.#linkTo(name, 'set'), message));
  }

  /** Two who set it at once leave two messages. */
  async clear(name: string): Promise<void> {
    while ((await this.isSet(name)) && (await this.#takeOne(name, 'move')));
  }

  #takeOne(name: string, mode: 'copy' | 'move'): Promise<boolean> {
    const spec = { ...this.#linkTo(name, mode), presettled: true };
    return this.prober(async (probe) => (await (await probe.attach(spec)).peek()) !== undefined);
  }

  #linkTo(name: string, use: 'set' | 'copy' | 'move'): LinkSpec {
    const node = { address: this.addressOf(name), capabilities: ['queue'], copy: use === 'copy' };
    return { name: `${name}:${use}:${randomUUID()}`, label: `queue ${JSON.stringify(name)}`, node };
  }
}
