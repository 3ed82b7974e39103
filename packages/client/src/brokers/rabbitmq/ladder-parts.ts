import { type AmqpValue, long } from '../../message/typed';
import { mapOf, type RabbitMqManagement } from './management';
import { queuePath } from './names';

export type Arguments = Readonly<Record<string, AmqpValue>>;

export interface Binding {
  readonly source: string;
  readonly kind: 'queue' | 'exchange';
  readonly name: string;
  /** The annotation that a message must have, and its value. */
  readonly match?: readonly [string, string];
}

/** Finds and makes the queues, exchanges and bindings of the delay ladder. */
export class LadderParts {
  /** The queues that this connection keeps in use. */
  readonly kept = new Set<string>();
  readonly #management: RabbitMqManagement;
  /** The parts that this connection has seen or is making. */
  readonly #known = new Map<string, Promise<unknown>>();

  constructor(management: RabbitMqManagement) {
    this.#management = management;
  }

  once<Result>(key: string, declare: () => Promise<Result>): Promise<Result> {
    let done = this.#known.get(key) as Promise<Result> | undefined;
    if (done === undefined) {
      done = declare();
      this.#known.set(key, done);
      done.catch(() => this.#known.delete(key));
    }
    return done;
  }

  forget(): void {
    this.#known.clear();
  }

  /** A policy with `expires` deletes a queue that has no consumer, with its messages. A link with no credit counts as one. */
  keep(queue: string): void {
    this.kept.add(queue);
    void this.once(`keep ${queue}`, async () => this.#management.keepInUse(queue));
  }

  /** Looks first, which needs no configure permission and is far quicker than declaring again. */
  async unlessBound(bindings: readonly Binding[], declareNodes: () => Promise<void>): Promise<void> {
    if (!(await Promise.all(bindings.map((binding) => this.isBound(binding)))).every(Boolean)) {
      await declareNodes();
      for (const binding of bindings) await this.bind(binding);
    }
    for (const { kind, name } of bindings) if (kind === 'queue') this.keep(name);
  }

  async isBound({ source, kind, name, match }: Binding): Promise<boolean> {
    const path = `/bindings?src=${source}&${kind === 'queue' ? 'dstq' : 'dste'}=${encodeURIComponent(name)}&key=`;
    const found = await this.#management.call('GET', path, null, `look up the bindings of ${JSON.stringify(source)}`);
    return Array.isArray(found) && found.some((each) => !match || each.get('arguments').get(match[0]) === match[1]);
  }

  async bind({ source, kind, name, match }: Binding): Promise<void> {
    const matching = mapOf(match ? { 'x-match': 'all-with-x', [match[0]]: match[1] } : {});
    const binding = mapOf({ source, [`destination_${kind}`]: name, binding_key: '', arguments: matching });
    await this.#management.call('POST', '/bindings', binding, `bind the ${kind} ${JSON.stringify(name)}`);
  }

  /** Absent for a queue that is missing or exclusive. */
  async argumentsOf(queue: string): Promise<ReadonlyMap<string, unknown> | undefined> {
    const { status, body } = await this.#management.request('GET', queuePath(queue), null);
    if (status !== 200 || !(body instanceof Map) || body.get('exclusive')) return undefined;
    return body.get('arguments') ?? new Map();
  }

  async putExchange(name: string, settings: Arguments): Promise<void> {
    const body = mapOf({ durable: true, ...settings });
    await this.#management.call('PUT', `/exchanges/${name}`, body, `declare the exchange ${JSON.stringify(name)}`);
  }

  async putQueue(name: string, queueArguments: Arguments): Promise<void> {
    const body = mapOf({ durable: true, arguments: mapOf({ 'x-queue-type': 'quorum', ...queueArguments }) });
    await this.#management.call('PUT', queuePath(name), body, `declare the queue ${JSON.stringify(name)}`);
  }
}

export const DEAD_LETTER_KEY = 'x-dead-letter-routing-key';

/** The arguments of a queue that keeps each message for `waitMs`, and then until `exchange` has confirmed it. */
export function passingOn(waitMs: number, exchange: string, routingKey?: string): Arguments {
  return {
    'x-message-ttl': long(waitMs),
    'x-dead-letter-exchange': exchange,
    'x-dead-letter-strategy': 'at-least-once',
    'x-overflow': 'reject-publish',
    ...(routingKey === undefined ? {} : { [DEAD_LETTER_KEY]: routingKey }),
  };
}
