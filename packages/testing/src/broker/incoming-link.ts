import type { FrameOf } from '../wire/frames';
import { type IncomingDelivery, IncomingTransfers } from '../wire/incoming-transfers';
import { notModelled, Refusal } from '../wire/refusal';
import type { Composite, DeliveryState } from '../wire/schema';
import { BrokerLink } from './link';

const CREDIT = 1000;

/** A link on which the client sends. It always has credit, and each delivery is answered at once. */
export abstract class IncomingLink extends BrokerLink {
  readonly #transfers = new IncomingTransfers(this.attach.initialDeliveryCount, this.scope.settings.maxMessageBytes);
  #credit = 0;

  /** Returns the target to answer the attach with. */
  protected abstract openTarget(): Composite<'target' | 'coordinator'>;
  /** Returns the state to settle the delivery with. A `Refusal` rejects it. */
  protected abstract receive(delivery: IncomingDelivery): DeliveryState;

  open(): void {
    const target = this.openTarget();
    this.answerAttach({ source: this.attach.source, target, maxMessageSize: this.scope.settings.maxMessageBytes });
    this.#grantCredit();
  }

  flowArrived({ echo }: Composite<'flow'>): void {
    if (echo) this.#grantCredit();
  }

  transferArrived(transfer: FrameOf<'transfer'>): void {
    if (transfer.resume) throw notModelled('resumed deliveries');
    const delivery = this.#transfers.add(transfer);
    if (!delivery) return;
    if (!delivery.aborted) this.#answer(delivery);
    if (--this.#credit <= CREDIT / 2 && !this.ended) this.#grantCredit();
  }

  #answer(delivery: IncomingDelivery): void {
    let state: DeliveryState;
    try {
      state = this.receive(delivery);
    } catch (thrown) {
      // A presettled delivery has no outcome, so only the link can carry its refusal.
      if (delivery.settled || !(thrown instanceof Refusal)) throw thrown;
      const outcome = { type: 'rejected', error: thrown.error } as const;
      state = delivery.state?.type === 'transactional-state' ? { ...delivery.state, outcome } : outcome;
    }
    if (delivery.settled || this.ended) return;
    this.wire.send({ type: 'disposition', role: 'receiver', first: delivery.deliveryId, settled: true, state });
  }

  #grantCredit(): void {
    this.#credit = CREDIT;
    this.wire.sendFlow({
      handle: this.attach.handle,
      deliveryCount: this.#transfers.deliveryCount,
      linkCredit: CREDIT,
    });
  }
}
