import { type Channel, connect } from 'amqplib';
import { type Admin, type ConnectionAdmin, queueReadings } from './admin';
import type { Endpoint } from './broker';
import { ADMIN_PREFIX } from './plain-connection';
import { type Command, run } from './programs';
import { waitUntil } from './wait-until';

const NOT_FOUND = 404;
const DEFAULT_MEMORY_WATERMARK = '0.6';

export interface RabbitMqAdmin extends Admin, ConnectionAdmin {
  /** Makes a durable queue with these arguments, such as `{ 'x-queue-type': 'quorum' }`. */
  createQueue(queue: string, args?: Record<string, unknown>): Promise<void>;
  /** The same view of another virtual host. */
  inVhost(vhost: string): RabbitMqAdmin;
  /** Runs `use` on an AMQP 0-9-1 channel, for exchanges and bindings. */
  withChannel<T>(use: (channel: Channel) => Promise<T>): Promise<T>;
  /** Blocks every publisher on the broker, so use it only on a broker of the test's own. */
  raiseMemoryAlarm(): Promise<void>;
  clearMemoryAlarm(): Promise<void>;
  /** The name of the node that leads a quorum queue. */
  leaderName(queue: string): Promise<string>;
  /** Has a queue answer nothing, as one with no leader does, until the function that this gives is called. */
  suspendQueue(queue: string): Promise<() => Promise<void>>;
  /** Runs rabbitmqctl, which takes about a second, and gives its output. */
  rabbitmqctl(...args: string[]): Promise<string>;
}

/** Counts come from passive declares, because the statistics of the HTTP API lag by seconds. */
export function rabbitMqAdmin(broker: Endpoint & { ctl: Command }, vhost = '/'): RabbitMqAdmin {
  const withChannel: RabbitMqAdmin['withChannel'] = async (use) => {
    const connection = await connect(`${broker.url}/${encodeURIComponent(vhost)}`, { noDelay: true, timeout: 20_000 });
    // An error also rejects the call that met it, which is where it is reported.
    const ignore = () => {};
    connection.on('error', ignore);
    try {
      const channel = await connection.createChannel();
      channel.on('error', ignore);
      return await use(channel);
    } finally {
      await connection.close().catch(ignore);
    }
  };

  const rabbitmqctl = (...args: string[]) => run({ ...broker.ctl, args: [...broker.ctl.args, '--quiet', ...args] });

  const setWatermark = async (watermark: string, alarmed: boolean) => {
    // One call does both, since each starts an Erlang virtual machine.
    const setAndRead = `vm_memory_monitor:set_vm_memory_high_watermark(${watermark}), rabbit_alarm:get_alarms().`;
    await waitUntil(`the memory alarm is ${alarmed ? 'raised' : 'cleared'}`, async () => {
      return (await rabbitmqctl('eval', setAndRead)).includes('memory') === alarmed;
    });
  };

  return {
    ...queueReadings((queue) =>
      withChannel((channel) => channel.checkQueue(queue)).then(
        ({ messageCount, consumerCount }) => ({ depth: messageCount, consumers: consumerCount }),
        (error) => (error.code === NOT_FOUND ? undefined : Promise.reject(error)),
      ),
    ),
    withChannel,
    rabbitmqctl,
    inVhost: (other) => rabbitMqAdmin(broker, other),
    raiseMemoryAlarm: () => setWatermark('0', true),
    clearMemoryAlarm: () => setWatermark(DEFAULT_MEMORY_WATERMARK, false),
    async closeConnections(containerId) {
      const listing = await rabbitmqctl('list_connections', '--no-table-headers', 'pid', 'container_id');
      // The JSON format prints a pid that close_connection cannot read.
      const rows = listing.split('\n').map((line) => line.split('\t'));
      // Only AMQP 1.0 connections have a container id.
      const chosen = rows.filter(([, id]) =>
        containerId === undefined ? id && !id.startsWith(ADMIN_PREFIX) : id === containerId,
      );
      for (const [pid = ''] of chosen) await rabbitmqctl('close_connection', pid, 'closed by a test');
      return chosen.length;
    },
    async createQueue(queue, args) {
      await withChannel((channel) => channel.assertQueue(queue, { durable: true, arguments: args }));
    },
    async deleteQueue(queue) {
      await withChannel((channel) => channel.deleteQueue(queue));
    },
    async suspendQueue(queue) {
      const name = `rabbit_misc:r(<<${JSON.stringify(vhost)}>>, queue, <<${JSON.stringify(queue)}>>)`;
      const tell = (verb: string) =>
        rabbitmqctl(
          'eval',
          `{ok, Queue} = rabbit_amqqueue:lookup(${name}), ok = sys:${verb}(amqqueue:get_pid(Queue)).`,
        );
      await tell('suspend');
      return async () => void (await tell('resume'));
    },
    async leaderName(queue) {
      const listing = await rabbitmqctl('list_queues', '--vhost', vhost, '--formatter', 'json', 'name', 'leader');
      const rows: { name: string; leader?: string }[] = JSON.parse(listing);
      const leader = rows.find(({ name }) => name === queue)?.leader;
      if (!leader) throw new Error(`The broker knows no leader of "${queue}"`);
      return leader;
    },
  };
}
