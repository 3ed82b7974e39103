import type { AmqpValue } from '../message/typed';
import { ABSENT, findAnnotation, type Header } from './section-reader';

/** The header and annotations: what comes before the bare message, and what a broker may change on the way. */
export class Envelope implements Header {
  durable: boolean | undefined = undefined;
  priority: number | undefined = undefined;
  timeToLiveMs: number | undefined = undefined;
  firstAcquirer: boolean | undefined = undefined;
  failedDeliveries: number | undefined = undefined;
  protected deliveryAnnotationsAt = ABSENT;
  protected messageAnnotationsAt = ABSENT;
  /** A bit for the length of each message annotation's key. Most searches are for a key that is not there. */
  protected keyLengths = ~0;

  constructor(protected readonly encoded: Buffer) {}

  annotation(key: string): AmqpValue | undefined {
    const mayBeThere = (this.keyLengths & (1 << key.length)) !== 0;
    const found = mayBeThere ? findAnnotation(this.encoded, this.messageAnnotationsAt, key) : undefined;
    return found === undefined ? findAnnotation(this.encoded, this.deliveryAnnotationsAt, key) : found;
  }
}
