import { errorText } from '@rhea-jms/flow';
import { ConfigurationError, type Connection, type JmsError, type Session } from 'rhea-jms';
import { databaseError } from './driver';
import { Feeder } from './feeder';
import { STUCK_AFTER_MS } from './inbox-progress';
import { LEASE_FREE, Lease, type Standing } from './lease';
import { Notifications } from './notifications';
import { checkArguments } from './options';
import { OutboxTable } from './outbox-table';
import { refusalElsewhere, refusalOf, waitAfter } from './refusals';
import { RelaySessions } from './relay-sessions';
import { SendWindow } from './send-window';
import { Sleeper } from './sleeper';
import type { Sql } from './sql';
import type { Tables } from './tables';

/** How often the lease is renewed or asked for, and the table is read unprompted. */
const TICK_MS = 1000;
/** How often the table is read while notifications cannot be had. */
const POLL_MS = 100;
/** How often the schedule is read for rows that are new and already due. */
const SCHEDULE_POLL_MS = 400;
const DUE_ROWS_AT_ONCE = 2000;
const CLOSE_TIMEOUT_MS = 5000;

/**
 * Moves an outbox's rows to the broker, and deletes each once it is confirmed. One relay sends at a time, under a
 * lease. Order does not rest on the lease: every relay begins at a group's oldest row, so two at once only make repeats.
 */
export class Relay implements AsyncDisposable {
  readonly #sql: Sql;
  readonly #table: OutboxTable;
  readonly #lease: Lease;
  readonly #connection: Connection;
  readonly #sessions: RelaySessions;
  readonly #notifications: Notifications;
  readonly #work = new Sleeper();
  readonly #ended: Promise<void>;
  /** Present while it has the lease. */
  #sending: { readonly window: SendWindow; readonly feeder: Feeder } | undefined;
  #standing: Standing | undefined;
  #outage: JmsError | undefined;
  #tickAt = 0;
  #pollAt = 0;
  #releaseAt = 0;
  #steppedAt = performance.now();
  #isOnline: boolean;
  #mustYield = false;
  #closing = false;

  /** @internal */
  static async start(sql: Sql, tables: Tables, connection: Connection): Promise<Relay> {
    if (typeof connection?.reportError !== 'function')
      throw new ConfigurationError('startRelay() needs a connection from factory.createConnection().');
    const session = await connection.createSession();
    const lease = new Lease(sql, tables, connection.brokerIds);
    await lease.register().catch(async (cause) => {
      await session.close();
      throw databaseError('start the relay', cause);
    });
    return new Relay(sql, tables, lease, connection, session);
  }

  private constructor(sql: Sql, tables: Tables, lease: Lease, connection: Connection, session: Session) {
    this.#sql = sql;
    this.#table = new OutboxTable(sql, tables);
    this.#lease = lease;
    this.#connection = connection;
    this.#sessions = new RelaySessions(connection, session, this.#trouble);
    this.#isOnline = connection.stats().address !== undefined;
    connection.on('interrupted', this.#interrupted).on('restored', this.#restored);
    this.#notifications = new Notifications(sql, tables.channel, this.#notified);
    this.#ended = this.#run();
  }

  /** Waits up to 5 s for unconfirmed sends, and hands over to another relay. It also ends with its connection or pool. */
  async close(): Promise<void> {
    checkArguments('close()', arguments, 0);
    this.#closing = true;
    this.#sending?.window.close();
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
    this.#sending?.window.abandon();
    this.#work.ring();
  };

  readonly #restored = (): void => {
    this.#isOnline = true;
    this.#notified(LEASE_FREE);
  };

  readonly #notified = (payload: string): void => {
    if (payload === LEASE_FREE) this.#tickAt = 0;
    this.#sending?.feeder.expectRows();
    if (payload === LEASE_FREE || this.#sending) this.#work.ring();
  };

  readonly #trouble = (): string | undefined => {
    const { wrongBroker, refused } = this.#standing ?? {};
    const failure = this.#outage ?? wrongBroker;
    if (failure) return `The outbox's relay is not sending. ${failure.message}`;
    if (performance.now() - this.#steppedAt > STUCK_AFTER_MS) return "The outbox's relay is waiting for the database.";
    const stalled = this.#sending?.window.stalledFor(STUCK_AFTER_MS);
    if (stalled) return `The outbox's relay is waiting for the broker to confirm sends to ${stalled}.`;
    return refused
      ? `The outbox has refused rows, such as row ${refused.id}. ${refused.error ?? ''}`.trim()
      : undefined;
  };

