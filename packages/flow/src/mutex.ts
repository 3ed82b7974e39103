/** Runs tasks one at a time, in the order of the calls. One that fails does not stop the next. */
export class Mutex {
  #last: Promise<unknown> = Promise.resolve();

  /** The task always starts after this call has returned. */
  run<Result>(task: () => Result | PromiseLike<Result>): Promise<Result> {
    const result = this.#last.then(task);
    this.#last = result.catch(() => {});
    return result;
  }
}
