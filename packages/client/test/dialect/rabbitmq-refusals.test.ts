import { expect, test } from 'vitest';
import { checked } from '../../src/brokers/rabbitmq/management';

const q = "queue 'orders' in vhost '/'";

test.each([
  [400, `${q} process is stopped by supervisor`, 'BROKER_ERROR'],
  [400, `home node 'rabbit@a' of durable ${q} is down or inaccessible`, 'BROKER_ERROR'],
  [400, `${q} has crashed and failed to restart`, 'BROKER_ERROR'],
  [400, `failed to perform operation on ${q} due to timeout`, 'BROKER_ERROR'],
  [400, `failed to perform operation on ${q}: its leader <1.2.3> may be stopping or being demoted`, 'BROKER_ERROR'],
  [400, `Cannot declare quorum ${q} on node 'a' with leader on node 'b': cluster_not_formed`, 'BROKER_ERROR'],
  [400, "Cannot declare a queue 'orders' on node 'rabbit@a': nodedown", 'BROKER_ERROR'],
  [503, "Could not create exchange 'events' in vhost '/' because the operation timed out", 'BROKER_ERROR'],
  [403, "cannot declare queue 'orders': queue limit in cluster (10) is reached", 'RESOURCE_ALLOCATION'],
  [403, "queue 'amq.queue limit' in vhost '/' starts with reserved prefix 'amq.'", 'SECURITY'],
  [400, "no exchange 'timed out' in vhost '/'", 'INVALID_DESTINATION'],
  [409, `inequivalent arg 'x-queue-type' for ${q}`, 'INVALID_DESTINATION'],
])('status %i, "%s", is %s', (status, text, code) => {
  const retryable = code === 'BROKER_ERROR' || code === 'RESOURCE_ALLOCATION';
  expect(() => checked(status, text, 'declare it')).toThrow(expect.objectContaining({ code, retryable }));
});
