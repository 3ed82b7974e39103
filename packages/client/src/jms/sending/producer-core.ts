import { throwIfAborted } from '../../async/abort';
import { Deadline } from '../../async/deadline';
import type { Dialect, Route } from '../../dialect/dialect';
import { contentOf } from '../../message/content';
import { type Destination, describeDestination } from '../../message/destination';
import {
  ConfigurationError,
  IllegalStateError,
  InvalidDestinationError,
  type JmsError,
  MessageFormatError,
  ResourceAllocationError,
  TimeoutError,
} from '../../message/errors';
import { checkDestination } from '../../options/destinations';
import { channels, type SendDiagnostic } from '../diagnostics';
import { closedError } from '../runtime';
import { checkBody } from '../schema';
import type { SessionChild, SessionCore } from '../session-core';
import { compose, isForwarded, resultFor } from './compose';
import { Outbox } from './outbox';
import { PendingSend } from './pending-send';
import type { DeliverySettings, MessageOptions, SendResult } from './send-options';

/** Where one link cannot serve every destination, idle links beyond this many are closed. */
const MAX_IDLE_LINKS = 8;
const RELAY = '';

/** Turns calls of `send` into pending sends on the right link. */
export class ProducerCore implements SessionChild {
  readonly destination: Destination | undefined;
  readonly #session: SessionCore;
  readonly #defaults: DeliverySettings;
  readonly #transactional: boolean;
  readonly #idPrefix: string;
  /** By address, with the one that was used last at the end. */
  readonly #outboxes = new Map<string, Outbox>();
  #own: Outbox | undefined;
  #route: { dialect: Dialect; name: string; route: Route } | undefined;
  #sendCount = 0;
  #closed = false;
  #closing: Promise<void> | undefined;
  #error: JmsError | undefined;

  constructor(
    session: SessionCore,
    destination: Destination | undefined,
    defaults: DeliverySettings,
    transactional = true,
  ) {
    this.#session = session;
    this.destination = destination;
    this.#defaults = { ...defaults };
    this.#transactional = transactional;
    this.#idPrefix = `${session.runtime.failover.nextId()}-`;
  }

