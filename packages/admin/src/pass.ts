import { randomUUID } from 'node:crypto';
import { accepted } from '@rhea-jms/client/amqp/outcomes';
import type { Delivery } from '@rhea-jms/client/amqp/receiving-link';
import { throwIfAborted } from '@rhea-jms/client/async/abort';
import { REPLAY_MARK } from '@rhea-jms/client/brokers/broker-marks';
import type { SourceRequest } from '@rhea-jms/client/brokers/dialect';
import { decodeOrBytes } from '@rhea-jms/client/codec/decode-as-bytes';
import type { MessageParts } from '@rhea-jms/client/codec/message-parts';
import type { MessageContent } from '@rhea-jms/client/message/content';
import { describeDestination } from '@rhea-jms/client/message/destination';
import type { AdminPort, Resend } from '@rhea-jms/client/session/admin-port';
import { type Destination, IllegalStateError, MessageFormatError } from 'rhea-jms';
import type { QueueState } from './brokers/queue-manager';
import { QueueReader } from './queue-reader';
import { RESERVED_RETURNS, returnsOf, wornError } from './return-limit';

const MAX_BATCH = 500;
const MAX_BATCH_BYTES = 8 * 1024 * 1024;

export interface Taken {
  readonly delivery: Delivery;
  readonly bytes: Buffer;
  readonly content: MessageContent;
}

/** Sends a copy that this pass will know again. */
export type SendCopy = (taken: Taken, to: Destination, change?: (parts: MessageParts) => void) => Promise<void>;

export interface PassPlan {
  readonly state: QueueState;
  readonly selector: SourceRequest['selector'];
  readonly max: number;
  /** Whether the messages stay. */
  readonly looking: boolean;
  readonly signal: AbortSignal | undefined;
  readonly onProgress?: ((done: number, depth: number) => void) | undefined;
  /** Ends the pass at the first message that cannot be handled. */
  readonly allOrStop?: boolean;
  /** Unless the pass is only looking, the message is removed when this resolves. It stays if this rejects. */
  handle(taken: Taken, sendCopy: SendCopy): unknown;
}

/** One pass over the messages that a queue has now. Those that it leaves go back at the end, in their order. */
export class Pass {
  done = 0;
  /** How many messages could not be handled, and why the first could not. */
  failed = 0;
  failure: Error | undefined;
  /** Another look would break into the attempts that a message is to keep. */
  wearsOut = false;
  readonly #port: AdminPort;
  readonly #plan: PassPlan;
  readonly #id = randomUUID();
  /** RabbitMQ has neither browsers nor selectors on queues. */
  readonly #brokerSelects: boolean;
  #reader!: QueueReader;
  #resend!: Resend;
  #taken = 0;
  /** Those of `#taken` that this pass has itself sent. */
  #cameBack = 0;
  #largestBytes = 1;
  #lastWasReturned = false;

  constructor(port: AdminPort, plan: PassPlan) {
    this.#port = port;
    this.#plan = plan;
    this.#brokerSelects = port.runtime.failover.dialect.traits.family !== 'rabbitmq';
  }

