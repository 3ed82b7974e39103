import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Binding, Destination, Queue, QueueDeclaration, Stream, Topic } from '../../message/destination';
import { IllegalStateError, InvalidClientIdError, InvalidDestinationError, SecurityError } from '../../message/errors';
import type { AmqpValue } from '../../message/typed';
import type { Predecessor, QueueFacts, SourcePlan, SourceRequest, Subscription } from '../dialect';
import { type Definition, filtersAlike, type Objection, redefinitionError, replacementAdvice } from '../redefinition';
import { CONSUMER, RabbitMqBindings } from './bindings';
import { DUE, QUEUE_MARK } from './delay-format';
import { delaysReturns, timedReturn } from './delayed-retry';
import { checked, mapOf, type RabbitMqManagement } from './management';
import {
  clientIdQueueName,
  exchangeOf,
  queuePath,
  routingKeyOf,
  subscriptionQueueName,
  TOPIC_EXCHANGE,
  topicOf,
} from './names';
import {
  checkPartitionCount,
  entranceDeclaration,
  partitionCountIn,
  partitionName,
  partitionNames,
  partitionQueue,
} from './partitions';
import { bindingIn, declarationOf, definitionIn, recordOf, SHARED } from './subscription-record';

type Arguments = Readonly<Record<string, AmqpValue>>;

const FIRST_CLAIM_WAIT_MS = 10;
const LAST_CLAIM_WAIT_MS = 320;

interface SubscriberQueue {
  readonly name: string;
  readonly leave: SourcePlan['leave'];
}

interface QueueInfo {
  readonly type: string | undefined;
  readonly consumers: number;
  readonly messages: number;
  readonly arguments: ReadonlyMap<unknown, unknown>;
}

/** Makes and removes RabbitMQ's queues and bindings through its management node. */
export class RabbitMqTopology {
  readonly #management: RabbitMqManagement;
  readonly #bindings: RabbitMqBindings;
  readonly #clientId: string | undefined;
  /** The queues that had partitions when they were last looked up. */
  readonly #partitioned = new Map<string, number>();

  constructor(management: RabbitMqManagement, clientId: string | undefined) {
    this.#management = management;
    this.#bindings = new RabbitMqBindings(management);
    this.#clientId = clientId;
  }

  /** RabbitMQ lets two connections share a container id, but not an exclusive queue. */
  async claimClientId(clientId: string, waitMs = FIRST_CLAIM_WAIT_MS): Promise<void> {
    const name = clientIdQueueName(clientId);
    try {
      await this.#put(name, { exclusive: true, durable: false }, { 'x-queue-type': 'classic' });
    } catch (cause) {
      if (cause instanceof SecurityError) {
        const need = `On RabbitMQ a clientId needs the configure permission for the queue ${JSON.stringify(name)}.`;
        throw new SecurityError(need, { cause });
      }
      if (!(cause instanceof InvalidDestinationError && cause.message.includes('exclusive access'))) throw cause;
      // The queue of a connection that has just closed is deleted a moment later.
      if (waitMs <= LAST_CLAIM_WAIT_MS) return sleep(waitMs).then(() => this.claimClientId(clientId, waitMs * 2));
      throw new InvalidClientIdError(`Another connection has the client id ${JSON.stringify(clientId)}.`, { cause });
    }
  }

  async declare(destination: Destination): Promise<void> {
    await this.#bindings.declareExchanges(destination);
    if (destination.kind !== 'queue' && destination.kind !== 'stream') return;
    if (destination.kind === 'queue' && destination.partitions)
      await this.#declarePartitioned(destination, destination.partitions);
    else await this.#declareQueue(destination);
    for (const binding of destination.declare?.bindings ?? []) await this.#bindings.bind(destination.name, binding);
  }

  /** A consumer that knows nothing of a queue's partitions would leave their messages there. This asks the broker nothing. */
  checkNotPartitioned(name: string): void {
    checkPartitionCount(`queue ${JSON.stringify(name)}`, this.#partitioned.get(name), undefined);
  }

  async #declarePartitioned(destination: Queue, count: number): Promise<void> {
    const { name, declare } = destination;
    const check = async () => {
      const has = await this.#partitionCountOf(name);
      if (has !== undefined) checkPartitionCount(`queue ${JSON.stringify(name)}`, has || undefined, count);
    };
    await check();
    if (declare === undefined) return;
    await this.#declareQueue({ ...destination, declare: entranceDeclaration(declare, count) });
    // RabbitMQ does not compare arguments that it does not know, so someone may just have made it with another number.
    await check();
    await this.#declarePartitions(name, declare, count);
  }

