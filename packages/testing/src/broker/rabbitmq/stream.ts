import { long } from '@rhea-jms/client/message/typed';
import type { Consumer } from '../queue';
import { HostedQueue, type Wishes } from './hosted-queue';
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
    this.planDispatch();
    return true;
  }

  addConsumer(consumer: Consumer, { streamOffset }: Wishes): void {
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

  #offsetOf(wish: Wishes['streamOffset']): number {
    const { length } = this.#log;
    if (wish instanceof Date) return this.#log.findLastIndex(({ storedAt }) => storedAt < wish.getTime()) + 1;
    if (typeof wish === 'number') return Math.min(wish, length);
    return wish === 'first' ? 0 : Math.max(0, wish === 'last' ? length - 1 : length);
  }
}
