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
  /**
   * Has one bit set for the length of each annotation key. Most lookups are for an absent key, which this rules out
   * quickly.
   */
  protected keyLengths = ~0;

  constructor(protected readonly encoded: Buffer) {}

  annotation(key: string): AmqpValue | undefined {
    const mayBeThere = (this.keyLengths & (1 << key.length)) !== 0;
    const found = mayBeThere ? findAnnotation(this.encoded, this.messageAnnotationsAt, key) : undefined;
    return found === undefined ? findAnnotation(this.encoded, this.deliveryAnnotationsAt, key) : found;
  }
}
