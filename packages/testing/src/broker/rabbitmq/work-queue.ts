import { long } from '@rhea-jms/client/message/typed';
import type { Outcome } from '../../wire/schema';
import type { Consumer } from '../queue';
import { Alarm } from '../schedule';
import type { QueueDeclaration } from './declaration';
import { type ConsumerArguments, HostedQueue } from './hosted-queue';
import type { DeathReason, PublishedMessage } from './published-message';

const DEFAULT_DELIVERY_LIMIT = 20;
const NORMAL_PRIORITY = 4;

interface Entry {
  readonly message: PublishedMessage;
  readonly expiresAt: number;
  /** A higher rank goes first, and within one the lower sequence number. */
  rank: number;
  sequence: number;
  returns: number;
  failures: number;
}

/** What a queue needs of its virtual host. */
export interface QueueHost {
  deadLetter(queue: HostedQueue, message: PublishedMessage, reason: DeathReason): void;
  deleteQueue(name: string): void;
}

/** A classic or a quorum queue. As in RabbitMQ 4.2, only a quorum queue counts deliveries, and every return counts. */
export class WorkQueue extends HostedQueue {
  readonly #host: QueueHost;
  readonly #isQuorum: boolean;
  readonly #ready: Entry[] = [];
  /** The consumers in round-robin order, each with its priority. */
  readonly #consumers = new Map<Consumer, number>();
  readonly #expiry = new Alarm(() => this.#expire());
  readonly #disuse = new Alarm(() => this.#host.deleteQueue(this.name));
  #readyBytes = 0;
  #lastSequence = 0;

  constructor(name: string, declaration: QueueDeclaration, host: QueueHost) {
    super(name, declaration);
    this.#host = host;
    this.#isQuorum = declaration.type === 'quorum';
    this.#noteUse();
  }

  get consumerCount(): number {
    return this.#consumers.size;
  }

  waiting(): PublishedMessage[] {
    this.#expire();
    return this.#ready.map(({ message }) => message);
  }

