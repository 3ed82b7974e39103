import { abortable, throwIfAborted } from '../async/abort';
import { checkFunction } from '../connection/events';
import { noteSend } from '../connection/running-listeners';
import type { SubscriptionChoice } from '../connection/subscriptions';
import type { TemporaryQueue, TemporaryTopic } from '../connection/temporary';
import { signalOf, type WaitOptions, waitRules } from '../connection/wait-options';
import { checkArguments } from '../message/check-arguments';
import { contentOf } from '../message/content';
import type { Destination, Queue, Topic } from '../message/destination';
import { InvalidDestinationError, type JmsError } from '../message/errors';
import { checkOptions, oneOf, type Rules } from '../options/check';
import { settingsFor } from '../options/consumer-options';
import { checkDestination } from '../options/destinations';
import type { AcknowledgeMode } from '../receive/acknowledge/acknowledger';
import type { Message } from '../receive/message';
import { type DecodedSend, decoded } from '../send/prepared-send';
import { ProducerCore } from '../send/producer-core';
import {
  type MessageOptions,
  messageRules,
  type ProducerOptions,
  producerRules,
  type SendResult,
  sendAdvice,
} from '../send/send-options';
import { Browser, type BrowserOptions, browserRules } from './browser';
import { Consumer, type ConsumerOptions, consumerRules } from './consumer';
import { ConsumerCore } from './consumer-core';
import { Producer } from './producer';
import { Requestor, type RequestorOptions, requestorRules } from './requestor';
import { RequestorCore } from './requestor-core';
import type { SessionCore } from './session-core';

/** How a session acknowledges. */
export interface SessionOptions extends WaitOptions {
  /** The acknowledge mode. Default: 'auto'. */
  readonly acknowledge?: AcknowledgeMode | undefined;
}

export const sessionRules: Rules<SessionOptions> = {
  ...waitRules,
  acknowledge: oneOf('auto', 'client', 'individual', 'dups-ok', 'none', 'transacted'),
};

export const sessionAdvice = { transacted: "Did you mean acknowledge: 'transacted'?" };

/** Makes producers and consumers, runs their listeners one at a time, and is the unit of a transaction. */
export class Session implements AsyncDisposable {
  readonly #core: SessionCore;
  #anonymous: ProducerCore | undefined;

  /** @internal */
  constructor(core: SessionCore) {
    this.#core = core;
  }

  /** The mode that the session was created with. */
  get acknowledgeMode(): AcknowledgeMode {
    return this.#core.acknowledger.mode;
  }

  /**
   * Adds a check to `connection.health()` until the session closes. A sentence that `check` returns is listed in
   * `reasons`.
   */
  addHealthCheck(check: () => string | undefined): void {
    checkArguments('addHealthCheck()', arguments, 1);
    checkFunction('health check', check);
    this.#core.healthChecks.add(check);
  }

