import { errorText } from '@rhea-jms/flow';
import { Deadline } from '../async/deadline';
import { IllegalStateError, type JmsError } from '../message/errors';
import type { ConnectionSettings } from '../options/settings';
import { channels, type StatsDiagnostic } from './diagnostics';
import { type Health, healthOf, reasonOf } from './health';
import { closedError, Runtime } from './runtime';
import type { ConnectionStats, PoolStats } from './stats';

/** What a connection emits. */
export interface ConnectionEvents {
  /** The connection to the broker was lost, and the client is reconnecting. The error says why. */
  interrupted: JmsError;
  /** The client has reconnected, and its producers and consumers are attached again. */
  restored: { readonly address: string };
}

type Emit = <Name extends keyof ConnectionEvents>(name: Name, event: ConnectionEvents[Name]) => void;

const every = () => true;

/** A connection's start, stop and close. */
export class ConnectionCore {
  readonly runtime: Runtime;
  emit: Emit | undefined;
  #closing: Promise<unknown> | undefined;
  /** Set once listeners have ended, when no call is allowed any more. */
  #closed = false;
  #gaveUp: JmsError | undefined;

  static async open(settings: ConnectionSettings, signal: AbortSignal | undefined): Promise<ConnectionCore> {
    const core = new ConnectionCore(settings);
    await core.runtime.failover.connect(signal);
    channels.stats.subscribe(core.#addStats);
    core.runtime.publish('opened');
    return core;
  }

  private constructor(settings: ConnectionSettings) {
    this.runtime = new Runtime(settings, {
      interrupted: (error) => {
        this.runtime.publish('interrupted', error);
        this.emit?.('interrupted', error);
      },
      restored: ({ amqp }) => {
        this.runtime.publish('restored');
        this.emit?.('restored', { address: amqp.address });
      },
      failed: (error) => this.#failed(error),
    });
  }

  get state(): ConnectionStats['state'] {
    if (this.runtime.closing) return 'closed';
    return this.runtime.started ? 'started' : 'stopped';
  }

  checkOpen(): void {
    // Running listeners may still use the connection while it closes.
    if (this.#closed || (this.runtime.closing && !this.runtime.listeners.caller))
      throw closedError('connection', this.runtime.failover.error);
  }

  start(): void {
    const { runtime } = this;
    runtime.checkNotClosing();
    if (runtime.started) return;
    runtime.started = runtime.everStarted = true;
    runtime.publish('started');
    for (const { receivers } of runtime.startables) for (const receiver of receivers) receiver.lift('stopped');
  }

  async stop(): Promise<void> {
    const { runtime } = this;
    this.checkOpen();
    if (runtime.started) {
      runtime.started = false;
      runtime.publish('stopped');
      for (const { receivers } of runtime.startables) for (const receiver of receivers) receiver.hold('stopped');
    }
    await runtime.listeners.ended(every);
    const rests = await Promise.allSettled([...runtime.startables].map((startable) => startable.cameToRest()));
    for (const rest of rests) if (rest.status === 'rejected') throw rest.reason;
  }

  async close(): Promise<void> {
    if (this.runtime.listeners.caller) {
      if (this.#closed) return;
      throw new IllegalStateError(
        'A listener cannot close its own connection. Call stop() here, and close it after the listener has returned.',
      );
    }
    this.#closing ??= this.#closed ? this.#listenersEnded() : this.#close();
    await this.#closing;
  }

  stats(): ConnectionStats {
    const { failover, pendingSends, startables } = this.runtime;
    const all = [...startables].map((startable) => startable.stats());
    return {
      state: this.state,
      address: failover.epoch?.amqp.address,
      connectionError: errorText(failover.lastError),
      pendingSends: pendingSends.count,
      pendingSendBytes: pendingSends.bytes,
      consumers: all.filter((stats) => !('maxSession' in stats)),
      pools: all.filter((stats): stats is PoolStats => 'maxSession' in stats),
    };
  }

  health(): Health {
    const { failover, lostReaders, closables } = this.runtime;
    const checks = new Set([this.runtime, ...closables].flatMap(({ healthChecks = [] }) => [...healthChecks]));
    const health = healthOf(this.stats(), failover, lostReaders, this.#gaveUp);
    return { ...health, reasons: [...health.reasons, ...[...checks].flatMap(reasonOf)] };
  }

  /** The metrics pull the stats through a channel, so that they also find connections that were opened before them. */
  readonly #addStats = (list: unknown): void => {
    if (Array.isArray(list)) list.push({ broker: this.runtime.broker, stats: this.stats() } satisfies StatsDiagnostic);
  };

  async #close(): Promise<void> {
    const { runtime } = this;
    const { listeners, closables, failover } = runtime;
    const { closeTimeoutMs } = runtime.settings;
    runtime.closing = true;
    const listenersEnded = this.#listenersEnded();
    const running = listeners.count(every) > 0;
    const closeAll = () => Promise.all([...closables].map((closable) => closable.closeAfter(listenersEnded, running)));
    void closeAll();
    await listenersEnded;
    this.#closed = true;
    failover.stopReconnecting();
    const deadline = new Deadline(closeTimeoutMs);
    // Listeners may have made more sessions meanwhile.
    await deadline.allow(closeAll());
    await failover.close(deadline);
    for (const closable of [...closables]) closable.end(undefined);
    listeners.close();
    channels.stats.unsubscribe(this.#addStats);
    runtime.publish('closed');
  }

  #listenersEnded(): Promise<unknown> {
    const { listeners, settings } = this.runtime;
    return new Deadline(settings.closeTimeoutMs).allow(listeners.endedForClose(every));
  }

  #failed(error: JmsError): void {
    const { runtime } = this;
    const asked = runtime.closing;
    channels.stats.unsubscribe(this.#addStats);
    runtime.closing = this.#closed = true;
    for (const closable of [...runtime.closables]) closable.end(error);
    runtime.listeners.close();
    if (asked) return;
    this.#gaveUp = error;
    runtime.publish('failed', error);
    runtime.report(error);
  }
}
