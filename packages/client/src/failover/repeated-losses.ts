import { ConnectionError, type JmsError } from '../message/errors';

/** A connection that lasts this long shows that the trouble is over. */
const STEADY_MS = 10_000;
const REFUSALS_TO_REPORT = 3;
/** A poor network also cuts connections, so more hang-ups than refusals are needed for a report. */
const HANG_UPS_TO_REPORT = 10;

/**
 * Notices when reconnecting does not help, as when the same message makes the broker close the connection each time.
 */
export class RepeatedLosses {
  #count = 0;
  #reported: JmsError | undefined;
  /** Absent while offline. */
  #connectedAt: number | undefined;

  /** The error that was reported. It clears once a connection has stayed up for `STEADY_MS`. */
  get error(): JmsError | undefined {
    return this.#steady ? undefined : this.#reported;
  }

  connected(): void {
    this.#connectedAt = performance.now();
  }

  /** Returns an error to report, at most once for each series of losses. */
  lost(cause: JmsError, carriedMessages: boolean): JmsError | undefined {
    // A forced close comes from an operator or a shutdown, so it is not a refusal.
    const refused =
      (cause.condition !== undefined && !/\bforced\b/.test(cause.message)) || cause.code === 'PROTOCOL_ERROR';
    const endsRun = this.#steady || (carriedMessages && !refused);
    this.#connectedAt = undefined;
    this.#count = endsRun ? 0 : this.#count + 1;
    if (endsRun) this.#reported = undefined;
    if (this.#reported || this.#count < (refused ? REFUSALS_TO_REPORT : HANG_UPS_TO_REPORT)) return undefined;
    const guess = refused
      ? 'The broker may be failing over a message at the head of a queue.'
      : 'Check any proxy in between.';
    this.#reported = new ConnectionError(
      `The connection keeps being lost soon after it is made, and the client goes on trying. ${guess} ${cause.message}`,
      { cause, condition: cause.condition },
    );
    return this.#reported;
  }

  get #steady(): boolean {
    return this.#connectedAt !== undefined && performance.now() - this.#connectedAt > STEADY_MS;
  }
}
