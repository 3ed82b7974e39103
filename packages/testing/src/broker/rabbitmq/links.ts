import { randomBytes } from 'node:crypto';
import { OFFSET_FILTER, STREAM_CAPABILITY } from '@rhea-jms/client/brokers/rabbitmq/dialect';
import { nodeAt, queuePath } from '@rhea-jms/client/brokers/rabbitmq/names';
import { decodeMessage } from '@rhea-jms/client/codec/decode-message';
import { encodeMessage } from '@rhea-jms/client/codec/encode-message';
import { Field } from '@rhea-jms/client/codec/message-parts';
import { decodeValue, encodeValue } from '@rhea-jms/client/codec/value';
import { Described, Typed } from '@rhea-jms/client/message/typed';
import type { IncomingDelivery } from '../../wire/incoming-transfers';
import { notModelled, Refusal } from '../../wire/refusal';
import type { Composite, DeliveryState } from '../../wire/schema';
import type { SessionWire } from '../../wire/session-wire';
import { ConsumerLink } from '../consumer-link';
import type { Node } from '../destination';
import { IncomingLink } from '../incoming-link';
import type { BrokerLink, ConnectionScope } from '../link';
import { Queue } from '../queue';
import { StoredMessage } from '../stored-message';
import type { Supply } from '../supply';
import { noFilters } from '../terminus';
import { resource } from './declaration';
import type { ConsumerArguments, HostedQueue } from './hosted-queue';
import { locked, Management } from './management';
import { PublishedMessage, readParts } from './published-message';
import { plainQueue, type VirtualHost } from './virtual-host';

const MANAGEMENT = '/management';
const accepted = { type: 'accepted' } as const;

/** The management node's replies, by session. */
const replyQueues = new WeakMap<SessionWire, Queue>();

export function rabbitMqLink(attach: Composite<'attach'>, wire: SessionWire, scope: ConnectionScope): BrokerLink {
  if (attach.role === 'receiver') return new QueueConsumerLink(attach, wire, scope);
  const manages = attach.target?.type === 'target' && attach.target.address === MANAGEMENT;
  return new (manages ? ManagementLink : Publisher)(attach, wire, scope);
}

class ManagementLink extends IncomingLink {
  protected openTarget(): Composite<'target'> {
    return this.attach.target as Composite<'target'>;
  }

  protected receive({ payload }: IncomingDelivery): DeliveryState {
    const { subject = '', to = '', body, messageId } = decodeMessage(payload);
    const [status, result] = new Management(hostOf(this.scope), this.scope).answer(subject, to, body);
    // A plain array would be encoded as JSON.
    const value = Array.isArray(result) ? new Typed('list', result) : result;
    const reply = encodeMessage(value, { subject: String(status), correlationId: messageId });
    repliesOn(this.wire).put(new StoredMessage(reply, ''));
    return accepted;
  }

  protected release(): undefined {}
}

/**
 * A client's producer. If it has no address, each message names one. If its target is dynamic, it owns a temporary
 * queue.
 */
class Publisher extends IncomingLink {
  #address: string | undefined;
  #node: Node | undefined;

