import { ConnectionError, type JmsError } from '../message/errors';

/** A connection that lasts this long shows that the trouble is over. */
const STEADY_MS = 10_000;
const REFUSALS_TO_REPORT = 3;
/** A poor network cuts connections too, so it takes more of these. */
const HANG_UPS_TO_REPORT = 10;

/** Notices when reconnecting does not help, as when the broker fails over the same message each time. */
export class RepeatedLosses {
  #count = 0;
  #reported: JmsError | undefined;
  /** Absent while offline. */
  #connectedAt: number | undefined;

  /** What was reported, until a connection has lasted. */
  get error(): JmsError | undefined {
    return this.#steady ? undefined : this.#reported;
  }

  connected(): void {
    this.#connectedAt = performance.now();
  }

  /** Gives an error to report, once for each run of losses. */
  lost(cause: JmsError, carriedMessages: boolean): JmsError | undefined {
    // An operator or a shutdown forces a close, and that is no fault.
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
