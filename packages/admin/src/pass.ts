import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { accepted } from '@rhea-jms/client/amqp/outcomes';
import type { Delivery } from '@rhea-jms/client/amqp/receiving-link';
import { throwIfAborted } from '@rhea-jms/client/async/abort';
import { REPLAY_MARK } from '@rhea-jms/client/brokers/broker-marks';
import type { SourceRequest } from '@rhea-jms/client/brokers/dialect';
import { decodeOrBytes } from '@rhea-jms/client/codec/decode-as-bytes';
import { peekDelivery } from '@rhea-jms/client/codec/decode-message';
import type { MessageParts } from '@rhea-jms/client/codec/message-parts';
import type { MessageContent } from '@rhea-jms/client/message/content';
import { describeDestination } from '@rhea-jms/client/message/destination';
import type { AdminPort, Resend } from '@rhea-jms/client/session/admin-port';
import type { Reader } from '@rhea-jms/client/session/reader';
import { type Destination, IllegalStateError, MessageFormatError } from 'rhea-jms';
import type { QueueState } from './brokers/queue-manager';
import { checkMayCopy, countsPeeks, Leftovers } from './leftovers';

const MAX_BATCH = 500;
const MAX_BATCH_BYTES = 8 * 1024 * 1024;
/** The pauses before polling again, on a broker whose empty answer does not prove that the queue is empty. */
const DOUBTFUL_PAUSES_MS = [5, 25, 100];
/** Longer pauses for when we know that more messages exist. Artemis may still be reading them from disk. */
const PATIENT_PAUSES_MS = [...DOUBTFUL_PAUSES_MS, 400, 1500];

/** Stands for the depth of a queue when the user lacks the permission to ask for it. */
export const UNKNOWN_DEPTH = Number.MAX_SAFE_INTEGER;

export interface Taken {
  readonly delivery: Delivery;
  readonly bytes: Buffer;
  readonly content: MessageContent;
}

/** Sends a copy with a mark, by which this pass recognises it if it comes back. */
export type SendCopy = (taken: Taken, to: Destination, change: (parts: MessageParts) => void) => Promise<void>;

export interface PassPlan {
  readonly state: QueueState;
  readonly selector: SourceRequest['selector'];
  /** A further condition, which is always applied here and never by the broker. */
  readonly filter: ((content: MessageContent) => boolean) | undefined;
  readonly max: number;
  /** Whether the pass leaves all messages in the queue. */
  readonly peeking: boolean;
  readonly signal: AbortSignal | undefined;
  readonly onProgress?: ((done: number, depth: number) => void) | undefined;
  /** Ends the pass at the first message that cannot be handled. */
  readonly allOrStop?: boolean;
  /** Unless the pass is only peeking, the message is removed when this resolves. It stays if this rejects. */
  handle(taken: Taken, sendCopy: SendCopy): unknown;
}

export function contentOf({ runtime: { settings, failover } }: AdminPort, bytes: Buffer): MessageContent {
  const reading = { conventions: failover.dialect.conventions, maxBodyBytes: settings.maxMessageBytes };
  return decodeOrBytes(bytes, settings.longs, reading);
}

/** Throws if we know that the broker would deliver nothing to this pass. */
export function checkReadable(state: QueueState, peeking: boolean): void {
  const obstacle = state.obstacle ?? (peeking || state.depth === 0 ? undefined : state.withholds);
  if (obstacle) throw new IllegalStateError(`The ${describeDestination(state.queue)} ${obstacle}.`);
}

/** One pass over the messages that a queue has now. Those that it leaves go back at the end, in their order. */
export class Pass {
  readonly id = randomUUID();
  done = 0;
  /** How many messages could not be handled, and why the first could not. */
  failed = 0;
  failure: Error | undefined;
  /** The broker stopped giving messages before the queue's depth was reached. */
  endedShort = false;
  readonly #port: AdminPort;
  readonly #plan: PassPlan;
  /** RabbitMQ has neither browsers nor selectors on queues. */
  readonly #brokerSelects: boolean;
  #reader!: Reader;
  #leftovers!: Leftovers;
  #resend!: Resend;
  #taken = 0;
  /** How many of the messages in `#taken` are copies that this pass sent. */
  #cameBack = 0;
  #largestBytes = 1;

  constructor(port: AdminPort, plan: PassPlan) {
    this.#port = port;
    this.#plan = plan;
    this.#brokerSelects = port.runtime.failover.dialect.traits.family !== 'rabbitmq';
  }

