import { type BrokerTraits, countedReturns } from '@rhea-jms/flow';
import { type DeliveryMarks, firstDelivery, type History } from '../history';
import { FIRST_LEVEL_MARK } from './delay-format';
import { rabbitMqDeathOf } from './marks';

/** A quorum queue counts its deliveries in annotations. A classic queue only takes first-acquirer from a message. */
export function historyOf(marks: DeliveryMarks, traits: BrokerTraits): History {
  const { firstAcquirer, failedDeliveries = 0 } = marks;
  if (firstAcquirer !== false && failedDeliveries === 0) return firstDelivery;
  const annotation = (key: string) => marks.annotation(key);
  const returns = Number(annotation('x-acquired-count') ?? annotation('x-delivery-count') ?? 0);
  // The header's count is carried over from the queue in which a message died.
  const failures = rabbitMqDeathOf(marks) ? Math.min(failedDeliveries, returns) : failedDeliveries;
  return {
    // The delay ladder takes first-acquirer from every message.
    returned: returns + failures > 0 || annotation(FIRST_LEVEL_MARK) === undefined,
    failures,
    // After a crash of RabbitMQ 4.3, the whole backlog of a classic queue has a count of 1, delivered or not.
    counted: Math.max(
      failures === 1 && !annotation('x-delivery-count') ? 0 : failures,
      countedReturns(traits, annotation),
    ),
    requeued: returns > 0,
  };
}
