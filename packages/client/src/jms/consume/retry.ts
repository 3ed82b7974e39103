import { rejected, undeliverable } from '../../amqp/outcomes';
import { doublingDelay } from '../../failover/back-off';
import { describeDestination } from '../../message/destination';
import { JmsError } from '../../message/errors';
import type { ConsumerSettings } from '../../options/settings';
import type { Runtime } from '../runtime';
import type { Incoming, Ledger, Origin, Settlement } from './ledger';
import type { Objection } from './screening';

export interface RetryPort extends Origin {
  readonly ledger: Ledger;
  /** Gives the message back as failed, and with it the later messages of its group. */
  giveBackWithGroup(incoming: Incoming): void;
  /** The application has finished with the message, which may still wait for its outcome. */
  done(incoming: Incoming): void;
}

/** Decides what follows a failure. It takes the message over, and says when that is `done`. */
export class Retry {
  readonly #deliveries: RetryPort;
  readonly #runtime: Runtime;
  readonly #settings: ConsumerSettings;
  readonly #backOffs = new Map<Incoming, NodeJS.Timeout>();

  constructor(deliveries: RetryPort, runtime: Runtime, settings: ConsumerSettings) {
    this.#deliveries = deliveries;
    this.#runtime = runtime;
    this.#settings = settings;
  }

  /** Follows the redelivery settings: rejects the message, or gives it back after a delay. */
  failed(incoming: Incoming, reason: string): void {
    const deliveries = this.#deliveries;
    const { redelivery } = this.#settings;
    if (incoming.attempt >= redelivery.maxAttempts) {
      deliveries.settle(incoming, 'rejected', rejected(`${reason}, at attempt ${incoming.attempt}`));
      return deliveries.done(incoming);
    }
    const { inactive, closing } = deliveries.control;
    if (inactive || closing || deliveries.isStale(incoming)) return this.#giveBack(incoming);
    deliveries.ledger.update(incoming, 'backingOff');
    const delayMs = doublingDelay(redelivery, incoming.attempt);
    this.#backOffs.set(incoming, setTimeout(this.#giveBack, delayMs, incoming));
  }

  /** For a loop that has ended early. There is nothing to back off from, but it must not fall behind the buffer. */
  abandoned(incoming: Incoming): void {
    const returnBuffer = this.#deliveries.holdForReturn();
    this.#giveBack(incoming);
    void returnBuffer([]);
  }

  /** For a failure that is not the message's fault: it is tried again with no attempt spent. */
  excuse(incoming: Incoming): void {
    this.#deliveries.requeue([incoming], false);
    this.#deliveries.done(incoming);
  }

  /** Deals with a message that may not reach the application. */
  turnAway(incoming: Incoming, objection: Objection): void {
    const deliveries = this.#deliveries;
    if (typeof objection !== 'string') this.#runtime.report(objection);
    if (objection === 'unwanted') deliveries.settle(incoming, 'accepted');
    else if (objection === 'exhausted') this.#rejectUnseen(incoming);
    else if (objection === 'expired' || objection.code !== 'SCHEMA_MISMATCH' || deliveries.request.presettled)
      deliveries.settle(incoming, 'rejected', undeliverable);
    else return this.failed(incoming, 'The body does not fit the schema');
    deliveries.done(incoming);
  }

  /** Gives back now what was waiting for its delay. */
  endBackOffs(): void {
    for (const incoming of this.#backOffs.keys()) this.#giveBack(incoming);
  }

  /** Counts failures here where the broker may not. */
  settled(incoming: Incoming, outcome: Settlement): void {
    if (outcome === 'released' || (outcome !== 'failed' && incoming.attempt === 1)) return;
    const { failureCounts, failover } = this.#runtime;
    if (!failover.dialect.mayNotCountFailures) return;
    if (outcome === 'failed') failureCounts.set(incoming.key, incoming.attempt);
    else if (incoming.outcome !== 'stale') failureCounts.delete(incoming.key);
  }

  readonly #giveBack = (incoming: Incoming): void => {
    clearTimeout(this.#backOffs.get(incoming));
    this.#backOffs.delete(incoming);
    this.#deliveries.giveBackWithGroup(incoming);
    this.#deliveries.done(incoming);
  };

  /** No listener has failed here, so without a report the message would vanish in silence. */
  #rejectUnseen(incoming: Incoming): void {
    const from = describeDestination(this.#deliveries.request.destination);
    const which = `The message ${JSON.stringify(incoming.content.messageId ?? null)} from ${from}`;
    const why = `it came for attempt ${incoming.attempt}, which is past redelivery.maxAttempts`;
    this.#deliveries.settle(incoming, 'rejected', rejected('The message is past maxAttempts'));
    this.#runtime.report(new JmsError(`${which} was rejected unseen: ${why}.`, { code: 'ATTEMPTS_EXHAUSTED' }));
  }
}
