import { accepted, released } from '@rhea-jms/client/amqp/outcomes';
import type { Delivery, ReceivingLink } from '@rhea-jms/client/amqp/receiving-link';
import { REPLAY_MARK } from '@rhea-jms/client/brokers/broker-marks';
import { peekDelivery } from '@rhea-jms/client/codec/decode-message';
import { DELIVERY_TIME } from '@rhea-jms/client/codec/jms-annotations';
import { MessageParts } from '@rhea-jms/client/codec/message-parts';
import { describeDestination } from '@rhea-jms/client/message/destination';
import { wayBack } from '@rhea-jms/client/receive/policy';
import { EarlierReturns } from '@rhea-jms/client/receive/return-order';
import { attemptCount, EARLIER_ATTEMPTS, LAST_ERROR } from '@rhea-jms/client/send/dead-letters';
import type { AdminPort, Resend } from '@rhea-jms/client/session/admin-port';
import { returnCouldDrop } from '@rhea-jms/flow';
import { JmsError, SecurityError } from 'rhea-jms';
import type { QueueState } from './brokers/queue-manager';
import { keepCauseOfDeath } from './cause-of-death';

/** We cannot see a policy's delivery limit, so assume the lowest possible one. */
const RETURNS = { maxReturns: 1, deadLetter: undefined };

/** Whether a peek counts toward the queue's delivery limit. */
export function countsPeeks({ runtime }: AdminPort, { deliveryLimit }: QueueState): boolean {
  return deliveryLimit !== undefined && returnCouldDrop(runtime.failover.dialect.traits, 0, () => undefined);
}

/**
 * Checks the right to send before any message is taken. Learning it from a refused copy would count a return each time.
 */
export async function checkMayCopy({ runtime }: AdminPort, state: QueueState, signal: AbortSignal | undefined) {
  const label = describeDestination(state.queue);
  await runtime.failover.run(async ({ amqp, dialect }) => {
    const { address } = dialect.routeTo(state.delayAgain?.entrance ?? state.queue);
    const spec = { name: `rhea-jms:admin:${runtime.failover.nextId()}`, label, node: { address } };
    await amqp.trials
      .inTurn((session) => session.attachSender(spec))
      .catch((cause) => {
        if (!(cause instanceof SecurityError)) throw cause;
        const need = `Before RabbitMQ 4.3 the ${label} counts each look towards its delivery limit, so a look takes the permission to write copies to it.`;
        throw new SecurityError(`${need} ${cause.message}`, { cause, condition: cause.condition });
      });
  }, signal);
}

/**
 * The messages that a pass takes but does not remove. They go back in their order. One that a further return could get
 * dropped is replaced by a copy.
 */
export class Leftovers {
  readonly #earlierReturns = new EarlierReturns();
  /** The deliveries that stay unsettled until the end, so that they do not come again. Only their ids are kept. */
  readonly #held: number[] = [];
  #link: ReceivingLink | undefined;
  /** A message was replaced by a copy at the tail. To keep the order, so must every message behind it be. */
  #rotating = false;

  constructor(
    private readonly port: AdminPort,
    private readonly state: QueueState,
    private readonly resend: Resend,
    private readonly passId: string,
  ) {}

  arrived({ head }: Delivery): void {
    if (this.state.deliveryLimit === undefined) return;
    this.#earlierReturns.arrived({ history: this.port.runtime.failover.dialect.history(peekDelivery(head), false) });
  }

  /** How many more messages the pass must take, once it has all that it wants, to keep the queue in order. */
  nextFetch(): number {
    const { deliveryLimit } = this.state;
    if (this.#rotating) return Number.POSITIVE_INFINITY;
    if (deliveryLimit === undefined || this.#held.length === 0) return 0;
    // A quorum queue with no delivery limit puts returned messages at its tail, so all messages must be taken.
    if (deliveryLimit === Number.POSITIVE_INFINITY && countsPeeks(this.port, this.state)) return deliveryLimit;
    return this.#earlierReturns.mayRemain ? this.#earlierReturns.nextFetch() : 0;
  }

  /** Rejects if the broker refuses a copy. The original is then returned with the other messages. */
  async leave(deliveries: readonly Delivery[]): Promise<void> {
    const refusals: Error[] = [];
    const leaveOne = async (delivery: Delivery) => {
      if (delivery.bytes === undefined || !this.#needsCopy(delivery)) return this.#hold(delivery);
      this.#rotating ||= this.state.delayAgain === undefined;
      try {
        await this.#copy(delivery.bytes);
        delivery.settle(accepted);
      } catch (error) {
        this.#hold(delivery);
        refusals.push(error as Error);
      }
    };
    await Promise.all(deliveries.map(leaveOne));
    const [cause] = refusals;
    if (cause === undefined) return;
    // With the connection gone, it is not the queue that has refused.
    if (this.#link?.end) throw this.#link.end.error;
    this.port.runtime.checkNotClosing();
    const problem = `A message in the ${describeDestination(this.state.queue)} could not be replaced by a copy, so this look counts towards its delivery limit. Do not look again until the queue takes messages.`;
    throw new JmsError(`${problem} ${cause.message}`, { code: 'COPY_FAILED', cause });
  }

  /** Other brokers requeue the messages at the detach, at no cost. Artemis would apply its redelivery delay. */
  release(): void {
    if (!this.#link?.open || this.port.runtime.broker.family !== 'rabbitmq') return;
    const { writer, channel } = this.#link.session;
    for (const id of this.#held) writer.disposition(channel, id, released);
  }

  #hold({ id, link, unsettled }: Delivery): void {
    this.#link = link;
    if (unsettled) this.#held.push(id);
  }

  #needsCopy({ head }: Delivery): boolean {
    const { deliveryLimit } = this.state;
    if (deliveryLimit === undefined) return false;
    const { dialect } = this.port.runtime.failover;
    const marks = peekDelivery(head);
    if (this.#rotating && marks.annotation(REPLAY_MARK) !== this.passId) return true;
    const { counted } = dialect.history(marks, false);
    const everyReturnCounts = returnCouldDrop(dialect.traits, 0, (key) => marks.annotation(key));
    const leaving = { state: 'unseen', counted, everyReturnCounts, deliveryLimit, copy: 'harmless' } as const;
    return wayBack(leaving, 'close', RETURNS) === 'copy';
  }

  #copy(bytes: Buffer): Promise<void> {
    const { queue, delayAgain } = this.state;
    const original = new MessageParts(bytes, true);
    const delayed = delayAgain?.copyOf(original);
    const marks = peekDelivery(bytes);
    const attempts = this.port.attemptsOf(marks);
    return this.resend(bytes, delayed?.to ?? queue, (parts) => {
      if (attempts > 0) parts.annotations.write(EARLIER_ATTEMPTS, attemptCount(attempts));
      for (const key of [LAST_ERROR, DELIVERY_TIME]) parts.annotations.takeFrom(original.annotations, key);
      if (delayed) return delayed.change(parts);
      parts.annotations.write(REPLAY_MARK, this.passId);
      keepCauseOfDeath(original, parts, queue);
    });
  }
}
