import { type BrokerTraits, type BufferedDriver, familyOf, returnCouldDrop, traitsOf } from '@rhea-jms/flow';
import type { Arrival } from './handlers';
import type { GateSettings } from './options';
import type { LinkTap } from './rhea-internals';
import {
  classifySource,
  PRIVATE_SUBSCRIPTION,
  QUEUE,
  type SourceRules,
  UNIDENTIFIED,
  UNKNOWN_SOURCE,
} from './source-kind';

// By default a quorum queue drops a message at its 21st return. This leaves room for a close and a lost connection.
const LAST_SAFE_RETURNS = 18;

/** What a receiver reads from, and so what may be done with a message that no handler has finished. */
export class GatedSource {
  traits: BrokerTraits = traitsOf('generic', undefined);
  rules: SourceRules = UNKNOWN_SOURCE;
  /** Counts the links that were lost. */
  attachment = 0;
  /** The broker is being asked whether the address is a queue. */
  isIdentifying = false;
  readonly #tap: LinkTap;
  readonly #driver: BufferedDriver<Arrival>;
  readonly #settings: GateSettings;
  readonly #takenBack = new WeakSet<Arrival>();
  #nextOffset: number | undefined;
  #hasReturned = false;

  constructor(tap: LinkTap, driver: BufferedDriver<Arrival>, settings: GateSettings) {
    this.#tap = tap;
    this.#driver = driver;
    this.#settings = settings;
  }

  get isAttached(): boolean {
    return this.#driver.machine.phase === 'attached' && !this.#tap.closing;
  }

  /** Whether the broker could otherwise count the messages that went back on this link as failed. */
  get mustDetachBeforeClose(): boolean {
    return this.#hasReturned && this.traits.closeOvertakesReturns;
  }

  /** Says whether the link may get credit. On a refused one, credit ends the whole session on RabbitMQ. */
  attached(refused: boolean, { product, version }: Record<string, unknown> = {}): boolean {
    this.traits = traitsOf(familyOf(product), version);
    this.#hasReturned = false;
    // A rhea listener names no source in its answer, and means no refusal by it.
    if (refused && this.traits.family !== 'generic') return false;
    if (this.#driver.machine.phase === 'offline') this.#configure(classifySource(this.#tap.source, this.traits.family));
    return true;
  }

  arrived(arrival: Arrival): void {
    const offset = this.offsetOf(arrival);
    if (offset !== undefined) this.#nextOffset = offset + 1;
  }

  /** A stream is to go on from the first of the `unfinished` offsets. */
  lost(unfinished: (number | undefined)[]): void {
    if (this.#nextOffset !== undefined) {
      const first = unfinished.reduce<number>((least, offset) => Math.min(least, offset ?? least), this.#nextOffset);
      this.#tap.restartStreamAt(first);
    }
    this.#nextOffset = undefined;
    this.isIdentifying = false;
    this.attachment++;
  }

  /** A publisher can set the same annotation, so it counts only on what the attach has shown to be a stream. */
  offsetOf({ context }: Arrival): number | undefined {
    const key = this.rules.kind === 'stream' && this.traits.streamOffsetAnnotation;
    const offset = key && context.message.message_annotations?.[key];
    return typeof offset === 'number' ? offset : undefined;
  }

  /** Whether an outcome for this message would still reach the broker. */
  canSettle({ attachment }: Arrival): boolean {
    return attachment === this.attachment && !this.#tap.closing;
  }

  /** Whether the broker will not send this message again once the link is gone. */
  isOnlyCopy({ context }: Arrival): boolean {
    const { kind } = this.rules;
    return kind === 'transient' || (kind !== 'stream' && context.delivery.remote_settled);
  }

  /** Whether a shutdown could lose the message by not handing it over. */
  mustHandOver(arrival: Arrival): boolean {
    return this.isOnlyCopy(arrival) || this.#wasReturned(arrival, LAST_SAFE_RETURNS);
  }

  /** Returns an unseen message during a stop, or says `false` to have it kept. */
  giveBack(arrival: Arrival): boolean {
    return !this.#wasReturned(arrival, this.#settings.maxReturns) && this.release(arrival);
  }

  release(arrival: Arrival): boolean {
    const { delivery } = arrival.context;
    if (delivery.remote_settled || !this.canSettle(arrival)) return false;
    this.#tap.release(delivery, this.traits.returnsAsModified);
    this.#hasReturned = true;
    return true;
  }

  /** Notes those of `arrivals` that the broker has taken back. */
  takenBack(arrivals: readonly Arrival[], first: number, last: number): void {
    for (const arrival of arrivals) {
      const isInRange = (arrival.context.delivery.id - first) >>> 0 <= (last - first) >>> 0;
      if (isInRange && arrival.attachment === this.attachment) this.#takenBack.add(arrival);
    }
  }

  isTakenBack(arrival: Arrival): boolean {
    return this.#takenBack.has(arrival);
  }

  /** An application that gives `detachAfterMs` has asked for the source to be left without this consumer. */
  detach(): void {
    const tap = this.#tap;
    if (tap.closing) return;
    if (this.traits.family !== 'artemis' || this.#settings.detachAfterMs !== undefined) return tap.suspend();
    const { attachment } = this;
    void tap.standIn.place(tap.source.asked).then((mayDetach) => {
      if (attachment !== this.attachment || tap.closing) return tap.standIn.drop();
      if (mayDetach) return tap.suspend();
      this.#configure(this.rules, false);
      this.#driver.attached();
    });
  }

  /**
   * Asks Artemis whether a bare address is a queue or a topic. Detaching from a topic would delete the subscription,
   * and giving its messages back could change their order for no gain.
   */
  identify(): void {
    const { machine } = this.#driver;
    if (this.rules.kind !== 'unstated' || this.isIdentifying || machine.phase === 'offline' || this.#tap.closing)
      return;
    const { attachment } = this;
    this.isIdentifying = true;
    this.#tap.askIfQueue((answer) => {
      if (attachment !== this.attachment) return;
      this.isIdentifying = false;
      this.#configure({ queue: QUEUE, topic: PRIVATE_SUBSCRIPTION, unknown: UNIDENTIFIED }[answer]);
    });
  }

  #wasReturned({ context }: Arrival, times: number): boolean {
    return returnCouldDrop(this.traits, times, (key) => context.message.message_annotations?.[key]);
  }

  #configure(rules: SourceRules, mayDetach = true): void {
    const { prefetchedOnStop, detachAfterMs = this.traits.detachAfterMs } = this.#settings;
    const { presettled } = this.#tap.source;
    this.rules = rules;
    this.#driver.configure({
      ...this.traits,
      returnsUnseen: rules.shared && prefetchedOnStop === 'release',
      detachable: mayDetach && !presettled && (rules.kind === 'lasting' || rules.kind === 'unstated'),
      ambiguous: rules.kind === 'unstated',
      detachAfterMs,
    });
  }
}
