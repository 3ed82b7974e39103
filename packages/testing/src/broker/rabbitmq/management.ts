import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { AmqpValue } from '@rhea-jms/client/message/typed';
import {
  type Arguments,
  checkEquivalent,
  checkNewName,
  checkQueueDeclaration,
  ManagementError,
  type QueueDeclaration,
  type QueueType,
  resource,
  settingsOf,
} from './declaration';
import { type Binding, Exchange, type ExchangeDeclaration, type ExchangeType, matchers, matchModes } from './exchange';
import type { HostedQueue } from './hosted-queue';
import type { VirtualHost } from './virtual-host';
import { WorkQueue } from './work-queue';

type Answer = readonly [status: number, body: AmqpValue];

const done: Answer = [204, null];
const mapOf = (record: Record<string, AmqpValue>) => new Map(Object.entries(record));

/** Answers one connection's requests to `/management`, which are HTTP over AMQP. */
export class Management {
  readonly #host: VirtualHost;
  readonly #connection: object;

  constructor(host: VirtualHost, connection: object) {
    this.#host = host;
    this.#connection = connection;
  }

  answer(verb: string, target: string, body: unknown): Answer {
    try {
      const [path = '', query] = target.split('?');
      const [, area, name = '', ...rest] = path.split('/').map(decodeURIComponent);
      return this.#perform([verb, area, ...rest].join(' '), name, new URLSearchParams(query), argumentsIn(body));
    } catch (thrown) {
      return [thrown instanceof ManagementError ? thrown.status : 400, (thrown as Error).message];
    }
  }

