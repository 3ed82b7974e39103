import { Timeout } from '@rhea-jms/flow';
import { abortError, onAbort, throwIfAborted } from '../async/abort';
import { type Destination, describeDestination } from '../message/destination';
import { ConnectionError, type JmsError, TimeoutError } from '../message/errors';
import { Message } from './message';
import { ReplyQueue } from './reply-queue';
import { closedError } from './runtime';
import { ProducerCore } from './sending/producer-core';
import type { MessageOptions } from './sending/send-options';
import type { SessionChild, SessionCore } from './session-core';

/** Each takes links, and RabbitMQ ends a session that has more than 256. Further requests wait for their turn. */
const MAX_OWN_QUEUES = 32;

interface Request {
  sent: boolean;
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
    if (!correlate) return;
    this.#sharedQueue = new ReplyQueue(session, {
      replied: (reply) => this.#match(reply),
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
    // Responders answer with the request's message id or with its correlation id, so both are the same.
    const id = this.#producer.nextMessageId();
    const earlierStray = this.#stray;
    return new Promise((resolve, reject) => {
      const { failover } = this.#session.runtime;
      // Absent once the broker has the request. Until then, giving up also takes it out of the outbox.
      let sending: AbortController | undefined = new AbortController();
      const { signal: givenUp } = sending;
      let ownQueue: ReplyQueue | undefined;
      const request: Request = {
        sent: false,
        finish: (result) => {
          if (!this.#requests.delete(id)) return;
          timer?.clear();
          unwatch?.();
          this.#waiting.delete(begin);
          if (ownQueue) void this.#release(ownQueue);
          if (result instanceof Message) return resolve(result);
          sending?.abort();
          reject(result);
        },
      };
      const timedOut = () => request.finish(this.#timeoutError(timeoutMs, this.#stray !== earlierStray));
      const timer = Number.isFinite(timeoutMs) ? new Timeout(timeoutMs, timedOut) : undefined;
      const unwatch = signal && onAbort(signal, () => request.finish(abortError(signal)));
      this.#requests.set(id, request);
      const send = async () => {
        if (this.#sharedQueue === undefined) {
          ownQueue = new ReplyQueue(this.#session, {
            replied: request.finish,
            lost: () => this.#lost(),
            failed: request.finish,
          });
          this.#ownQueues.add(ownQueue);
        }
        // The reply queue gets its name only with the next broker.
        if (failover.epoch === undefined) await failover.online(givenUp);
        if (ownQueue) await ownQueue.open(this.#destination.format, givenUp);
        request.sent = true;
        await this.#producer.send(undefined, body, {
          ...options,
          messageId: id,
          correlationId: id,
          replyTo: (ownQueue ?? this.#sharedQueue)?.destination,
          signal: givenUp,
        });
        sending = undefined;
      };
      const begin = () => void send().catch(request.finish);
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
    // One with an id of ours is merely late: its request has timed out.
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
    // Sent again, they would name a queue that is gone.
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
