import { type Condition, errorFor, explain } from '../amqp/conditions';
import type { Link } from '../amqp/link';
import type { Outcome } from '../amqp/outcomes';
import type { OutcomeListener } from '../amqp/outgoing-transfers';
import { abortError, onAbort } from '../async/abort';
import type { Route, Timing } from '../brokers/dialect';
import { joined, type Payload } from '../codec/payload';
import { CopiedPayload } from '../connection/body-copies';
import { describeDestination } from '../message/destination';
import { about, ConnectionError, JmsError, ResourceAllocationError } from '../message/errors';
import type { Transaction } from '../transaction/transaction';
import type { SendResult } from './send-options';
import type { SendQueue } from './send-queue';

const LEADERLESS_PAUSE_MS = 250;

/** One send, from the call until its promise settles. */
export class PendingSend implements OutcomeListener {
  /** Absent once it has ended. */
  bytes: Payload | undefined;
  queue: SendQueue;
  readonly route: Route;
  readonly result: SendResult;
  readonly transaction: Transaction | undefined;
  /** Whether it still waits for a declaration or a schema. */
  gated = false;
  delayed = false;
  /** For a send into the delay ladder: adds the annotations for the delay that is left at the moment of writing. */
  mark: ((bytes: Buffer) => Buffer) | undefined = undefined;
  /** Set if it has a lifetime or a delay. */
  timing: Timing | undefined = undefined;
  sentOn: Link | undefined = undefined;
  deliveryId = 0;
  /** The link on which the broker accepted the message, if its new queue has not yet been saved to disk. */
  #acceptedOn: Link | undefined = undefined;
  /** How often it was written on a link that ended before its outcome came. The broker may have stored any of those. */
  unansweredWrites = 0;
  /**
   * The error with which the broker answered the latest of those writes. It may not be final, since a broker that is
   * shutting down gives misleading errors.
   */
  answeredBy: JmsError | undefined = undefined;
  /** The anonymous link for which its destination has been checked. */
  checkedFor: Link | undefined = undefined;
  expiresAt = 0;
  onEnded: (() => void) | undefined = undefined;
  readonly #resolve: (result: SendResult) => void;
  readonly #reject: (error: JmsError) => void;
  #unwatch: (() => void) | undefined = undefined;

  constructor(
    queue: SendQueue,
    bytes: Payload,
    result: SendResult,
    route: Route,
    transaction: Transaction | undefined,
    resolve: (result: SendResult) => void,
    reject: (error: JmsError) => void,
  ) {
    this.queue = queue;
    this.bytes = bytes;
    this.result = result;
    this.route = route;
    this.transaction = transaction;
    this.#resolve = resolve;
    this.#reject = reject;
    transaction?.enlist(this);
  }

  /**
   * Whether later sends may overtake this one. The levels for a long delay take seconds to declare, and a send with a
   * short delay must not wait for that.
   */
  get mayBeOvertaken(): boolean {
    return this.gated && this.mark !== undefined;
  }

  get mayBeStored(): boolean {
    return this.sentOn !== undefined || this.unansweredWrites > 0;
  }

  bytesToWrite(): Payload {
    const bytes = this.bytes as Payload;
    if (this.mark) return this.mark(joined(bytes));
    return (this.timing && this.queue.runtime.failover.dialect.withOwnTimes?.(bytes, this.timing)) ?? bytes;
  }

  abortOn(signal: AbortSignal): void {
    this.#unwatch = onAbort(signal, () => this.fail(abortError(signal)));
  }

