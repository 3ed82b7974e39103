const PATIENCE_MS = 2000;

/** An answer that something else is held back for, but not for long. */
export class AwaitedAnswer {
  readonly #goOn: () => void;
  #timer: NodeJS.Timeout | undefined;

  constructor(goOn: () => void) {
    this.#goOn = goOn;
  }

  get pending(): boolean {
    return this.#timer !== undefined;
  }

  begin(): void {
    this.#timer ??= setTimeout(() => this.end(), PATIENCE_MS).unref();
  }

  end(): void {
    if (this.#timer === undefined) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#goOn();
  }
}