  put(message: PublishedMessage): boolean {
    const overflow = String(this.declaration.arguments.get('x-overflow'));
    const refuses = overflow === 'reject-publish' || (overflow === 'reject-publish-dlx' && !this.#isQuorum);
    // A quorum queue refuses only once it is past its limit.
    if (refuses && (this.#isQuorum ? this.#isOverLimit(0, 0) : this.#isOverLimit(1, message.bytes.length))) {
      if (overflow === 'reject-publish-dlx') this.#host.deadLetter(this, message, 'maxlen');
      return false;
    }
    // A message with a time to live of 0 must still reach a consumer that is waiting.
    const expiresAt = Date.now() + Math.max(1, Math.min(message.timeToLiveMs, this.#limit('x-message-ttl')));
    this.#insert({
      message,
      expiresAt,
      rank: this.#rankOf(message),
      sequence: ++this.#lastSequence,
      returns: 0,
      failures: 0,
    });
    if (refuses || !this.#isOverLimit(0, 0)) return true;
    this.dispatch();
    while (this.#isOverLimit(0, 0)) this.#host.deadLetter(this, this.#shift().message, 'maxlen');
    return true;
  }

  purge(): number {
    this.#readyBytes = 0;
    return this.#ready.splice(0).length;
  }

  override delete(): void {
    this.purge();
    super.delete();
    this.#expiry.set(Infinity);
    this.#disuse.set(Infinity);
  }

  addConsumer(consumer: Consumer, { priority }: ConsumerArguments): void {
    this.#consumers.set(consumer, priority);
    this.#noteUse();
  }

  removeConsumer(consumer: Consumer): void {
    this.#consumers.delete(consumer);
    if (this.deleted) return;
    this.#noteUse();
    this.scheduleDispatch();
    if (this.declaration.autoDelete && this.#consumers.size === 0) this.#host.deleteQueue(this.name);
  }

  hasMessageFor(consumer: Consumer): boolean {
    return this.#ready.length > 0 && this.#candidates().includes(consumer);
  }

  dispatch(): void {
    for (this.#expire(); this.#ready.length > 0; this.#expire()) {
      const consumer = this.#candidates().find(({ ready }) => ready);
      if (consumer === undefined) break;
      this.#endTurnOf(consumer);
      const entry = this.#shift();
      const { message, returns, failures } = entry;
      const annotations = { 'x-delivery-count': this.#isQuorum && returns > 0 ? long(returns) : undefined };
      const payload = message.encode({ redelivered: returns > 0, failures, annotations });
      consumer.deliver({ payload, settle: (outcome) => this.#settle(entry, outcome) });
    }
    for (const consumer of this.#consumers.keys()) consumer.dispatched();
  }

  #settle(entry: Entry, outcome: Outcome): void {
    if (outcome.type === 'accepted' || this.deleted) return;
    if (outcome.type === 'rejected' || (outcome.type === 'modified' && outcome.undeliverableHere))
      return this.#host.deadLetter(this, entry.message, 'rejected');
    entry.returns++;
    if (!this.#isQuorum) return this.#insert(entry);
    if (outcome.type === 'modified' && outcome.deliveryFailed) entry.failures++;
    const limit = Number(this.declaration.arguments.get('x-delivery-limit') ?? DEFAULT_DELIVERY_LIMIT);
    if (limit >= 0 && entry.returns > limit) return this.#host.deadLetter(this, entry.message, 'delivery_limit');
    this.#insert({ ...entry, rank: Infinity, sequence: ++this.#lastSequence });
  }

  #rankOf({ priority }: PublishedMessage): number {
    if (this.#isQuorum) return Number((priority ?? NORMAL_PRIORITY) > NORMAL_PRIORITY);
    return Math.min(priority ?? 0, Number(this.declaration.arguments.get('x-max-priority') ?? 0));
  }

  #insert(entry: Entry): void {
    const { rank, sequence } = entry;
    const last = this.#ready.findLastIndex((other) =>
      other.rank === rank ? other.sequence < sequence : other.rank > rank,
    );
    this.#ready.splice(last + 1, 0, entry);
    this.#readyBytes += entry.message.bytes.length;
    if (last < 0) this.#expiry.set(entry.expiresAt);
    this.scheduleDispatch();
  }

  #shift(): Entry {
    const entry = this.#ready.shift() as Entry;
    this.#readyBytes -= entry.message.bytes.length;
    return entry;
  }

  /** Only the head of a queue expires. */
  #expire(): void {
    const firstExpiry = () => this.#ready[0]?.expiresAt ?? Infinity;
    while (firstExpiry() <= Date.now()) this.#host.deadLetter(this, this.#shift().message, 'expired');
    this.#expiry.set(firstExpiry());
  }

  get #hasOneActive(): boolean {
    return this.declaration.arguments.get('x-single-active-consumer') === true;
  }

  #candidates(): Consumer[] {
    const consumers = [...this.#consumers];
    if (this.#isQuorum || !this.#hasOneActive) consumers.sort(([, one], [, other]) => other - one);
    return consumers.slice(0, this.#hasOneActive ? 1 : undefined).map(([consumer]) => consumer);
  }

  #endTurnOf(consumer: Consumer): void {
    if (this.#hasOneActive) return;
    const priority = this.#consumers.get(consumer) as number;
    this.#consumers.delete(consumer);
    this.#consumers.set(consumer, priority);
  }

  #isOverLimit(more: number, moreBytes: number): boolean {
    return (
      this.#ready.length + more > this.#limit('x-max-length') ||
      this.#readyBytes + moreBytes > this.#limit('x-max-length-bytes')
    );
  }

  #noteUse(): void {
    this.#disuse.set(this.#consumers.size > 0 ? Infinity : Date.now() + this.#limit('x-expires'));
  }

  #limit(argument: string): number {
    return Number(this.declaration.arguments.get(argument) ?? Infinity);
  }
}
