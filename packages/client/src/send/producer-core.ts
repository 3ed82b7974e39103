import { throwIfAborted } from '../async/abort';
import { Deadline } from '../async/deadline';
import type { Delay, DelayLadder, Dialect, Exit, Route } from '../brokers/dialect';
import { joined, type Payload, SplitPayload } from '../codec/payload';
import { closedError, type Runtime } from '../connection/runtime';
import type { SessionKeeper } from '../failover/session-keeper';
import type { Destination } from '../message/destination';
import {
  ConfigurationError,
  InvalidDestinationError,
  type JmsError,
  MessageFormatError,
  ResourceAllocationError,
  TimeoutError,
} from '../message/errors';
import { checkDestination } from '../options/destinations';
import type { Transaction } from '../transaction/transaction';
import { AnonymousLink } from './anonymous-link';
import { noteAnswer } from './answers';
import { checkDelay, checkPriority, checkSchema, checkSendable, compose, priorityOf, resultFor } from './compose';
import { withHeadersFromProperties } from './header-properties';
import { KeptHeaders } from './kept-headers';
import { delayedTarget, destinationTarget } from './link-targets';
import { isObserved, observed } from './observed';
import { PendingSend } from './pending-send';
import type { SendOrigin } from './prepared-send';
import { withLifetimeLeft } from './resending';
import type { DeliverySettings, MessageOptions, SendResult } from './send-options';
import { type LinkTarget, SendQueue } from './send-queue';
import { SendQueues } from './send-queues';

/** The application's session, or the one for copies. */
export interface SendingSession {
  readonly runtime: Runtime;
  readonly sessionKeeper: SessionKeeper;
  /** The transaction that a send would join now. */
  readonly transaction: Transaction | undefined;
  /** The objects that close with the session. */
  readonly children: { add(producer: ProducerCore): unknown; delete(producer: ProducerCore): unknown };
  checkOpen(): void;
}

/** An encoded message, and the way that it is to take. */
export interface Dispatch {
  readonly bytes: Payload;
  readonly result: SendResult;
  readonly route: Route;
  /** Set if the message needs a link of its own. Otherwise its `to` must be the route's address. */
  readonly target?: LinkTarget | undefined;
  /** The delay, counted from `calledAt`, or 0 for none. */
  readonly delayMs: number;
  readonly calledAt: number;
  readonly priority: number;
  readonly signal?: AbortSignal | undefined;
  /** The pending result of an asynchronous schema. */
  readonly checked?: Promise<unknown> | undefined;
}

/** Turns calls of `send` into pending sends on the right link. */
export class ProducerCore {
  readonly destination: Destination | undefined;
  /**
   * Called with each new send, so that the owner can cancel it. This is much cheaper than an AbortSignal for each send.
   */
  onPending: ((send: PendingSend) => void) | undefined;
  readonly #session: SendingSession;
  readonly #defaults: DeliverySettings;
  readonly #transactional: boolean;
  readonly #idPrefix: string;
  readonly #queues: SendQueues;
  readonly #anonymous: AnonymousLink;
  #own: SendQueue | undefined;
  #route: { dialect: Dialect; name: string; route: Route } | undefined;
  #sendCount = 0;
  #closed = false;
  #closing: Promise<void> | undefined;
  #error: JmsError | undefined;

  constructor(
    session: SendingSession,
    destination: Destination | undefined,
    defaults: DeliverySettings,
    transactional = true,
  ) {
    this.#session = session;
    this.destination = destination;
    this.#defaults = { ...defaults };
    this.#transactional = transactional;
    this.#queues = new SendQueues(session.runtime, session.sessionKeeper);
    this.#anonymous = new AnonymousLink(this.#queues);
    this.#idPrefix = `${session.runtime.failover.nextId()}-`;
  }

