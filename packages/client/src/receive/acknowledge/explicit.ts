import type { Incoming } from '../ledger';
import { Acknowledger } from './acknowledger';

/** One `acknowledge()` covers all that the session has handed over. */
export class ClientAcknowledger extends Acknowledger {
  readonly mode = 'client';
  override readonly explicit = true;

  override acknowledge(incoming: Incoming): void {
    this.checkFresh(incoming);
    for (const each of this.takeAll()) each.origin.settle(each, 'accepted');
  }
}

/** The application gives each message its own outcome. */
export class IndividualAcknowledger extends Acknowledger {
  readonly mode = 'individual';
  override readonly explicit = true;

  /** Nobody may be left to settle the message of a listener that threw. */
  override failed(incoming: Incoming): boolean {
    return !incoming.inLoop && this.withdraw(incoming);
  }

  override acknowledge(incoming: Incoming): void {
    if (this.claim(incoming, 'acknowledge')) incoming.origin.settle(incoming, 'accepted');
  }

  protected override allows(): boolean {
    return true;
  }
}
