/** How many messages the application has asked for, through `credit_window` and its own `add_credit` calls. */
export class Appetite {
  window = 0;
  /** Asked for with `add_credit` and not yet handed over. */
  added = 0;
  /** The part of that which the application is draining, and so wants only if it is there now. */
  draining = 0;

  /** The most messages to have on order or waiting. */
  get limit(): number {
    return this.window + this.added;
  }

  /** rhea tops a window up by quarters. */
  get batch(): number {
    return Math.ceil(this.window / 4);
  }

  get wantsMore(): boolean {
    return this.limit + this.draining > 0;
  }

  beginDrain(): void {
    this.draining += this.added;
    this.added = 0;
  }

  tookOne(): void {
    if (this.draining > 0) this.draining--;
    else if (this.added > 0) this.added--;
  }
}
