import { Timeout } from '@rhea-jms/flow';
import { abortError, onAbort, throwIfAborted } from '../async/abort';
import { Deadline } from '../async/deadline';
import { type Destination, describeDestination } from '../message/destination';
import { ConnectionError, type JmsError, TimeoutError } from '../message/errors';
import { NoAcknowledger } from './acknowledge/automatic';
import { Source } from './consume/source';
import { Message } from './message';
import { closedError } from './runtime';
import { ProducerCore } from './sending/producer-core';
import type { MessageOptions } from './sending/send-options';
import type { SessionChild, SessionCore } from './session-core';
import type { TemporaryDestination } from './temporary';

const REPLY_PREFETCH = 1000;
const replyOwner = { acknowledger: new NoAcknowledger(), closed: false };

interface Request {
  sent: boolean;
  finish(result: Message | JmsError): void;
}

/** Matches replies to requests. Its source has no holds and no dispatcher, so a listener can wait for a reply. */
export class RequestorCore implements SessionChild {
  readonly #session: SessionCore;
  readonly #destination: Destination;
  readonly #producer: ProducerCore;
  readonly #requests = new Map<string, Request>();
  #queue: (Destination & TemporaryDestination) | undefined;
  #replies: Source | undefined;
  #readDue = false;
  #closed = false;
  #closing: Promise<void> | undefined;
  #error: JmsError | undefined;

  constructor(session: SessionCore, destination: Destination) {
    this.#session = session;
    this.#destination = destination;
    this.#producer = new ProducerCore(session, destination, {}, false);
  }

  async open(signal: AbortSignal | undefined): Promise<void> {
    const { runtime, sessionKeeper } = this.#session;
    try {
      await this.#producer.open(signal);
      this.#queue = await runtime.temporaries.create('queue', signal);
      if (this.#closed) throw closedError('requestor', this.#error);
      const fetch = () => this.#replies?.want(REPLY_PREFETCH, REPLY_PREFETCH / 2);
      const reader = {
        changed: () => this.#scheduleRead(),
        freed: fetch,
        ended: (error: JmsError | undefined) => error && this.#failed(error),
      };
      const settings = { ...runtime.settings.consumer, prefetch: REPLY_PREFETCH };
      this.#replies = new Source(
        runtime,
        sessionKeeper,
        { destination: this.#queue, presettled: true },
        settings,
        reader,
      );
      fetch();
      await this.#replies.open(signal);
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
    return new Promise((resolve, reject) => {
      const { failover } = this.#session.runtime;
      // Absent once the broker has the request. Until then, giving up also takes it out of the outbox.
      let sending: AbortController | undefined = new AbortController();
      const { signal: givenUp } = sending;
      const request: Request = {
        sent: false,
        finish: (result) => {
          if (!this.#requests.delete(id)) return;
          timer?.clear();
          unwatch?.();
          if (result instanceof Message) return resolve(result);
          sending?.abort();
          reject(result);
        },
      };
      const timedOut = () =>
        request.finish(
          new TimeoutError(`No reply came from ${describeDestination(this.#destination)} within ${timeoutMs} ms.`),
        );
      const timer = Number.isFinite(timeoutMs) ? new Timeout(timeoutMs, timedOut) : undefined;
      const unwatch = signal && onAbort(signal, () => request.finish(abortError(signal)));
      this.#requests.set(id, request);
      const send = async () => {
        // The reply queue gets its name only with the next broker.
        if (failover.epoch === undefined) await failover.online(givenUp);
        request.sent = true;
        await this.#producer.send(undefined, body, {
          ...options,
          messageId: id,
          correlationId: id,
          replyTo: this.#queue,
          signal: givenUp,
        });
        sending = undefined;
      };
      send().catch(request.finish);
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
    this.#replies?.link.abandon();
    void this.#queue?.delete().catch(() => {});
    this.#session.children.delete(this);
  }

  async #close(): Promise<void> {
    this.#refuseAll(undefined);
    const deadline = new Deadline(this.#session.runtime.settings.closeTimeoutMs);
    await Promise.all([this.#producer.close(), this.#replies?.close(deadline)]);
    await deadline.allow(this.#queue?.delete());
    this.end(undefined);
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

  #scheduleRead(): void {
    if (this.#readDue) return;
    this.#readDue = true;
    queueMicrotask(this.#read);
  }

  readonly #read = (): void => {
    this.#readDue = false;
    const replies = (this.#replies as Source).deliveries;
    for (let incoming = replies.take(); incoming !== undefined; incoming = replies.take()) {
      replyOwner.acknowledger.handedOver(incoming);
      replies.done(incoming);
      // A reply that matches nothing is late: its request has timed out.
      this.#requests.get(incoming.content.correlationId ?? '')?.finish(new Message(incoming, replyOwner));
    }
    if (this.#session.runtime.failover.epoch !== undefined) return;
    const lost = new ConnectionError('The connection was lost, and with it the queue that the reply was to come to.');
    // Sent again, they would name a queue that is gone.
    this.#producer.failPending(lost);
    for (const request of this.#requests.values()) if (request.sent) request.finish(lost);
  };
}
