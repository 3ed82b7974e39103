import type { DeadLetter } from '../../message/dead-letter';
import { type Annotated, type BrokerMarks, numberOf } from '../marks';
import { destinationNamed } from '../naming';

export const ROUTING_TYPE = 'x-opt-routing-type';
const MULTICAST = 0;
export const ANYCAST = 1;

export const artemisMarks: BrokerMarks = {
  journeyAnnotations: ['x-opt-ACTUAL-EXPIRY', 'x-opt-ingress-time', ROUTING_TYPE],
  journeyPrefixes: ['x-opt-ORIG-'],
  readdressesDeadLetters: true,
  deathOf,
  subscriptionQueueOf: queueOf,
};

function queueOf(message: Annotated): unknown {
  return message.annotation('x-opt-ORIG-QUEUE') ?? message.property?.('_AMQ_ORIG_QUEUE');
}

/** Artemis records nothing that tells a rejection from spent attempts. On a CORE message it writes properties. */
function deathOf(message: Annotated): DeadLetter | undefined {
  const queue = queueOf(message);
  // A divert notes the address too, but no queue.
  if (typeof queue !== 'string') return undefined;
  const sentTo = message.annotation('x-opt-ORIG-ADDRESS') ?? message.property?.('_AMQ_ORIG_ADDRESS');
  if (typeof sentTo !== 'string') return undefined;
  const [address = sentTo] = sentTo.split('::');
  const time = numberOf(message.annotation('x-opt-ACTUAL-EXPIRY') ?? message.property?.('_AMQ_ACTUAL_EXPIRY'));
  const wasPublished =
    message.annotation('x-opt-jms-dest') === 1 || message.property?.('_AMQ_ORIG_ROUTING_TYPE') === MULTICAST;
  const fromTopic = queue !== address && wasPublished;
  const name = fromTopic || queue === address ? address : `${address}::${queue}`;
  return {
    reason: time === undefined ? 'unknown' : 'expired',
    error: undefined,
    source: destinationNamed(name, fromTopic ? 'topic' : 'queue'),
    attempts: undefined,
    time,
  };
}