  settled(outcome: Outcome): void {
    if (outcome.kind === 'accepted') return this.#accepted();
    this.sentOn = undefined;
    if (outcome.kind === 'released' && this.route.mayReachNobody) return this.#stored();
    const subject = `the message for ${describeDestination(this.result.destination)}`;
    // A level of the ladder is never full. It rejects only while it has no leader, as just after a restart, so try
    // again.
    if (outcome.kind === 'rejected' && this.mark && outcome.condition?.name !== 'amqp:resource-limit-exceeded')
      return this.#sendAgainSoon();
    if (outcome.kind === 'rejected' && outcome.condition?.name === 'amqp:not-found')
      this.queue.runtime.declarations.forget();
    if (outcome.kind === 'rejected') return this.refuse(this.named(this.#rejection(subject, outcome.condition)));
    if (outcome.kind === 'released') {
      this.queue.runtime.declarations.forget();
      const problem = `The broker released ${subject}: it is unroutable, and no queue took it.`;
      return this.refuse(this.named(new JmsError(problem, { code: 'SEND_RELEASED' })));
    }
    const error =
      outcome.kind === 'modified'
        ? new JmsError(`The broker could not take ${subject} for now.`, { code: 'SEND_REJECTED', retryable: true })
        : new JmsError(`The broker settled ${subject} with no outcome.`, { code: 'SEND_OUTCOME_UNKNOWN' });
    this.refuse(this.named(error));
  }

  /** Called when the send's time is up. If it was only waiting for its new queue to be saved, it succeeds. */
  expire(timeout: JmsError): void {
    if (this.sentOn !== undefined && this.sentOn === this.#acceptedOn) this.#stored();
    else this.fail(this.named(timeout));
  }

  /** Adds this message's id to an error. Do not use it on a link's error, which all of the link's sends share. */
  named(error: JmsError): JmsError {
    return about(error, this.result);
  }

  /** Fails the send. The error says that the message was not stored, unless an unanswered write may have stored it. */
  refuse(cause: JmsError): void {
    if (cause === this.answeredBy) this.unansweredWrites--;
    if (!this.mayBeStored) return this.fail(cause);
    const message = `The message was written and not confirmed, so its outcome is unknown. ${cause.message}`;
    this.fail(this.named(new ConnectionError(message, { code: 'SEND_OUTCOME_UNKNOWN', retryable: false, cause })));
  }

  fail(error: JmsError): void {
    this.sentOn?.session.outgoing.forget(this.deliveryId);
    this.#end(error);
  }

  #sendAgainSoon(): void {
    this.gated = true;
    setTimeout(() => this.queue.ungate(this), LEADERLESS_PAUSE_MS).unref();
  }

  /** Until the broker has saved the queue, the send counts as unconfirmed, so a lost link has it sent again. */
  #accepted(): void {
    const saving = this.queue.runtime.failover.dialect.untilSaved?.(this.route.address);
    if (saving === undefined) return this.#stored();
    const link = this.sentOn;
    this.#acceptedOn = link;
    void saving.then(() => this.sentOn === link && this.#stored());
  }

  #stored(): void {
    // Reuse the body's memory only if every write was answered, since an unanswered one may still be in a socket's
    // buffer.
    if (this.bytes instanceof CopiedPayload && this.unansweredWrites === 0)
      this.queue.runtime.bodyCopies.recycle(this.bytes);
    this.queue.stored(this.result.destination);
    this.#end(undefined);
  }

  #rejection(subject: string, condition: Condition | undefined): JmsError {
    const happened = `The broker rejected ${subject}`;
    if (condition === undefined) {
      const guess = this.route.mayReachNobody
        ? "a subscriber's queue may be full, or have just ended"
        : 'the queue may be full';
      return new JmsError(`${happened}; ${guess}.`, { code: 'SEND_REJECTED' });
    }
    const byQueue = this.queue.runtime.failover.dialect.explainRejection?.(condition.info);
    if (byQueue === undefined) return errorFor(happened, condition, 'SEND_REJECTED');
    const ErrorType = condition.name === 'amqp:resource-limit-exceeded' ? ResourceAllocationError : JmsError;
    return new ErrorType(explain(happened, condition), {
      ...byQueue,
      code: 'SEND_REJECTED',
      condition: condition.name,
    });
  }

  #end(error: JmsError | undefined): void {
    const { bytes } = this;
    if (bytes === undefined) return;
    this.bytes = undefined;
    this.sentOn = undefined;
    this.#unwatch?.();
    this.onEnded?.();
    if (error === undefined) this.#resolve(this.result);
    else this.#reject(error);
    this.transaction?.sendEnded(this, error);
    this.queue.ended(bytes.length, error !== undefined);
  }
}
