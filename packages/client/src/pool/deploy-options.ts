import { checkSubscriptionName } from '../connection/subscriptions';
import type { QueueDeclaration } from '../message/destination';
import { ConfigurationError } from '../message/errors';
import { either, flag, nonEmptyText, type Rules, record } from '../options/check';
import { queue } from '../options/destinations';

/** How a durable subscription is made, and what it takes the place of. */
export interface DeployOptions {
  /** How RabbitMQ is to create its queue, as for a queue. Default: with the virtual host's default type. */
  readonly declare?: boolean | Omit<QueueDeclaration, 'bindings'> | undefined;
  /** The name of a shared durable subscription. Once that has no consumer, the pool handles its backlog and deletes it. */
  readonly replaces?: string | undefined;
}

export const deployRules: Rules<DeployOptions> = { declare: either(flag, record), replaces: nonEmptyText };

export function checkDeployOptions(given: DeployOptions & { name: string; durable?: boolean | undefined }): void {
  const { name, durable, declare, replaces } = given;
  if (!durable && (declare || replaces !== undefined))
    throw new ConfigurationError(
      `The option "${declare ? 'declare' : 'replaces'}" of a subscription needs durable: true.`,
    );
  if (replaces === name)
    throw new ConfigurationError(
      'A subscription cannot replace itself. Give it a new name, and the old one as "replaces".',
    );
  if (replaces !== undefined) checkSubscriptionName(replaces);
  if (queue('subscription', { declare }).declare?.bindings)
    throw new ConfigurationError('The "declare" of a subscription takes no "bindings": its topic is its binding.');
}
