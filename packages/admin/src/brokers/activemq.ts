import type { MessageContent } from '@rhea-jms/client/message/content';
import type { AdminPort } from '@rhea-jms/client/session/admin-port';
import type { Destination, Queue } from 'rhea-jms';

/** ActiveMQ Classic writes no record on its own dead letters. But they keep the address that they were sent to. */
export function unrecordedSourceOf(
  port: AdminPort,
  content: MessageContent,
  deadLetters: Queue,
): Destination | undefined {
  if (port.runtime.broker.family !== 'activemq') return undefined;
  const { destination } = port.messageOf(content, deadLetters);
  return destination.kind === 'queue' && destination.name === deadLetters.name ? undefined : destination;
}
