import type { Markers } from '../dialect';
import { checked, mapOf, type RabbitMqManagement } from './management';
import { queuePath } from './names';

/** A marker is set while its queue exists, which any user may ask. It is a quorum queue, so that no one node has it. */
export class RabbitMqMarkers implements Markers {
  readonly permissions = { read: 'configure', write: 'configure' };

  constructor(private readonly management: RabbitMqManagement) {}

  async isSet(name: string): Promise<boolean> {
    const { status, body } = await this.management.request('GET', queuePath(name), null);
    if (status !== 404) checked(status, body, `look up the queue ${JSON.stringify(name)}`);
    return status !== 404;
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
