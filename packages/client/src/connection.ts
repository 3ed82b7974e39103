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

/** A connection to a broker, which outlasts any one socket. It begins stopped: consumers get nothing until `start`. */
export class Connection extends Emitter<ConnectionEvents> implements AsyncDisposable {
  readonly #core: ConnectionCore;

  /** @internal */
  constructor(core: ConnectionCore) {
    super(['interrupted', 'restored'], (error) => core.runtime.report(error));
    this.#core = core;
    core.emit = (name, event) => this.emit(name, event);
  }

  /** An interruption does not change it. A connection that has failed for good is 'closed'. */
  get state(): 'stopped' | 'started' | 'closed' {
    return this.#core.state;
  }

  /** As given to the factory. */
  get clientId(): string | undefined {
    return this.#core.runtime.settings.clientId;
  }

  /** The broker that it has reached. During an interruption, and after a close, the one that it reached last. */
  get broker(): BrokerAddress {
    return { ...this.#core.runtime.broker };
  }

  /**
   * What the broker that it has reached goes by: the name that it gives itself, and each address that the factory has
   * for it, each with the virtual host. Connections that have one of these in common reach the same queues.
   */
  get brokerIds(): readonly string[] {
    return [...this.#core.runtime.brokerIds];
  }

  /** Gives every consumer that is not paused its credit. Consumers that are made later get theirs at once. */
  async start(): Promise<void> {
    checkArguments('start()', arguments, 0);
    this.#core.start();
  }

  /**
   * No listener begins after the call. It resolves when running listeners have ended, credit is gone and unseen
   * messages are back with the broker. Sending goes on.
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
   * Gets the errors that have no caller: a final loss, a link that the broker closed, a listener or handler that failed.
   * Without one, the first error of each code gives a process warning.
   */
  setExceptionListener(listener: ((error: JmsError) => unknown) | null): void {
    checkArguments('setExceptionListener()', arguments, 1);
    this.#core.checkOpen();
    if (listener !== null) checkFunction('exception listener', listener);
    this.#core.runtime.errors.listener = listener ?? undefined;
  }

  /** Gives an error to the exception listener, or warns of it. For code that works on the connection with no caller. */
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

  /** For liveness and readiness probes. It costs no round trip. */
  health(): Health {
    checkArguments('health()', arguments, 0);
    return this.#core.health();
  }

  /** Waits for running listeners, and then for unfinished sends and the broker; each for at most `closeTimeoutMs`. */
  async close(): Promise<void> {
    checkArguments('close()', arguments, 0);
    return this.#core.close();
  }

  /** @internal */
  get [adminPortOf](): AdminPort {
    return new AdminPort(this.#core.runtime);
  }

  /** Closes it. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
