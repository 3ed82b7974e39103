import { IllegalStateError } from '../../message/errors';
import type { Choice, Incoming } from '../ledger';
import { type AcknowledgeMode, Acknowledger } from './acknowledger';

/** Acknowledges a message when the application has finished with it. */
export class AutoAcknowledger extends Acknowledger {
  readonly mode: AcknowledgeMode = 'auto';

  override succeeded(incoming: Incoming): void {
    if (this.withdraw(incoming)) this.accept(incoming);
  }

  override failed(incoming: Incoming): boolean {
    return this.withdraw(incoming);
  }

  /** Only a loop has a use for it: one that is about to break. */
  override acknowledge(incoming: Incoming): void {
    if (!incoming.inLoop) return;
    this.checkFresh(incoming);
    if (incoming.outcome === 'failed' || incoming.outcome === 'requeued')
      throw new IllegalStateError('message.acknowledge() comes too late: the message has been given back.');
    this.succeeded(incoming);
  }

  /** What `receive` returns is acknowledged already. */
  protected override allows(incoming: Incoming, choice: Choice): boolean {
    return incoming.stage === 'inUse' || incoming.choice === choice;
  }

  protected accept(incoming: Incoming): void {
    incoming.origin.settle(incoming, 'accepted');
  }
}

const BATCH_SIZE = 100;
const BATCH_MS = 50;

/** Like auto, but in batches, so that a crash may repeat more. */
export class DupsOkAcknowledger extends AutoAcknowledger {
  override readonly mode = 'dups-ok';
  #batch: Incoming[] = [];
  #timer: NodeJS.Timeout | undefined;

  override flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const incoming of this.#batch.splice(0)) super.accept(incoming);
  }

  protected override accept(incoming: Incoming): void {
    if (this.#batch.push(incoming) >= BATCH_SIZE || incoming.origin.control.held) this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }
}

/** The broker settles each message as it sends it, so nothing comes again. */
export class NoAcknowledger extends Acknowledger {
  readonly mode = 'none';

  override handedOver(incoming: Incoming): void {
    incoming.origin.settle(incoming, 'accepted');
  }
}