  /** Makes a producer. If it has no destination, each send names one with `to`. */
  async createProducer<Input = unknown>(
    destination?: Destination<unknown, Input> | null,
    options?: ProducerOptions,
  ): Promise<Producer<Input>> {
    checkArguments('createProducer()', arguments, 2);
    checkOptions('createProducer()', options, producerRules, sendAdvice);
    this.#core.checkOpen();
    if (destination !== undefined && destination !== null) checkDestination(destination);
    const producer = new ProducerCore(this.#core, destination ?? undefined, options ?? {});
    await this.#core.adopt(producer, () => producer.open(options?.signal));
    return new Producer(producer);
  }

  /** Sends one message, with no producer to make or close. */
  async send<Input>(
    destination: Destination<unknown, Input>,
    body: NoInfer<Input> | Message<NoInfer<Input>>,
    options: MessageOptions = {},
  ): Promise<SendResult> {
    checkArguments('send()', arguments, 3);
    checkOptions('send()', options, messageRules, sendAdvice);
    this.#core.checkOpen();
    checkDestination(destination);
    return this.#anonymousProducer().send(destination, body, options);
  }

  /** Sends the `bytes` that `prepareSend` made. The message has the same id and timestamp however often it is sent. */
  async sendPrepared(bytes: Uint8Array | DecodedSend, options?: WaitOptions): Promise<SendResult> {
    checkArguments('sendPrepared()', arguments, 2);
    const signal = signalOf('sendPrepared()', options);
    this.#core.checkOpen();
    const { call, body } = decoded(bytes);
    // A spread here would give each send's options a hidden class of their own, and slow all code that reads them.
    return this.#anonymousProducer().send(call.destination, body, Object.assign(call.options, { signal }), call);
  }

  /**
   * Sends `body` to the request's `replyTo`, with the request's correlation id or else its message id. If the request
   * was read in a `format`, the reply is plain data too.
   *
   * Resolves to null if `replyTo` was a temporary queue that has gone, since a retry would not bring the requester
   * back.
   */
  async reply(request: Message, body: unknown, options: MessageOptions = {}): Promise<SendResult | null> {
    checkArguments('reply()', arguments, 3);
    checkOptions('reply()', options, messageRules, sendAdvice);
    const replyTo = request?.replyTo;
    if (replyTo === undefined)
      throw new InvalidDestinationError('The message has no replyTo, so there is nowhere to reply to.');
    request[noteSend]?.(replyTo);
    const correlationId = options.correlationId ?? request.correlationId ?? request.messageId;
    try {
      // A spread with extra members would give each object its own hidden class, which slows every function that reads
      // it.
      const correlated = Object.assign({}, options, { correlationId });
      return await this.send(inFormatOf(request, replyTo, body), body, correlated);
    } catch (error) {
      const { cause } = error as JmsError;
      // If the reply was sent twice, its outcome is unknown, and the error's cause is the broker's second answer.
      const { code, condition } = (
        (error as JmsError).code === 'SEND_OUTCOME_UNKNOWN' && cause ? cause : error
      ) as JmsError;
      const gone = code === 'SEND_RELEASED' || condition === 'amqp:not-found' || condition === 'amqp:resource-deleted';
      // A failed send has made its transaction rollback-only, which the caller must hear.
      if (gone && replyTo.temporary && this.acknowledgeMode !== 'transacted') return null;
      throw error;
    }
  }

  /** Reads a queue or a stream, or subscribes to a topic for as long as it is open. */
  async createConsumer<Body>(
    destination: Destination<Body, unknown>,
    options?: ConsumerOptions,
  ): Promise<Consumer<Body>> {
    checkArguments('createConsumer()', arguments, 2);
    return this.#consume('createConsumer()', destination, undefined, options);
  }

  /** Opens a subscription that collects messages until `unsubscribe`. It needs a `clientId`, and has one consumer. */
  async createDurableConsumer<Body>(
    topic: Topic<Body, unknown>,
    name: string,
    options?: ConsumerOptions,
  ): Promise<Consumer<Body>> {
    checkArguments('createDurableConsumer()', arguments, 3);
    return this.#consume('createDurableConsumer()', topic, { name, durable: true, shared: false }, options);
  }

  /** Joins a subscription whose consumers split its messages, and which ends with the last of them. */
  async createSharedConsumer<Body>(
    topic: Topic<Body, unknown>,
    name: string,
    options?: ConsumerOptions,
  ): Promise<Consumer<Body>> {
    checkArguments('createSharedConsumer()', arguments, 3);
    return this.#consume('createSharedConsumer()', topic, { name, durable: false, shared: true }, options);
  }

  /** Joins a subscription whose consumers split its messages, and which collects them until `unsubscribe`. */
  async createSharedDurableConsumer<Body>(
    topic: Topic<Body, unknown>,
    name: string,
    options?: ConsumerOptions,
  ): Promise<Consumer<Body>> {
    checkArguments('createSharedDurableConsumer()', arguments, 3);
    return this.#consume('createSharedDurableConsumer()', topic, { name, durable: true, shared: true }, options);
  }

  /** Deletes a durable subscription and its messages. Fails while it has a consumer. */
  async unsubscribe(name: string, options?: WaitOptions): Promise<void> {
    checkArguments('unsubscribe()', arguments, 2);
    const signal = signalOf('unsubscribe()', options);
    this.#core.checkOpen();
    await this.#core.runtime.subscriptions.unsubscribe(name, signal);
  }

  /** Lists a queue's messages without taking them. */
  async createBrowser<Body>(queue: Queue<Body, unknown>, options: BrowserOptions = {}): Promise<Browser<Body>> {
    checkArguments('createBrowser()', arguments, 2);
    checkOptions('createBrowser()', options, browserRules);
    const browser = new Browser<Body>(this.#core, queue, { ...options });
    await browser.probe();
    return browser;
  }

  /** Makes a queue that lasts until it is deleted or the connection ends. */
  async createTemporaryQueue<Body = unknown>(options?: WaitOptions): Promise<TemporaryQueue<Body>> {
    checkArguments('createTemporaryQueue()', arguments, 1);
    return (await this.#createTemporary('queue', signalOf('createTemporaryQueue()', options))) as TemporaryQueue<Body>;
  }

  /** Makes a topic that lasts until it is deleted or the connection ends. */
  async createTemporaryTopic<Body = unknown>(options?: WaitOptions): Promise<TemporaryTopic<Body>> {
    checkArguments('createTemporaryTopic()', arguments, 1);
    return (await this.#createTemporary('topic', signalOf('createTemporaryTopic()', options))) as TemporaryTopic<Body>;
  }

  /** Makes a requestor, for request and reply. Its messages take no part in the session's transaction. */
  async createRequestor<Input = unknown, Reply = unknown>(
    destination: Destination<unknown, Input>,
    options?: RequestorOptions,
  ): Promise<Requestor<Input, Reply>> {
    checkArguments('createRequestor()', arguments, 2);
    checkOptions('createRequestor()', options, requestorRules);
    const { signal, correlate = true } = options ?? {};
    this.#core.checkOpen();
    checkDestination(destination);
    const requestor = new RequestorCore(this.#core, destination, correlate);
    await this.#core.adopt(requestor, () => requestor.open(signal));
    return new Requestor(requestor);
  }

  /**
   * Waits for unfinished sends, and commits everything that was sent and received since the last commit or rollback.
   * Rejects with `TransactionRolledBackError` if none of it took effect, and with `TransactionInDoubtError` if that is
   * unknown.
   */
  async commit(options?: WaitOptions): Promise<void> {
    checkArguments('commit()', arguments, 1);
    const signal = this.#begin('commit()', options);
    await abortable(this.#core.acknowledger.commit(), signal);
  }

  /** Discards the transaction's sends, and has its received messages delivered again. */
  async rollback(options?: WaitOptions): Promise<void> {
    checkArguments('rollback()', arguments, 1);
    const signal = this.#begin('rollback()', options);
    await abortable(this.#core.acknowledger.rollback(), signal);
  }

  /** Delivers again, in order, every message that was handed over and is not acknowledged. */
  async recover(): Promise<void> {
    checkArguments('recover()', arguments, 0);
    this.#core.checkOpen();
    this.#core.acknowledger.recover();
  }

  /** Waits for the running listener and for unfinished sends, rolls back, and gives back what is not acknowledged. */
  async close(): Promise<void> {
    checkArguments('close()', arguments, 0);
    return this.#core.close();
  }

  /** Calls `close`, for `await using`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** @internal */
  protected consumerCreated(): void {}

  #begin(call: string, options: WaitOptions | undefined): AbortSignal | undefined {
    const signal = signalOf(call, options);
    this.#core.checkOpen();
    throwIfAborted(signal);
    return signal;
  }

  #createTemporary(kind: 'queue' | 'topic', signal: AbortSignal | undefined): Promise<Destination> {
    this.#core.checkOpen();
    return this.#core.runtime.temporaries.create(kind, signal);
  }

  #anonymousProducer(): ProducerCore {
    this.#anonymous ??= new ProducerCore(this.#core, undefined, {});
    this.#core.children.add(this.#anonymous);
    return this.#anonymous;
  }

  async #consume<Body>(
    call: string,
    destination: Destination,
    subscription: SubscriptionChoice | undefined,
    options: ConsumerOptions = {},
  ): Promise<Consumer<Body>> {
    const core = this.#core;
    checkOptions(call, options, consumerRules);
    const presettled = core.acknowledger.mode === 'none';
    const settings = settingsFor(core.runtime.settings.consumer, destination, options, presettled);
    core.checkCanConsume();
    const { selector, noLocal, consumerPriority, signal } = options;
    const consumer = new ConsumerCore(
      core,
      this,
      { destination, subscription, selector, noLocal, consumerPriority, presettled },
      settings,
    );
    await core.adopt(consumer, () => consumer.receiver.open(signal));
    this.consumerCreated();
    return new Consumer(consumer);
  }
}

/** Objects and bytes are sent as plain data even with no format, so the format matters only for a string. */
function inFormatOf(request: Message, replyTo: Destination, body: unknown): Destination {
  const format = request[contentOf]?.format;
  return format === 'json' || (format && typeof body === 'string') ? { ...replyTo, format } : replyTo;
}
