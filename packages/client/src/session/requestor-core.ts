import { Timeout } from '@rhea-jms/flow';
import { abortError, onAbort, throwIfAborted } from '../async/abort';
import { closedError } from '../connection/runtime';
import { type Destination, describeDestination } from '../message/destination';
import { ConnectionError, type JmsError, TimeoutError } from '../message/errors';
import { Message } from '../receive/message';
import { ERRORS_TO, errorIn } from '../send/error-replies';
import type { PendingSend } from '../send/pending-send';
import { ProducerCore } from '../send/producer-core';
import type { MessageOptions } from '../send/send-options';
import { ReplyQueue } from './reply-queue';
import type { SessionChild, SessionCore } from './session-core';

/**
 * Each reply queue takes links, and RabbitMQ ends a session that has more than 256. Further requests wait for a free
 * one.
 */
const MAX_OWN_QUEUES = 32;

interface Request {
  readonly id: string;
  sent: boolean;
  /** Undefined if it may wait for ever. */
  timeLeftMs(): number | undefined;
  /** The request's send, which is cancelled if the request ends first. */
  sending: PendingSend | undefined;
  /** Set if it has to wait for its reply queue. */
  preparing: AbortController | undefined;
  ownQueue: ReplyQueue | undefined;
  finish(result: Message | JmsError): void;
}

/** Matches replies to requests: by correlation id on one queue, or by a queue for each. */
export class RequestorCore implements SessionChild {
  readonly #session: SessionCore;
  readonly #destination: Destination;
  readonly #producer: ProducerCore;
  readonly #requests = new Map<string, Request>();
  readonly #sharedQueue: ReplyQueue | undefined;
  readonly #ownQueues = new Set<ReplyQueue>();
  /** The requests that wait for a queue of their own. */
  readonly #waiting = new Set<() => void>();
  /** The latest reply that cannot have been for any request of this connection. */
  #stray: { readonly correlationId: string | undefined } | undefined;
  #closed = false;
  #closing: Promise<void> | undefined;
  #error: JmsError | undefined;

