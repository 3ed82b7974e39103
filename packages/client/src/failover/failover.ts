import { randomUUID } from 'node:crypto';
import { abortable, throwIfAborted } from '../async/abort';
import { Deadline } from '../async/deadline';
import { deferred } from '../async/deferred';
import type { Dialect } from '../brokers/dialect';
import { ConnectionError, IllegalStateError, type JmsError, TimeoutError } from '../message/errors';
import type { ConnectionSettings } from '../options/settings';
import { Dialer, type Epoch } from './dialer';
import { RepeatedLosses } from './repeated-losses';

export interface FailoverObserver {
  /** Declares again whatever links depend on, before any of them attaches. */
  prepare(epoch: Epoch): Promise<void>;
  interrupted(error: JmsError): void;
  restored(epoch: Epoch): void;
  /** Reconnecting goes on, but each new connection is lost again. */
  troubled(error: JmsError): void;
  /** The connection has failed for good. */
  failed(error: JmsError): void;
}

/** One logical connection: a series of sockets, called epochs, with reconnect attempts between them. */
export class Failover {
  readonly settings: ConnectionSettings;
  /** The prefix of every id that this connection generates. */
  readonly id = `ID:${randomUUID()}`;
  /** Absent while offline. */
  epoch: Epoch | undefined;
  /** The dialect of the latest epoch. */
  dialect!: Dialect;
  /** Set once the connection has ended for good. */
  error: JmsError | undefined;
  readonly repeatedLosses = new RepeatedLosses();
  readonly #observer: FailoverObserver;
  readonly #dialer: Dialer;
  readonly #closing = new AbortController();
  readonly #waiting = new Set<() => void>();
  #interrupted = false;
  #recoveries = 0;
  #idCount = 0;

  constructor(settings: ConnectionSettings, observer: FailoverObserver) {
    this.settings = settings;
    this.#observer = observer;
    this.#dialer = new Dialer(settings, this.id);
  }

  /** Why it is not connected now. */
  get lastError(): JmsError | undefined {
    return this.#dialer.lastError;
  }

  nextId(): string {
    return `${this.id}:${++this.#idCount}`;
  }

  async connect(signal: AbortSignal | undefined): Promise<void> {
    this.#enter(
      await this.#dialer.dial(undefined, (epoch) => this.#observer.prepare(epoch), signal ?? this.#closing.signal),
    );
  }

  /** Waits until there is a connection, for as long as reconnecting goes on. */
  async online(signal: AbortSignal): Promise<Epoch> {
    while (this.epoch === undefined) {
      if (this.error) throw this.error;
      const changed = deferred();
      this.#waiting.add(changed.resolve);
      await abortable(changed.promise, signal).finally(() => this.#waiting.delete(changed.resolve));
    }
    return this.epoch;
  }

  /**
   * Runs `operation`, and runs it again after a reconnect if a lost connection interrupts it. It waits at most
   * `connectTimeoutMs` in total for a connection. A result that arrives after `signal` has aborted is passed to
   * `discard`.
   */
  run<T>(operation: (epoch: Epoch) => Promise<T>, signal?: AbortSignal, discard?: (result: T) => void): Promise<T> {
    const work = this.#runAcrossEpochs(operation, signal);
    return abortable(work, signal).catch((error: unknown) => {
      work.then(discard, () => {});
      throw error;
    });
  }

  /** Delays the `restored` event until the returned function is called. */
  recovering(): () => void {
    this.#recoveries++;
    let done = false;
    return () => {
      if (done) return;
      done = true;
      this.#recoveries--;
      this.#announceRestored();
    };
  }

  /** Stops reconnecting, now and after any later loss. */
  stopReconnecting(): void {
    this.#closing.abort();
    if (this.epoch === undefined) this.#end(new IllegalStateError('The connection is closed.'));
  }

  async close(deadline: Deadline): Promise<void> {
    const { epoch } = this;
    this.epoch = undefined;
    this.stopReconnecting();
    await epoch?.amqp.close(deadline);
  }

  async #runAcrossEpochs<T>(operation: (epoch: Epoch) => Promise<T>, signal: AbortSignal | undefined): Promise<T> {
    const deadline = new Deadline(this.settings.connectTimeoutMs);
    for (;;) {
      throwIfAborted(signal);
      const epoch = this.epoch ?? (await this.#onlineBy(deadline));
      throwIfAborted(signal);
      try {
        return await operation(epoch);
      } catch (error) {
        if (epoch.amqp.error === undefined) throw error;
      }
    }
  }

  async #onlineBy(deadline: Deadline): Promise<Epoch> {
    const patience = new AbortController();
    const online = this.online(patience.signal);
    if (!(await deadline.allow(online))) patience.abort();
    return online.catch(() => {
      const waited = `The connection was not restored within ${this.settings.connectTimeoutMs} ms.`;
      throw this.error ?? new TimeoutError(waited, { cause: this.lastError });
    });
  }

  #enter(epoch: Epoch): void {
    const { amqp } = epoch;
    this.epoch = epoch;
    this.dialect = epoch.dialect;
    this.repeatedLosses.connected();
    amqp.onLost = (error) => this.#lost(epoch, error);
    if (amqp.error) return this.#lost(epoch, amqp.error);
    this.#wake();
    this.#announceRestored();
  }

  #lost({ amqp }: Epoch, error: JmsError): void {
    this.epoch = undefined;
    this.#dialer.lastError = error;
    const { signal } = this.#closing;
    if (!this.settings.reconnect.enabled || signal.aborted) return this.#fail(error);
    if (!this.#interrupted) {
      this.#dialer.outageBegan(error);
      this.#observer.interrupted(error);
    }
    this.#interrupted = true;
    const repetition = this.repeatedLosses.lost(error, amqp.carriedMessages);
    if (repetition) this.#observer.troubled(repetition);
    this.#dialer
      .dial(amqp, (epoch) => this.#observer.prepare(epoch), signal)
      .then(
        (epoch) => (signal.aborted ? epoch.amqp.destroy(error) : this.#enter(epoch)),
        (cause: JmsError) => {
          if (signal.aborted) return;
          this.#fail(
            cause.retryable
              ? new ConnectionError(`The connection could not be restored. ${cause.message}`, {
                  cause,
                  retryable: false,
                })
              : cause,
          );
        },
      );
  }

  #announceRestored(): void {
    if (!this.#interrupted || this.#recoveries > 0 || this.epoch === undefined) return;
    this.#interrupted = false;
    this.#observer.restored(this.epoch);
  }

  #fail(error: JmsError): void {
    this.#end(error);
    this.#observer.failed(error);
  }

  #end(error: JmsError): void {
    this.error ??= error;
    this.#wake();
  }

  #wake(): void {
    for (const wake of this.#waiting) wake();
  }
}
