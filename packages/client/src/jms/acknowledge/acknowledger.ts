import type { Deadline } from '../../async/deadline';
import { IllegalStateError, StaleDeliveryError } from '../../message/errors';
import type { Incoming, Origin } from '../consume/ledger';

/** When a session's messages are acknowledged. */
export type AcknowledgeMode = 'auto' | 'client' | 'individual' | 'dups-ok' | 'none' | 'transacted';

export type Choice = 'retry' | 'release' | 'reject';

/** One acknowledge mode. By default a message stays unacknowledged until something else is said. */
export abstract class Acknowledger {
  abstract readonly mode: AcknowledgeMode;
  /** Whether the application acknowledges. */
  readonly explicit: boolean = false;
  /** In the order in which they were handed over. */
  protected readonly unacknowledged = new Set<Incoming>();

  handedOver(incoming: Incoming): void {
    this.unacknowledged.add(incoming);
  }

  /** Its listener has returned, `receive` returns it, or its loop asks for the next. */
  succeeded(_incoming: Incoming): void {}

  /** Its listener threw, or its loop ended early. Says whether the caller is to have it redelivered. */
  failed(_incoming: Incoming): boolean {
    return false;
  }

  /** `message.acknowledge()`. */
  acknowledge(_incoming: Incoming): void {}

  choose(_incoming: Incoming, choice: Choice, _reason: string | undefined): void {
    throw new IllegalStateError(
      `message.${choice}() needs a session with acknowledge: 'individual', and this one has '${this.mode}'.`,
    );
  }

  recover(): void {
    for (const [origin, messages] of byOrigin(this.takeAll())) origin.requeue(messages, true);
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

  protected takeAll(): Incoming[] {
    const all = [...this.unacknowledged];
    this.unacknowledged.clear();
    return all;
  }

  /** Throws if the broker has taken the message back. */
  protected checkFresh(incoming: Incoming): void {
    if (incoming.outcome === undefined && incoming.origin.isStale(incoming)) {
      this.unacknowledged.delete(incoming);
      incoming.origin.settle(incoming, 'released');
    }
    if (incoming.outcome === 'stale') {
      throw new StaleDeliveryError('The link that brought this message was lost, so the broker will deliver it again.');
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
