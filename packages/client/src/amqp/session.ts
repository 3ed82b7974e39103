import { Timeout } from '@rhea-jms/flow';
import { withDeadline } from '../async/deadline';
import { deferred } from '../async/deferred';
import type { LinkSpec } from '../brokers/link-spec';
import { IllegalStateError, JmsError, ResourceAllocationError } from '../message/errors';
import type { AmqpValue } from '../message/typed';
import { conditionOf, errorFor } from './conditions';
import type { FrameWriter } from './frame-writer';
import { addDiagnosis, type Link, type LinkEnd } from './link';
import { acceptedOutcome, outcomeOf } from './outcomes';
import { OutgoingTransfers } from './outgoing-transfers';
import { type PerformativeReader, protocolError } from './performatives';
import { ReceivingLink } from './receiving-link';
import type { EngineSession } from './rhea-internals';
import { SendingLink } from './sending-link';
import type { Trials } from './trials';

export interface SessionLimits {
  readonly maxFrameBytes: number;
  readonly maxMessageBytes: number;
  readonly answerTimeoutMs: number;
}

/**
 * The broker ended the session during an attach that was not the cause, so the attach can be retried on a new session.
 */
export class AttachInterrupted extends JmsError {
  constructor(cause: JmsError) {
    super(cause.message, { cause, retryable: true });
  }
}

/** One AMQP session on one socket. It routes the broker's frames to its links. */
export class AmqpSession {
  readonly engine: EngineSession;
  readonly writer: FrameWriter;
  readonly channel: number;
  readonly outgoing: OutgoingTransfers;
  nextIncomingId = 0;
  /** Whether frames may be sent on it. */
  open = false;
  /** Set when the broker or the network has ended the session. */
  end: LinkEnd | undefined;
  /** Called when the session ends, before its links are told. It is not called after `close`. */
  onEnd: ((end: LinkEnd) => void) | undefined;
  readonly #limits: SessionLimits;
  readonly #trials: Trials;
  readonly #begun = deferred();
  readonly #gone = deferred();
  readonly #unanswered: Link[] = [];
  readonly #byPeerHandle = new Map<number, Link>();
  #handleMax = 2 ** 32 - 1;
  #attachCount = 0;
  #peerClosedLink = false;
  #closing = false;
  /** Set while our end frame waits for the broker to answer `answersDue` attaches. */
  #delayedEnd: { answersDue: number; readonly timer: Timeout } | undefined;

  constructor(engine: EngineSession, writer: FrameWriter, limits: SessionLimits, trials: Trials) {
    this.#trials = trials;
    this.engine = engine;
    this.writer = writer;
    this.channel = engine.channel;
    this.#limits = limits;
    this.outgoing = new OutgoingTransfers(writer, engine.channel, limits.maxFrameBytes);
  }

  get nextOutgoingId(): number {
    return this.outgoing.nextTransferId;
  }

  get maxFrameBytes(): number {
    return this.#limits.maxFrameBytes;
  }

  get begun(): Promise<void> {
    return this.#begun.promise;
  }

  /** Resolves when the session has ended, for whatever reason. */
  get gone(): Promise<void> {
    return this.#gone.promise;
  }

  attachSender(spec: LinkSpec): Promise<SendingLink> {
    return this.#attach(() => new SendingLink(this, spec));
  }

  attachReceiver(spec: LinkSpec): Promise<ReceivingLink> {
    return this.#attach(() => new ReceivingLink(this, spec, this.#limits.maxMessageBytes));
  }

  /** Resolves when the session is gone. The caller sets the deadline. */
  close(): Promise<void> {
    if (!this.#closing && this.end === undefined) {
      this.#closing = true;
      this.open = false;
      this.onEnd = undefined;
      // Artemis stops reading the whole connection if a session ends just after an attach, so wait for its answers
      // first.
      const answersDue = this.#unanswered.length;
      if (answersDue === 0) this.engine.end();
      else this.#delayedEnd = { answersDue, timer: new Timeout(this.#limits.answerTimeoutMs, this.#endNow).unref() };
      this.#endLinks({ scope: 'session', error: new IllegalStateError('The session is closed.') });
    }
    return this.#gone.promise;
  }

