import { errorFor } from '../../amqp/conditions';
import type { Link } from '../../amqp/link';
import type { Outcome } from '../../amqp/outcomes';
import type { OutcomeListener } from '../../amqp/outgoing-transfers';
import { abortError, onAbort } from '../../async/abort';
import { describeDestination } from '../../message/destination';
import { JmsError } from '../../message/errors';
import type { Transaction } from '../acknowledge/transaction';
import type { Outbox } from './outbox';
import type { SendResult } from './send-options';

/** One send, from the call until its promise settles. */
export class PendingSend implements OutcomeListener {
  /** Absent once it has ended. */
  bytes: Buffer | undefined;
  readonly result: SendResult;
  readonly transaction: Transaction | undefined;
  /** Whether it still waits for a declaration or a schema. */
  gated = false;
  /** For a delay ladder: gives the bytes to write at this moment. */
  mark: ((bytes: Buffer) => Buffer) | undefined = undefined;
  sentOn: Link | undefined = undefined;
  deliveryId = 0;
  /** Whether a broker may have it, also from an earlier link. */
  everWritten = false;
  expiresAt = 0;
  readonly #outbox: Outbox;
  readonly #mayReachNobody: boolean;
  readonly #resolve: (result: SendResult) => void;
  readonly #reject: (error: JmsError) => void;
  #unwatch: (() => void) | undefined = undefined;

  constructor(
    outbox: Outbox,
    bytes: Buffer,
    result: SendResult,
    mayReachNobody: boolean,
    transaction: Transaction | undefined,
    resolve: (result: SendResult) => void,
    reject: (error: JmsError) => void,
  ) {
    this.#outbox = outbox;
    this.bytes = bytes;
    this.result = result;
    this.#mayReachNobody = mayReachNobody;
    this.transaction = transaction;
    this.#resolve = resolve;
    this.#reject = reject;
    transaction?.enlist(this);
  }

  /** The levels for a long delay take seconds to declare, and a short one must not wait behind it. */
  get standsAside(): boolean {
    return this.gated && this.mark !== undefined;
  }

  abortOn(signal: AbortSignal): void {
    this.#unwatch = onAbort(signal, () => this.fail(abortError(signal)));
  }

  settled(outcome: Outcome): void {
    this.sentOn = undefined;
    if (outcome.kind === 'accepted' || (outcome.kind === 'released' && this.#mayReachNobody))
      return this.#end(undefined);
    const subject = `the message for ${describeDestination(this.result.destination)}`;
    if (outcome.kind === 'rejected') {
      const queue = this.#mayReachNobody
        ? "a subscriber's queue may be full, or have just ended"
        : 'the queue may be full';
      const guess = outcome.condition ? '' : `; ${queue}`;
      return this.#end(errorFor(`The broker rejected ${subject}${guess}`, outcome.condition, 'SEND_REJECTED'));
    }
    if (outcome.kind === 'released') {
      this.#outbox.runtime.declarations.forget();
      return this.#end(
        new JmsError(`The broker released ${subject}: it is unroutable, and no queue took it.`, {
          code: 'SEND_RELEASED',
        }),
      );
    }
    this.#end(
      outcome.kind === 'modified'
        ? new JmsError(`The broker could not take ${subject} for now.`, { code: 'SEND_REJECTED', retryable: true })
        : new JmsError(`The broker settled ${subject} with no outcome.`, { code: 'SEND_OUTCOME_UNKNOWN' }),
    );
  }

  fail(error: JmsError): void {
    this.sentOn?.session.outgoing.forget(this.deliveryId);
    this.#end(error);
  }

  #end(error: JmsError | undefined): void {
    const { bytes } = this;
    if (bytes === undefined) return;
    this.bytes = undefined;
    this.sentOn = undefined;
    this.#unwatch?.();
    if (error === undefined) this.#resolve(this.result);
    else this.#reject(error);
    this.transaction?.sendEnded(this, error);
    this.#outbox.ended(bytes.length, error !== undefined);
  }
}
