import { type BrokerMarks, recordedDeath } from '../marks';

/** The in-memory broker's record of a dead letter: a map with the keys of `DeadLetter`, `sourceKind` and `subscriptionQueue`. */
export const TEST_BROKER_DEATH = 'x-opt-rhea-jms-test-broker-death';

export const genericMarks: BrokerMarks = {
  journeyAnnotations: ['x-opt-delivery-time', 'x-opt-delivery-delay', TEST_BROKER_DEATH],
  journeyPrefixes: [],
  deathOf(message) {
    const death = message.annotation(TEST_BROKER_DEATH);
    return death instanceof Map ? recordedDeath((key) => death.get(key)) : undefined;
  },
  subscriptionQueueOf(message) {
    const death = message.annotation(TEST_BROKER_DEATH);
    return death instanceof Map ? death.get('subscriptionQueue') : undefined;
  },
};