  /** Lets every sender that is waiting try again. */
  resumeSending(): void {
    for (const link of this.#byPeerHandle.values()) if (link instanceof SendingLink) link.onSendable?.();
  }

  peerBegan(fields: readonly AmqpValue[]): void {
    this.nextIncomingId = Number(fields[1]) >>> 0;
    this.outgoing.windowMoved(0, Number(fields[2]) >>> 0);
    if (typeof fields[4] === 'number') this.#handleMax = fields[4];
    this.open = !this.#closing;
    this.engine.peerBegan();
    this.#begun.resolve();
  }

  peerEnded(fields: readonly AmqpValue[]): void {
    this.engine.peerEnded();
    const error = errorFor('The broker ended the session', conditionOf(fields[0]), 'BROKER_ERROR');
    const end: LinkEnd = { scope: 'session', error };
    // RabbitMQ ends the session if we send on a link that it has just detached. That detach already gave the reason.
    if (error.condition === 'amqp:session:unattached-handle') addDiagnosis(end, Promise.resolve(this.#peerClosedLink));
    this.ended(end);
  }

  ended(end: LinkEnd): void {
    this.end = end;
    this.#delayedEnd?.timer.clear();
    this.open = false;
    this.#begun.reject(end.error);
    this.#gone.resolve();
    // Close all links first, so that none writes a frame while the others are being told.
    for (const link of this.#byPeerHandle.values()) link.open = false;
    this.onEnd?.(end);
    this.#endLinks(end);
  }

  peerAttached(fields: readonly AmqpValue[]): void {
    if (this.#delayedEnd && --this.#delayedEnd.answersDue === 0) this.#endNow();
    if (!this.open) return;
    const [name, handle, peerReceives] = fields;
    const at = this.#unanswered.findIndex((link) => link.spec.name === name && link.receiving !== peerReceives);
    const link = this.#unanswered[at];
    if (link === undefined || typeof handle !== 'number' || this.#byPeerHandle.has(handle)) {
      throw protocolError('an attach answers none of ours');
    }
    this.#unanswered.splice(at, 1);
    this.#byPeerHandle.set(handle, link);
    link.peerAttached(fields);
  }

  peerDetached([handle, closed, error]: readonly AmqpValue[]): void {
    if (!this.open) return;
    const link = this.#linkAt(Number(handle));
    this.#byPeerHandle.delete(Number(handle));
    this.#peerClosedLink ||= link.open;
    link.peerDetached(closed === true, conditionOf(error));
    // The link may have been in the middle of a message, with others waiting behind it.
    if (!link.receiving) this.resumeSending();
  }

  peerTransferred(fields: PerformativeReader, frameEnd: number): void {
    if (!this.open) return;
    this.nextIncomingId = (this.nextIncomingId + 1) >>> 0;
    const link = this.#linkAt(fields.uint(-1));
    if (!link.receiving) throw protocolError('a message came on a sending link');
    const id = fields.uint(-1);
    fields.skip();
    fields.skip();
    const settled = fields.flag();
    const more = fields.flag();
    fields.skip();
    fields.skip();
    fields.skip();
    const aborted = fields.flag();
    (link as ReceivingLink).transferred(id, settled, more, aborted, fields.bytes.subarray(fields.end, frameEnd));
    // Every flow renews the session window. A link with one huge grant sends no flows, so send one now and then.
    if ((this.nextIncomingId & 0x3fff_ffff) === 0) this.writer.flow(this, undefined);
  }

  peerDisposed(fields: PerformativeReader): void {
    if (!this.open) return;
    const asReceiver = fields.flag();
    const first = fields.uint(-1);
    if (first < 0) throw protocolError('a disposition names no delivery');
    const last = fields.uint(first);
    const settled = fields.flag();
    const outcome = fields.atAccepted() ? acceptedOutcome : outcomeOf(fields.value());
    if (!asReceiver) {
      // Any other outcome only confirms what we have settled already.
      if (outcome.kind !== 'released' && outcome.kind !== 'modified') return;
      for (const link of this.#byPeerHandle.values())
        if (link instanceof ReceivingLink) link.sink?.takenBack?.(first, last, settled);
      return;
    }
    if (!settled) {
      if (outcome.kind === 'none') return;
      this.writer.settleSent(this.channel, first, last);
    }
    this.outgoing.peerSettled(first, last, outcome);
  }

  peerFlowed(fields: PerformativeReader): void {
    if (!this.open) return;
    const wasShut = this.outgoing.windowMoved(fields.uint(0), fields.uint(0));
    fields.skip();
    fields.skip();
    const handle = fields.uint(-1);
    const deliveryCount = fields.uint(-1);
    const credit = fields.uint(-1);
    fields.skip();
    const flow = { deliveryCount, credit, drain: fields.flag(), echo: fields.flag() };
    if (handle >= 0) this.#linkAt(handle).peerFlowed(flow);
    else if (flow.echo) this.writer.flow(this, undefined);
    if (wasShut) this.resumeSending();
  }

  async #attach<L extends Link>(create: () => L): Promise<L> {
    if (this.end?.scope === 'session' && !this.#closing) throw new AttachInterrupted(this.end.error);
    if (!this.open) throw this.end?.error ?? new IllegalStateError('The session is closed.');
    if (this.engine.nextHandle() > this.#handleMax) {
      throw new ResourceAllocationError(
        `The broker allows ${this.#handleMax + 1} producers and consumers on a session. Close some, or use another session.`,
      );
    }
    const link = create();
    this.#attachCount++;
    this.#unanswered.push(link);
    try {
      await withDeadline(link.opened, this.#limits.answerTimeoutMs, () => `The broker did not open ${link.spec.label}`);
    } catch (error) {
      void link.detach();
      const { end } = link;
      if (end?.scope !== 'session' || this.#closing || this.#attachCount === 1) throw error;
      throw await this.#diagnoseAttach(link, end);
    }
    return link;
  }

  /** A broker may refuse an attach by ending the session, and its end does not say which link it means. */
  async #diagnoseAttach({ spec, receiving }: Link, end: LinkEnd): Promise<JmsError> {
    const refusal = this.#trials.refusalOf(spec, receiving);
    addDiagnosis(end, refusal.then(Boolean));
    return (await refusal) ?? new AttachInterrupted(end.error);
  }

  readonly #endNow = (): void => {
    this.#delayedEnd?.timer.clear();
    this.#delayedEnd = undefined;
    this.engine.end();
  };

  #linkAt(handle: number): Link {
    const link = this.#byPeerHandle.get(handle);
    if (link === undefined) throw protocolError('a frame names a link that is not attached');
    return link;
  }

  #endLinks(end: LinkEnd): void {
    const links = [...this.#unanswered.splice(0), ...this.#byPeerHandle.values()];
    this.#byPeerHandle.clear();
    for (const link of links) link.open = false;
    for (const link of links) link.ended(end);
  }
}
