import { brokerDeathOf, recordedDeath } from '@rhea-jms/client/brokers/broker-marks';
import { rabbitMqDeathOf } from '@rhea-jms/client/brokers/rabbitmq/marks';
import type { MessageParts } from '@rhea-jms/client/codec/message-parts';
import type { DeadLetter } from '@rhea-jms/client/message/dead-letter';
import { deadLetterProperties, eraseDeadLetter, writeDeadLetter } from '@rhea-jms/client/send/dead-letters';
import type { Queue } from 'rhea-jms';

/** The death before the latest, if the latest is only the end of a wait on the way from it. */
export function deathBeforeWait(message: MessageParts): DeadLetter | undefined {
  if (rabbitMqDeathOf(message)?.reason !== 'expired') return undefined;
  return rabbitMqDeathOf(message, 'expired') ?? ownRecordOf(message);
}

/** A copy has one death, in its properties. That must be the one which a replay would undo. */
export function keepCauseOfDeath(original: MessageParts, copy: MessageParts, queue: Queue): void {
  const earlier = deathBeforeWait(original);
  const source = (earlier ?? brokerDeathOf(original))?.source;
  // It has come round to its own queue again, and is no dead letter.
  if (source?.kind === 'queue' && source.name === queue.name) eraseDeadLetter(copy);
  else if (earlier && rabbitMqDeathOf(original, 'expired')) writeDeadLetter(copy, earlier, { queue: undefined });
  else if (earlier)
    for (const name of Object.values(deadLetterProperties)) copy.properties.takeFrom(original.properties, name);
}

function ownRecordOf(message: MessageParts): DeadLetter | undefined {
  return recordedDeath((key) => message.property(deadLetterProperties[key]));
}
