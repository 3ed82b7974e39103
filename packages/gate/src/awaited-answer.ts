import { Timeout } from '@rhea-jms/flow';

const PATIENCE_MS = 2000;

/** An answer that something else is held back for, but not for long. */
export class AwaitedAnswer {
  readonly #goOn: () => void;
  #timer: Timeout | undefined;

  constructor(goOn: () => void) {
    this.#goOn = goOn;
  }

  get pending(): boolean {
    return this.#timer !== undefined;
  }

  begin(): void {
    this.#timer ??= new Timeout(PATIENCE_MS, () => this.end()).unref();
  }

  end(): void {
    if (this.#timer === undefined) return;
    this.#timer.clear();
    this.#timer = undefined;
    this.#goOn();
  }
}
