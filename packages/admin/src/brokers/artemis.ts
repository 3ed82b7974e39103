import { QUALIFIER } from '@rhea-jms/client/brokers/generic/dialect';
import { type Connection, JmsError, queue, SecurityError } from 'rhea-jms';
import type { QueueManager } from './queue-manager';
import { request } from './request';

const NODE = 'activemq.management';

/** A row of `listQueues`, which has the counts of nearly one moment. Each value is a string. */
type Row = Record<'address' | 'routingType' | `${'message' | 'delivering' | 'scheduled' | 'consumer'}Count`, string>;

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

  return {
    async inspect(given, signal) {
      const name = ownName(given);
      const filter = JSON.stringify({ field: 'name', operation: 'EQUALS', value: name });
      const [row]: Row[] = JSON.parse(await call('broker', 'listQueues', [filter, 1, 1], signal)).data;
      if (row === undefined) return undefined;
      const depth = Number(row.messageCount) - Number(row.deliveringCount);
      // A link finds a queue by its name alone only on an anycast address of the same name.
      const isPlain = row.address === name && row.routingType === 'ANYCAST';
      return {
        queue: queue(isPlain ? name : row.address + QUALIFIER + name),
        depth,
        due: depth - Number(row.scheduledCount),
        consumers: Number(row.consumerCount),
      };
    },

    purge: ({ name }, signal) => call(`queue.${ownName(name)}`, 'removeAllMessages', [], signal),
  };
}

/** The name of a queue is unique on the broker, also without its address. */
function ownName(name: string): string {
  return name.split(QUALIFIER).at(-1) ?? name;
}
