import type { AttachReply, LinkSpec } from './link-spec';

/** A receiving link that is attached only to learn something. */
export interface ProbeLink {
  readonly reply: AttachReply;
  /** The beginning of the next message, if there is one now. It goes back to the broker with the link. */
  peek(): Promise<Buffer | undefined>;
  detach(): Promise<void>;
}

/** Brief links on a session of their own. Those that are left are detached when the probe ends. */
export interface Probe {
  attach(spec: LinkSpec): Promise<ProbeLink>;
  /** Attaches a sending link, and sends nothing. Rejects if the broker refuses it. */
  reach(node: LinkSpec): Promise<void>;
  /** Resolves when the broker has taken the encoded message. */
  send(node: LinkSpec, message: Buffer): Promise<void>;
  /** Sends one encoded message to `node`, and gives the reply that comes on `replies`. */
  request(node: LinkSpec, replies: LinkSpec, encode: (replyTo: string | undefined) => Buffer): Promise<Buffer>;
}

export type Prober = <Result>(use: (probe: Probe) => Promise<Result>) => Promise<Result>;
