import { randomUUID } from 'node:crypto';
import { QUALIFIER } from '@rhea-jms/client/brokers/generic/dialect';
import type { Failover } from '@rhea-jms/client/failover/failover';
import { InvalidDestinationError, JmsError } from 'rhea-jms';
import { ownName } from './artemis';

/** For one who may not manage Artemis. A link with no source finds a queue by the link's name, and never creates it. */
export function artemisLacks(failover: Failover, name: string, signal: AbortSignal | undefined): Promise<boolean> {
  // Artemis puts the container id before the link's name, and ignores all before the qualifier.
  const spec = { name: randomUUID() + QUALIFIER + ownName(name), label: `queue ${JSON.stringify(name)}`, node: null };
  return failover.run(async ({ amqp }) => {
    const session = await amqp.begin();
    try {
      // To close this link would delete the queue.
      await (await session.attachReceiver(spec)).detach(false);
      return false;
    } catch (error) {
      // Any other refusal is of a queue that was found.
      if (error instanceof JmsError && error.code !== 'CONNECTION') return error instanceof InvalidDestinationError;
      throw error;
    } finally {
      await session.close();
    }
  }, signal);
}