  /** Absent for a queue that is missing. A sender that may not see its arguments counts the partitions themselves. */
  async #partitionCountOf(name: string): Promise<number | undefined> {
    try {
      const info = await this.#get(name);
      return info && (partitionCountIn(info.arguments) ?? 0);
    } catch (error) {
      if (!(error instanceof SecurityError)) throw error;
      let count = 0;
      while (await this.#management.hasQueue(partitionName(name, count))) count++;
      return count > 0 || (await this.#management.hasQueue(name)) ? count : undefined;
    }
  }

  async #declarePartitions(name: string, declare: QueueDeclaration, count = 0): Promise<void> {
    for (let index = 0; index < count; index++) await this.#declareQueue(partitionQueue(name, declare, index));
  }

  async #declareQueue(destination: Queue | Stream): Promise<void> {
    const { name, declare } = destination;
    if (declare === undefined) return;
    const { deadLetterQueue } = declare as QueueDeclaration;
    const queueArguments = await this.#prepareArguments(
      destination.kind === 'stream' ? { ...declare, type: 'stream' } : declare,
    );
    if (Object.keys(queueArguments).length === 0) await this.#createIfMissing(name, {});
    else await this.#putAllowingNoLimit(name, queueArguments);
    // A queue that has a backlog can dead-letter at once. A new one gets nothing that is confirmed before both are saved.
    if (deadLetterQueue !== undefined && this.#untilSaved(name) === undefined) await this.#untilSaved(deadLetterQueue);
  }

  /** Also makes the dead-letter queue that they name. */
  async #prepareArguments(declare: Omit<QueueDeclaration, 'type'> & { type?: string | undefined }): Promise<Arguments> {
    const { type, deadLetterQueue } = declare;
    const typed: Arguments = type === undefined ? {} : { 'x-queue-type': type };
    if (deadLetterQueue === undefined) return { ...typed, ...declare.arguments };
    await this.#createDeadLetterQueue(deadLetterQueue, typed);
    return {
      ...typed,
      ...declare.arguments,
      'x-dead-letter-exchange': '',
      'x-dead-letter-routing-key': deadLetterQueue,
    };
  }

  /** RabbitMQ takes an offset for any queue, and a selector would then discard that queue's messages. */
  async checkIsStream(name: string): Promise<void> {
    const { type = 'stream' } = (await this.#get(name)) ?? {};
    if (type === 'stream') return;
    throw new InvalidDestinationError(
      `${JSON.stringify(name)} is a ${type} queue, not a stream. Name it with queue().`,
    );
  }

  async inspect(name: string): Promise<QueueFacts> {
    const { type, arguments: given } = (await this.#get(name)) ?? infoOf(undefined);
    const route = given.has('x-dead-letter-routing-key') ? 'fixed' : 'byKey';
    return {
      deliveryLimit: deliveryLimitOf(type, given.get(DELIVERY_LIMIT)),
      deadLetterRoute: given.has('x-dead-letter-exchange') ? route : undefined,
      timedReturn: delaysReturns(given) ? timedReturn : undefined,
      ensureDeadLetterQueue: (dead) => this.#createDeadLetterQueue(dead, type ? { 'x-queue-type': type } : {}),
    };
  }

  /** Gives the queue that collects the topic's messages for this request. */
  async subscribe(topic: Topic, request: SourceRequest, resuming: boolean): Promise<SubscriberQueue> {
    const key = routingKeyOf(topic);
    const { subscription } = request;
    const name = subscription
      ? subscriptionQueueName(subscription, this.#clientId)
      : `rhea-jms.subscriber:${randomUUID()}`;
    // A passing queue has a binding for each consumer, so that it has none left when the last one goes.
    const owner = subscription?.durable ? undefined : request.linkName;
    const binding = {
      exchange: exchangeOf(topic),
      key,
      arguments: owner === undefined ? undefined : { [CONSUMER]: owner },
    };
    const open = async () => {
      await this.#bindings.declareExchanges(topic);
      if (!resuming && binding.exchange !== TOPIC_EXCHANGE) await this.#checkBindable(binding);
      if (subscription) await this.#openSubscription(name, subscription, recordOf(binding, request), resuming);
      else await this.#putPrivate(name);
      await this.#declarePartitions(name, declarationOf(subscription) ?? {}, request.partitions);
      await this.#bindings.bind(name, binding);
      // Its publishers are other connections, which cannot know that it is new.
      await this.#untilSaved(name);
    };
    const bound = open();
    // A durable queue is still there. But one that filters must first see that nobody has redefined it.
    const canGoAhead = resuming && subscription?.durable && !request.selector && !request.noLocal;
    await (canGoAhead ? this.#management.unlessBlocked(bound) : bound);
    return { name, leave: owner === undefined ? undefined : () => this.#bindings.unbind(name, binding) };
  }

  async predecessor(subscriptionName: string): Promise<Predecessor | undefined> {
    const queueOf = (name: string) => subscriptionQueueName({ name, durable: true }, this.#clientId);
    const name = queueOf(subscriptionName);
    const info = await this.#get(name);
    if (info === undefined) return undefined;
    const item = (key: string) => info.arguments.get(key);
    const binding = bindingIn(item);
    const parts = partitionNames(name, info.arguments);
    const all = [info, ...(await Promise.all(parts.map((part) => this.#get(part))))];
    const messages = all.reduce((sum, each) => sum + (each?.messages ?? 0), 0);
    return {
      topic: topicOf(binding.exchange, binding.key),
      selector: definitionIn(item).selector,
      partitioned: parts.length > 0 ? { partitions: parts.length, declare: declarationIn(info) } : undefined,
      consumers: Math.max(...all.map((each) => each?.consumers ?? 0)),
      messages,
      due: messages,
      delayed: 0,
      inflow: { cut: () => this.#bindings.unbind(name, binding), restore: () => this.#bindings.bind(name, binding) },
      redirectDelayed: async (successor) => {
        const to = queueOf(successor);
        // After a change and its reversal, the successor's own partitions would get each retry twice.
        const isOwn = (given: Binding['arguments']) => String(given?.[QUEUE_MARK]).startsWith(`${to}.partition.`);
        for (const from of [name, ...parts]) {
          for (const given of await this.#bindings.argumentsOfBindings(DUE, from))
            if (!isOwn(given)) await this.#bindings.bind(to, { exchange: DUE, arguments: given });
        }
      },
    };
  }

  async unsubscribe(subscriptionName: string): Promise<void> {
    const name = subscriptionQueueName({ name: subscriptionName, durable: true }, this.#clientId);
    const info = await this.#get(name);
    const label = `subscription ${JSON.stringify(subscriptionName)}`;
    if (info === undefined)
      throw new InvalidDestinationError(`There is no durable ${label}.`, { condition: 'amqp:not-found' });
    if (info.consumers > 0) throw new IllegalStateError(`The ${label} still has a consumer.`);
    for (const each of [...partitionNames(name, info.arguments), name]) await this.#delete(each);
  }

  /**
   * Nothing can ask whether an exchange exists. Without this trial, a misspelt one would replace an empty
   * subscription, and leave a queue behind.
   */
  async #checkBindable({ exchange }: Binding): Promise<void> {
    const name = `rhea-jms.subscriber:${randomUUID()}`;
    await this.#putPrivate(name);
    const trial = { exchange, key: name };
    try {
      await this.#bindings.bind(name, trial);
      await this.#bindings.unbind(name, trial);
    } finally {
      await this.#delete(name);
    }
  }

  async #putPrivate(name: string): Promise<void> {
    await this.#put(name, { exclusive: true, auto_delete: true, durable: false }, { 'x-queue-type': 'classic' });
  }

  async #openSubscription(
    name: string,
    subscription: Subscription,
    record: Arguments,
    resuming: boolean,
  ): Promise<void> {
    const declare = declarationOf(subscription);
    const create = async () => {
      if (!subscription.durable)
        return this.#put(name, { durable: true, auto_delete: true }, { ...record, 'x-queue-type': 'classic' });
      const queueArguments = { ...(await this.#prepareArguments(declare ?? {})), ...record };
      return this.#put(name, { durable: true }, queueArguments, replacementAdvice(subscription.name));
    };
    const asked = definitionIn((key) => record[key]);
    const definitionOf = (info: QueueInfo) => definitionIn((key) => info.arguments.get(key));
    const differs = (has: Definition) => has.topic !== asked.topic || !filtersAlike(has, asked);
    let info = (await this.#get(name)) ?? (await create());
    if (info.arguments.get(SHARED) !== record[SHARED]) {
      throw new IllegalStateError(
        `The subscription ${JSON.stringify(subscription.name)} exists and is ${subscription.shared ? 'not ' : ''}shared. Unsubscribe it first.`,
      );
    }
    const partitions = partitionCountIn(new Map(Object.entries(record)));
    checkPartitionCount(
      `subscription ${JSON.stringify(subscription.name)}`,
      partitionCountIn(info.arguments),
      partitions,
      `replaces: ${JSON.stringify(subscription.name)}`,
    );
    if (!differs(definitionOf(info))) {
      // RabbitMQ compares the arguments that it knows.
      if (declare && !resuming) await create();
      return;
    }
    const refusal = (objection: Objection) =>
      redefinitionError(subscription.name, objection, definitionOf(info), asked);
    if (resuming) throw refusal('superseded');
    if (info.consumers > 0) throw refusal('in use');
    if (info.messages > 0 && subscription.durable) throw refusal('backlog');
    await this.#delete(name);
    info = await create();
    if (differs(definitionOf(info))) throw refusal('in use');
  }

  /** With a delivery limit, looking at dead letters and giving them back would destroy them. */
  async #createDeadLetterQueue(name: string, typed: Arguments): Promise<void> {
    if (typed['x-queue-type'] === 'classic') return this.#createIfMissing(name, typed);
    try {
      await this.#createIfMissing(name, { ...typed, ...NO_DELIVERY_LIMIT });
    } catch (error) {
      // The virtual host's default type may know no limit, or someone else has just made the queue.
      if (!isAboutDeliveryLimit(error)) throw error;
      await this.#createIfMissing(name, typed);
    }
  }

  /** The reader of a dead-letter queue may declare it too, and need not know that it was made with no delivery limit. */
  async #putAllowingNoLimit(name: string, queueArguments: Arguments): Promise<void> {
    try {
      await this.#put(name, { durable: true }, queueArguments);
    } catch (error) {
      if (!isAboutDeliveryLimit(error) || DELIVERY_LIMIT in queueArguments) throw error;
      if (Number((await this.#get(name))?.arguments.get(DELIVERY_LIMIT)) !== -1) throw error;
      await this.#put(name, { durable: true }, { ...queueArguments, ...NO_DELIVERY_LIMIT });
    }
  }

  /** Looks first, since a queue that exists may be of any type. */
  async #createIfMissing(name: string, queueArguments: Arguments): Promise<void> {
    const exists = await this.#get(name).catch((error: unknown) => {
      if (!(error instanceof SecurityError)) throw error;
      return this.#management.hasQueue(name);
    });
    if (!exists) await this.#put(name, { durable: true }, queueArguments);
  }

  #untilSaved(name: string): Promise<void> | undefined {
    return this.#management.newQueues?.untilSaved(queuePath(name));
  }

  async #get(name: string): Promise<QueueInfo | undefined> {
    const { status, body } = await this.#management.request('GET', queuePath(name), null);
    const info =
      status === 404 ? undefined : infoOf(checked(status, body, `look up the queue ${JSON.stringify(name)}`));
    const partitions = info && partitionCountIn(info.arguments);
    if (partitions) this.#partitioned.set(name, partitions);
    else this.#partitioned.delete(name);
    return info;
  }

  async #put(name: string, flags: Arguments, queueArguments: Arguments, wayOut = NEW_QUEUE): Promise<QueueInfo> {
    const request = mapOf({ ...flags, arguments: mapOf(queueArguments) });
    const { status, body } = await this.#management.request('PUT', queuePath(name), request);
    const conflicts = status >= 400 && String(body).includes('inequivalent');
    const advice = conflicts ? ` A queue's type and arguments cannot change, so declare it as it is. ${wayOut}` : '';
    return infoOf(checked(status, body, `declare the queue ${JSON.stringify(name)}`, advice));
  }

  async #delete(name: string): Promise<void> {
    await this.#management.call('DELETE', queuePath(name), null, `delete the queue ${JSON.stringify(name)}`);
  }
}

const NEW_QUEUE =
  'To change it, set a policy, or send to a queue with a new name and consume from both until this one is empty.';

const DELIVERY_LIMIT = 'x-delivery-limit';
const NO_DELIVERY_LIMIT = { [DELIVERY_LIMIT]: -1 };

/** A policy may set another, and cannot be seen. */
const DEFAULT_DELIVERY_LIMIT = 20;

/** A queue whose type is unknown is taken to be a quorum queue. */
export function deliveryLimitOf(type: string | undefined, argument: unknown): number {
  const limit = Number((argument as { value?: unknown } | undefined)?.value ?? argument ?? DEFAULT_DELIVERY_LIMIT);
  return (type ?? 'quorum') === 'quorum' && limit >= 0 ? limit : Number.POSITIVE_INFINITY;
}

function isAboutDeliveryLimit(error: unknown): boolean {
  return error instanceof InvalidDestinationError && error.message.includes(DELIVERY_LIMIT);
}

/** The declaration that RabbitMQ would find equivalent. */
function declarationIn({ type, arguments: all }: QueueInfo): QueueDeclaration {
  const known = [...all].filter(([key]) => !String(key).startsWith('x-rhea-jms-'));
  return { type: type as QueueDeclaration['type'], arguments: Object.fromEntries(known) };
}

function infoOf(body: unknown): QueueInfo {
  const info = body instanceof Map ? body : new Map();
  const queueArguments = info.get('arguments');
  return {
    type: info.get('type'),
    consumers: Number(info.get('consumer_count') ?? 0),
    messages: Number(info.get('message_count') ?? 0),
    arguments: queueArguments instanceof Map ? queueArguments : new Map(),
  };
}
