import { Chain } from '@rhea-jms/flow';
import type { Deadline } from '../../async/deadline';
import { IllegalStateError, StaleDeliveryError } from '../../message/errors';
import type { Choice, Incoming, Origin } from '../ledger';

/** When a session's messages are acknowledged. */
export type AcknowledgeMode = 'auto' | 'client' | 'individual' | 'dups-ok' | 'none' | 'transacted';

const fates = { retry: 'given back', release: 'given back', reject: 'rejected' };

/** One acknowledge mode. By default a message stays unacknowledged until something else is said. */
export abstract class Acknowledger {
  abstract readonly mode: AcknowledgeMode;
  /** Whether the application acknowledges. */
  readonly explicit: boolean = false;
  /** In the order in which they were handed over. */
  readonly #unacknowledged = new Chain<Incoming>();

  handedOver(incoming: Incoming): void {
    this.withdraw(incoming);
    const place = this.#unacknowledged.add(incoming);
    if (incoming.withAcknowledgers === undefined) incoming.withAcknowledgers = [place];
    else incoming.withAcknowledgers.push(place);
    if (incoming.spentOnBroker === 0) return;
    // It may have come back because it kills the process, which must not cost the messages before it their outcome.
    this.flush();
    incoming.delivery.link.session.writer.flush();
  }

  /** Leaves the message's outcome to the caller. Says whether it still had none. */
  withdraw(incoming: Incoming): boolean {
    return incoming.withAcknowledgers?.some((place) => this.#unacknowledged.remove(place)) ?? false;
  }

  /** Its listener has returned, `receive` returns it, or its loop asks for the next. */
  succeeded(_incoming: Incoming): void {}

  /** Its listener threw, or its loop ended early. Says whether the caller is to have it redelivered. */
  failed(_incoming: Incoming): boolean {
    return false;
  }

  /** `message.acknowledge()`. */
  acknowledge(_incoming: Incoming): void {}

  /** `message.retry()`, `release()` and `reject()`. A promise is a dead letter on its way. */
  choose(incoming: Incoming, choice: Choice, reason: unknown): Promise<void> | undefined {
    if (!this.allows(incoming, choice)) {
      throw new IllegalStateError(
        `message.${choice}() needs a session with acknowledge: 'individual', or a running listener in auto mode, and this session has '${this.mode}'.`,
        incoming.identity,
      );
    }
    if (!this.claim(incoming, choice)) return undefined;
    const { origin } = incoming;
    incoming.choice = choice;
    if (choice === 'reject') return origin.retry.reject(incoming, reason);
    if (choice === 'release') origin.giveBack([incoming], 'released');
    else origin.giveBack(origin.retry.returned([incoming], 'retry() was called'), 'failed');
    return undefined;
  }

  recover(): void {
    for (const [origin, messages] of byOrigin(this.takeAll()))
      origin.requeue(origin.retry.returned(messages, 'recover() was called'), true);
  }

  commit(): Promise<void> {
    throw this.#notTransacted('commit');
  }

  rollback(): Promise<void> {
    throw this.#notTransacted('rollback');
  }

  /** Sends the acknowledgements that were being held back. */
  flush(): void {}

  /** The session is closing: what the application saw and did not acknowledge goes back as failed. */
  abandon(): void {
    this.flush();
    for (const [origin, messages] of byOrigin(this.takeAll())) origin.giveBack(messages, 'failed');
  }

  async close(_deadline: Deadline): Promise<void> {}

  /** A dead letter stands apart from what the session acknowledges as one. */
  protected allows(incoming: Incoming, choice: Choice): boolean {
    return choice === 'reject' && incoming.origin.retry.hasDeadLetter;
  }

  /** Takes the message for one call of the application. Says `false` if the same has been said of it before. */
  protected claim(incoming: Incoming, call: Choice | 'acknowledge'): boolean {
    this.checkFresh(incoming);
    if (this.withdraw(incoming)) return true;
    const { choice, outcome, replacedBy } = incoming;
    const acknowledged = outcome === 'accepted' && replacedBy === undefined;
    if (choice === call || (call === 'acknowledge' && acknowledged)) return false;
    const rejected = outcome === 'rejected' || replacedBy === 'deadLettered';
    const fate = choice ? fates[choice] : acknowledged ? 'acknowledged' : rejected ? 'rejected' : 'given back';
    throw new IllegalStateError(`message.${call}() comes too late: the message has been ${fate}.`, incoming.identity);
  }

  protected takeAll(): Incoming[] {
    return this.#unacknowledged.removeAll();
  }

  /** Throws if the broker has taken the message back. */
  protected checkFresh(incoming: Incoming): void {
    if (incoming.outcome === undefined && incoming.origin.isStale(incoming)) {
      this.withdraw(incoming);
      incoming.origin.settle(incoming, 'released');
    }
    if (incoming.outcome === 'stale') {
      const why = incoming.delivery.takenBack
        ? 'This message was held for too long'
        : 'The link that brought this message was lost';
      throw new StaleDeliveryError(`${why}, so the broker will deliver it again.`, incoming.identity);
    }
  }

  #notTransacted(call: string): IllegalStateError {
    return new IllegalStateError(
      `${call}() needs a session with acknowledge: 'transacted', and this one has '${this.mode}'.`,
    );
  }
}

export function byOrigin(messages: readonly Incoming[]): Map<Origin, Incoming[]> {
  const groups = new Map<Origin, Incoming[]>();
  for (const incoming of messages) {
    const group = groups.get(incoming.origin);
    if (group === undefined) groups.set(incoming.origin, [incoming]);
    else group.push(incoming);
  }
  return groups;
}
