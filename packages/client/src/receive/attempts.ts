import { countedReturns } from '@rhea-jms/flow';
import { rabbitMqDeathOf } from '../brokers/broker-marks';
import type { SourcePlan } from '../brokers/dialect';
import type { Runtime } from '../connection/runtime';
import type { ConsumerSettings } from '../options/settings';
import { deadLetterOf, earlierAttempts } from '../send/dead-letters';
import type { Incoming } from './ledger';

/** With `deadLetter` and no limit. Three crashes more still come before the limit of Artemis, which is 10. */
const DEFAULT_MAX_ATTEMPTS = 5;

export function maxAttemptsOf({ redelivery, deadLetter }: ConsumerSettings, queueLimit: unknown): number {
  const { maxAttempts, delaysMs } = redelivery;
  if (Number.isFinite(maxAttempts) || deadLetter === undefined || delaysMs !== undefined) return maxAttempts;
  return Number(queueLimit) >= 0
    ? Math.max(1, Math.min(DEFAULT_MAX_ATTEMPTS, Number(queueLimit)))
    : DEFAULT_MAX_ATTEMPTS;
}

/** Whether the message died somewhere else. One that has been sent back to where it died is alive again. */
export function isDeadLetter({ content, origin }: Incoming): boolean {
  const { name } = origin.request.destination;
  const death = deadLetterOf(content);
  return death !== undefined && death.source.name !== name && content.annotation('x-first-death-queue') !== name;
}

/** Sets the message's `attempt`, `redelivered`, `spentOnBroker` and `failedHere`. */
export function countAttempts(incoming: Incoming, { failover, failureCounts }: Runtime, plan: SourcePlan): void {
  const { content, localFailures } = incoming;
  const { dialect } = failover;
  const returned = dialect.wasReturned(content) && !plan.isStream;
  let { failedDeliveries = 0 } = content;
  // RabbitMQ carries the count of an earlier queue over to the queue of its dead letters.
  if (failedDeliveries > 0 && rabbitMqDeathOf(content) !== undefined && isDeadLetter(incoming)) failedDeliveries = 0;
  const cameBack = returned || failedDeliveries > 0;
  const countedHere = cameBack && !failureCounts.empty ? failureCounts.get(incoming.key) : 0;
  const before = earlierAttempts(content);
  incoming.failedHere = countedHere + localFailures > 0;
  incoming.attempt =
    Math.max(before + failedDeliveries, dialect.mayNotCountFailures ? countedHere : 0) + localFailures + 1;
  incoming.redelivered = returned || incoming.attempt > 1 || incoming.inFailedBatch;
  if (!cameBack || plan.isStream) return;
  const annotation = (key: string) => content.annotation(key);
  // After a crash of RabbitMQ 4.3, the whole backlog of a classic queue has a count of 1, delivered or not.
  const blanket = failedDeliveries === 1 && dialect.traits.family === 'rabbitmq' && !annotation('x-delivery-count');
  incoming.spentOnBroker = Math.max(blanket ? 0 : failedDeliveries, countedReturns(dialect.traits, annotation));
}
