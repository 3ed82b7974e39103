import type { Connection } from './connection';
import type { WaitOptions } from './connection/wait-options';
import { checkArguments } from './message/check-arguments';
import { Session, type SessionOptions } from './session/session';
import type { SessionCore } from './session/session-core';

/** The options of `createContext`. */
export interface ContextOptions extends SessionOptions {
  /** Whether its first consumer starts it. Default: true. */
  readonly autoStart?: boolean | undefined;
}

/** One connection and one session in one object, as in JMS 2. */
export class Context extends Session {
  /** Its connection, for events, pools and further sessions. */
  readonly connection: Connection;
  #autoStart: boolean;

  /** @internal */
  constructor(connection: Connection, session: SessionCore, autoStart: boolean) {
    super(session);
    this.connection = connection;
    this.#autoStart = autoStart;
  }

  /** Starts its connection. */
  async start(): Promise<void> {
    checkArguments('start()', arguments, 0);
    return this.connection.start();
  }

  /** Stops its connection. After this, a new consumer no longer starts it; only `start` does. */
  async stop(options?: WaitOptions): Promise<void> {
    checkArguments('stop()', arguments, 1);
    this.#autoStart = false;
    return this.connection.stop(options);
  }

  /** Closes its connection. */
  override async close(): Promise<void> {
    checkArguments('close()', arguments, 0);
    return this.connection.close();
  }

  /** @internal */
  protected override consumerCreated(): void {
    if (this.#autoStart && this.connection.state === 'stopped') void this.connection.start();
    this.#autoStart = false;
  }
}
