import { long } from '@rhea-jms/client/message/typed';
import type { Consumer } from '../queue';
import { type ConsumerArguments, HostedQueue } from './hosted-queue';
import type { PublishedMessage } from './published-message';

/** Keeps every message, and gives each consumer those from its own offset on. Outcomes change nothing. */
export class Stream extends HostedQueue {
  readonly #log: { message: PublishedMessage; storedAt: number }[] = [];
  readonly #offsets = new Map<Consumer, number>();

  get consumerCount(): number {
    return this.#offsets.size;
  }

  waiting(): PublishedMessage[] {
    return this.#log.map(({ message }) => message);
  }

  put(message: PublishedMessage): boolean {
    this.#log.push({ message, storedAt: Date.now() });
    this.scheduleDispatch();
    return true;
  }

  addConsumer(consumer: Consumer, { streamOffset }: ConsumerArguments): void {
    this.#offsets.set(consumer, this.#offsetOf(streamOffset));
  }

  removeConsumer(consumer: Consumer): void {
    this.#offsets.delete(consumer);
  }

  hasMessageFor(consumer: Consumer): boolean {
    return (this.#offsets.get(consumer) ?? Infinity) < this.#log.length;
  }

  dispatch(): void {
    for (const consumer of this.#offsets.keys()) {
      while (consumer.ready && this.hasMessageFor(consumer)) {
        const offset = this.#offsets.get(consumer) as number;
        this.#offsets.set(consumer, offset + 1);
        const marks = { redelivered: false, failures: 0, annotations: { 'x-stream-offset': long(offset) } };
        consumer.deliver({ payload: this.#log[offset]?.message.encode(marks) as Buffer, settle() {} });
      }
      if (this.#offsets.has(consumer)) consumer.dispatched();
    }
  }

  #offsetOf(requested: ConsumerArguments['streamOffset']): number {
    const { length } = this.#log;
    if (requested instanceof Date) return this.#log.findLastIndex(({ storedAt }) => storedAt < requested.getTime()) + 1;
    if (typeof requested === 'number') return Math.min(requested, length);
    return requested === 'first' ? 0 : Math.max(0, requested === 'last' ? length - 1 : length);
  }
}
