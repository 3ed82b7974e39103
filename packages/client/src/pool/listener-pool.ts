import { abortable } from '../async/abort';
import { Emitter } from '../connection/events';
import type { Runtime } from '../connection/runtime';
import type { PoolStats } from '../connection/stats';
import { signalOf, type WaitOptions } from '../connection/wait-options';
import { checkArguments } from '../message/check-arguments';
import type { Destination } from '../message/destination';
import { checkOptions, milliseconds } from '../options/check';
import { PoolCore, type PoolEvents } from './pool-core';
import {
  type BatchPoolOptions,
  checkPoolOptions,
  type ListenerPoolOptions,
  maxSessionRule,
  type PoolOptions,
} from './pool-options';
import { RemoteControl } from './remote-control';
import { ReplacingPool } from './replacing-pool';

/** The options of `pool.close`. */
export interface PoolCloseOptions {
  /** How long running listeners may take before their `signal` aborts. Default: the factory's `closeTimeoutMs`. */
  readonly timeoutMs?: number | undefined;
}

/** One consumer that runs up to `maxSession` listeners at once, and pauses itself when they keep failing. */
export class ListenerPool<Body = unknown> extends Emitter<PoolEvents<Body>> implements AsyncDisposable {
  readonly #core: PoolCore;

  /** @internal */
  static async open<Body>(
    runtime: Runtime,
    destination: Destination,
    given: ListenerPoolOptions<Body> | BatchPoolOptions<Body>,
  ): Promise<ListenerPool<Body>> {
    const options = given as PoolOptions | undefined;
    checkPoolOptions(options);
    runtime.checkNotClosing();
    const core = new (options.subscription?.replaces ? ReplacingPool : PoolCore)(runtime, destination, options);
    if (options.remoteControl) {
      await RemoteControl.join(runtime, core, options.signal).catch((error: unknown) => {
        core.end(undefined);
        throw error;
      });
    }
    await core.open(options.signal);
    return new ListenerPool(core);
  }

  /** @internal */
  constructor(core: PoolCore) {
    super(['paused', 'resumed', 'failure', 'closed'], (error) => core.receiver.runtime.report(error));
    this.#core = core;
    core.emit = (name, event) => this.emit(name, event as never);
    void core.ended.promise.then((event) => this.emit('closed', event));
  }

  /** As it was created with. */
  get name(): string | undefined {
    return this.#core.name;
  }

  /** Whether the connection is started plays no part in it. */
  get state(): 'running' | 'paused' | 'probing' | 'closed' {
    return this.#core.state;
  }

  /** How many listeners may run at once. */
  get maxSession(): number {
    return this.#core.maxSession;
  }

  /** Takes effect at once. Listeners beyond a lowered limit run to their end. */
  setMaxSession(maxSession: number): void {
    checkArguments('setMaxSession()', arguments, 1);
    checkOptions<{ maxSession: unknown }>(
      'the pool',
      { maxSession: maxSession ?? null },
      { maxSession: maxSessionRule },
    );
    this.#core.checkOpen();
    this.#core.resize(maxSession);
  }

  /** Like `connection.stop()`, for this pool alone. Only `resume` ends it. */
  async pause(options?: WaitOptions): Promise<void> {
    checkArguments('pause()', arguments, 1);
    const signal = signalOf('pause()', options);
    this.#core.checkOpen();
    await abortable(this.#core.pause(), signal);
  }

  /** Ends a pause of either kind, and forgets the failures so far. */
  async resume(): Promise<void> {
    checkArguments('resume()', arguments, 0);
    this.#core.checkOpen();
    this.#core.resume();
  }

  /** Its entry in `connection.stats()`. */
  stats(): PoolStats {
    checkArguments('stats()', arguments, 0);
    return this.#core.stats();
  }

  /** Lets running listeners finish. Past the timeout it aborts their `signal`, and their messages come again. */
  async close(options?: PoolCloseOptions): Promise<void> {
    checkArguments('close()', arguments, 1);
    checkOptions('close()', options, { timeoutMs: milliseconds });
    this.#core.receiver.runtime.lostReaders.delete(this.#core);
    await this.#core.close(options?.timeoutMs ?? this.#core.receiver.runtime.settings.closeTimeoutMs);
  }

  /** Closes it. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