  async run(): Promise<void> {
    const { state, selector, max, looking, signal } = this.#plan;
    if (state.obstacle) throw new IllegalStateError(`The ${describeDestination(state.queue)} ${state.obstacle}.`);
    if (state.depth === 0 || max === 0) return;
    if (looking && state.returnLimit !== undefined && state.returnLimit <= RESERVED_RETURNS) throw wornError(state);
    const source = this.#brokerSelects ? { selector, browse: looking } : { selector: undefined, browse: false };
    await this.#port.resending(async (resend) => {
      this.#resend = resend;
      this.#reader = await QueueReader.open(this.#port.runtime.failover, state.queue, source, signal);
      try {
        await this.#handleAll();
        if (state.requeuesInOrderOfReturn && this.#reader.holds) await this.#keepOrder();
        throwIfAborted(signal);
      } finally {
        await this.#reader.close();
      }
    });
  }

  /** Messages that arrive meanwhile, or fail and come straight back, must not keep the pass going. */
  get #unread(): number {
    const { depth } = this.#plan.state;
    return Math.min(depth - (this.#taken - this.#cameBack), 2 * depth - this.#taken);
  }

  async #handleAll(): Promise<void> {
    const { state, selector, max, looking, signal, onProgress, allOrStop } = this.#plan;
    while (this.done < max && !signal?.aborted && !(allOrStop && this.failure)) {
      const wanted = selector && !this.#brokerSelects ? MAX_BATCH : max - this.done;
      // The first message comes alone. It is the most worn, and the first sign of how large they are.
      const batch = await this.#take(Math.min(wanted, this.#taken + 1));
      if (batch.length === 0) return;
      const worn = looking && batch.some((delivery) => this.#returnsLeft(delivery) < RESERVED_RETURNS);
      let room = worn ? 0 : max - this.done;
      const handled = batch.map((delivery) => {
        const taken = this.#read(delivery);
        return taken !== undefined && this.#selects(taken) && room-- > 0 && this.#handle(taken);
      });
      const results = await Promise.all(handled);
      await this.#leave(batch.filter((_, index) => looking || !results[index]));
      if (worn) throw wornError(state);
      if (!looking) onProgress?.(this.done, state.depth);
      this.#reader.checkOpen();
    }
  }

  /** What an earlier pass gave back and this one has not reached would overtake what this one gives back. */
  async #keepOrder(): Promise<void> {
    for (let extra = 0; this.#lastWasReturned; ) {
      // Small steps, since each fresh message that is taken joins those that the next pass must take.
      const batch = await this.#take(1 + Math.floor(extra / 16));
      if (batch.length === 0) return;
      extra += batch.length;
      await this.#leave(batch);
    }
  }

  async #take(wanted: number): Promise<Delivery[]> {
    const { selector, state } = this.#plan;
    const fitting = Math.ceil(MAX_BATCH_BYTES / this.#largestBytes);
    const count = Math.min(wanted, fitting, MAX_BATCH, this.#unread);
    if (count <= 0) return [];
    const batch = await this.#reader.take(count, !selector && this.#taken < state.due);
    this.#taken += batch.length;
    for (const delivery of batch) {
      this.#largestBytes = Math.max(this.#largestBytes, delivery.bytes?.length ?? 0);
      this.#lastWasReturned = returnsOf(delivery) > 0;
    }
    return batch;
  }

  #read(delivery: Delivery): Taken | undefined {
    const { bytes } = delivery;
    const { longs, maxMessageBytes } = this.#port.runtime.settings;
    const reading = { conventions: this.#port.runtime.failover.dialect.conventions, maxBodyBytes: maxMessageBytes };
    if (bytes !== undefined) return { delivery, bytes, content: decodeOrBytes(bytes, longs, reading) };
    const problem = `A message is larger than maxMessageBytes (${maxMessageBytes}).`;
    this.#fail(new MessageFormatError(problem, { code: 'MESSAGE_TOO_LARGE' }));
    return undefined;
  }

  #selects({ content }: Taken): boolean {
    if (content.annotation(REPLAY_MARK) !== this.#id)
      return this.#brokerSelects || (this.#plan.selector?.matches(content) ?? true);
    this.#cameBack++;
    return false;
  }

  async #handle(taken: Taken): Promise<boolean> {
    try {
      await this.#plan.handle(taken, this.#sendCopy);
    } catch (error) {
      this.#fail(error as Error);
      return false;
    }
    if (!this.#plan.looking) taken.delivery.settle(accepted);
    this.done++;
    return true;
  }

  #fail(error: Error): void {
    this.failed++;
    this.failure ??= error;
  }

  /** A copy takes the place of a message that cannot afford to be given back. A look does that only to prevent a loss. */
  async #leave(deliveries: readonly Delivery[]): Promise<void> {
    const { looking, state } = this.#plan;
    const leaveOne = async (delivery: Delivery) => {
      const left = this.#returnsLeft(delivery);
      this.wearsOut ||= left <= RESERVED_RETURNS;
      const taken = left < (looking ? 1 : RESERVED_RETURNS) && this.#read(delivery);
      if (!taken) return this.#reader.hold(delivery);
      await this.#sendCopy(taken, state.queue).then(
        () => delivery.settle(accepted),
        () => this.#reader.hold(delivery),
      );
    };
    await Promise.all(deliveries.map(leaveOne));
  }

  /** How many more returns the message would survive, after that of this pass. */
  #returnsLeft(delivery: Delivery): number {
    const { returnLimit } = this.#plan.state;
    return returnLimit === undefined ? Number.POSITIVE_INFINITY : returnLimit - returnsOf(delivery) - 1;
  }

  readonly #sendCopy: SendCopy = ({ bytes }, to, change) =>
    this.#resend(bytes, to, (parts) => {
      parts.annotations.write(REPLAY_MARK, this.#id);
      change?.(parts);
    });
}
