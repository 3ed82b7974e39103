/**
 * A rejected promise for a call that many callers do not await. It never becomes an unhandled rejection, and calls
 * `unheard` if nobody has asked for its result by the next turn of the event loop.
 */
export function refusal(error: unknown, unheard: () => void): Promise<never> {
  const promise = new Watched<never>((_, reject) => reject(error));
  promise.catch(() => {});
  promise.heard = false;
  setImmediate(() => promise.heard || unheard());
  return promise;
}

/** `await` calls `then` on a subclass of Promise, though not on a plain one. That lets us notice it. */
class Watched<T> extends Promise<T> {
  heard = false;

  // biome-ignore lint/suspicious/noThenProperty: it is a promise
  override then<Fulfilled = T, Rejected = never>(
    fulfilled?: ((value: T) => Fulfilled | PromiseLike<Fulfilled>) | null,
    rejected?: ((reason: unknown) => Rejected | PromiseLike<Rejected>) | null,
  ): Promise<Fulfilled | Rejected> {
    this.heard = true;
    return super.then(fulfilled, rejected);
  }
}
