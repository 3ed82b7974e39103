import { brokerDeathOf, recordedDeath } from '@rhea-jms/client/brokers/broker-marks';
import { rabbitMqDeathOf } from '@rhea-jms/client/brokers/rabbitmq/marks';
import type { MessageParts } from '@rhea-jms/client/codec/message-parts';
import type { DeadLetter } from '@rhea-jms/client/message/dead-letter';
import { deadLetterProperties, eraseDeadLetter, writeDeadLetter } from '@rhea-jms/client/send/dead-letters';
import type { Queue } from 'rhea-jms';

/**
 * If a dead letter later expired in a queue where it only waited, returns its earlier death, which is the real cause.
 */
export function deathBeforeWait(message: MessageParts): DeadLetter | undefined {
  if (rabbitMqDeathOf(message)?.reason !== 'expired') return undefined;
  return rabbitMqDeathOf(message, 'expired') ?? ownRecordOf(message);
}

/** A copy can record only one death, in its properties. Record the one that says where a replay should send it. */
export function keepCauseOfDeath(original: MessageParts, copy: MessageParts, queue: Queue): void {
  const earlier = deathBeforeWait(original);
  const source = (earlier ?? brokerDeathOf(original))?.source;
  // The message is back in its original queue, so it is no longer a dead letter.
  if (source?.kind === 'queue' && source.name === queue.name) eraseDeadLetter(copy);
  else if (earlier && rabbitMqDeathOf(original, 'expired')) writeDeadLetter(copy, earlier, { queue: undefined });
  else if (earlier)
    for (const name of Object.values(deadLetterProperties)) copy.properties.takeFrom(original.properties, name);
}

function ownRecordOf(message: MessageParts): DeadLetter | undefined {
  return recordedDeath((key) => message.property(deadLetterProperties[key]));
}
