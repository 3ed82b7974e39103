import { type Binding, type Destination, exchangeName, exchangesToDeclare } from '../../message/destination';
import { mapOf, type RabbitMqManagement } from './management';
import { exchangePath } from './names';

/** Tells apart the bindings that the consumers of one passing queue have. */
export const CONSUMER = 'x-rhea-jms-consumer';

/** Makes RabbitMQ's exchanges, and binds queues to them. */
export class RabbitMqBindings {
  readonly #management: RabbitMqManagement;

  constructor(management: RabbitMqManagement) {
    this.#management = management;
  }

  /** RabbitMQ's refusal of an exchange that exists in another form names both forms. */
  async declareExchanges(destination: Destination): Promise<void> {
    for (const { name, declare } of exchangesToDeclare(destination)) {
      const body = mapOf({ type: declare?.type ?? null, durable: true, arguments: mapOf(declare?.arguments ?? {}) });
      await this.#management.call('PUT', exchangePath(name), body, `declare the exchange ${JSON.stringify(name)}`);
    }
  }

  async bind(queue: string, { exchange, key = '', arguments: given = {} }: Binding): Promise<void> {
    const source = exchangeName(exchange);
    const binding = mapOf({ source, destination_queue: queue, binding_key: key, arguments: mapOf(given) });
    const purpose = `bind the queue ${JSON.stringify(queue)} to the exchange ${JSON.stringify(source)}`;
    await this.#management.call('POST', '/bindings', binding, purpose);
  }

  /** RabbitMQ rejects what is published to a bound queue while that queue deletes itself. */
  async unbind(queue: string, { exchange, key = '', arguments: given }: Binding): Promise<void> {
    const purpose = `unbind the queue ${JSON.stringify(queue)}`;
    const [src, dstq, bindingKey] = [exchangeName(exchange), queue, key].map(encodeURIComponent);
    const found = await this.#management.call(
      'GET',
      `/bindings?src=${src}&dstq=${dstq}&key=${bindingKey}`,
      null,
      purpose,
    );
    const own = (found as Map<string, unknown>[]).find(
      (binding) => (binding.get('arguments') as Map<string, unknown>).get(CONSUMER) === given?.[CONSUMER],
    );
    if (own) await this.#management.call('DELETE', String(own.get('location')), null, purpose);
  }
}
