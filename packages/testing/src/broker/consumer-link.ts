import { notModelled, Refusal } from '../wire/refusal';
import { type Composite, type DeliveryState, type Outcome, settleModes } from '../wire/schema';
import { coveredIds, LinkCredit } from '../wire/serial-numbers';
import { BrokerLink, type Ending } from './link';
import type { Consumer, QueueDelivery } from './queue';
import type { StoredMessage } from './stored-message';
import { openSupply, type Supply } from './supply';
import type { OpenTransaction } from './transactions';

const released: Outcome = { type: 'released' };
const failed: Outcome = { type: 'modified', deliveryFailed: true };

/** A message that the client has not settled. */
interface Unsettled {
  readonly queueDelivery: QueueDelivery;
  /** Its outcome waits for a transaction. */
  enlisted: boolean;
}

/** A client's consumer or browser. */
export class ConsumerLink extends BrokerLink implements Consumer {
  readonly #credit = new LinkCredit();
  readonly #unsettled = new Map<number, Unsettled>();
  #opened: Supply | undefined;
  #draining = false;
  #echoOwed = false;

  get #supply(): Supply {
    return this.#opened as Supply;
  }

  get browses(): boolean {
    return this.#supply.browses;
  }

  get ready(): boolean {
    return this.#credit.available > 0 && this.wire.writable;
  }

  open(): void {
    const { target, rcvSettleMode } = this.attach;
    this.#opened = this.openSupply();
    const { queue, source, offeredCapabilities } = this.#opened;
    this.#opened.join(this);
    queue.dependents.add(this);
    this.answerAttach({ source, target, rcvSettleMode, offeredCapabilities });
  }

  flowArrived(flow: Composite<'flow'>): void {
    if (flow.properties?.['txn-id'] !== undefined) throw notModelled('transactional acquisition');
    this.#credit.grant(flow);
    this.#draining = flow.drain ?? false;
    this.#echoOwed ||= flow.echo ?? false;
    this.#supply.queue.dispatch();
  }

  transferArrived(): void {
    throw new Refusal('amqp:not-allowed', 'A receiver cannot send a transfer.');
  }

  /** The session window or the socket has room again. */
  resume(): void {
    this.#supply.queue.scheduleDispatch();
  }

  matches(message: StoredMessage, failures: number): boolean {
    return this.#supply.filters.matches(message, failures);
  }

  deliver(queueDelivery: QueueDelivery): void {
    const { handle, sndSettleMode, maxMessageSize } = this.attach;
    const { payload } = queueDelivery;
    if (maxMessageSize && payload.length > maxMessageSize) {
      queueDelivery.settle(released);
      const description = `A message of ${payload.length} bytes is past this link's limit of ${maxMessageSize}.`;
      this.close(new Refusal('amqp:link:message-size-exceeded', description));
      return;
    }
    const settled = sndSettleMode === settleModes.settled;
    this.#credit.spend(1);
    const deliveryId = this.wire.sendDelivery({ handle, payload, settled });
    if (settled) queueDelivery.settle({ type: 'accepted' });
    else this.#unsettled.set(deliveryId, { queueDelivery, enlisted: false });
  }

  dispatched(): void {
    const { handle } = this.attach;
    // A flow counts every delivery that has begun, so it must wait until their frames have been sent.
    if (!(this.#draining || this.#echoOwed) || this.wire.holds(handle)) return;
    const credit = this.#credit;
    const drained = this.#draining && (credit.available === 0 || !this.#supply.queue.hasMessageFor(this));
    if (!drained && !this.#echoOwed) return;
    if (drained) credit.spend(credit.available);
    this.wire.sendFlow({ handle, deliveryCount: credit.deliveryCount, linkCredit: credit.available, drain: drained });
    this.#draining &&= !drained;
    this.#echoOwed = false;
  }

  dispositionArrived(disposition: Composite<'disposition'>): void {
    const { state, settled = false } = disposition;
    for (const id of coveredIds(disposition, this.#unsettled)) {
      const delivery = this.#unsettled.get(id) as Unsettled;
      if (delivery.enlisted) {
        if (settled) this.#unsettled.delete(id);
      } else if (state?.type === 'transactional-state') {
        const outcome = state.outcome ?? (settled ? this.#defaultOutcome : undefined);
        if (outcome) this.#enlist(id, delivery, outcome, this.scope.transactions.find(state.txnId));
        if (settled) this.#unsettled.delete(id);
      } else if (settled || isOutcome(state)) {
        if (settled) this.#unsettled.delete(id);
        this.#finish(id, delivery, isOutcome(state) ? state : this.#defaultOutcome);
      }
    }
  }

  protected openSupply(): Supply {
    if (this.attach.properties?.priority !== undefined) throw notModelled('consumer priorities');
    return openSupply(this.attach, this.scope);
  }

  protected release(ending: Ending): Refusal | undefined {
    if (!this.#opened) return undefined;
    const { queue, leave, failsWithSession } = this.#opened;
    queue.removeConsumer(this);
    queue.dependents.delete(this);
    const outcome = ending === 'lost' || (ending === 'ended' && failsWithSession) ? failed : released;
    for (const { queueDelivery, enlisted } of this.#unsettled.values()) if (!enlisted) queueDelivery.settle(outcome);
    this.#unsettled.clear();
    return leave(ending);
  }

  get #defaultOutcome(): Outcome {
    return this.attach.source?.defaultOutcome ?? released;
  }

  #enlist(id: number, delivery: Unsettled, outcome: Outcome, transaction: OpenTransaction): void {
    delivery.enlisted = true;
    transaction.outcomes.push({
      commit: () => this.#finish(id, delivery, outcome),
      rollBack: () => {
        // A message that the client has not settled stays with the client, as before the transaction.
        if (this.#unsettled.has(id)) delivery.enlisted = false;
        else delivery.queueDelivery.settle(failed);
      },
    });
  }

  /** Applies the outcome, and settles the delivery if the client has left that to us. */
  #finish(id: number, { queueDelivery }: Unsettled, outcome: Outcome): void {
    queueDelivery.settle(outcome);
    if (!this.#unsettled.delete(id)) return;
    this.wire.send({ type: 'disposition', role: 'sender', first: id, settled: true, state: outcome });
  }
}

function isOutcome(state: DeliveryState | undefined): state is Outcome {
  return state !== undefined && ['accepted', 'rejected', 'released', 'modified'].includes(state.type);
}
