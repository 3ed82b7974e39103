import type { Markers } from '../dialect';
import { mapOf, type RabbitMqManagement } from './management';
import { queuePath } from './names';

/** A marker is set while its queue exists. It is a quorum queue, so that no one node has it. */
export class RabbitMqMarkers implements Markers {
  readonly permissions = { read: 'configure', write: 'configure' };

  constructor(private readonly management: RabbitMqManagement) {}

  isSet(name: string): Promise<boolean> {
    return this.management.hasQueue(name);
  }

  async set(name: string): Promise<void> {
    const declaration = mapOf({ durable: true, arguments: mapOf({ 'x-queue-type': 'quorum' }) });
    await this.management.call('PUT', queuePath(name), declaration, `declare the queue ${JSON.stringify(name)}`);
  }

  async clear(name: string): Promise<void> {
    if (await this.isSet(name))
      await this.management.call('DELETE', queuePath(name), null, `delete the queue ${JSON.stringify(name)}`);
  }
}
