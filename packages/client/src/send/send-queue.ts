import { BoundedMap, Fifo, Timeout } from '@rhea-jms/flow';
import { addDiagnosis, type Link, type LinkEnd } from '../amqp/link';
import type { SendingLink } from '../amqp/sending-link';
import type { Deadline } from '../async/deadline';
import { type Deferred, deferred } from '../async/deferred';
import type { Dialect } from '../brokers/dialect';
import type { LinkSpec } from '../brokers/link-spec';
import type { Payload } from '../codec/payload';
import type { Runtime } from '../connection/runtime';
import type { Epoch } from '../failover/dialer';
import type { Failover } from '../failover/failover';
import { LinkKeeper } from '../failover/link-keeper';
import type { SessionKeeper } from '../failover/session-keeper';
import { type Destination, describeDestination } from '../message/destination';
import {
  InvalidDestinationError,
  type JmsError,
  MessageFormatError,
  SecurityError,
  TimeoutError,
} from '../message/errors';
import type { PendingSend } from './pending-send';
import { mayBeAboutMessage, resendAlone } from './resend-alone';

const MAX_REMEMBERED_DESTINATIONS = 1000;

const isRelay = ({ spec: { node } }: Link) => typeof node === 'object' && node?.address === undefined;

/** Prepares a link's target, and is called before each attach. */
export type LinkTarget = (dialect: Dialect) => Promise<Pick<LinkSpec, 'label' | 'node'>>;

export async function senderSpec(failover: Failover, { dialect }: Epoch, target: LinkTarget): Promise<LinkSpec> {
  const id = failover.nextId();
  const desiredCapabilities = dialect.desiredOfSenders;
  return { name: `rhea-jms:sender:${id}`, localAddress: id, desiredCapabilities, ...(await target(dialect)) };
}

/** The unconfirmed sends of one link, in order. They wait for credit, time out, and are sent again after a loss. */
export class SendQueue {
  readonly runtime: Runtime;
  /** How many sends have not ended. */
  size = 0;
  /** Called when the last send has ended. */
  onIdle: (() => void) | undefined;
  /** Called when its link is lost. */
  onLost: (() => void) | undefined;
  /** Called when a send has to wait for credit. */
  onNoCredit: ((queue: SendQueue, link: SendingLink) => void) | undefined;
  readonly #keeper: LinkKeeper<SendingLink>;
  /** Finished sends are removed only from the front, so the front always has the earliest deadline. */
  readonly #all = new Fifo<PendingSend>();
  readonly #unwritten = new Fifo<PendingSend>();
  /** For each delay, a promise that resolves when the latest send which may be overtaken has been let through. */
  readonly #turns = new Map<number, Promise<void>>();
  #timer: Timeout | undefined;
  /** The time that earlier timers have counted. See `#now`. */
  #countedMs = 0;
  #emptied: Deferred<void> | undefined;
  #writing = false;
  /** How many checks or trials must end before anything more is written. */
  #waits = 0;
  /** The names of the destinations that have accepted a message. */
  readonly #acceptedBy = new BoundedMap<string, true>(MAX_REMEMBERED_DESTINATIONS);
  readonly #onFailed: (error: JmsError, told: boolean) => void;