  protected openTarget(): Composite<'target'> {
    const { target } = this.attach;
    if (target?.type !== 'target') throw new Refusal('amqp:not-implemented', 'Transactions not supported');
    const host = hostOf(this.scope);
    this.#address = target.dynamic ? queuePath(temporaryQueueFor(target, this.scope).name) : target.address;
    if (this.#address === undefined) return target;
    const { kind, name } = checkedNodeAt(this.#address);
    this.#node = kind === 'queue' ? existingQueue(host, name) : exchangeToPublishTo(host, name);
    // RabbitMQ notices that an exchange has gone only at the next message.
    if (kind === 'queue') this.#node.dependents.add(this);
    return { ...target, address: this.#address };
  }

  protected receive({ payload }: IncomingDelivery): DeliveryState {
    const host = hostOf(this.scope);
    const { kind, name, routingKey } = checkedNodeAt(this.#address ?? String(readParts(payload).fields.read(Field.To)));
    if (kind === 'exchange') exchangeToPublishTo(host, name);
    const message = new PublishedMessage(payload, kind === 'queue' ? '' : name, routingKey);
    const violation = violationIn(message, this.scope);
    if (violation) this.close(violation);
    const queues = violation ? [] : host.route(message);
    if (queues.length === 0) return { type: 'released' };
    return queues.map((queue) => queue.put(message)).every(Boolean) ? accepted : { type: 'rejected' };
  }

  protected release(): undefined {
    this.#node?.dependents.delete(this);
    const { target } = this.attach;
    if (this.#node && target?.type === 'target' && target.dynamic) hostOf(this.scope).deleteQueue(this.#node.name);
  }
}

class QueueConsumerLink extends ConsumerLink {
  protected override openSupply(): Supply {
    const { source, properties } = this.attach;
    if (source === undefined) throw new Refusal('amqp:invalid-field', 'A receiver needs a source.');
    const common = { browses: false, filters: noFilters, leave: () => undefined };
    if (source.address === MANAGEMENT) {
      const queue = repliesOn(this.wire);
      return { ...common, source, queue, join: () => queue.addConsumer(this) };
    }
    const { [OFFSET_FILTER]: offset, ...otherFilters } = source.filter ?? {};
    if (Object.keys(otherFilters).length > 0 || source.distributionMode === 'copy')
      throw notModelled('filters and browsers like RabbitMQ, which would ignore them');
    const host = hostOf(this.scope);
    const queue = source.dynamic
      ? temporaryQueueFor(source, this.scope)
      : queueToRead(source.address ?? '', this.scope);
    const priority = properties?.['rabbitmq:priority'];
    const consumerArguments: ConsumerArguments = {
      priority: priority instanceof Typed && priority.type === 'int' ? Number(priority.value) : 0,
      streamOffset:
        offset instanceof Described
          ? (decodeValue(encodeValue(offset.value)).value as ConsumerArguments['streamOffset'])
          : 'next',
    };
    return {
      ...common,
      queue,
      source: { ...source, address: queuePath(queue.name) },
      offeredCapabilities: queue.declaration.type === 'stream' ? [STREAM_CAPABILITY] : undefined,
      failsWithSession: true,
      join: () => queue.addConsumer(this, consumerArguments),
      leave: () => void (source.dynamic && host.deleteQueue(queue.name)),
    };
  }
}

function hostOf({ virtualHost }: ConnectionScope): VirtualHost {
  return virtualHost as VirtualHost;
}

function repliesOn(wire: SessionWire): Queue {
  const replies = replyQueues.get(wire) ?? new Queue(MANAGEMENT, () => {});
  replyQueues.set(wire, replies);
  return replies;
}

function checkedNodeAt(address: string): ReturnType<typeof nodeAt> {
  const node = nodeAt(address);
  if (node.name !== '') return node;
  throw new Refusal('amqp:invalid-field', `${JSON.stringify(address)} is not /queues/name or /exchanges/name/key.`);
}

function existingQueue(host: VirtualHost, name: string): HostedQueue {
  const queue = host.queueToUse(name);
  if (queue) return queue;
  throw new Refusal('amqp:not-found', `no ${resource('queue', name)}`);
}

function queueToRead(address: string, scope: ConnectionScope): HostedQueue {
  const { kind, name } = checkedNodeAt(address);
  if (kind === 'exchange') throw new Refusal('amqp:invalid-field', 'An exchange cannot be a source.');
  const queue = existingQueue(hostOf(scope), name);
  if ((queue.declaration.owner ?? scope) === scope) return queue;
  throw new Refusal('amqp:resource-locked', locked(name).message);
}

function exchangeToPublishTo(host: VirtualHost, name: string): Node {
  const exchange = host.exchanges.get(name);
  if (exchange === undefined) throw new Refusal('amqp:not-found', `no ${resource('exchange', name)}`);
  if (!exchange.declaration.internal) return exchange;
  throw new Refusal('amqp:unauthorized-access', `forbidden to publish to internal ${resource('exchange', name)}`);
}

function temporaryQueueFor({ capabilities }: Composite<'source' | 'target'>, scope: ConnectionScope): HostedQueue {
  if (!capabilities?.includes('temporary-queue')) throw notModelled('dynamic nodes other than temporary queues');
  const name = `amq.dyn-${randomBytes(16).toString('base64url')}`;
  return hostOf(scope).createQueue(name, { ...plainQueue, durable: false, owner: scope });
}

/** Finds a fault in the message for which RabbitMQ would close the link or end its session. */
function violationIn({ userId, parts }: PublishedMessage, { user }: ConnectionScope): Refusal | undefined {
  const reserved = [...parts.annotations.keys()].find((key) => !key.startsWith('x-'));
  if (reserved !== undefined)
    return new Refusal('amqp:invalid-field', `The annotation ${JSON.stringify(reserved)} does not begin "x-".`);
  if (userId === undefined || userId === user) return undefined;
  return new Refusal(
    'amqp:unauthorized-access',
    `user_id property set to '${userId}' but authenticated user was '${user}'`,
  );
}
