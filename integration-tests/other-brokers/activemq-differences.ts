/** The titles of shared cases that assume what ActiveMQ Classic does otherwise. activemq.test.ts shows what it does. */
export const notForActiveMq = [
  // It takes messages back only at a detach, which must wait for the listeners that are running.
  'close waits for the listener, and unseen messages go to others',
  'gives back credit and waiting messages beyond a lowered maxSession',
  'pause\\(\\) waits for running listeners, and leaves no credit',
  'inside two listeners waits for the third',
  'close\\(\\) lets running listeners finish and settle',
  // It counts a delivery only if its connection is lost.
  'closing the (session|connection) acknowledges nothing',
  'every sequence of four outcomes',
  'whose attempts were spent elsewhere',
  'a message is taken to kill its process',
  'a message that waits holds up no other, and (stop|close) gives it back',
  'past the timeout of .* the signal aborts',
  // It does not tell a consumer that its queue has been deleted.
  'a link that the broker closes ends that consumer alone',
  'closes when its queue is deleted',
  // It writes no record into a dead letter.
  'that the broker dead-letters names its source',
  'a dead letter is handed over as bytes',
  // Its browsers show the messages that consumers have, and it cannot be asked whether a queue exists.
  'purge deletes what is selected',
  'what has nowhere to go stays',
];