  async open(signal: AbortSignal | undefined): Promise<void> {
    const { runtime, sessionKeeper } = this.#session;
    if (this.#defaults.deliveryDelayMs) runtime.failover.dialect.require('delivery delay');
    if (this.destination === undefined) return;
    this.#routeTo(this.destination);
    this.#own = new Outbox(runtime, sessionKeeper, this.destination, (error, told) => {
      this.end(error);
      if (!told) runtime.report(error);
    });
    this.#outboxes.set(RELAY, this.#own);
    await this.#own.open(signal);
  }

  nextMessageId(): string {
    return this.#idPrefix + ++this.#sendCount;
  }

  /** Throws what is wrong with the call itself. `options` have been checked. */
  send(to: Destination | undefined, body: unknown, options: MessageOptions): Promise<SendResult> {
    const destination = this.#destinationFor(to);
    throwIfAborted(options.signal);
    const result = resultFor(destination, options.messageId ?? this.nextMessageId(), options, this.#defaults);
    if (!channels.sendStart.hasSubscribers && !channels.sendEnd.hasSubscribers)
      return this.#send(body, options, result);
    return this.#sendObserved(body, options, result);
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
    return Promise.all([...this.#outboxes.values()].map((outbox) => outbox.flush(deadline)));
  }

  end(error: JmsError | undefined): void {
    if (!this.#closed) this.#error = error;
    this.#closed = true;
    for (const outbox of this.#outboxes.values()) outbox.abandon(error ?? closedError('producer', undefined));
    this.#outboxes.clear();
    this.#session.children.delete(this);
  }

  async #close(): Promise<void> {
    const deadline = new Deadline(this.#session.runtime.settings.closeTimeoutMs);
    await Promise.all(
      [...this.#outboxes.values()].map((outbox) => outbox.close(deadline, closedError('producer', undefined))),
    );
    this.end(undefined);
  }

  #destinationFor(to: Destination | undefined): Destination {
    const destination = this.destination ?? to;
    // That says more than the closed producer which follows from it.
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

  async #sendObserved(body: unknown, options: MessageOptions, result: SendResult): Promise<SendResult> {
    const { destination, messageId } = result;
    const { broker } = this.#session.runtime;
    const diagnostic: SendDiagnostic = {
      broker,
      destination,
      messageId,
      correlationId: options.correlationId,
      properties: { ...options.properties },
    };
    channels.sendStart.publish(diagnostic);
    try {
      return await this.#send(body, { ...options, properties: diagnostic.properties }, result);
    } catch (error) {
      diagnostic.error = error;
      throw error;
    } finally {
      channels.sendEnd.publish(diagnostic);
    }
  }

  #send(body: unknown, options: MessageOptions, result: SendResult): Promise<SendResult> {
    const { runtime } = this.#session;
    const { destination } = result;
    const route = this.#routeTo(destination);
    const checked =
      destination.schema && checkBody(destination.schema, isForwarded(body) ? body[contentOf].body : body, destination);
    if (checked instanceof MessageFormatError) throw checked;
    const bytes = compose(runtime, route, body, options, this.#defaults, result);
    this.#checkRoomFor(bytes);
    const transaction = this.#transactional ? this.#session.transaction : undefined;
    if (transaction?.rollbackOnly) throw transaction.rollbackOnly;
    const outbox = this.#own ?? this.#outboxFor(destination, route);
    const declaring = this.#own ? undefined : runtime.declarations.ensure(destination);

    return new Promise((resolve, reject) => {
      const send = new PendingSend(outbox, bytes, result, route.mayReachNobody, transaction, resolve, reject);
      if (options.signal) send.abortOn(options.signal);
      if (declaring !== undefined || checked instanceof Promise) {
        send.gated = true;
        Promise.all([checked, this.#declaredFor(send, declaring)]).then(
          ([finding]) => {
            send.gated = false;
            if (finding instanceof MessageFormatError) send.fail(finding);
            else outbox.write();
          },
          (error: JmsError) => send.fail(error),
        );
      }
      outbox.add(send);
    });
  }

  /** A declaration gives up on an outage after `connectTimeoutMs`, but a send has its own time. */
  async #declaredFor(send: PendingSend, declaring: Promise<void> | undefined): Promise<void> {
    const { failover, declarations } = this.#session.runtime;
    try {
      await declaring;
    } catch (error) {
      if (!(error instanceof TimeoutError) || failover.epoch !== undefined || send.bytes === undefined) throw error;
      return this.#declaredFor(send, declarations.ensure(send.result.destination));
    }
  }

  #checkRoomFor(bytes: Buffer): void {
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
    if (destination.kind === 'topic' && destination.wildcard) {
      throw new InvalidDestinationError(
        `The ${describeDestination(destination)} is a pattern, so it can only be subscribed to.`,
      );
    }
    this.#route = { dialect, name: destination.name, route: dialect.routeTo(destination) };
    return this.#route.route;
  }

  #outboxFor(destination: Destination, route: Route): Outbox {
    const { runtime, sessionKeeper } = this.#session;
    const relayed = runtime.failover.dialect.relaysAnonymously;
    const key = relayed ? RELAY : `${route.kind} ${route.address}`;
    let outbox = this.#outboxes.get(key);
    if (outbox !== undefined && relayed) return outbox;
    if (outbox === undefined) {
      this.#closeIdleLinks();
      outbox = new Outbox(runtime, sessionKeeper, relayed ? undefined : destination, () => this.#outboxes.delete(key));
      outbox.openInBackground();
    }
    this.#outboxes.delete(key);
    this.#outboxes.set(key, outbox);
    return outbox;
  }

  #closeIdleLinks(): void {
    for (const [key, outbox] of this.#outboxes) {
      if (this.#outboxes.size < MAX_IDLE_LINKS) return;
      if (outbox.size > 0) continue;
      this.#outboxes.delete(key);
      void outbox.close(new Deadline(0), new IllegalStateError('The link was idle.'));
    }
  }
}