  constructor(session: SessionCore, destination: Destination, correlate: boolean) {
    this.#session = session;
    this.#destination = destination;
    this.#producer = new ProducerCore(session, destination, {}, false);
    this.#producer.onPending = (send) => {
      const request = this.#requests.get(send.result.messageId);
      if (request) request.sending = send;
      // The application's code, such as a schema, has ended the request during its send.
      else send.fail(closedError('requestor', this.#error));
    };
    if (!correlate) return;
    this.#sharedQueue = new ReplyQueue(session, {
      received: (reply) => this.#match(reply),
      lost: () => this.#lost(),
      failed: (error) => this.#failed(error),
    });
  }

  async open(signal: AbortSignal | undefined): Promise<void> {
    try {
      await this.#producer.open(signal);
      await this.#sharedQueue?.open(this.#destination.format, signal);
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  request(body: unknown, options: MessageOptions, timeoutMs: number): Promise<Message> {
    const { signal } = options;
    if (this.#closed) throw closedError('requestor', this.#error);
    throwIfAborted(signal);
    // Responders answer with either the request's message id or its correlation id, so we make them the same.
    const id = this.#producer.nextMessageId();
    const earlierStray = this.#stray;
    return new Promise((resolve, reject) => {
      const request: Request = {
        id,
        sent: false,
        timeLeftMs: () => timer && Math.max(1, timeoutMs - timer.elapsedMs),
        sending: undefined,
        preparing: undefined,
        ownQueue: undefined,
        finish: (result) => {
          if (!this.#requests.delete(id)) return;
          timer?.clear();
          unwatch?.();
          this.#waiting.delete(begin);
          if (request.ownQueue) void this.#release(request.ownQueue);
          if (result instanceof Message) {
            const refusal = errorIn(result, this.#destination, id);
            return refusal ? reject(refusal) : resolve(result);
          }
          request.preparing?.abort();
          request.sending?.fail(result);
          reject(result);
        },
      };
      const timedOut = () => request.finish(this.#timeoutError(timeoutMs, this.#stray !== earlierStray));
      const timer = Number.isFinite(timeoutMs) ? new Timeout(timeoutMs, timedOut) : undefined;
      const unwatch = signal && onAbort(signal, () => request.finish(abortError(signal)));
      this.#requests.set(id, request);
      const begin = () => void this.#send(request, body, options).catch(request.finish);
      if (this.#ownQueues.size < MAX_OWN_QUEUES) begin();
      else this.#waiting.add(begin);
    });
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  finish(): Promise<unknown> {
    return this.close();
  }

  end(error: JmsError | undefined): void {
    this.#refuseAll(error);
    this.#producer.end(error);
    for (const queue of [this.#sharedQueue, ...this.#ownQueues]) queue?.end();
    this.#session.children.delete(this);
  }

  async #close(): Promise<void> {
    this.#refuseAll(undefined);
    const queues = [this.#sharedQueue, ...this.#ownQueues];
    await Promise.all([this.#producer.close(), ...queues.map((queue) => queue?.close())]);
    this.end(undefined);
  }

  async #send(request: Request, body: unknown, options: MessageOptions): Promise<void> {
    const { id } = request;
    if (this.#sharedQueue === undefined || this.#session.runtime.failover.epoch === undefined)
      await this.#prepareQueue(request);
    if (!this.#requests.has(id)) return;
    request.sent = true;
    const replyTo = (request.ownQueue ?? this.#sharedQueue)?.destination as Destination;
    const { address } = this.#session.runtime.failover.dialect.routeTo(replyTo);
    const timeToLiveMs = options.timeToLiveMs ?? (this.#canExpire(options) ? request.timeLeftMs() : undefined);
    // A spread with extra members would give each object its own hidden class, which slows every function that reads
    // it.
    const addressed = Object.assign({}, options, {
      messageId: id,
      correlationId: id,
      replyTo,
      annotations: Object.assign({ [ERRORS_TO]: address }, options.annotations),
      timeToLiveMs,
      signal: undefined,
    });
    await this.#producer.send(undefined, body, addressed);
  }

  /** A delay ladder cannot keep a message's lifetime. */
  #canExpire({ deliveryDelayMs }: MessageOptions): boolean {
    return !deliveryDelayMs || this.#session.runtime.failover.dialect.delayLadder === undefined;
  }

  async #prepareQueue(request: Request): Promise<void> {
    const { failover } = this.#session.runtime;
    request.preparing = new AbortController();
    const { signal } = request.preparing;
    if (this.#sharedQueue === undefined) {
      const { finish } = request;
      request.ownQueue = new ReplyQueue(this.#session, { received: finish, lost: () => this.#lost(), failed: finish });
      this.#ownQueues.add(request.ownQueue);
    }
    // The reply queue gets its new name only after the reconnect.
    if (failover.epoch === undefined) await failover.online(signal);
    await request.ownQueue?.open(this.#destination.format, signal);
  }

  async #release(queue: ReplyQueue): Promise<void> {
    await queue.close();
    this.#ownQueues.delete(queue);
    const [next] = this.#waiting;
    if (next === undefined) return;
    this.#waiting.delete(next);
    next();
  }

  #match(reply: Message): void {
    const { correlationId } = reply;
    const request = this.#requests.get(correlationId ?? '');
    if (request) request.finish(reply);
    // A reply with one of our ids is only late, because its request has timed out.
    else if (!correlationId?.startsWith(this.#session.runtime.failover.id)) this.#stray = { correlationId };
  }

  #timeoutError(timeoutMs: number, sawStray: boolean): TimeoutError {
    const silence = `No reply came from ${describeDestination(this.#destination)} within ${timeoutMs} ms.`;
    if (!sawStray) return new TimeoutError(silence);
    const id = this.#stray?.correlationId;
    const which = id === undefined ? 'no correlation id' : `the correlation id ${JSON.stringify(id.slice(0, 100))}`;
    return new TimeoutError(
      `${silence} A message with ${which} came, which matches no request. If the responder does not give back the request's correlation id, create the requestor with correlate: false.`,
    );
  }

  #lost(): void {
    const lost = new ConnectionError('The connection was lost, and with it the queue that the reply was to come to.');
    // Fail unconfirmed requests. If they were resent, they would name a reply queue that is gone.
    this.#producer.failPending(lost);
    for (const request of this.#requests.values()) if (request.sent) request.finish(lost);
  }

  #failed(error: JmsError): void {
    if (this.#requests.size === 0) this.#session.runtime.report(error);
    this.#refuseAll(error);
    void this.close();
  }

  #refuseAll(error: JmsError | undefined): void {
    if (!this.#closed) this.#error = error;
    this.#closed = true;
    for (const request of this.#requests.values()) request.finish(error ?? closedError('requestor', undefined));
  }
}