  async run(): Promise<void> {
    const { state, selector, filter, max, peeking, signal } = this.#plan;
    if (state.depth === 0 || max === 0) return;
    if ((peeking || selector || filter) && countsPeeks(this.#port, state))
      await checkMayCopy(this.#port, state, signal);
    const source = {
      destination: state.queue,
      keepsOversize: state.deliveryLimit !== undefined,
      ...(this.#brokerSelects && { selector: selector?.text, browse: peeking }),
    };
    await this.#port.resending((resend) =>
      this.#port.reading(source, signal, async (reader) => {
        this.#resend = resend;
        this.#reader = reader;
        this.#leftovers = new Leftovers(this.#port, state, resend, this.id);
        try {
          await this.#handleAll();
          await this.#keepOrder();
          throwIfAborted(signal);
        } finally {
          this.#leftovers.release();
        }
      }),
    );
  }

  /** Messages that arrive meanwhile, or fail and come straight back, must not keep the pass going. */
  get #unread(): number {
    const { depth } = this.#plan.state;
    return Math.min(depth - (this.#taken - this.#cameBack), 2 * depth - this.#taken);
  }

  get #wantsMore(): boolean {
    const { max, signal, allOrStop } = this.#plan;
    return this.done < max && !signal?.aborted && !(allOrStop && this.failure);
  }

  async #handleAll(): Promise<void> {
    const { state, selector, filter, max, peeking, onProgress } = this.#plan;
    while (this.#wantsMore) {
      const wanted = filter || (selector && !this.#brokerSelects) ? MAX_BATCH : max - this.done;
      // Take the first message alone, to learn how large the messages are.
      const batch = await this.#take(Math.min(wanted, this.#taken + 1));
      if (batch.length === 0) return;
      const left = peeking ? await this.#peekAt(batch) : await this.#remove(batch);
      await this.#leftovers.leave(left);
      if (!peeking) onProgress?.(this.done, state.depth);
      if (this.#reader.error) throw this.#reader.error;
    }
  }

  /** Handles one message at a time, so that only one is decoded in memory. */
  async #peekAt(batch: readonly Delivery[]): Promise<readonly Delivery[]> {
    for (const delivery of batch) {
      const taken = this.#wantsMore && this.#select(delivery);
      if (taken) await this.#handle(taken);
    }
    return batch;
  }

  /** Resolves to the messages that stay in the queue. */
  async #remove(batch: readonly Delivery[]): Promise<readonly Delivery[]> {
    let room = this.#plan.max - this.done;
    const handled = batch.map((delivery) => {
      const taken = room > 0 && this.#select(delivery);
      return taken && room-- > 0 && this.#handle(taken);
    });
    const results = await Promise.all(handled);
    return batch.filter((_, index) => !results[index]);
  }

  async #keepOrder(): Promise<void> {
    while (!this.#plan.signal?.aborted) {
      const batch = await this.#take(this.#leftovers.nextFetch());
      if (batch.length === 0) return;
      await this.#leftovers.leave(batch);
    }
  }

  async #take(wanted: number): Promise<Delivery[]> {
    const { selector, state } = this.#plan;
    const fitting = Math.ceil(MAX_BATCH_BYTES / this.#largestBytes);
    const count = Math.min(wanted, fitting, MAX_BATCH, this.#unread);
    if (count <= 0) return [];
    const expected = !selector && state.depth !== UNKNOWN_DEPTH && this.#taken < state.depth;
    const doubts = expected ? PATIENT_PAUSES_MS : DOUBTFUL_PAUSES_MS;
    let batch = await this.#reader.take(count);
    for (const pauseMs of this.#port.runtime.failover.dialect.traits.answersEveryDrain ? [] : doubts)
      if (batch.length === 0) batch = await sleep(pauseMs).then(() => this.#reader.take(count));
    this.endedShort ||= batch.length === 0;
    this.#taken += batch.length;
    for (const delivery of batch) {
      this.#largestBytes = Math.max(this.#largestBytes, delivery.bytes?.length ?? 0);
      if (this.#sentHere(delivery)) this.#cameBack++;
      this.#leftovers.arrived(delivery);
    }
    return batch;
  }

  #sentHere({ head }: Delivery): boolean {
    return peekDelivery(head).annotation(REPLAY_MARK) === this.id;
  }

  #select(delivery: Delivery): Taken | undefined {
    const { selector, filter } = this.#plan;
    const { bytes } = delivery;
    const { maxMessageBytes } = this.#port.runtime.settings;
    if (this.#sentHere(delivery)) return undefined;
    if (bytes === undefined || bytes.length > maxMessageBytes) {
      const problem = `A message is larger than maxMessageBytes (${maxMessageBytes}), and stays in its queue. Use a connection with a higher limit.`;
      this.#fail(new MessageFormatError(problem, { code: 'MESSAGE_TOO_LARGE' }));
      return undefined;
    }
    const content = contentOf(this.#port, bytes);
    const matches = (this.#brokerSelects || (selector?.matches(content) ?? true)) && (filter?.(content) ?? true);
    return matches ? { delivery, bytes, content } : undefined;
  }

  async #handle(taken: Taken): Promise<boolean> {
    try {
      await this.#plan.handle(taken, this.#sendCopy);
    } catch (error) {
      this.#fail(error as Error);
      return false;
    }
    if (!this.#plan.peeking) taken.delivery.settle(accepted);
    this.done++;
    return true;
  }

  #fail(error: Error): void {
    this.failed++;
    this.failure ??= error;
  }

  readonly #sendCopy: SendCopy = ({ bytes }, to, change) =>
    this.#resend(bytes, to, (parts) => {
      parts.annotations.write(REPLAY_MARK, this.id);
      change(parts);
    });
}
