import { abortable } from './async/abort';
import { adminPortOf } from './connection/admin-port-key';
import type { ConnectionCore, ConnectionEvents } from './connection/connection-core';
import type { BrokerAddress } from './connection/diagnostics';
import { checkFunction, Emitter } from './connection/events';
import type { Health } from './connection/health';
import type { ConnectionStats } from './connection/stats';
import { signalOf, type WaitOptions } from './connection/wait-options';
import { checkArguments } from './message/check-arguments';
import type { Destination } from './message/destination';
import { ConfigurationError, JmsError } from './message/errors';
import { checkOptions } from './options/check';
import { ListenerPool } from './pool/listener-pool';
import type { BatchPoolOptions, ListenerPoolOptions } from './pool/pool-options';
import { AdminPort } from './session/admin-port';
import { Session, type SessionOptions, sessionAdvice, sessionRules } from './session/session';
import { SessionCore } from './session/session-core';

/**
 * A connection to a broker. It reconnects when its socket is lost. It begins stopped: consumers get nothing until
 * `start`.
 */
export class Connection extends Emitter<ConnectionEvents> implements AsyncDisposable {
  readonly #core: ConnectionCore;

  /** @internal */
  constructor(core: ConnectionCore) {
    super(['interrupted', 'restored'], (error) => core.runtime.report(error));
    this.#core = core;
    core.emit = (name, event) => this.emit(name, event);
  }

  /**
   * Whether it is stopped, started or closed. An interruption does not change this, and a final failure makes it
   * 'closed'.
   */
  get state(): 'stopped' | 'started' | 'closed' {
    return this.#core.state;
  }

  /** The `clientId` that was given to the factory. */
  get clientId(): string | undefined {
    return this.#core.runtime.settings.clientId;
  }

  /** The broker that it is connected to. During an interruption or after a close, this is the last one. */
  get broker(): BrokerAddress {
    return { ...this.#core.runtime.broker };
  }

  /**
   * The identities of the connected broker: the name that the broker reports, and each address that the factory has for
   * it. Each includes the virtual host. Two connections that share one of these reach the same queues.
   */
  get brokerIds(): readonly string[] {
    return [...this.#core.runtime.brokerIds];
  }

  /** Starts delivery to every consumer that is not paused, including those that are made later. */
  async start(): Promise<void> {
    checkArguments('start()', arguments, 0);
    this.#core.start();
  }

  /**
   * Stops delivery, so that no listener starts after this call. Resolves when running listeners have ended, credit is
   * withdrawn, and prefetched messages are back with the broker. Sending still works.
   */
  async stop(options?: WaitOptions): Promise<void> {
    checkArguments('stop()', arguments, 1);
    const signal = signalOf('stop()', options);
    await abortable(this.#core.stop(), signal);
  }

  /** Makes a session. */
  async createSession(options?: SessionOptions): Promise<Session> {
    checkArguments('createSession()', arguments, 1);
    checkOptions('createSession()', options, sessionRules, sessionAdvice);
    this.#core.checkOpen();
    const session = new SessionCore(this.#core.runtime, options?.acknowledge ?? 'auto');
    await session.open(options?.signal);
    return new Session(session);
  }

  /** Makes one consumer that runs up to `maxSession` listeners at once. */
  async createListenerPool<Body>(
    destination: Destination<Body, unknown>,
    options: ListenerPoolOptions<Body> | BatchPoolOptions<Body>,
  ): Promise<ListenerPool<Body>> {
    checkArguments('createListenerPool()', arguments, 2);
    return ListenerPool.open(this.#core.runtime, destination, options);
  }

  /**
   * Sets the listener for errors that no call can throw: a connection lost for good, a link that the broker closed, or
   * a failed listener or event handler. Without one, the first error of each code becomes a process warning.
   */
  setExceptionListener(listener: ((error: JmsError) => unknown) | null): void {
    checkArguments('setExceptionListener()', arguments, 1);
    this.#core.checkOpen();
    if (listener !== null) checkFunction('exception listener', listener);
    this.#core.runtime.errors.listener = listener ?? undefined;
  }

  /** Passes an error to the exception listener, or emits a warning if there is none. Use it in background work. */
  reportError(error: JmsError): void {
    checkArguments('reportError()', arguments, 1);
    if (!(error instanceof JmsError)) throw new ConfigurationError('reportError() takes a JmsError.');
    this.#core.runtime.report(error);
  }

  /** The credit, buffer, holds and counters of each consumer and pool. */
  stats(): ConnectionStats {
    checkArguments('stats()', arguments, 0);
    return this.#core.stats();
  }

  /** The connection's health, for liveness and readiness probes. It does not contact the broker. */
  health(): Health {
    checkArguments('health()', arguments, 0);
    return this.#core.health();
  }

  /**
   * Closes the connection. It waits up to `closeTimeoutMs` for running listeners, and then as long again for unfinished
   * sends and the broker.
   */
  async close(): Promise<void> {
    checkArguments('close()', arguments, 0);
    return this.#core.close();
  }

  /** @internal */
  get [adminPortOf](): AdminPort {
    return new AdminPort(this.#core.runtime);
  }

  /** Calls `close`, for `await using`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
