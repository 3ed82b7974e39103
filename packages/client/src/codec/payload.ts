/** An encoded message whose large body is kept apart from its other sections, to avoid a copy. */
export class SplitPayload {
  readonly length: number;

  /** `head` ends with the size of the data section whose content is `body`. */
  constructor(
    readonly head: Buffer,
    readonly body: Uint8Array,
  ) {
    this.length = head.length + body.length;
  }
}

/** The bytes of a message to send. */
export type Payload = Buffer | SplitPayload;

export function joined(payload: Payload): Buffer {
  return payload instanceof SplitPayload ? Buffer.concat([payload.head, payload.body]) : payload;
}
