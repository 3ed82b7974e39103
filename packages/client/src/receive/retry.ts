import { type DeliveryState, rejected, undeliverable } from '../amqp/outcomes';
import { FailureCounts } from '../connection/failure-counts';
import type { Runtime } from '../connection/runtime';
import { doublingDelay } from '../failover/back-off';
import type { DeadLetterReason } from '../message/dead-letter';
import { JmsError, type MessageFormatError } from '../message/errors';
import type { ConsumerSettings } from '../options/settings';
import { errorText } from '../send/dead-letters';
import { isDeadLetter, maxAttemptsOf } from './attempts';
import { BackOffs } from './back-offs';
import type { Failures, Incoming, Ledger, Origin, Settlement } from './ledger';
import type { Objection } from './screening';

/** A message with no attempts left gets this many real ones before it is taken to kill its process. */
const EXTRA_DELIVERIES = 3;
/** The waits before a broker is asked again for what it did not do: to store a copy, or to drop a rejected message. */
const REPEAT_DELAYS = { initialDelayMs: 100, maxDelayMs: 5000 };

/** A copy of a message that is to take the original's place. */
export type Copy = { readonly attempts: number; readonly error: unknown } & (
  | { readonly kind: 'retried'; readonly delayMs: number }
  | { readonly kind: 'deadLettered'; readonly reason: DeadLetterReason }
);

export interface RetryPort extends Origin {
  readonly ledger: Ledger;
  /** Whether the broker is known to have a dead-letter queue for this source. */
  readonly brokerDeadLetters: boolean;
  /** Whether later messages may pass one that backs off, so that it needs no place among them. */
  readonly mayOvertake: boolean;
  /** Stores the copy, and then accepts the original. */
  replace(incoming: Incoming, copy: Copy): Promise<void>;
  /** Gives the message back as failed, and with it the later messages of its group. */
  giveBackWithGroup(incoming: Incoming): void;
  setAside(incoming: Incoming): void;
  /** The application has finished with the message, which may still wait for its outcome. */
  done(incoming: Incoming): void;
}

/** Decides what follows a failure: a back-off here, a wait on the broker, a dead letter or a rejection. */
export class Retry implements Failures {
  readonly maxAttempts: number;
  /** The copies that are on their way. None rejects. */
  readonly copies = new Map<Incoming, Promise<void>>();
  readonly #deliveries: RetryPort;
  readonly #runtime: Runtime;
  readonly #settings: ConsumerSettings;
  readonly #backOffs: BackOffs;
  readonly #rejections = new FailureCounts();
  #lostLinks = 0;
  #highestAttempt = 0;

  constructor(deliveries: RetryPort, runtime: Runtime, settings: ConsumerSettings) {
    const { destination } = deliveries.request;
    const declared = destination.kind === 'queue' ? destination.declare?.arguments : undefined;
    this.maxAttempts = maxAttemptsOf(settings, declared?.['x-delivery-limit']);
    this.#deliveries = deliveries;
    this.#runtime = runtime;
    this.#settings = settings;
    this.#backOffs = new BackOffs((incoming) => deliveries.setAside(incoming));
  }

  get hasDeadLetter(): boolean {
    return this.#settings.deadLetter !== undefined;
  }

  /** Whether the message waits here, for its back-off or its copy. */
  holds(incoming: Incoming): boolean {
    return this.#backOffs.has(incoming) || (this.copies.size > 0 && this.copies.has(incoming));
  }

  succeeded(): void {
    this.#backOffs.succeeded();
  }

