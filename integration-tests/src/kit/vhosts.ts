import { onTestFinished } from 'vitest';
import { rabbitmq } from './brokers';
import { uniqueName } from './names';

interface VhostOptions {
  /** The configure, write and read patterns of the user `restricted`. */
  readonly permissions?: readonly string[];
  readonly defaultQueueType?: string;
  /** For every queue. */
  readonly policy?: object;
}

/** A RabbitMQ virtual host of the test's own, which has no delay ladder yet. */
export async function newVhost({ permissions = ['.*', '.*', '.*'], defaultQueueType, policy }: VhostOptions = {}) {
  if (rabbitmq === undefined) throw new Error('There is no RabbitMQ');
  const name = uniqueName('vhost');
  const { rabbitmqctl } = rabbitmq.admin;
  const text = (value: string) => `<<${JSON.stringify(value)}>>`;
  const grant = (user: string, patterns: readonly string[]) =>
    `rabbit_auth_backend_internal:set_permissions(${[user, name, ...patterns, 'test'].map(text)})`;
  const metadata = defaultQueueType ? `default_queue_type => ${text(defaultQueueType)}` : '';
  // One call, since each takes a second.
  const steps = [
    `rabbit_vhost:add(${text(name)}, #{${metadata}}, ${text('test')})`,
    grant('test', ['.*', '.*', '.*']),
    grant('restricted', permissions),
  ];
  if (policy)
    steps.push(
      `ok = rabbit_policy:parse_set(${[name, 'all', '.*', JSON.stringify(policy), '0', 'queues', 'test'].map(text)})`,
    );
  await rabbitmqctl('eval', `${steps}.`);
  onTestFinished(async () => void (await rabbitmqctl('delete_vhost', name)));
  const url = `${rabbitmq.url}/${name}`;
  return {
    name,
    url,
    limited: { url: url.replace('test:test', 'restricted:restricted') },
    admin: rabbitmq.admin.inVhost(name),
  };
}