  get #isOpen(): boolean {
    return !this.#closing && this.#connection.state !== 'closed' && !this.#sql.driver.ending;
  }

  async #run(): Promise<void> {
    while (this.#isOpen) {
      try {
        if (await this.#step()) this.#work.ring();
        this.#outage = undefined;
      } catch (cause) {
        this.#reportOutage(cause);
        this.#tickAt = 0;
        // Confirmations that keep arriving would have a failing database asked without rest.
        await this.#work.until(() => !this.#isOpen, TICK_MS);
      }
      this.#steppedAt = performance.now();
      const pollAt = this.#sending && !this.#notifications.areHeard ? this.#pollAt : this.#tickAt;
      await this.#work.sleep(Math.max(0, Math.min(this.#tickAt, this.#releaseAt, pollAt) - performance.now()));
    }
    await Promise.all([this.#finish(), this.#notifications.close()]);
  }

  /** Its statements run one after another, so a fetch never sees a row whose outcome is half written. */
  async #step(): Promise<boolean> {
    if (this.#mustYield) await this.#yield();
    if (performance.now() >= this.#tickAt) await this.#tick();
    if (performance.now() >= this.#releaseAt) await this.#releaseDue();
    if (this.#sending === undefined) return false;
    if (!this.#notifications.areHeard && performance.now() >= this.#pollAt) {
      this.#pollAt = performance.now() + POLL_MS;
      this.#sending.feeder.expectRows();
    }
    await this.#writeOutcomes();
    return this.#isOpen && !this.#mustYield && this.#sending.feeder.feed();
  }

  async #tick(): Promise<void> {
    this.#tickAt = performance.now() + TICK_MS;
    const standing = this.#isOnline ? await this.#lease.ask() : undefined;
    if (standing) this.#hear(standing);
    if (!standing?.hasLease) return this.#dropWindow();
    if (this.#sending === undefined) {
      const window = new SendWindow(this.#sessions, this.#work.ring);
      this.#sending = { window, feeder: new Feeder(this.#table, window) };
    }
    this.#sending.feeder.expectAnything(standing.refused !== null);
  }

  /** The relay that was refused may be another service's, so those without the lease report refusals too. */
  #hear(standing: Standing): void {
    const { hasLease, wrongBroker, refused } = standing;
    const before = this.#standing;
    this.#standing = standing;
    if (wrongBroker) return void (before?.wrongBroker || this.#connection.reportError(wrongBroker));
    if (hasLease || !refused || (refused.id === before?.refused?.id && refused.attempts === before.refused.attempts))
      return;
    this.#connection.reportError(refusalElsewhere(refused));
  }

  /** Every relay does it, since the lease may be with one of a release that knows no schedule. */
  async #releaseDue(): Promise<void> {
    this.#releaseAt = performance.now() + SCHEDULE_POLL_MS;
    // While it could not be sent, a message can still be cancelled.
    if (!this.#isOnline || this.#standing?.wrongBroker) return;
    const { released, nextInMs } = await this.#table.releaseDue(DUE_ROWS_AT_ONCE);
    if (nextInMs !== null) this.#releaseAt = Math.min(this.#releaseAt, performance.now() + nextInMs);
    if (released === DUE_ROWS_AT_ONCE) this.#releaseAt = 0;
    if (released > 0) await (this.#sending ? this.#sending.feeder.expectRows() : this.#lease.wakeHolder());
  }

  async #writeOutcomes(): Promise<void> {
    if (this.#sending === undefined) return;
    const { window, feeder } = this.#sending;
    const confirmed = [...window.confirmed];
    if (confirmed.length > 0) await this.#table.remove(confirmed);
    for (const row of window.confirmed.splice(0, confirmed.length)) {
      window.forget(row);
      if (row.attempts > 0) feeder.expectRowsBehind(row);
    }
    // What failed because the connection has closed was not refused.
    if (window.refused.length === 0 || this.#connection.state === 'closed') return;
    const refusals = window.refused.map(({ row, error }) => ({
      row,
      error: errorText(error) as string,
      retryInMs: waitAfter(row, error),
    }));
    await this.#table.postpone(refusals);
    for (const { row, error } of window.refused.splice(0, refusals.length)) {
      window.forgetWithGroup(row);
      this.#connection.reportError(refusalOf(row, error));
    }
  }

  async #dropWindow(): Promise<void> {
    this.#sending?.window.abandon();
    await this.#writeOutcomes().finally(() => {
      // An abandoned window sends no more, so it must go even if its rows are then sent again.
      this.#sending = undefined;
    });
  }

  async #yield(): Promise<void> {
    if (this.#sending) {
      await this.#dropWindow();
      await this.#lease.end();
    }
    this.#mustYield = false;
  }

  async #finish(): Promise<void> {
    this.#connection.off('interrupted', this.#interrupted).off('restored', this.#restored);
    this.#sending?.window.close();
    await this.#work.until(() => !this.#sending?.window.isSending, CLOSE_TIMEOUT_MS);
    await this.#yield().catch((cause) => this.#reportOutage(cause));
    await this.#sessions.close();
  }

  #reportOutage(cause: unknown): void {
    const isNews = this.#outage === undefined && !this.#sql.driver.ending;
    this.#outage = databaseError('relay the outbox', cause);
    if (isNews) this.#connection.reportError(this.#outage);
  }
}
