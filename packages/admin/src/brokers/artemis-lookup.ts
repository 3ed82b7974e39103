import { randomUUID } from 'node:crypto';
import { QUALIFIER } from '@rhea-jms/client/brokers/generic/dialect';
import type { Failover } from '@rhea-jms/client/failover/failover';
import { InvalidDestinationError, JmsError } from 'rhea-jms';
import { ownName } from './artemis';

/**
 * Whether a queue is missing, for a user without the `manage` permission. A link with no source makes Artemis look the
 * queue up by the link's name, which never creates it.
 */
export function artemisLacks(failover: Failover, name: string, signal: AbortSignal | undefined): Promise<boolean> {
  // Artemis prefixes the link's name with the container id, but then ignores everything before the qualifier.
  const spec = { name: randomUUID() + QUALIFIER + ownName(name), label: `queue ${JSON.stringify(name)}`, node: null };
  return failover.run(async ({ amqp }) => {
    const session = await amqp.begin();
    try {
      // Detach without closing, because closing this link would delete the queue.
      await (await session.attachReceiver(spec)).detach(false);
      return false;
    } catch (error) {
      // Any other refusal means that the queue exists.
      if (error instanceof JmsError && error.code !== 'CONNECTION') return error instanceof InvalidDestinationError;
      throw error;
    } finally {
      await session.close();
    }
  }, signal);
}
