import { JmsError, SecurityError } from '../../message/errors';
import type { Census } from '../generic/durable';
import type { ArtemisManagement } from './management';

/** Only management tells whether a subscription has consumers or delayed messages. `exists` asks without it. */
export async function censusOf(
  management: ArtemisManagement,
  queue: string,
  exists: () => Promise<boolean>,
): Promise<Census | undefined> {
  const address = await management.attributeOf(queue, 'address');
  if (management.refused && (await exists()))
    throw new SecurityError(
      'On Artemis "replaces" needs the manage permission for the address "activemq.management", to see that the old subscription is idle and empty.',
    );
  if (typeof address !== 'string') return undefined;
  const ask = (attribute: string) => management.attributeOf(queue, attribute);
  // Consumers first: what one gives back as it leaves must be in the count of messages.
  const attached = await ask('consumerCount');
  // For a subscription with no selector, the first has no answer.
  const [filter, ...rest] = await Promise.all(['filter', 'messageCount', 'deliveringCount', 'scheduledCount'].map(ask));
  const counts = [attached, ...rest];
  if (counts.includes(undefined)) {
    // Another replica has just deleted it.
    if ((await ask('address')) === undefined) return undefined;
    throw new JmsError(`Artemis did not tell the counts of ${JSON.stringify(queue)}.`, { retryable: true });
  }
  const [consumers, messages, out, delayed] = counts.map(Number) as [number, number, number, number];
  const due = Math.max(0, messages - out - delayed);
  return { address, selector: String(filter ?? ''), consumers, messages, due, delayed };
}