  /** `onFailed` is told whether a send was also rejected with the error. */
  constructor(
    runtime: Runtime,
    sessionKeeper: SessionKeeper,
    target: LinkTarget,
    onFailed: (error: JmsError, told: boolean) => void,
  ) {
    this.runtime = runtime;
    this.#onFailed = onFailed;
    this.#keeper = new LinkKeeper<SendingLink>(runtime.failover, sessionKeeper, {
      attach: async (epoch, session) => session.attachSender(await senderSpec(runtime.failover, epoch, target)),
      attached: (link) => {
        link.onSendable = this.write;
        this.write();
      },
      lost: (end) => {
        this.#lost(end);
        this.onLost?.();
      },
      troubled: (error) => runtime.report(error),
      failed: (error) => this.#fail(error),
    });
  }

  open(signal: AbortSignal | undefined): Promise<void> {
    return this.#keeper.open(signal);
  }

  /** Attaches without waiting. Sends may be added at once, and fail if the broker refuses the link. */
  openInBackground(): void {
    this.#keeper.restore();
  }

  /** Set if it is known that the broker cannot delay its messages. */
  get delayRefusal(): JmsError | undefined {
    const { link } = this.#keeper;
    return link && this.runtime.failover.dialect.delayRefusalIn?.(link.reply);
  }

  /** The sends that are out on the link. */
  written(): PendingSend[] {
    return this.#all.toArray().filter(({ sentOn }) => sentOn !== undefined);
  }

  add(send: PendingSend, timeoutMs = this.runtime.settings.sendTimeoutMs): void {
    const { pendingSends } = this.runtime;
    pendingSends.count++;
    pendingSends.bytes += (send.bytes as Payload).length;
    this.size++;
    send.expiresAt = this.#now + timeoutMs;
    this.#timer ??= new Timeout(timeoutMs, this.#expire).unref();
    this.#all.push(send);
    if (!send.mayBeOvertaken) this.#unwritten.push(send);
    this.write();
  }

  /** Gives the unwritten sends that `leaves` picks to other queues, with the time that they have left. */
  handOver(leaves: (send: PendingSend) => boolean, queueFor: (send: PendingSend) => SendQueue): void {
    const now = this.#now;
    const leaving = new Set(this.#unwritten.toArray().filter((send) => send.bytes && leaves(send)));
    for (const sends of [this.#all, this.#unwritten])
      sends.replace(sends.toArray().filter((send) => !leaving.has(send)));
    for (const send of leaving) {
      this.ended((send.bytes as Payload).length, false);
      send.queue = queueFor(send);
      send.queue.add(send, Math.max(0, send.expiresAt - now));
    }
  }

  ungate(send: PendingSend): void {
    if (send.mayBeOvertaken) this.#unwritten.push(send);
    send.gated = false;
    this.write();
  }

  /**
   * Sends that may be overtaken become ready in any order. Returns an `ungate` that waits for earlier sends with the
   * same delay.
   */
  turnOf(send: PendingSend, delayMs: number): () => void {
    const ready = deferred<void>();
    send.onEnded = ready.resolve;
    const turn = Promise.all([this.#turns.get(delayMs), ready.promise]).then(() => {
      if (this.#turns.get(delayMs) === turn) this.#turns.delete(delayMs);
      this.ungate(send);
    });
    this.#turns.set(delayMs, turn);
    return ready.resolve;
  }

  stored({ name }: Destination): void {
    if (!this.#acceptedBy.has(name)) this.#acceptedBy.set(name, true);
  }

  ended(bytes: number, failed: boolean): void {
    const { pendingSends } = this.runtime;
    pendingSends.count--;
    pendingSends.bytes -= bytes;
    while (this.#all.size > 0 && this.#all.at(0)?.bytes === undefined) this.#all.shift();
    if (--this.size === 0) this.#emptied?.resolve();
    // The failed send may have been blocking others. Write them a microtask later, since they may be about to fail too.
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
    if (this.size === 0) this.#emptied = undefined;
  }

  /** Fails the sends that are left, and detaches. */
  async close(deadline: Deadline, error: JmsError): Promise<void> {
    const detached = this.#keeper.close();
    this.abandon(error);
    await deadline.allow(detached);
  }

  /** Fails the remaining sends without detaching, since the session is about to end. */
  abandon(error: JmsError): void {
    this.#keeper.abandon();
    this.#timer?.clear();
    this.failAll(error);
  }

  failAll(error: JmsError): void {
    this.#stopAwaitingOutcomes();
    for (const send of this.#all.toArray()) if (send.bytes) send.refuse(error);
  }

  #fail(error: JmsError): void {
    const told = this.size > 0;
    this.abandon(error);
    this.#onFailed(error, told);
  }

  /** Gives the sends that were out on the link, and that the broker may have stored. */
  #stopAwaitingOutcomes(): PendingSend[] {
    const written = this.written();
    const link = written[0]?.sentOn;
    if (link === undefined) return [];
    const error = link.end?.scope === 'link' && !isRelay(link) ? link.end.error : undefined;
    // A deleted queue holds no messages. But a refusal may be about any one message, and those before it may be stored.
    const noneStored =
      error instanceof InvalidDestinationError || (error instanceof SecurityError && written.length === 1);
    for (const send of written) {
      link.session.outgoing.forget(send.deliveryId);
      send.sentOn = undefined;
      send.unansweredWrites++;
      send.answeredBy = noneStored ? error : undefined;
    }
    return noneStored ? [] : written;
  }

  /**
   * Declares and checks the destination of a message on an anonymous link, as an attach would. Returns whether it may
   * be sent now.
   */
  #checkDestination(send: PendingSend, link: SendingLink): boolean {
    const { declarations, sendPermissions, failover } = this.runtime;
    const { epoch } = failover;
    if (epoch === undefined) return false;
    const { destination } = send.result;
    const permitted = () => sendPermissions.ensure(epoch, destination, () => `rhea-jms:sender:${failover.nextId()}`);
    const checking = declarations.ensure(destination)?.then(permitted) ?? permitted();
    send.checkedFor = link;
    if (checking === undefined) return true;
    const refuse = (error: JmsError) => {
      if (!link.open) return;
      const alike = ({ result }: PendingSend) => result.destination === destination;
      for (const each of this.#unwritten.toArray().filter(alike)) each.refuse(error);
    };
    this.#waitFor(checking.catch(refuse));
    return false;
  }

  #waitFor(work: Promise<unknown>): void {
    this.#waits++;
    void work.then(() => {
      this.#waits--;
      this.write();
    });
  }

  /** Returns whether the queue can move on to the next send. */
  #writeOne(send: PendingSend): boolean {
    const { transaction } = send;
    const { link } = this.#keeper;
    if (send.bytes === undefined) return true;
    if (send.gated || link === undefined || this.#waits > 0) return false;
    if (send.checkedFor !== link && isRelay(link) && !this.#checkDestination(send, link)) return false;
    const checking = send.timing && this.runtime.failover.dialect.checkTimes?.(send.delayed);
    // A message with only a time to live is safe whatever the check finds, so only a delayed one waits for it.
    if (checking && send.delayed) {
      this.#waitFor(checking);
      return false;
    }
    const refusal = send.delayed && (this.delayRefusal ?? this.runtime.failover.dialect.delayRefusalFor?.(send.bytes));
    if (refusal) {
      send.refuse(refusal);
      return true;
    }
    const bytes = send.bytesToWrite();
    if (bytes.length > link.reply.maxMessageBytes) {
      const problem = `The message has ${bytes.length} bytes, and the broker takes at most ${link.reply.maxMessageBytes}.`;
      send.refuse(send.named(new MessageFormatError(problem, { code: 'MESSAGE_TOO_LARGE' })));
      return true;
    }
    const { obstacle } = link;
    if (obstacle === 'credit') this.onNoCredit?.(this, link);
    if (obstacle !== undefined) return false;
    const state = transaction?.stateForSend(this.write);
    if (transaction !== undefined && state === undefined) return send.bytes === undefined;
    send.deliveryId = link.send(bytes, state, send);
    return true;
  }

  #lost(end: LinkEnd): void {
    const unfinished = this.#all.toArray();
    const link = unfinished.find(({ sentOn }) => sentOn !== undefined)?.sentOn;
    const transactions = unfinished.flatMap(({ sentOn, transaction }) => (sentOn && transaction) || []);
    const suspects = this.#stopAwaitingOutcomes();
    for (const transaction of transactions) transaction.abort(end.error);
    this.#unwritten.replace(unfinished.filter((send) => !send.mayBeOvertaken));
    if (link && suspects.some(({ bytes }) => bytes) && mayBeAboutMessage(end)) {
      const diagnosis = this.#findRefused(link, suspects);
      addDiagnosis(end, diagnosis);
      this.#waitFor(diagnosis);
    }
    if (this.runtime.failover.epoch === undefined) this.#emptied?.resolve();
    this.#keeper.restore();
  }

  /** Resolves to whether one of these messages made the broker end the link. */
  async #findRefused(link: Link, suspects: readonly PendingSend[]): Promise<boolean> {
    const { failover, settings } = this.runtime;
    if (failover.epoch === undefined) return false;
    const acceptedBy = new Set(this.#acceptedBy.keys());
    const refused = await resendAlone(failover.epoch.amqp, link.spec, suspects, settings.sendTimeoutMs);
    for (const [send, error] of refused) {
      // If a destination that accepted messages before now refuses several, it may have stored some of them first.
      const refusedAllAlong = refused.size === 1 || !acceptedBy.has(send.result.destination.name);
      if (refusedAllAlong) send.answeredBy = error;
      send.refuse(error);
    }
    const forbidden = isRelay(link) ? undefined : [...refused.values()].find((error) => error instanceof SecurityError);
    if (forbidden) {
      void this.#keeper.close();
      this.abandon(forbidden);
      this.#onFailed(forbidden, true);
    }
    return refused.size > 0;
  }

  /** The clock that `expiresAt` uses. It barely advances while the event loop is blocked. */
  get #now(): number {
    return this.#countedMs + (this.#timer?.elapsedMs ?? 0);
  }

  readonly #expire = (): void => {
    const now = this.#now;
    let oldest = this.#all.at(0);
    for (; oldest !== undefined && oldest.expiresAt <= now; oldest = this.#all.at(0))
      oldest.expire(this.#timeoutError(oldest));
    this.#countedMs = now;
    this.#timer = oldest && new Timeout(oldest.expiresAt - now, this.#expire).unref();
  };

  #timeoutError({ mayBeStored, gated, result }: PendingSend): JmsError {
    const { failover, settings } = this.runtime;
    const { link, trouble } = this.#keeper;
    const cause = link ? undefined : (failover.lastError ?? trouble);
    const obstacle = link?.obstacle;
    let why = obstacle ? ` ${failover.dialect.explainStall(obstacle)}` : '';
    if (link === undefined) why = ` There is no link to the broker.${cause ? ` ${cause.message}` : ''}`;
    else if (gated || (this.#waits > 0 && !mayBeStored && !obstacle))
      why = ' Its queue was not yet declared, or its schema had not answered.';
    const subject = `The message for ${describeDestination(result.destination)}`;
    const within = `within ${settings.sendTimeoutMs} ms`;
    if (!mayBeStored) return new TimeoutError(`${subject} could not be sent ${within}.${why}`, { cause });
    return new TimeoutError(`${subject} was not confirmed ${within}, so its outcome is unknown.${why}`, {
      code: 'SEND_OUTCOME_UNKNOWN',
      retryable: false,
      cause,
    });
  }
}