  async open(signal: AbortSignal | undefined): Promise<void> {
    const { runtime, sessionKeeper } = this.#session;
    const { deliveryDelayMs, timeToLiveMs = 0, priority = 0 } = this.#defaults;
    checkPriority(runtime.failover.dialect, priority);
    if (deliveryDelayMs)
      checkDelay(runtime.failover.dialect, deliveryDelayMs, timeToLiveMs > 0 && timeToLiveMs < Infinity);
    if (this.destination === undefined) return;
    this.#routeTo(this.destination);
    this.#own = new SendQueue(runtime, sessionKeeper, destinationTarget(runtime, this.destination), (error, told) => {
      this.end(error);
      if (!told) runtime.report(error);
    });
    await this.#own.open(signal);
    if (deliveryDelayMs) await runtime.failover.dialect.checkTimes?.(true);
    const refusal = deliveryDelayMs && this.#own.delayRefusal;
    if (!refusal) return;
    await this.close();
    throw refusal;
  }

  nextMessageId(): string {
    return this.#idPrefix + ++this.#sendCount;
  }

  /**
   * Throws synchronously if the call is invalid. The options are already checked. `origin` is set for a prepared send.
   */
  send(to: Destination | undefined, body: unknown, given: MessageOptions, origin?: SendOrigin): Promise<SendResult> {
    const destination = this.#destinationFor(to);
    const options = withHeadersFromProperties(given);
    throwIfAborted(options.signal);
    const messageId = options.messageId ?? origin?.freshId ?? this.nextMessageId();
    const result = resultFor(destination, messageId, options, this.#defaults, origin?.calledAt ?? Date.now());
    const { runtime } = this.#session;
    const kept = options.keepHeaders ? new KeptHeaders(body, options, result, runtime.failover.dialect) : undefined;
    noteAnswer(destination, body, options);
    if (!isObserved()) return this.#send(body, options, result, kept, origin);
    return observed(runtime, kept?.result ?? result, options.correlationId, options.properties, (properties) =>
      this.#send(body, Object.assign({}, options, { properties }), result, kept, origin),
    );
  }

  failPending(error: JmsError): void {
    this.#own?.failAll(error);
  }

  close(): Promise<void> {
    this.#closed = true;
    this.#closing ??= this.#close();
    return this.#closing;
  }

  finish(deadline: Deadline): Promise<unknown> {
    return Promise.all([this.#own?.flush(deadline), this.#queues.flush(deadline)]);
  }

  end(error: JmsError | undefined): void {
    if (!this.#closed) this.#error = error;
    this.#closed = true;
    for (const queue of [this.#own, ...this.#queues.removeAll()])
      queue?.abandon(error ?? closedError('producer', undefined));
    this.#session.children.delete(this);
  }

  async #close(): Promise<void> {
    const deadline = new Deadline(this.#session.runtime.settings.closeTimeoutMs);
    await this.finish(deadline);
    const error = closedError('producer', undefined);
    await Promise.all([this.#own, ...this.#queues.all()].map((queue) => queue?.close(deadline, error)));
    this.end(undefined);
  }

  #destinationFor(to: Destination | undefined): Destination {
    const destination = this.destination ?? to;
    // Report a deleted destination first, since that explains why the producer is closed.
    if (destination?.temporary) this.#session.runtime.temporaries.checkNotDeleted(destination);
    if (this.#error instanceof InvalidDestinationError) throw this.#error;
    if (this.#closed) throw closedError('producer', this.#error);
    this.#session.checkOpen();
    if (destination === undefined)
      throw new InvalidDestinationError('This producer has no destination, so each send needs the option "to".');
    if (this.destination === undefined) checkDestination(destination);
    else if (to !== undefined)
      throw new ConfigurationError('The option "to" is only for a producer that was made without a destination.');
    return destination;
  }

  #send(
    body: unknown,
    options: MessageOptions,
    result: SendResult,
    kept: KeptHeaders | undefined,
    origin: SendOrigin | undefined,
  ): Promise<SendResult> {
    const { runtime } = this.#session;
    const { destination } = result;
    const route = this.#routeOfGroup(destination, options.groupId ?? kept?.groupId);
    const checked = checkSchema(destination, body);
    // If a prepared send's delay passed while it was stored, the broker need not delay it.
    const delayMs = origin && result.deliveryTime <= Date.now() ? 0 : result.deliveryTime - result.timestamp;
    if (delayMs > 0) checkDelay(runtime.failover.dialect, delayMs, (kept?.result ?? result).expiration > 0);
    const composed = compose(runtime, route, body, options, this.#defaults, result, kept);
    const bytes = origin && result.expiration > 0 ? withLifetimeLeft(joined(composed), result.expiration) : composed;
    this.#checkRoomFor(bytes);
    // An outbox sends for a whole application, so one full destination must not block the others.
    const needsOwnLink = origin !== undefined && runtime.failover.dialect.blocksRelayWhenFull;
    return this.dispatch({
      target: needsOwnLink ? destinationTarget(runtime, destination) : undefined,
      bytes: bytes instanceof SplitPayload && options.copyBody !== false ? runtime.bodyCopies.copy(bytes) : bytes,
      result: kept?.result ?? result,
      route,
      delayMs,
      calledAt: result.timestamp,
      priority: kept?.priority ?? priorityOf(options, this.#defaults),
      signal: options.signal,
      checked,
    });
  }

  /** Hands an encoded message to its link, in the session's transaction if there is one. */
  dispatch(message: Dispatch): Promise<SendResult> {
    const { bytes, result, route, delayMs, calledAt, priority, signal, checked } = message;
    const { failover, declarations } = this.#session.runtime;
    const transaction = this.#transactional ? this.#session.transaction : undefined;
    if (transaction?.rollbackOnly) throw transaction.rollbackOnly;
    const ladder = delayMs > 0 ? failover.dialect.delayLadder : undefined;
    const delay = ladder && { route, delayMs, priority };
    const queue = this.#queueFor(message, ladder);
    const declaring = this.#own || message.target ? undefined : declarations.ensure(result.destination);

    return new Promise((resolve, reject) => {
      const way = ladder ? { ...route, address: ladder.entranceFor(route), mayReachNobody: false } : route;
      let exit: Exit = {};
      const send = new PendingSend(queue, bytes, result, way, transaction, resolve, reject);
      send.delayed = delayMs > 0;
      const overdue = delayMs === 0 && result.deliveryTime > calledAt;
      if (send.delayed || overdue || result.expiration > 0)
        send.timing = { route, delayMs, overdue, calledAt, encodedAt: Date.now() };
      if (ladder && delay) send.mark = (unmarked) => ladder.mark(unmarked, delay, exit, Date.now() - calledAt);
      if (signal) send.abortOn(signal);
      if (declaring || delay || checked) {
        send.gated = true;
        const ungate = delay ? queue.turnOf(send, delayMs) : () => send.queue.ungate(send);
        Promise.all([checked, this.#declaredFor(send, declaring, delay)]).then(
          ([finding, found]) => {
            exit = found ?? exit;
            return finding instanceof MessageFormatError ? send.fail(send.named(finding)) : ungate();
          },
          (error: JmsError) => send.fail(error),
        );
      }
      queue.add(send);
      this.onPending?.(send);
    });
  }

  /** A declaration gives up on an outage after `connectTimeoutMs`, so it is repeated until the send's own timeout. */
  async #declaredFor(
    send: PendingSend,
    declaring: Promise<void> | undefined,
    delay: Delay | undefined,
  ): Promise<Exit | undefined> {
    const { failover, declarations } = this.#session.runtime;
    const { destination } = send.result;
    try {
      await declaring;
      return delay && (await failover.run(async ({ dialect }) => dialect.delayLadder?.prepare(delay)));
    } catch (error) {
      if (error instanceof InvalidDestinationError) declarations.forget();
      if (!(error instanceof TimeoutError) || failover.epoch !== undefined || send.bytes === undefined) throw error;
      return this.#declaredFor(send, declaring && declarations.ensure(destination), delay);
    }
  }

  #checkRoomFor(bytes: Payload): void {
    const { pendingSends, settings } = this.#session.runtime;
    if (pendingSends.count === 0 || pendingSends.bytes + bytes.length <= settings.maxPendingSendBytes) return;
    throw new ResourceAllocationError(
      `${pendingSends.count} sends are waiting for the broker, and one more would pass maxPendingSendBytes (${settings.maxPendingSendBytes}). Await some of them first.`,
    );
  }

  #routeTo(destination: Destination): Route {
    const { dialect } = this.#session.runtime.failover;
    const known = this.#route;
    if (destination === this.destination && known?.dialect === dialect && known.name === destination.name)
      return known.route;
    checkSendable(destination);
    this.#route = { dialect, name: destination.name, route: dialect.routeTo(destination) };
    return this.#route.route;
  }

  #routeOfGroup(destination: Destination, groupId: string | undefined): Route {
    const route = this.#routeTo(destination);
    if (destination.kind !== 'queue' || destination.partitions === undefined) return route;
    return this.#session.runtime.failover.dialect.routeToPartition?.(route, destination.partitions, groupId) ?? route;
  }

  #queueFor({ route, target, result }: Dispatch, ladder: DelayLadder | undefined): SendQueue {
    const { runtime } = this.#session;
    if (!ladder && this.#own && !route.toPartition) return this.#own;
    if (!ladder && !target && !route.needsOwnLink && runtime.failover.dialect.relaysAnonymously)
      return this.#anonymous.queueFor(route);
    return this.#queues.for(`${ladder ? 'delayed' : 'direct'} ${route.kind} ${route.address}`, () => {
      const direct = target ?? destinationTarget(runtime, result.destination);
      return ladder ? delayedTarget(direct, ladder, route) : direct;
    });
  }
}
