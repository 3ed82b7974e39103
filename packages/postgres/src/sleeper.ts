/** A sleep that can be cut short. A ring while nobody sleeps ends the next sleep at once. */
export class Sleeper {
  #rung = false;
  #wake: (() => void) | undefined;

  readonly ring = (): void => {
    // Resolving a promise again is slow in V8, and every confirmation rings.
    if (!this.#rung) this.#wake?.();
    this.#rung = true;
  };

  async sleep(ms: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
      if (this.#rung) resolve();
      else timer = setTimeout(resolve, ms);
    });
    clearTimeout(timer);
    // Lets the rest of what has arrived be read first, so that it is all dealt with in one turn.
    await new Promise(setImmediate);
    this.#rung = false;
  }

  /** Sleeps on through rings that leave `isDone` false. */
  async until(isDone: () => boolean, ms: number): Promise<void> {
    const end = performance.now() + ms;
    while (!isDone() && performance.now() < end) await this.sleep(end - performance.now());
  }
}
