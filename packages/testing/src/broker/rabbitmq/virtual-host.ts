import { isLadderQueue, QUEUE_MARK, UNDELIVERABLE } from '@rhea-jms/client/brokers/rabbitmq/delay-format';
import { partitionNames } from '@rhea-jms/client/brokers/rabbitmq/partitions';
import { notModelled } from '../../wire/refusal';
import { Alarm } from '../schedule';
import type { QueueDeclaration } from './declaration';
import { Exchange, type ExchangeType } from './exchange';
import type { HostedQueue } from './hosted-queue';
import type { DeathReason, PublishedMessage } from './published-message';
import { Stream } from './stream';
import { type QueueHost, WorkQueue } from './work-queue';

const builtIn: Record<string, ExchangeType> = {
  '': 'direct',
  'amq.direct': 'direct',
  'amq.fanout': 'fanout',
  'amq.topic': 'topic',
  'amq.headers': 'headers',
  'amq.match': 'headers',
};
const DEAD_LETTER_RETRY_MS = 1000;

export const plainQueue: QueueDeclaration = {
  type: 'classic',
  durable: true,
  autoDelete: false,
  owner: undefined,
  arguments: new Map([['x-queue-type', 'classic']]),
};

/** The queues and exchanges of a broker that is like RabbitMQ, and the routing between them. */
export class VirtualHost implements QueueHost {
  readonly queues = new Map<string, HostedQueue>();
  readonly exchanges = new Map<string, Exchange>();
  readonly #autoCreates: (queue: string) => boolean;
  #hostname: string | undefined;

  constructor(autoCreates: (queue: string) => boolean) {
    this.#autoCreates = autoCreates;
    for (const [name, type] of Object.entries(builtIn))
      this.exchanges.set(name, new Exchange(name, { type, durable: true, internal: false, alternate: null }));
  }

  /**
   * The virtual host takes the first name that a client uses. A second name is refused, since its queues would be mixed
   * in.
   */
  admit(hostname: string | undefined): void {
    if (!hostname?.startsWith('vhost:')) return;
    this.#hostname ??= hostname;
    if (hostname !== this.#hostname) throw notModelled('a second virtual host; start a test broker for each');
  }

  /** The queue that a client uses without declaring it. */
  queueToUse(name: string): HostedQueue | undefined {
    const isNamedByBroker = name.startsWith('amq.') || name.startsWith('rhea-jms.');
    return this.queues.get(name) ?? (!isNamedByBroker && this.#autoCreates(name) ? this.createQueue(name) : undefined);
  }

  /** Makes a queue, unless it exists. */
  createQueue(name: string, declaration = plainQueue): HostedQueue {
    const queue =
      this.queues.get(name) ??
      (declaration.type === 'stream' ? new Stream(name, declaration) : new WorkQueue(name, declaration, this));
    this.queues.set(name, queue);
    return queue;
  }

  deleteQueue(name: string): void {
    this.#delete(this.queues, name);
  }

  deleteExchange(name: string): void {
    this.#delete(this.exchanges, name);
  }

  connectionEnded(owner: object): void {
    for (const { name, declaration } of this.queues.values()) if (declaration.owner === owner) this.deleteQueue(name);
  }

  deleteAll(): void {
    for (const name of this.queues.keys()) this.deleteQueue(name);
  }

  /** A queue as a test sees it: its own messages, followed by those of its partitions and its delayed ones. */
  inspect(name: string): { depth: number; consumerCount: number; waiting(): Buffer[] } | undefined {
    const queue = this.queues.get(name);
    if (queue === undefined) return undefined;
    const names = this.partsOf(name);
    const levels = [...this.queues.values()].filter(
      (level) => isLadderQueue(level.name) && level.name !== UNDELIVERABLE,
    );
    const delayed = levels
      .flatMap((level) => level.waiting())
      .filter(({ parts }) => names.includes(parts.annotation(QUEUE_MARK) as string));
    const messages = [...new Set([...names.flatMap((each) => this.queues.get(each)?.waiting() ?? []), ...delayed])];
    const waiting = () => messages.map((message) => message.encode({ redelivered: false, failures: 0 }));
    return { depth: messages.length, consumerCount: queue.consumerCount, waiting };
  }

  /** A queue's name, and those of its partitions. */
  partsOf(name: string): string[] {
    return [name, ...partitionNames(name, this.queues.get(name)?.declaration.arguments ?? new Map())];
  }

  route(message: PublishedMessage): HostedQueue[] {
    if (message.exchange === '') return [...new Set(message.routingKeys)].flatMap((key) => this.queueToUse(key) ?? []);
    const reached = new Set([this.exchanges.get(message.exchange) as Exchange | HostedQueue | undefined]);
    // The loop also meets what is added during it.
    for (const node of reached) {
      if (!(node instanceof Exchange)) continue;
      const targets = node.targetsOf(message);
      const { alternate } = node.declaration;
      for (const target of targets) reached.add(target);
      if (targets.length === 0 && alternate !== null) reached.add(this.exchanges.get(alternate));
    }
    return [...reached].filter((node): node is HostedQueue => node !== undefined && !(node instanceof Exchange));
  }

  deadLetter(source: HostedQueue, message: PublishedMessage, reason: DeathReason): void {
    const { arguments: settings } = source.declaration;
    const [exchange, key] = [settings.get('x-dead-letter-exchange'), settings.get('x-dead-letter-routing-key')];
    if (typeof exchange !== 'string') return;
    const letter = message.died(source.name, reason, exchange, key as string | undefined);
    const receivers = new Set<HostedQueue>();
    const deliver = () => {
      const queues = this.route(letter);
      for (const queue of queues)
        if (!receivers.has(queue) && (letter.circlesThrough(queue.name) || queue.put(letter))) receivers.add(queue);
      const isDone = queues.length > 0 && queues.every((queue) => receivers.has(queue));
      if (isDone || settings.get('x-dead-letter-strategy') !== 'at-least-once') return;
      new Alarm(() => source.deleted || deliver()).set(Date.now() + DEAD_LETTER_RETRY_MS);
    };
    deliver();
  }

  #delete(nodes: Map<string, HostedQueue | Exchange>, name: string): void {
    const node = nodes.get(name);
    if (node === undefined) return;
    nodes.delete(name);
    for (const { bindings } of this.exchanges.values())
      for (const binding of bindings) if (binding.target === node) bindings.delete(binding);
    node.delete();
  }
}
