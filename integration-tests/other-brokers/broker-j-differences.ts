/** The titles of contract cases that assume what Broker-J does otherwise. broker-j.test.ts shows what it does. */
export const notForBrokerJ = [
  // It delivers a rejected message again. So a message that is given up is copied and acknowledged, not rejected.
  'stats follow each message from the buffer to its outcome',
  'every sequence of four outcomes',
  'is dead-lettered after exactly maxAttempts',
  'never seen, and dead-lettered after maxAttempts',
  'a message is taken to kill its process',
  'gives back at its last attempt is rejected',
  // It writes no record into a dead letter.
  'a dead letter is handed over as bytes',
  'that the broker dead-letters names its source',
  'an expired message says so',
  "a subscription's dead letter names its topic",
  // Nothing can be sent to one subscription alone.
  'subscription reaches it alone',
  'reaches that subscription alone',
  'no retry is sent to a subscription that has gone',
  // It reads a slash as the end of an exchange's name, and * and # in a key of amq.topic as wildcards.
  'the queue and topic "(a/b|/queues/a|\\*|#)" stay text',
  'a delayed message is as it was sent',
  // Its selectors lack JMSXGroupID, and <> matches a missing property.
  'gets only what matches, by property or by header',
  'a comparison with a missing property',
  // It remembers another connection's link, and so finds a subscription that has been deleted.
  'unsubscribe fails while another connection uses',
];
