import { hostname } from 'node:os';
import { abortable } from '../async/abort';
import { type Deferred, deferred } from '../async/deferred';
import { callOutsideListeners } from '../connection/running-listeners';
import type { Runtime } from '../connection/runtime';
import type { Epoch } from '../failover/dialer';
import type { JmsError } from '../message/errors';
import { topic } from '../options/destinations';
import type { Message } from '../receive/message';
import { Reader } from '../session/reader';
import { Session } from '../session/session';
import { SessionCore } from '../session/session-core';
import { CONTROL_TOPIC, type ControlCommand, type PoolReport } from './control-protocol';
import type { PoolCore } from './pool-core';
import { isPauseStored } from './stored-pause';

const controls = new WeakMap<Runtime, RemoteControl>();

interface Controlled {
  /** How many commands it has obeyed. One that comes while the store is being read is newer than what that says. */
  commands: number;
  /** Whether its pause is a stored one, which ends when it is no longer stored. */
  pausedByStore: boolean;
}

/**
 * Answers operators' commands for the pools of one connection, on one subscription that ends with the last of them.
 * An operator stores a pause and then sends the command; this subscribes and then reads the store. So none is missed.
 */
export class RemoteControl {
  readonly #runtime: Runtime;
  readonly #core: SessionCore;
  readonly #session: Session;
  readonly #pools = new Map<PoolCore, Controlled>();
  readonly #opened: Promise<unknown>;
  readonly #closing = new AbortController();
  /** Absent until the subscription has been lost for the first time. */
  #resubscribed: Deferred<void> | undefined;
  #subscribed = false;
  /** The latest connection on which the pools have learnt what is stored. */
  #informedIn: Epoch | undefined;

  /** Resolves when commands reach the pool, and a stored pause has. */
  static join(runtime: Runtime, pool: PoolCore, signal: AbortSignal | undefined): Promise<unknown> {
    // It outlives a listener that happens to make the first pool.
    const control = controls.get(runtime) ?? callOutsideListeners(() => new RemoteControl(runtime));
    controls.set(runtime, control);
    control.#pools.set(pool, { commands: 0, pausedByStore: false });
    pool.limitStarts(() => (control.#isInformed ? Number.POSITIVE_INFINITY : 0));
    void pool.ended.promise.then(() => {
      control.#pools.delete(pool);
      if (control.#pools.size === 0) control.#close();
    });
    const joining = async () => {
      await control.#opened;
      await runtime.failover.run(async (epoch) => {
        await epoch.dialect.unlessBlocked(control.#readStore(epoch, pool));
        control.#informedIn ??= epoch;
      });
    };
    return abortable(joining(), signal);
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
        attached: () => {
          // The link alone was lost, and commands may have passed it by.
          if (this.#subscribed) void this.#catchUp();
          this.#subscribed = true;
          this.#resubscribed?.resolve();
        },
        lost: () => {
          if (this.#subscribed) this.#resubscribed = deferred();
          this.#subscribed = false;
          void this.#catchUp();
        },
        failed: (error) => {
          this.#close();
          runtime.report(error);
        },
      },
    ).open(undefined);
  }

  get #isInformed(): boolean {
    return this.#informedIn === this.#runtime.failover.epoch || this.#closing.signal.aborted;
  }

  /** Follows a lost connection. During a memory alarm the pools go on as they were, since only consumers can end one. */
  async #catchUp(): Promise<void> {
    const epoch = await this.#runtime.failover.online(this.#closing.signal).catch(() => undefined);
    if (epoch === undefined) return;
    const read = async () => {
      await this.#resubscribed?.promise;
      if (epoch.amqp.error === undefined)
        await Promise.all([...this.#pools.keys()].map((pool) => this.#readStore(epoch, pool)));
    };
    await epoch.dialect.unlessBlocked(read()).catch(() => {});
    if (epoch.amqp.error !== undefined) return;
    this.#informedIn = epoch;
    for (const pool of this.#pools.keys()) pool.wake();
  }

  /** A store that cannot be read is reported, and leaves the pool to the commands. It rejects only with its connection. */
  async #readStore({ amqp, dialect }: Epoch, pool: PoolCore): Promise<void> {
    const controlled = this.#pools.get(pool);
    if (controlled === undefined) return;
    const { commands } = controlled;
    try {
      const paused = await isPauseStored(dialect, pool.name as string);
      if (controlled.commands === commands && (paused || controlled.pausedByStore)) this.#apply(pool, paused, true);
    } catch (error) {
      if (amqp.error !== undefined) throw error;
      this.#report(error as JmsError);
    }
  }

  #apply(pool: PoolCore, paused: boolean, stored: boolean): void {
    const controlled = this.#pools.get(pool);
    if (controlled === undefined || pool.state === 'closed') return;
    controlled.commands++;
    controlled.pausedByStore = paused && stored;
    // The answer does not wait for running listeners: it says how many there are.
    if (paused) pool.pause().catch(this.#report);
    else pool.resume();
  }

  #obey(message: Message): void {
    const { command, pool: name, stored }: ControlCommand = Object(message.body);
    const isCommand = command === 'pools' || ((command === 'pause' || command === 'resume') && name !== undefined);
    const chosen = [...this.#pools.keys()].filter(
      (pool) => pool.state !== 'closed' && (name ?? pool.name) === pool.name,
    );
    if (!isCommand || chosen.length === 0) return;
    if (command !== 'pools') for (const pool of chosen) this.#apply(pool, command === 'pause', stored === true);
    // Or a sender of commands could write to any queue with this connection's rights.
    if (message.replyTo?.temporary)
      this.#session.reply(message, chosen.map(reportOf), { persistent: false }).catch(this.#report);
  }

  readonly #report = (error: JmsError): void => {
    if (!this.#core.closed) this.#runtime.report(error);
  };

  #close(): void {
    if (controls.get(this.#runtime) === this) controls.delete(this.#runtime);
    this.#closing.abort();
    for (const pool of this.#pools.keys()) pool.wake();
    void this.#core.close();
  }
}

function reportOf(pool: PoolCore): PoolReport {
  const { name = '', destination, state, running, sequentialFailures: failures, holds } = pool.stats();
  return { name, host: hostname(), pid: process.pid, destination: destination.name, state, running, failures, holds };
}
