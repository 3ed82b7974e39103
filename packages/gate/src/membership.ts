import type { GatedReceiver } from './gated-receiver';
import type { GateSettings } from './options';
import type { ShutdownTally } from './shutdown';
import { UndecidedDeliveries } from './undecided-deliveries';
import { UnsettledLimit } from './unsettled-limit';
import { Conditions } from './wait';

/** The receivers of one gate, and what they share. */
export class Membership {
  readonly settings: GateSettings;
  readonly members = new Set<GatedReceiver>();
  readonly conditions = new Conditions();
  readonly undecided = new UndecidedDeliveries(() => this.conditions.changed());
  readonly unsettledLimit: UnsettledLimit;
  started = false;
  /** New receivers fetch messages although the gate is stopped. */
  warm: boolean;
  /** Set while a shutdown is under way. */
  shutdown: ShutdownTally | undefined;

  constructor(settings: GateSettings) {
    this.settings = settings;
    this.warm = !settings.deferPrefetchUntilStarted;
    this.unsettledLimit = new UnsettledLimit(settings.maxUnsettled, () => this.sum(({ inHand }) => inHand));
  }

  get unsettled(): number {
    return this.sum(({ unsettled }) => unsettled.size);
  }

  /** Handlers whose promises have not settled. */
  get running(): number {
    return this.sum(({ handOver }) => handOver.handlers.running.size);
  }

  sum(count: (member: GatedReceiver) => number): number {
    let total = 0;
    for (const member of this.members) total += count(member);
    return total;
  }

  start(): void {
    this.started = true;
    this.warm = false;
    for (const member of this.members) member.credit.align();
  }

  stop(): void {
    this.started = false;
    for (const member of this.members) member.credit.align();
  }

  /** The application has finished with a delivery, whether or not the broker can hear of that. */
  decided(delivery: object): void {
    this.shutdown?.finished(delivery);
    this.undecided.delete(delivery);
  }

  /** A receiver has fewer messages than before. */
  progressed(): void {
    this.unsettledLimit.wakeNext();
    this.conditions.changed();
  }
}
