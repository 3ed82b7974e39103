import { randomUUID } from 'node:crypto';
import { errorText } from '@rhea-jms/flow';
import { ConfigurationError, type Connection, JmsError, type Session } from 'rhea-jms';
import { databaseError, type Listening } from './database';
import { checkArguments } from './options';
import type { OutboxTable, Row, Wanted } from './outbox-table';
import { SendWindow } from './send-window';
import { Sleeper } from './sleeper';

/** How often the lease is renewed or asked for, and the table is read unprompted. */
const TICK_MS = 1000;
/** How long the others wait for a relay that has died. */
const LEASE_MS = 5000;
/** How often the table is read while notifications cannot be had. */
const POLL_MS = 100;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 60_000;
/** Few, so that a great many refused rows leave room for new ones. */
const RETRIES_AT_ONCE = 200;
const CLOSE_TIMEOUT_MS = 5000;

/**
 * Moves an outbox's rows to the broker, and deletes each once it is confirmed. One relay sends at a time, under a
 * lease. Order does not rest on the lease: every relay begins at the oldest row, so two at once only make repeats.
 */
export class Relay implements AsyncDisposable {
  readonly #id = randomUUID();
  readonly #table: OutboxTable;
  readonly #connection: Connection;
  readonly #session: Session;
  readonly #work = new Sleeper();
  readonly #listenerWork = new Sleeper();
  readonly #ended: Promise<unknown>;
  /** Present while it has the lease. */
  #window: SendWindow | undefined;
  #listening: Listening | undefined;
  #tickAt = 0;
  #mayHaveRows = true;
  #mayHaveRetries = true;
  #isOnline: boolean;
  #mustYield = false;
  #databaseIsDown = false;
  #closing = false;

  /** @internal */
  static async start(table: OutboxTable, connection: Connection): Promise<Relay> {
    if (typeof connection?.reportError !== 'function')
      throw new ConfigurationError('startRelay() needs a connection from factory.createConnection().');
    return new Relay(table, connection, await connection.createSession());
  }

  private constructor(table: OutboxTable, connection: Connection, session: Session) {
    this.#table = table;
    this.#connection = connection;
    this.#session = session;
    this.#isOnline = connection.stats().address !== undefined;
    connection.on('interrupted', this.#interrupted).on('restored', this.#restored);
    this.#ended = Promise.all([this.#run(), table.canListen && this.#keepListening()]);
  }

  /** Waits up to 5 s for unconfirmed sends, and hands over to another relay. It also ends when its connection closes. */
  async close(): Promise<void> {
    checkArguments('close()', arguments, 0);
    this.#closing = true;
    this.#window?.close();
    this.#work.ring();
    await this.#ended;
  }

  /** Closes it. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Another relay may still reach the broker, and an outage must not count against the rows. */
  readonly #interrupted = (): void => {
    this.#isOnline = false;
    this.#mustYield = true;
    this.#window?.abandon();
    this.#work.ring();
  };

