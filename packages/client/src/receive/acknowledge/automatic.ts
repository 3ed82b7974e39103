import type { Attempt } from '../attempt';
import { Message } from '../message';
import { type AcknowledgeMode, Acknowledger } from './acknowledger';

/** Acknowledges a message when the application has finished with it. */
export class AutoAcknowledger extends Acknowledger {
  readonly mode: AcknowledgeMode = 'auto';

  override handOver(attempt: Attempt, holder?: 'listener' | 'loop'): Message {
    // The caller of `receive` gets its message some microtasks from now, and a crash before that must not lose it.
    if (holder === undefined) attempt.incoming.delivery.withhold();
    return super.handOver(attempt, holder);
  }

  override succeeded(attempt: Attempt): void {
    if (this.withdraw(attempt)) this.accept(attempt);
  }

  override loopEnded(attempt: Attempt): void {
    super.loopEnded(attempt);
    this.movesOn();
  }

  /** Only a loop has a use for it: one that is about to break. */
  protected override acknowledge(attempt: Attempt): void {
    if (attempt.holder === 'loop' && this.claim(attempt, 'acknowledge')) this.accept(attempt);
  }

  /** What `receive` returns is acknowledged already. */
  protected override allows({ holder, declined }: Attempt): boolean {
    return holder !== undefined || declined;
  }
}

const BATCH_SIZE = 100;
const BATCH_MS = 50;

/** Like auto, but in batches, so that a crash may repeat more. */
export class DupsOkAcknowledger extends AutoAcknowledger {
  override readonly mode = 'dups-ok';
  #batch: Attempt[] = [];
  #timer: NodeJS.Timeout | undefined;

  override flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const attempt of this.#batch.splice(0)) super.accept(attempt);
  }

  protected override accept(attempt: Attempt): void {
    attempt.verdict = 'acknowledged';
    if (this.#batch.push(attempt) >= BATCH_SIZE || attempt.receiver.driver.held) this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }
}

/** The broker settles each message as it sends it, so nothing comes again. */
export class NoAcknowledger extends Acknowledger {
  readonly mode = 'none';

  override handOver(attempt: Attempt): Message {
    this.accept(attempt);
    return new Message(attempt, this);
  }

  protected override allows(): boolean {
    return false;
  }
}
