/** A source's credit, as the later stages of the pipeline see it. */
export interface CreditControl {
  readonly credit: number;
  /** Whether delivery is stopped, for any reason. */
  readonly held: boolean;
  /** Whether it is stopped or paused, and so will give its buffer back by itself. */
  readonly inactive: boolean;
  readonly closing: boolean;
  /** Whether buffered messages may be handed over. */
  readonly mayTake: boolean;
  /** Whether the link is attached and nothing holds it. */
  readonly delivering: boolean;
  /** Stops delivery and takes the credit away, until the function that it gives is called. */
  suspend(): () => void;
  /** Resolves when no drain or detach is under way. */
  quiet(): Promise<void>;
  /** Resolves when the broker has sent what it had, up to `credit` messages. */
  poll(credit: number): Promise<void>;
  /** An empty answer to a poll may belong to an earlier drain. Gives nothing if it is to be believed. */
  pauseBeforeRepoll(repolls: number): Promise<void> | undefined;
  /** A search for a returned message, or an isolation, has begun or ended. */
  demandChanged(): void;
}
