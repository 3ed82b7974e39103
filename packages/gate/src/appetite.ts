export type CreditEvent = 'receiver_open' | 'message';

/** How many messages the application wants: rhea's count of credit, spent as messages are handed over. */
export class Appetite {
  /** What `receiver.credit` would be without the gate. */
  credit: number;
  /** How often the application has added credit. */
  additions = 0;
  /** The part of that which the application is draining, and so wants only if it is there now. */
  #draining = 0;
  /** Credit from before a reconnect. rhea forgets it, so the application may or may not add it again. */
  #carried = 0;
  /** How much was carried, less what has been set off against the application's own. */
  #lent = 0;
  /** The most credit and unfinished messages that the application has had at once. */
  #peak: number;
  /** Messages that were handed over and that no new credit has made up for. */
  #unrefilled = 0;
  /** Messages that have failed, with no credit added since they were handed over. */
  #failed = 0;

  constructor(credit: number) {
    this.credit = this.#peak = credit;
  }

  /** The most messages to have on order or waiting. */
  get total(): number {
    return this.credit + this.#carried;
  }

  /** `during` is the event whose handler is making the call, if one is. */
  add(credit: number, unfinished: number, during: CreditEvent | undefined): void {
    // Before the first message of a new link, the application is starting afresh, unless it refills for an old message.
    const refills = during === 'message' || (during === undefined && credit === 1 && this.#unrefilled > 0);
    if (this.#carried === this.#lent && !refills) this.#carried = this.#lent = 0;
    this.#unrefilled = Math.max(0, this.#unrefilled - credit);
    this.#failed = 0;
    this.additions++;
    this.credit += credit;
    // Otherwise a fresh start shows in this: unlike a refill, it goes beyond what the application has had before.
    // A refill can too, when handlers pile up, and an application that lost it would wait for ever.
    const doubled = refills ? 0 : Math.max(0, Math.min(this.#lent, credit, this.total + unfinished - this.#peak));
    this.#lent -= doubled;
    this.#spend(doubled);
    this.#peak = Math.max(this.#peak, this.total + unfinished);
  }

  tookOne(): void {
    if (this.#draining > 0) this.#draining--;
    this.#unrefilled++;
    this.#spend(1);
  }

  /** `additions` is what that count was when the message was handed over. */
  oneFailed(additions: number | undefined): void {
    if (additions === this.additions) this.#failed++;
  }

  /** For when no handler runs. An application that adds credit only after a success would otherwise never get a retry. */
  refundIfOut(): void {
    if (this.#failed === 0 || this.total > 0) return;
    this.#failed--;
    this.credit++;
  }

  carryOver(): void {
    this.#carried = this.#lent = this.total;
    this.credit = 0;
  }

  beginDrain(): void {
    this.#draining = this.credit = this.total;
    this.#carried = this.#lent = 0;
  }

  /** The broker has used up what the drain found no messages for. Says how much that was. */
  endDrain(): number {
    const unused = this.#draining;
    this.credit -= unused;
    this.#draining = 0;
    return unused;
  }

  cancelDrain(): void {
    this.#draining = 0;
  }

  #spend(count: number): void {
    const carried = Math.min(count, this.#carried);
    this.#carried -= carried;
    this.credit = Math.max(0, this.credit - (count - carried));
  }
}
