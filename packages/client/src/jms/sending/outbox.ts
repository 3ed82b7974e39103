import { Fifo, Timeout } from '@rhea-jms/flow';
import type { LinkEnd } from '../../amqp/link';
import type { SendingLink } from '../../amqp/sending-link';
import type { Deadline } from '../../async/deadline';
import { type Deferred, deferred } from '../../async/deferred';
import type { Dialect } from '../../dialect/dialect';
import type { LinkSpec } from '../../dialect/link-spec';
import type { Epoch } from '../../failover/dialer';
import { LinkKeeper } from '../../failover/link-keeper';
import type { SessionKeeper } from '../../failover/session-keeper';
import { describeDestination } from '../../message/destination';
import { ConnectionError, type JmsError, MessageFormatError, TimeoutError } from '../../message/errors';
import type { Runtime } from '../runtime';
import type { PendingSend } from './pending-send';

/** Makes ready what a link leads to, before each attach. */
export type LinkTarget = (dialect: Dialect) => Promise<Pick<LinkSpec, 'label' | 'node'>>;

/** The unconfirmed sends of one link, in order. They wait for credit, time out, and are sent again after a loss. */
export class Outbox {
  readonly runtime: Runtime;
  /** How many sends have not ended. */
  size = 0;
  /** Called when the last send has ended. */
  onIdle: (() => void) | undefined;
  readonly #target: LinkTarget;
  readonly #keeper: LinkKeeper<SendingLink>;
  /** Ended sends leave from the front only, so that the front has the earliest deadline. */
  readonly #all = new Fifo<PendingSend>();
  readonly #unwritten = new Fifo<PendingSend>();
  #timer: Timeout | undefined;
  /** The time that earlier timers have counted. */
  #countedMs = 0;
  #emptied: Deferred<void> | undefined;
  #writing = false;