  readonly #restored = (): void => {
    this.#isOnline = true;
    this.#notified('lease');
  };

  readonly #notified = (news: 'rows' | 'lease'): void => {
    if (news === 'lease') this.#tickAt = 0;
    this.#mayHaveRows = true;
    if (news === 'lease' || this.#window) this.#work.ring();
  };

  get #isOpen(): boolean {
    return !this.#closing && this.#connection.state !== 'closed';
  }

  async #run(): Promise<void> {
    while (this.#isOpen) {
      try {
        await this.#step();
        this.#databaseIsDown = false;
      } catch (cause) {
        this.#reportOutage(cause);
        this.#tickAt = 0;
        await this.#pause();
      }
      const untilTick = this.#tickAt - performance.now();
      await this.#work.sleep(Math.max(0, this.#listening ? untilTick : Math.min(untilTick, POLL_MS)));
      this.#mayHaveRows ||= this.#listening === undefined;
    }
    this.#listenerWork.ring();
    await this.#finish();
  }

  /** Its statements run one after another, so a fetch never sees a row whose outcome is half written. */
  async #step(): Promise<void> {
    if (this.#mustYield) await this.#yield();
    if (performance.now() >= this.#tickAt) await this.#tick();
    const window = this.#window;
    if (window === undefined) return;
    await this.#writeOutcomes(window);
    const room = window.room();
    if (room === undefined) return;
    // Each is cleared before its fetch, which may be too early for a commit that is announced meanwhile.
    if (this.#mayHaveRetries) {
      this.#mayHaveRetries = false;
      if (await this.#fetch(window, { ...room, retries: true, rows: RETRIES_AT_ONCE })) this.#mayHaveRetries = true;
    }
    if (this.#mayHaveRows) {
      this.#mayHaveRows = false;
      if (await this.#fetch(window, { ...room, retries: false })) this.#mayHaveRows = true;
    }
  }

  async #tick(): Promise<void> {
    this.#tickAt = performance.now() + TICK_MS;
    this.#mayHaveRows = this.#mayHaveRetries = true;
    if (this.#isOnline && (await this.#table.lease(this.#id, LEASE_MS)))
      this.#window ??= new SendWindow(this.#session, this.#work.ring);
    else await this.#dropWindow();
  }

  /** Says whether rows may be left. */
  async #fetch(window: SendWindow, wanted: Wanted): Promise<boolean> {
    const { rows, more } = await this.#table.fetch(wanted);
    if (this.#isOpen && !this.#mustYield) window.add(rows);
    return more;
  }

  async #writeOutcomes(window: SendWindow): Promise<void> {
    const confirmed = [...window.confirmed];
    if (confirmed.length > 0) await this.#table.remove(confirmed);
    for (const row of window.confirmed.splice(0, confirmed.length)) {
      window.forget(row);
      // Its group may go on now.
      if (row.attempts > 0) this.#mayHaveRows = true;
    }
    // What failed because the connection has closed was not refused.
    if (window.refused.length === 0 || this.#connection.state === 'closed') return;
    const refusals = window.refused.map(({ row, error }) => ({
      row,
      error: errorText(error) as string,
      retryInMs: waitAfter(row),
    }));
    await this.#table.postpone(refusals);
    for (const { row, error } of window.refused.splice(0, refusals.length)) {
      window.forgetWithGroup(row);
      this.#connection.reportError(refusalOf(row, error));
    }
  }

  async #dropWindow(): Promise<void> {
    if (this.#window === undefined) return;
    this.#window.abandon();
    await this.#writeOutcomes(this.#window);
    this.#window = undefined;
  }

  async #yield(): Promise<void> {
    if (this.#window) {
      await this.#dropWindow();
      await this.#table.endLease(this.#id);
    }
    this.#mustYield = false;
  }

  async #finish(): Promise<void> {
    this.#connection.off('interrupted', this.#interrupted).off('restored', this.#restored);
    this.#window?.close();
    const deadline = performance.now() + CLOSE_TIMEOUT_MS;
    while (this.#window?.isSending && performance.now() < deadline)
      await this.#work.sleep(deadline - performance.now());
    await this.#yield().catch((cause) => this.#reportOutage(cause));
    await this.#session.close();
  }

  /** Its failures go unreported: the relay polls meanwhile, and so finds out whether the database is down. */
  async #keepListening(): Promise<void> {
    while (this.#isOpen) {
      try {
        this.#listening ??= await this.#table.listen(this.#notified, this.#listenerWork.ring);
        await this.#listening.check();
        this.#notified('rows');
      } catch {
        this.#listening?.end();
        this.#listening = undefined;
      }
      await this.#listenerWork.sleep(this.#listening ? LEASE_MS : TICK_MS);
    }
    this.#listening?.end();
  }

  /** Only a close cuts it short, since confirmations that keep arriving would have a failing database asked without rest. */
  async #pause(): Promise<void> {
    const end = performance.now() + TICK_MS;
    while (this.#isOpen && performance.now() < end) await this.#work.sleep(end - performance.now());
  }

  #reportOutage(cause: unknown): void {
    if (!this.#databaseIsDown) this.#connection.reportError(databaseError('relay the outbox', cause));
    this.#databaseIsDown = true;
  }
}

function waitAfter({ attempts }: Row): number {
  return Math.min(FIRST_RETRY_MS * 2 ** attempts, LONGEST_RETRY_MS);
}

function refusalOf(row: Row, cause: JmsError): JmsError {
  const { code, condition, retryable } = cause;
  const group = row.groupId === null ? '' : ', and its group waits for it';
  return new JmsError(
    `Outbox row ${row.id} (message ${row.messageId}) failed at attempt ${row.attempts + 1}. It will be tried again${group}. ${cause.message}`,
    { code, condition, retryable, cause },
  );
}
