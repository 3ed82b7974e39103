import { setTimeout as sleep } from 'node:timers/promises';
import { isExplained, type Link, type LinkEnd } from '../amqp/link';
import type { AmqpSession } from '../amqp/session';
import { Deadline } from '../async/deadline';
import { InvalidDestinationError, type JmsError, SecurityError } from '../message/errors';
import { jitteredDelay } from './back-off';
import type { Epoch } from './dialer';
import type { Failover } from './failover';
import type { SessionKeeper } from './session-keeper';

export interface LinkOwner<L extends Link> {
  attach(epoch: Epoch, session: AmqpSession): Promise<L>;
  attached(link: L, epoch: Epoch): void;
  /** The link has gone, and comes back if the owner calls `restore`. */
  lost(end: LinkEnd): void;
  /** The broker dropped the link or its session, though not the connection. */
  troubled(error: JmsError): void;
  /** The link cannot come back. */
  failed(error: JmsError): void;
}

/**
 * After a broker reports that a queue was deleted, how long to wait for the session to end. That would show the report
 * to be false.
 */
const SESSION_END_WAIT_MS = 1000;

/** A session's end is reported once, however many links it took. */
const reportedEnds = new WeakSet<LinkEnd>();

/** Keeps one logical link attached, across reconnects and the broker's detaches and ends. */
export class LinkKeeper<L extends Link> {
  /** Absent while there is no attachment. */
  link: L | undefined;
  /** Why the broker dropped or refused the link, until it is back. */
  trouble: JmsError | undefined;
  readonly #failover: Failover;
  readonly #sessionKeeper: SessionKeeper;
  readonly #owner: LinkOwner<L>;
  readonly #closing = new AbortController();
  /** Resolves once we know the cause of the broker's latest detach. */
  #diagnosing: Promise<void> | undefined;
  #failures = 0;
  #attachedAt = 0;

  constructor(failover: Failover, sessionKeeper: SessionKeeper, owner: LinkOwner<L>) {
    this.#failover = failover;
    this.#sessionKeeper = sessionKeeper;
    this.#owner = owner;
  }

  /** Attaches for the first time. Rejects if the broker refuses the link. */
  async open(signal: AbortSignal | undefined): Promise<void> {
    const attach = async (epoch: Epoch) => ({ epoch, link: await this.#attach(epoch) });
    const { link, epoch } = await this.#failover.run(attach, signal, (late) => void late.link.detach());
    this.#adopt(link, epoch);
  }

  /** Attaches again, as soon as there is a broker that allows it. */
  restore(): void {
    const recovered = this.#failover.recovering();
    void this.#restore(recovered).finally(recovered);
  }

  /** Detaches until `restore`. The caller sets the deadline. */
  async detach(): Promise<void> {
    const { link } = this;
    this.link = undefined;
    await link?.detach();
  }

  close(): Promise<void> {
    this.#closing.abort();
    return this.detach();
  }

  /** Call this when the session is about to end, which detaches the link too. A borrowed session stays open. */
  abandon(): void {
    this.#closing.abort();
    if (this.#sessionKeeper.borrows) void this.link?.detach();
    this.link = undefined;
  }

  #attach(epoch: Epoch): Promise<L> {
    return this.#sessionKeeper.attach(epoch, (session) => this.#owner.attach(epoch, session));
  }

  async #restore(attempted: () => void): Promise<void> {
    const { signal } = this.#closing;
    const failover = this.#failover;
    if (this.#diagnosing) await this.#diagnosing;
    while (!signal.aborted && failover.error === undefined) {
      let epoch: Epoch | undefined;
      try {
        if (this.trouble)
          await sleep(jitteredDelay(failover.settings.reconnect, this.#failures), undefined, { signal });
        epoch = await failover.online(signal);
        return this.#adopt(await this.#attach(epoch), epoch);
      } catch (thrown) {
        if (epoch === undefined || signal.aborted) continue;
        const error = thrown as JmsError;
        const final = !error.retryable && error.code !== 'BROKER_ERROR';
        if (final || this.trouble === undefined) await epoch.amqp.survives();
        if (epoch.amqp.error !== undefined || signal.aborted) continue;
        if (final) return this.#fail(error);
        this.#noteTrouble(error);
        attempted();
      }
    }
  }

  #adopt(link: L, epoch: Epoch): void {
    if (this.#closing.signal.aborted) return void link.detach();
    this.link = link;
    this.trouble = undefined;
    this.#attachedAt = performance.now();
    this.#owner.attached(link, epoch);
    if (this.link === link) link.watch((end) => this.#ended(end, link.session, epoch));
  }

  #ended(end: LinkEnd, session: AmqpSession, epoch: Epoch): void {
    this.link = undefined;
    if (this.#closing.signal.aborted) return;
    const { reconnect } = this.#failover.settings;
    const { error, scope } = end;
    if (scope === 'link' && !reconnect.enabled) return this.#fail(error);
    // A link that is dropped as soon as it attaches must not come back at full speed.
    if (performance.now() - this.#attachedAt > reconnect.maxDelayMs) this.#failures = 0;
    if (scope === 'link') this.#diagnosing = this.#diagnoseDetach(end, session, epoch);
    else if (scope === 'session') void this.#diagnoseSessionEnd(end, epoch);
    this.#owner.lost(end);
  }

  async #diagnoseDetach(end: LinkEnd, session: AmqpSession, epoch: Epoch): Promise<void> {
    const { error } = end;
    const { amqp, dialect } = epoch;
    const doubtful = dialect.mayMisreportDeletion && error.condition === 'amqp:resource-deleted';
    if (doubtful) await new Deadline(SESSION_END_WAIT_MS).allow(session.gone);
    const aboutThisLink = (await amqp.survives()) && !(await isExplained(end)) && amqp.error === undefined;
    this.#diagnosing = undefined;
    if (!aboutThisLink || this.#closing.signal.aborted) return;
    if (doubtful && session.end) void this.#diagnoseSessionEnd(session.end, epoch);
    else if (error instanceof InvalidDestinationError || error instanceof SecurityError) this.#fail(error);
    else this.#noteTrouble(error);
  }

  /** The link is attached again meanwhile. If it caused the session's end, the broker will refuse it. */
  async #diagnoseSessionEnd(end: LinkEnd, { amqp }: Epoch): Promise<void> {
    this.#backOff(end.error);
    if (!(await amqp.survives())) return;
    if (await isExplained(end)) this.#failures = 0;
    else if (amqp.error === undefined && !this.#closing.signal.aborted && !reportedEnds.has(end)) {
      reportedEnds.add(end);
      this.#owner.troubled(end.error);
    }
  }

  #fail(error: JmsError): void {
    this.#closing.abort();
    this.#owner.failed(error);
  }

  #noteTrouble(error: JmsError): void {
    if (this.trouble === undefined) this.#owner.troubled(error);
    this.#backOff(error);
  }

  #backOff(error: JmsError): void {
    this.trouble = error;
    this.#failures++;
  }
}
