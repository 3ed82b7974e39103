import { QUALIFIER } from '@rhea-jms/client/brokers/generic/dialect';
import { subscriptionQueueName } from '@rhea-jms/client/brokers/naming';
import { type Connection, IllegalStateError, JmsError, queue, SecurityError } from 'rhea-jms';
import { scheduledMessageOf } from './artemis-scheduled';
import type { QueueManager } from './queue-manager';
import { request } from './request';

const NODE = 'activemq.management';
/** Artemis lists all of a queue's delayed messages in one reply, which must fit in its memory and in ours. */
const MAX_LISTED = 10_000;

/** A row of `listQueues`, which reads all of a queue's counts at nearly the same moment. Each value is a string. */
type Row = Record<
  | 'name'
  | 'address'
  | 'routingType'
  | 'paused'
  | 'exclusive'
  | `${'message' | 'delivering' | 'scheduled' | 'consumer'}Count`,
  string
>;

export function artemisManager(connection: Connection): QueueManager {
  async function call(resource: string, operation: string, args: unknown[], signal: AbortSignal | undefined) {
    const properties = { _AMQ_ResourceName: resource, _AMQ_OperationName: operation };
    const reply = await request(connection, NODE, JSON.stringify(args), { properties, signal }).catch((cause) => {
      // Artemis 2.57 reports the missing permission as an internal error.
      if (!(cause instanceof SecurityError) && cause.code !== 'SEND_REJECTED') throw cause;
      const need = `On Artemis this needs the manage permission for "${NODE}".`;
      throw new SecurityError(`${need} ${cause.message}`, { cause, condition: cause.condition });
    });
    if (reply.properties._AMQ_OperationSucceeded === true) return JSON.parse(reply.text())[0];
    throw new JmsError(`Artemis refused ${operation}: ${JSON.stringify(reply.text().slice(0, 500))}`);
  }

  async function queuesWith(field: 'name' | 'address', value: string, signal: AbortSignal | undefined): Promise<Row[]> {
    const filter = JSON.stringify({ field, operation: 'EQUALS', value });
    return JSON.parse(await call('broker', 'listQueues', [filter, 1, 100], signal)).data;
  }

  return {
    async inspect(given, signal) {
      const [row] = await queuesWith('name', ownName(given), signal);
      if (row === undefined) return undefined;
      const qualified = row.address + QUALIFIER + row.name;
      if (given !== row.name && given !== qualified) return undefined;
      const [delayed, consumers] = [Number(row.scheduledCount), Number(row.consumerCount)];
      let withholds: string | undefined;
      if (row.paused === 'true') withholds = 'is paused on the broker. Resume it there first';
      else if (row.exclusive === 'true' && consumers > 0)
        withholds = 'gives messages only to its exclusive consumer. Close its consumers first';
      // A link finds a queue by its name alone only on an anycast address of the same name.
      const isPlain = row.address === row.name && row.routingType === 'ANYCAST';
      return {
        queue: queue(isPlain ? row.name : qualified),
        depth: Math.max(0, Number(row.messageCount) - Number(row.deliveringCount) - delayed),
        delayed,
        consumers,
        withholds,
      };
    },

    routesToQueue: async (address, signal) =>
      (await queuesWith('address', address, signal)).some(({ routingType }) => routingType === 'ANYCAST'),

    async *delayedMessages({ queue: { name }, delayed }, signal) {
      if (delayed > MAX_LISTED)
        throw new IllegalStateError(
          `Artemis lists delayed messages only all at once, and ${JSON.stringify(name)} has ${delayed}. They are shown up to ${MAX_LISTED}.`,
        );
      for (const row of JSON.parse(await call(`queue.${ownName(name)}`, 'listScheduledMessagesAsJSON', [], signal)))
        yield { bytes: scheduledMessageOf(row), bodyHidden: true };
    },

    purge: ({ name }, signal) => call(`queue.${ownName(name)}`, 'removeAllMessages', [], signal),
    subscriptionQueue: (name, clientId) => subscriptionQueueName(name, clientId, true),
  };
}

/** The name of a queue is unique on the broker, also without its address. */
export function ownName(name: string): string {
  return name.split(QUALIFIER).at(-1) ?? name;
}
