import type { Attempt } from '../attempt';
import { Acknowledger } from './acknowledger';

/** One `acknowledge()` covers all that the session has handed over, and that has not failed. */
export class ClientAcknowledger extends Acknowledger {
  readonly mode = 'client';

  protected override acknowledge(attempt: Attempt): void {
    this.checkFresh(attempt);
    for (const each of this.takeAll()) this.accept(each);
  }
}

/** The application gives each message its own outcome. */
export class IndividualAcknowledger extends Acknowledger {
  readonly mode = 'individual';

  protected override acknowledge(attempt: Attempt): void {
    if (this.claim(attempt, 'acknowledge')) this.accept(attempt);
  }

  protected override allows(): boolean {
    return true;
  }
}
