import type { LinkSpec } from '../brokers/link-spec';
import type { Payload } from '../codec/payload';
import { Link, type PeerFlow } from './link';
import type { DeliveryState } from './outcomes';
import type { OutcomeListener } from './outgoing-transfers';
import type { AmqpSession } from './session';

/** What keeps a message from going out. */
export type Obstacle = 'credit' | 'window' | 'socket';

export class SendingLink extends Link {
  /** Called when `obstacle` may have gone. */
  onSendable: (() => void) | undefined;
  #credit = 0;

  constructor(session: AmqpSession, spec: LinkSpec) {
    super(session, spec, false);
  }

  get obstacle(): Obstacle | undefined {
    return this.open && this.#credit > 0 ? this.session.outgoing.obstacle : 'credit';
  }

  /**
   * Call this only when there is no obstacle. Returns the delivery id. `listener` is not called once the link has
   * ended.
   */
  send(bytes: Payload, state: DeliveryState | undefined, listener: OutcomeListener | undefined): number {
    this.#credit--;
    this.deliveryCount = (this.deliveryCount + 1) >>> 0;
    return this.session.outgoing.send(this, bytes, state, listener);
  }

  peerFlowed(flow: PeerFlow): void {
    if (!this.open) return;
    if (flow.credit >= 0) {
      const inFlight = (this.deliveryCount - Math.max(0, flow.deliveryCount)) | 0;
      this.#credit = Math.max(0, flow.credit - inFlight);
    }
    this.onSendable?.();
    const drain = flow.drain && this.#credit > 0;
    if (drain) {
      this.deliveryCount = (this.deliveryCount + this.#credit) >>> 0;
      this.#credit = 0;
    }
    if (!this.open || !(flow.drain || flow.echo)) return;
    const { session, handle, deliveryCount } = this;
    session.writer.flow(session, { handle, deliveryCount, credit: this.#credit, drain: flow.drain });
  }
}
