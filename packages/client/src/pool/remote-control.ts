import { hostname } from 'node:os';
import { abortable } from '../async/abort';
import { callOutsideListeners } from '../connection/running-listeners';
import type { Runtime } from '../connection/runtime';
import type { JmsError } from '../message/errors';
import { topic } from '../options/destinations';
import type { Message } from '../receive/message';
import { Reader } from '../session/reader';
import { Session } from '../session/session';
import { SessionCore } from '../session/session-core';
import { CONTROL_TOPIC, type ControlCommand, type PoolReport } from './control-protocol';
import type { PoolCore } from './pool-core';

const controls = new WeakMap<Runtime, RemoteControl>();

/** Answers operators' commands for the pools of one connection, on one subscription that ends with the last of them. */
export class RemoteControl {
  readonly #runtime: Runtime;
  readonly #core: SessionCore;
  readonly #session: Session;
  readonly #pools = new Set<PoolCore>();
  readonly #opened: Promise<unknown>;

  /** Resolves when commands reach the pool. */
  static join(runtime: Runtime, pool: PoolCore, signal: AbortSignal | undefined): Promise<unknown> {
    // It outlives a listener that happens to make the first pool.
    const control = controls.get(runtime) ?? callOutsideListeners(() => new RemoteControl(runtime));
    controls.set(runtime, control);
    control.#pools.add(pool);
    void pool.ended.promise.then(() => {
      control.#pools.delete(pool);
      if (control.#pools.size === 0) control.#close();
    });
    return abortable(control.#opened, signal);
  }

  private constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#core = new SessionCore(runtime, 'auto');
    this.#session = new Session(this.#core);
    this.#opened = new Reader(
      this.#core,
      { destination: topic(CONTROL_TOPIC) },
      {
        received: (message) => this.#obey(message),
        failed: (error) => {
          this.#close();
          runtime.report(error);
        },
      },
    ).open(undefined);
  }

  #obey(message: Message): void {
    const { command, pool: name }: ControlCommand = Object(message.body);
    const isCommand = command === 'pools' || ((command === 'pause' || command === 'resume') && name !== undefined);
    const chosen = [...this.#pools].filter((pool) => pool.state !== 'closed' && (name ?? pool.name) === pool.name);
    if (!isCommand || chosen.length === 0) return;
    const report = (error: JmsError) => this.#core.closed || this.#runtime.report(error);
    for (const pool of chosen) {
      // The answer does not wait for running listeners: it says how many there are.
      if (command === 'pause') pool.pause().catch(report);
      else if (command === 'resume') pool.resume();
    }
    // Or a sender of commands could write to any queue with this connection's rights.
    if (message.replyTo?.temporary)
      this.#session.reply(message, chosen.map(reportOf), { persistent: false }).catch(report);
  }

  #close(): void {
    if (controls.get(this.#runtime) === this) controls.delete(this.#runtime);
    void this.#core.close();
  }
}

function reportOf(pool: PoolCore): PoolReport {
  const { name = '', destination, state, running, sequentialFailures: failures, holds } = pool.stats();
  return { name, host: hostname(), pid: process.pid, destination: destination.name, state, running, failures, holds };
}