  /** `onFailed` says whether a send was told as well. */
  constructor(
    runtime: Runtime,
    sessionKeeper: SessionKeeper,
    target: LinkTarget,
    onFailed: (error: JmsError, told: boolean) => void,
  ) {
    this.runtime = runtime;
    this.#target = target;
    this.#keeper = new LinkKeeper<SendingLink>(runtime.failover, sessionKeeper, {
      attach: async (epoch, session) => session.attachSender(await this.#prepare(epoch)),
      attached: (link) => {
        link.onSendable = this.write;
        this.write();
      },
      lost: (end) => this.#lost(end),
      troubled: (error) => runtime.report(error),
      failed: (error) => {
        const told = this.size > 0;
        this.abandon(error);
        onFailed(error, told);
      },
    });
  }

  open(signal: AbortSignal | undefined): Promise<void> {
    return this.#keeper.open(signal);
  }

  /** Sends may be added at once; a refusal fails them. */
  openInBackground(): void {
    this.#keeper.restore();
  }

  add(send: PendingSend): void {
    const { pendingSends, settings } = this.runtime;
    pendingSends.count++;
    pendingSends.bytes += (send.bytes as Buffer).length;
    this.size++;
    send.expiresAt = this.#now + settings.sendTimeoutMs;
    this.#timer ??= new Timeout(settings.sendTimeoutMs, this.#expire).unref();
    this.#all.push(send);
    if (!send.standsAside) this.#unwritten.push(send);
    this.write();
  }

  ungate(send: PendingSend): void {
    if (send.standsAside) this.#unwritten.push(send);
    send.gated = false;
    this.write();
  }

  ended(bytes: number, failed: boolean): void {
    const { pendingSends } = this.runtime;
    pendingSends.count--;
    pendingSends.bytes -= bytes;
    while (this.#all.size > 0 && this.#all.at(0)?.bytes === undefined) this.#all.shift();
    if (--this.size === 0) this.#emptied?.resolve();
    // It may have been holding up the others. Not at once: they may be about to fail too.
    if (failed && this.#unwritten.size > 0) queueMicrotask(this.write);
    if (this.size === 0) this.onIdle?.();
  }

  /** Writes as many as may go out now. */
  readonly write = (): void => {
    if (this.#writing) return;
    this.#writing = true;
    for (let send = this.#unwritten.at(0); send !== undefined && this.#writeOne(send); send = this.#unwritten.at(0)) {
      this.#unwritten.shift();
    }
    this.#writing = false;
  };

  /** Waits for the unfinished sends, unless there is no broker to confirm them. */
  async flush(deadline: Deadline): Promise<void> {
    if (this.size === 0 || this.runtime.failover.epoch === undefined) return;
    this.#emptied ??= deferred();
    await deadline.allow(this.#emptied.promise);
  }

  async close(deadline: Deadline, error: JmsError): Promise<void> {
    await this.flush(deadline);
    const detached = this.#keeper.close();
    this.abandon(error);
    await deadline.allow(detached);
  }

  /** Fails what is left, and leaves the link to the end of its session. */
  abandon(error: JmsError): void {
    this.#keeper.abandon();
    this.#timer?.clear();
    this.failAll(error);
  }

  failAll(error: JmsError): void {
    // An error of the link itself explains the send. After any other, a written message may yet have arrived.
    const unconfirmed = error instanceof ConnectionError || error.code === 'ILLEGAL_STATE';
    const unknown = () =>
      new ConnectionError(`The message was written and not confirmed, so its outcome is unknown. ${error.message}`, {
        code: 'SEND_OUTCOME_UNKNOWN',
        retryable: false,
        cause: error,
      });
    for (const send of this.#all.toArray())
      if (send.bytes) send.fail(send.everWritten && unconfirmed ? unknown() : error);
  }

  /** Says whether the send is out of the way. */
  #writeOne(send: PendingSend): boolean {
    const { transaction } = send;
    const { link } = this.#keeper;
    if (send.bytes === undefined) return true;
    if (send.gated || link === undefined) return false;
    const bytes = send.mark?.(send.bytes) ?? send.bytes;
    if (bytes.length > link.reply.maxMessageBytes) {
      const problem = `The message has ${bytes.length} bytes, and the broker takes at most ${link.reply.maxMessageBytes}.`;
      send.fail(new MessageFormatError(problem, { code: 'MESSAGE_TOO_LARGE' }));
      return true;
    }
    if (link.obstacle !== undefined) return false;
    const state = transaction?.stateForSend(this.write);
    if (transaction !== undefined && state === undefined) return send.bytes === undefined;
    send.everWritten = true;
    send.deliveryId = link.send(bytes, state, send);
    return true;
  }

  async #prepare({ dialect }: Epoch): Promise<LinkSpec> {
    const id = this.runtime.failover.nextId();
    return { name: `rhea-jms:sender:${id}`, localAddress: id, ...(await this.#target(dialect)) };
  }

  #lost({ error }: LinkEnd): void {
    const unfinished = this.#all.toArray();
    for (const send of unfinished) send.sentOn = undefined;
    for (const send of unfinished) if (send.bytes && send.everWritten) send.transaction?.abort(error);
    this.#unwritten.replace(unfinished.filter((send) => !send.standsAside));
    if (this.runtime.failover.epoch === undefined) this.#emptied?.resolve();
    this.#keeper.restore();
  }

  /** The clock of `expiresAt`, which all but stands still while the event loop is blocked. */
  get #now(): number {
    return this.#countedMs + (this.#timer?.elapsedMs ?? 0);
  }

  readonly #expire = (): void => {
    const now = this.#now;
    let oldest = this.#all.at(0);
    for (; oldest !== undefined && oldest.expiresAt <= now; oldest = this.#all.at(0))
      oldest.fail(this.#timeoutError(oldest));
    this.#countedMs = now;
    this.#timer = oldest && new Timeout(oldest.expiresAt - now, this.#expire).unref();
  };

  #timeoutError({ everWritten, gated, result }: PendingSend): JmsError {
    const { failover, settings } = this.runtime;
    const { link, trouble } = this.#keeper;
    const cause = link ? undefined : (failover.lastError ?? trouble);
    const obstacle = link?.obstacle;
    let why = obstacle ? ` ${failover.dialect.explainStall(obstacle)}` : '';
    if (link === undefined) why = ` There is no link to the broker.${cause ? ` ${cause.message}` : ''}`;
    else if (gated) why = ' Its queue was not yet declared, or its schema had not answered.';
    const subject = `The message for ${describeDestination(result.destination)}`;
    const within = `within ${settings.sendTimeoutMs} ms`;
    if (!everWritten) return new TimeoutError(`${subject} could not be sent ${within}.${why}`, { cause });
    return new TimeoutError(`${subject} was not confirmed ${within}, so its outcome is unknown.${why}`, {
      code: 'SEND_OUTCOME_UNKNOWN',
      retryable: false,
      cause,
    });
  }
}