  #perform(operation: string, name: string, query: URLSearchParams, body: Arguments): Answer {
    switch (operation) {
      case 'GET queues':
        return [200, describe(this.#queue(name))];
      case 'PUT queues':
        return this.#declareQueue(name, body);
      case 'DELETE queues': {
        const count = this.#host.queues.has(name) ? this.#own(this.#queue(name)).waiting().length : 0;
        this.#host.deleteQueue(name);
        return [200, mapOf({ message_count: count })];
      }
      case 'DELETE queues messages': {
        const queue = this.#own(this.#queue(name));
        if (queue instanceof WorkQueue) return [200, mapOf({ message_count: queue.purge() })];
        throw new ManagementError(400, `purge not supported by ${resource('queue', name)}`);
      }
      case 'PUT exchanges':
        return this.#declareExchange(name, body);
      case 'DELETE exchanges':
        checkNewName('exchange', name);
        this.#host.deleteExchange(checkedExchangeName(name));
        return done;
      case 'POST bindings':
        return this.#bind(body);
      case 'GET bindings':
        return [200, this.#findBindings(query)];
      case 'DELETE bindings':
        for (const { bindings } of this.#host.exchanges.values())
          for (const binding of bindings) if (binding.id === name) bindings.delete(binding);
        return done;
      case 'PUT auth':
        return done;
      default:
        throw new ManagementError(400, `The test broker does not model the request ${operation}.`);
    }
  }

  #declareQueue(name: string, body: Arguments): Answer {
    const given = argumentsIn(body.get('arguments'));
    const type = (given.get('x-queue-type') ?? 'classic') as QueueType;
    const declaration: QueueDeclaration = {
      type,
      durable: body.get('durable') !== false,
      autoDelete: body.get('auto_delete') === true,
      owner: body.get('exclusive') === true ? this.#connection : undefined,
      arguments: new Map([...given, ['x-queue-type', type]]),
    };
    checkNewName('queue', name);
    const existing = this.#host.queues.get(name);
    if (existing === undefined) {
      checkQueueDeclaration(name, declaration);
      return [201, describe(this.#host.createQueue(name, declaration))];
    }
    const current = existing.declaration;
    if (current.owner !== declaration.owner) throw locked(name);
    checkEquivalent(resource('queue', name), settingsOf(current, current.type), settingsOf(declaration, current.type));
    return [200, describe(existing)];
  }

  #declareExchange(name: string, body: Arguments): Answer {
    const type = String(body.get('type') ?? 'direct');
    if (!Object.hasOwn(matchers, type))
      throw new ManagementError(400, `unknown exchange type '${type}'; the test broker has no plugins`);
    const declaration: ExchangeDeclaration = {
      type: type as ExchangeType,
      durable: body.get('durable') !== false,
      internal: body.get('internal') === true,
      alternate: argumentsIn(body.get('arguments')).get('alternate-exchange')?.toString() ?? null,
    };
    const existing = this.#host.exchanges.get(checkedExchangeName(name));
    const compared = ({ alternate, ...rest }: ExchangeDeclaration) =>
      mapOf({ ...rest, 'alternate-exchange': alternate });
    if (existing) {
      checkEquivalent(resource('exchange', name), compared(existing.declaration), compared(declaration));
    } else {
      checkNewName('exchange', name);
      this.#host.exchanges.set(name, new Exchange(name, declaration));
    }
    return done;
  }

  #bind(body: Arguments): Answer {
    const source = this.#exchange(String(body.get('source')));
    const queue = body.get('destination_queue');
    // A delayed send may bind a queue that has not been created on first use yet.
    if (typeof queue === 'string') this.#host.queueToUse(queue);
    const target =
      typeof queue === 'string'
        ? this.#own(this.#queue(queue, 400))
        : this.#exchange(String(body.get('destination_exchange')));
    const [key, given] = [String(body.get('binding_key') ?? ''), argumentsIn(body.get('arguments'))];
    if (source.declaration.type === 'headers' && !matchModes.includes(given.get('x-match') ?? 'all'))
      throw new ManagementError(
        400,
        `Invalid x-match field value '${given.get('x-match')}'; expected ${matchModes.join(', ')}`,
      );
    const isSame = (other: Binding) =>
      other.target === target && other.key === key && isDeepStrictEqual(other.arguments, given);
    if (![...source.bindings].some(isSame)) source.bindings.add({ id: randomUUID(), target, key, arguments: given });
    return done;
  }

  #findBindings(query: URLSearchParams): AmqpValue {
    const { queues, exchanges } = this.#host;
    const target = query.has('dstq') ? queues.get(query.get('dstq') ?? '') : exchanges.get(query.get('dste') ?? '');
    return [...(exchanges.get(query.get('src') ?? '')?.bindings ?? [])]
      .filter((binding) => binding.target === target && binding.key === query.get('key'))
      .map(({ id, key, arguments: given }) =>
        mapOf({ binding_key: key, arguments: given, location: `/bindings/${id}` }),
      );
  }

  #queue(name: string, statusIfMissing = 404): HostedQueue {
    const queue = this.#host.queues.get(name);
    if (queue) return queue;
    throw new ManagementError(statusIfMissing, `no ${resource('queue', name)}`);
  }

  #exchange(name: string): Exchange {
    const exchange = this.#host.exchanges.get(checkedExchangeName(name));
    if (exchange) return exchange;
    throw new ManagementError(400, `no ${resource('exchange', name)}`);
  }

  #own(queue: HostedQueue): HostedQueue {
    if ((queue.declaration.owner ?? this.#connection) === this.#connection) return queue;
    throw locked(queue.name);
  }
}

export function locked(name: string): ManagementError {
  return new ManagementError(400, `cannot obtain exclusive access to locked ${resource('queue', name)}`);
}

function checkedExchangeName(name: string): string {
  if (name !== '') return name;
  throw new ManagementError(403, 'operation not permitted on the default exchange');
}

function argumentsIn(value: unknown): Arguments {
  return value instanceof Map ? value : new Map();
}

function describe(queue: HostedQueue): AmqpValue {
  const { name, consumerCount, declaration } = queue;
  const { type, durable, autoDelete, owner } = declaration;
  const counts = { message_count: queue.waiting().length, consumer_count: consumerCount };
  return mapOf({
    name,
    type,
    durable,
    auto_delete: autoDelete,
    exclusive: owner !== undefined,
    arguments: declaration.arguments,
    ...counts,
  });
}
