import { TEST_BROKER_MANAGEMENT } from '@rhea-jms/client/brokers/generic/dialect';
import type { IncomingDelivery } from '../wire/incoming-transfers';
import { notModelled, Refusal } from '../wire/refusal';
import type { Composite, DeliveryState } from '../wire/schema';
import type { Destination } from './destination';
import { destinationKinds } from './destinations';
import { IncomingLink } from './incoming-link';
import { ManagementNode } from './management';
import type { Queue } from './queue';
import { StoredMessage } from './stored-message';
import { kindOf } from './terminus';
import type { Topic } from './topic';

const accepted = { type: 'accepted' } as const;

/**
 * A client's producer. If it has no address, each message names one. If its target is dynamic, it owns a temporary
 * destination.
 */
export class ProducerLink extends IncomingLink {
  #destination: Destination | undefined;
  #owned: Queue | Topic | undefined;

  protected openTarget(): Composite<'target'> {
    const { target } = this.attach;
    if (target?.type !== 'target') throw new Refusal('amqp:invalid-field', 'A sender needs a target.');
    const kind = kindOf(target);
    const { destinations } = this.scope;
    if (target.dynamic) {
      this.#owned = destinations.createTemporary(kind, this.scope);
      this.#destination = this.#owned;
    } else if (target.address === TEST_BROKER_MANAGEMENT) {
      this.#destination = new ManagementNode(destinations);
    } else if (target.address !== undefined) {
      this.#destination = destinations.subscriptionAt(target.address) ?? destinations.resolve(target.address, kind);
    }
    this.#destination?.dependents.add(this);
    return { ...target, address: this.#owned?.name ?? target.address };
  }

  protected receive(delivery: IncomingDelivery): DeliveryState {
    const { state } = delivery;
    if (state?.type !== 'transactional-state') {
      const { destination, message } = this.#route(delivery);
      destination.put(message);
      return accepted;
    }
    const transaction = this.scope.transactions.find(state.txnId);
    try {
      transaction.sends.push(this.#route(delivery));
    } catch (thrown) {
      transaction.rollbackOnlyReason ??= (thrown as Error).message;
      throw thrown;
    }
    return { ...state, outcome: accepted };
  }

  protected release(): undefined {
    this.#destination?.dependents.delete(this);
    if (this.#owned) this.scope.destinations.delete(this.#owned);
  }

  #route({ payload, messageFormat }: IncomingDelivery) {
    if (messageFormat) throw notModelled(`message format ${messageFormat}`);
    const message = new StoredMessage(payload, this.scope.containerId);
    const destination =
      this.#destination ?? this.scope.destinations.resolve(message.to, destinationKinds[message.destinationCode ?? 0]);
    return { destination, message };
  }
}
