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

  /** Of each binding with no key that the queue has to an exchange, which need not exist. */
  async argumentsOfBindings(exchange: string, queue: string): Promise<Binding['arguments'][]> {
    const found = await this.#find(exchange, queue, '', `look up the bindings of ${JSON.stringify(queue)}`);
    return found.map((binding) => Object.fromEntries(binding.get('arguments') as Map<string, string>));
  }

  /** RabbitMQ rejects what is published to a bound queue while that queue deletes itself. */
  async unbind(queue: string, { exchange, key = '', arguments: given }: Binding): Promise<void> {
    const purpose = `unbind the queue ${JSON.stringify(queue)}`;
    const own = (await this.#find(exchangeName(exchange), queue, key, purpose)).find(
      (binding) => (binding.get('arguments') as Map<string, unknown>).get(CONSUMER) === given?.[CONSUMER],
    );
    if (own) await this.#management.call('DELETE', String(own.get('location')), null, purpose);
  }

  async #find(exchange: string, queue: string, key: string, purpose: string): Promise<Map<string, unknown>[]> {
    const [src, dstq, bindingKey] = [exchange, queue, key].map(encodeURIComponent);
    const path = `/bindings?src=${src}&dstq=${dstq}&key=${bindingKey}`;
    return (await this.#management.call('GET', path, null, purpose)) as Map<string, unknown>[];
  }
}
