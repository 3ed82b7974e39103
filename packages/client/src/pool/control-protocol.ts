/** The messages of remote control, as JSON. Different releases run side by side, so members may only be added. */

export const CONTROL_TOPIC = 'rhea-jms.control';

/** It is answered at its `replyTo`, a temporary queue, with an array of `PoolReport`. */
export interface ControlCommand {
  readonly command: 'pools' | 'pause' | 'resume';
  /** Only `pools` can do without. */
  readonly pool?: string | undefined;
  /** Whether the broker has a record of this pause. */
  readonly stored?: boolean | undefined;
}

/** What one replica of a pool says of itself. */
export interface PoolReport {
  /** The pool's name. */
  readonly name: string;
  /** The name of the machine or container that it runs on. */
  readonly host: string;
  /** The id of its process. */
  readonly pid: number;
  /** The name of what it reads from. */
  readonly destination: string;
  /** As `pool.state`. */
  readonly state: 'running' | 'paused' | 'probing' | 'closed';
  /** Listeners that are running. After a pause they run to their end. */
  readonly running: number;
  /** Failures since its last success. */
  readonly failures: number;
  /** Its reasons not to deliver, as in `stats()`. */
  readonly holds: readonly string[];
}