  /** Its listener has failed, or it cannot be read. */
  failed(incoming: Incoming, error: unknown): void {
    if (this.#leavesQueue(incoming, error)) return;
    const delayMs = doublingDelay(this.#settings.redelivery, incoming.attempt);
    // No listener will get a message that cannot be read, so it has no turn for others to wait for.
    const makesRoom = this.#deliveries.mayOvertake || incoming.unreadable !== undefined;
    this.#backOff(incoming, delayMs, makesRoom, () => this.#deliveries.giveBackWithGroup(incoming));
  }

  /** Nobody knows which of them is at fault, so none is blamed before it has been tried alone. */
  batchFailed(messages: readonly Incoming[]): void {
    for (const incoming of messages) incoming.inFailedBatch = true;
    this.#deliveries.requeue(messages, false);
  }

  returned(messages: readonly Incoming[], how: string): Incoming[] {
    return messages.filter((incoming) => {
      if (incoming.outcome !== undefined || this.#deliveries.isStale(incoming)) return true;
      if (!this.#leavesQueue(incoming, how)) return true;
      if (incoming.attempt >= this.maxAttempts)
        this.#reportExhausted(incoming, `${how} at attempt ${incoming.attempt}.`);
      return false;
    });
  }

  reject(incoming: Incoming, error: unknown): Promise<void> | undefined {
    this.#giveUp(incoming, 'rejected', error);
    return this.copies.get(incoming);
  }

  /** For a loop that has ended early. There is nothing to back off from, but it must not fall behind the buffer. */
  abandoned(incoming: Incoming): void {
    if (this.returned([incoming], 'A loop ended with it').length === 0) return;
    const returnBuffer = this.#deliveries.holdForReturn();
    this.#deliveries.giveBackWithGroup(incoming);
    void returnBuffer([]);
  }

  /** Rejects a message that keeps coming back with nobody to say that it failed, and says whether it did. */
  rejectsAsFatal(incoming: Incoming): boolean {
    const { attempt } = incoming;
    // Those that were held with the fatal message have its count, and come after it.
    const stands = attempt > this.#highestAttempt;
    if (stands) this.#highestAttempt = attempt;
    if (!stands || attempt <= this.maxAttempts + EXTRA_DELIVERIES + this.#lostLinks) return false;
    if (this.#deliveries.request.browse || isDeadLetter(incoming)) return false;
    const why = `It came for attempt ${attempt} and was not handed over: it seems to kill the process that handles it.`;
    this.#reportExhausted(incoming, why);
    this.#giveUp(incoming, 'attempts', why, attempt - 1);
    return true;
  }

  /** Deals with a message that may not reach the application. */
  turnAway(incoming: Incoming, objection: Objection): void {
    if (objection === 'unwanted') this.#deliveries.settle(incoming, 'accepted');
    else if (objection === 'expired') this.#refuse(incoming, undeliverable);
    else this.#unusable(incoming, objection);
  }

  linkLost(): void {
    this.#lostLinks++;
  }

  /**
   * Gives back now what was waiting for its delay. In an outage, a message that has failed before goes back as an unseen
   * one does. Otherwise pauses and short-lived consumers would use up its attempts with no wait between them.
   */
  endBackOffs(only?: Incoming): void {
    const victims = only ? undefined : this.#backOffs.outageVictims();
    const ended = only ? [only].filter((each) => this.#backOffs.cancel(each)) : this.#backOffs.cancelAll();
    for (const incoming of ended) {
      if (incoming.attempt > 1 && victims?.has(incoming)) this.#deliveries.requeue([incoming], false);
      else this.#deliveries.giveBackWithGroup(incoming);
      this.#letGo(incoming);
    }
  }

  /** Remembers failures, which some brokers do not count. */
  settled(incoming: Incoming, outcome: Settlement): void {
    if (outcome === 'released' || (outcome !== 'failed' && incoming.attempt === 1)) return;
    const { failureCounts } = this.#runtime;
    if (outcome === 'failed') failureCounts.set(incoming.key, incoming.attempt);
    else if (incoming.outcome !== 'stale' && !failureCounts.empty) failureCounts.delete(incoming.key);
  }

  #unusable(incoming: Incoming, error: MessageFormatError): void {
    const deliveries = this.#deliveries;
    this.#runtime.report(error);
    const copied = this.hasDeadLetter && incoming.delivery.bytes !== undefined;
    // A stream keeps the message for whoever can read it, and would stand still if this reader waited for it.
    const skipped = deliveries.request.presettled || (incoming.unreadable && deliveries.isStream && !copied);
    if (skipped) deliveries.settle(incoming, 'rejected', undeliverable);
    // A newer version of the service may understand what does not fit its schema.
    else if (incoming.unreadable && (copied || deliveries.brokerDeadLetters))
      this.#giveUp(incoming, 'unreadable', error);
    else this.failed(incoming, error);
  }

  /** Gives the message up if its attempts are spent, or has it wait on the broker. Says whether it did either. */
  #leavesQueue(incoming: Incoming, error: unknown): boolean {
    const { attempt, delivery } = incoming;
    const { delaysMs } = this.#settings.redelivery;
    // A message that is too large to hold cannot be copied, and rejecting it might drop it.
    if (delivery.bytes === undefined && (this.hasDeadLetter || isDeadLetter(incoming))) return false;
    if (attempt >= this.maxAttempts) this.#giveUp(incoming, incoming.unreadable ? 'unreadable' : 'attempts', error);
    else if (delaysMs === undefined || delivery.bytes === undefined) return false;
    else {
      const delayMs = delaysMs[Math.min(attempt, delaysMs.length) - 1] as number;
      this.#replace(incoming, { kind: 'retried', delayMs, attempts: attempt, error });
    }
    return true;
  }

  #giveUp(incoming: Incoming, reason: DeadLetterReason, error: unknown, attempts = incoming.attempt): void {
    if (this.hasDeadLetter && incoming.delivery.bytes !== undefined)
      this.#replace(incoming, { kind: 'deadLettered', reason, error, attempts });
    // What a listener threw may hold secrets, so only an application that rejects has its words sent to the broker.
    else this.#refuse(incoming, rejected(reason === 'rejected' ? errorText(error) : `Given up at attempt ${attempts}`));
  }

  /** Some brokers deliver a rejected message again at once, so each further rejection of it waits longer. */
  #refuse(incoming: Incoming, state: DeliveryState): void {
    const settle = () => this.#deliveries.settle(incoming, 'rejected', state);
    if (this.#deliveries.dialect.traits.family !== 'generic') return settle();
    const earlier = this.#rejections.get(incoming.key);
    this.#rejections.set(incoming.key, earlier + 1);
    if (earlier === 0) settle();
    else this.#backOff(incoming, doublingDelay(REPEAT_DELAYS, earlier), true, settle, settle);
  }

  /** The original stays unsettled until the copy is stored, so trying again spends none of its attempts. */
  #replace(incoming: Incoming, copy: Copy, tries = 1): void {
    const deliveries = this.#deliveries;
    if (deliveries.isStale(incoming)) return deliveries.giveBackWithGroup(incoming);
    const refused = (cause: unknown) => {
      const what = copy.kind === 'retried' ? 'be sent back for a retry' : 'be dead-lettered';
      const problem = `${incoming.label} could not ${what}, and stays where it is. ${errorText(cause)}`;
      if (tries === 1)
        this.#runtime.report(new JmsError(problem, { ...incoming.identity, code: 'COPY_FAILED', cause }));
      if (incoming.outcome !== undefined) return;
      this.#backOff(incoming, doublingDelay(REPEAT_DELAYS, tries), true, () =>
        this.#replace(incoming, copy, tries + 1),
      );
    };
    const ended = () => {
      this.copies.delete(incoming);
      this.#letGo(incoming);
    };
    this.copies.set(incoming, deliveries.replace(incoming, copy).catch(refused).then(ended));
  }

  /** A source that does not deliver lets nothing wait, and does `instead` at once. */
  #backOff(
    incoming: Incoming,
    delayMs: number,
    makesRoom: boolean,
    resume: () => void,
    instead = () => this.#deliveries.giveBackWithGroup(incoming),
  ): void {
    const { inactive, closing } = this.#deliveries.control;
    if (inactive || closing || this.#deliveries.isStale(incoming)) return instead();
    this.#backOffs.add(incoming, delayMs, makesRoom, () => {
      resume();
      this.#letGo(incoming);
    });
  }

  /** A message that is still in use is `done` when its listener ends. */
  #letGo(incoming: Incoming): void {
    if (incoming.stage !== 'inUse') this.#deliveries.done(incoming);
  }

  /** No listener has thrown, so without a report the message would go in silence. */
  #reportExhausted({ label, identity }: Incoming, why: string): void {
    const problem = `${label} has spent its attempts, and is ${this.hasDeadLetter ? 'dead-lettered' : 'rejected'}. ${why}`;
    this.#runtime.report(new JmsError(problem, { ...identity, code: 'ATTEMPTS_EXHAUSTED' }));
  }
}
