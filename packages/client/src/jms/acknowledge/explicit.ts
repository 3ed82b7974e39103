import { rejected } from '../../amqp/outcomes';
import { IllegalStateError } from '../../message/errors';
import type { Incoming } from '../consume/ledger';
import { Acknowledger, type Choice } from './acknowledger';

/** One `acknowledge()` covers all that the session has handed over. */
export class ClientAcknowledger extends Acknowledger {
  readonly mode = 'client';
  override readonly explicit = true;

  override acknowledge(incoming: Incoming): void {
    this.checkFresh(incoming);
    for (const each of this.takeAll()) each.origin.settle(each, 'accepted');
  }
}

const outcomes = { acknowledge: 'accepted', retry: 'failed', release: 'released', reject: 'rejected' } as const;

/** The application gives each message its own outcome. */
export class IndividualAcknowledger extends Acknowledger {
  readonly mode = 'individual';
  override readonly explicit = true;

  /** Nobody may be left to settle the message of a listener that threw. */
  override failed(incoming: Incoming): boolean {
    return !incoming.inLoop && this.unacknowledged.delete(incoming);
  }

  override acknowledge(incoming: Incoming): void {
    if (this.#claim(incoming, 'acknowledge')) incoming.origin.settle(incoming, 'accepted');
  }

  override choose(incoming: Incoming, choice: Choice, reason: string | undefined): void {
    if (!this.#claim(incoming, choice)) return;
    const { origin } = incoming;
    if (choice === 'reject') origin.settle(incoming, 'rejected', rejected(reason));
    else origin.giveBack([incoming], outcomes[choice]);
  }

  /** Says `false` if the same has been said of it before. */
  #claim(incoming: Incoming, call: keyof typeof outcomes): boolean {
    this.checkFresh(incoming);
    if (this.unacknowledged.delete(incoming)) return true;
    if (incoming.outcome === outcomes[call]) return false;
    const fate =
      incoming.outcome === 'accepted' ? 'acknowledged' : incoming.outcome === 'rejected' ? 'rejected' : 'given back';
    throw new IllegalStateError(`message.${call}() comes too late: the message has been ${fate}.`);
  }
}
