import { Chain } from '@rhea-jms/flow';
import { IllegalStateError, StaleDeliveryError } from '../../message/errors';
import type { Attempt } from '../attempt';
import { Message, type MessageOwner, type Verb } from '../message';
import type { Failure } from '../policy';

/** When a session's messages are acknowledged. */
export type AcknowledgeMode = 'auto' | 'client' | 'individual' | 'dups-ok' | 'none' | 'transacted';

const LOOP_ENDED: Failure = { cause: 'loop', error: 'A loop ended with it.' };

/** One acknowledge mode, which gives each attempt its verdict. By default a message waits until something is said. */
export abstract class Acknowledger implements MessageOwner<Attempt> {
  abstract readonly mode: AcknowledgeMode;
  /** Set when the session has closed, and its messages have gone back. */
  protected closed = false;
  /** Those with no verdict, in the order in which they were handed over. */
  readonly #open = new Chain<Attempt>();
  /** The messages of loops that ended early. A `break` looks like a throw, and may yet be followed by a commit. */
  #leftByLoops: Attempt[] = [];

  /** Runs when a listener has returned, and can still fail it. */
  afterListener?(taken: readonly Attempt[]): Promise<void>;

  handOver(attempt: Attempt, holder?: 'listener' | 'loop'): Message {
    attempt.holder = holder;
    attempt.inAcknowledger = this.#open.add(attempt);
    if (attempt.incoming.history.counted > 0) {
      // It may have come back because it kills the process, which must not cost the messages before it their outcome.
      this.flush();
      attempt.incoming.delivery.link.session.writer.flush();
    }
    return new Message(attempt, this);
  }

  /** Its listener has returned, `receive` returns it, or its loop asks for the next. */
  succeeded(_attempt: Attempt): void {}

  /** Nobody knows which message of a batch is at fault, so none is blamed before it has been tried alone. */
  failed(attempts: readonly Attempt[], failure: Failure): void {
    for (const attempt of attempts)
      if (this.withdraw(attempt)) attempt.fail(attempts.length > 1 ? { cause: 'excused' } : failure);
  }

  loopEnded(attempt: Attempt): void {
    this.#leftByLoops.push(attempt);
  }

  /** The application wants another message, so what a loop has left must not be acknowledged along with that. */
  movesOn(): void {
    if (this.#leftByLoops.length === 0) return;
    for (const attempt of this.#leftByLoops.splice(0))
      if (attempt.verdict === undefined) this.failed([attempt], LOOP_ENDED);
  }

  /** `message.acknowledge()`, or with a failure one of the other three. A promise is a copy on its way. */
  say(attempt: Attempt, verb: Verb, failure: Failure | undefined): Promise<void> | undefined {
    if (attempt.holder === 'timedOut') throw tooLate(attempt, verb, 'its listener has run past listenerTimeoutMs');
    if (failure === undefined) return void this.acknowledge(attempt);
    if (!this.allows(attempt, verb)) {
      throw new IllegalStateError(
        `message.${verb}() needs a session with acknowledge: 'individual', or a running listener in auto mode, and this session has '${this.mode}'.`,
        attempt.incoming.identity,
      );
    }
    if (!this.claim(attempt, verb)) return undefined;
    attempt.declined = true;
    return this.decline(attempt, failure);
  }

  recover(): void {
    for (const attempt of this.takeAll()) attempt.fail({ cause: 'recover', error: 'recover() was called.' });
  }

  commit(): Promise<void> {
    throw this.#notTransacted('commit');
  }

  rollback(): Promise<void> {
    throw this.#notTransacted('rollback');
  }

  /** Sends the acknowledgements that were being held back. */
  flush(): void {}

  /** The reader is closing: what the application saw and did not acknowledge goes back with the buffer, ahead of it. */
  abandon(): void {
    this.closed = true;
    this.flush();
    for (const attempt of this.takeAll()) {
      const { incoming, receiver } = attempt;
      attempt.verdict = { cause: 'excused' };
      if (incoming.settlement !== undefined) continue;
      incoming.left = 'unacknowledged';
      if (incoming.canReturn) receiver.ledger.requeue(incoming);
      else receiver.settler.settle(incoming, 'failed');
    }
  }

  protected acknowledge(_attempt: Attempt): void {}

  protected decline(attempt: Attempt, failure: Failure): Promise<void> | undefined {
    return attempt.fail(failure);
  }

  /** A dead letter stands apart from what the session acknowledges as one. */
  protected allows(_attempt: Attempt, verb: Verb): boolean {
    return verb === 'reject';
  }

  protected accept(attempt: Attempt): void {
    attempt.verdict = 'acknowledged';
    attempt.receiver.settler.acknowledge(attempt.incoming);
  }

  /** Leaves the verdict to the caller. Says whether there was none yet. */
  protected withdraw(attempt: Attempt): boolean {
    return this.#open.remove(attempt.inAcknowledger);
  }

  protected takeAll(): Attempt[] {
    return this.#open.removeAll();
  }

  /** Takes the message for one call of the application. Says `false` if the same has been said of it before. */
  protected claim(attempt: Attempt, verb: Verb): boolean {
    this.checkFresh(attempt);
    if (this.withdraw(attempt)) return true;
    const { verdict, next, declined } = attempt;
    if (verdict === 'acknowledged' ? verb === 'acknowledge' : declined && verdict?.cause === verb) return false;
    const fate = verdict === 'acknowledged' ? verdict : next?.kind === 'giveUp' ? 'rejected' : 'given back';
    throw tooLate(attempt, verb, `the message has been ${fate}`);
  }

  /** Throws if the message has gone back, by the session's close or the broker's doing. */
  protected checkFresh(attempt: Attempt): void {
    const { incoming, receiver } = attempt;
    if (this.closed) throw new IllegalStateError('The session is closed, and its messages have gone back.');
    if (incoming.isStale && this.withdraw(attempt)) receiver.settler.settle(incoming, 'released');
    if (incoming.settlement !== 'stale') return;
    const why = incoming.delivery.takenBack
      ? 'This message was held for too long'
      : 'The link that brought this message was lost';
    throw new StaleDeliveryError(`${why}, so the broker will deliver it again.`, incoming.identity);
  }

  #notTransacted(call: string): IllegalStateError {
    return new IllegalStateError(
      `${call}() needs a session with acknowledge: 'transacted', and this one has '${this.mode}'.`,
    );
  }
}

function tooLate({ incoming }: Attempt, verb: Verb, why: string): IllegalStateError {
  return new IllegalStateError(`message.${verb}() comes too late: ${why}.`, incoming.identity);
}
