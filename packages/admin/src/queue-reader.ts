import { setTimeout as sleep } from 'node:timers/promises';
import { released } from '@rhea-jms/client/amqp/outcomes';
import type { Delivery, ReceivingLink } from '@rhea-jms/client/amqp/receiving-link';
import { Deadline } from '@rhea-jms/client/async/deadline';
import type { SourceRequest } from '@rhea-jms/client/brokers/dialect';
import type { Failover } from '@rhea-jms/client/failover/failover';
import { CreditDriver } from '@rhea-jms/flow';
import { InvalidSelectorError, type JmsError, type Queue, TimeoutError } from 'rhea-jms';

/** The pauses before polling again, on a broker whose empty answer does not prove that the queue is empty. */
const DOUBTFUL_PAUSES_MS = [5, 25, 100];
/** Longer pauses for when we know that more messages exist. Artemis may still be reading them from disk. */
const PATIENT_PAUSES_MS = [...DOUBTFUL_PAUSES_MS, 400, 1500];

/**
 * Takes raw messages in batches, on a session of its own. A `Consumer` cannot do this job: it waits for `start`,
 * withholds expired and unreadable messages, and keeps the bytes of every unsettled message.
 */
export class QueueReader {
  readonly #failover: Failover;
  readonly #link: ReceivingLink;
  readonly #driver: CreditDriver;
  readonly #arrived: Delivery[] = [];
  /** The ids of the deliveries that go back at the end, in order. */
  readonly #held: number[] = [];

  static open(
    failover: Failover,
    queue: Queue,
    { selector, browse }: Pick<SourceRequest, 'selector' | 'browse'>,
    signal: AbortSignal | undefined,
  ): Promise<QueueReader> {
    const linkName = `rhea-jms:admin:${failover.nextId()}`;
    const request = { linkName, destination: queue, selector, browse, presettled: browse };
    return failover.run(
      async ({ amqp, dialect }) => {
        const plan = await dialect.planSource({ ...request, noLocal: false, subscription: undefined }, undefined);
        const session = await amqp.begin();
        try {
          const link = await session.attachReceiver(plan.link);
          plan.confirm?.(link.reply);
          return new QueueReader(failover, link);
        } catch (error) {
          void session.close();
          const { condition, message } = error as JmsError;
          throw selector && condition === 'amqp:invalid-field'
            ? new InvalidSelectorError(message, { condition })
            : error;
        }
      },
      signal,
      (late) => void late.close(),
    );
  }

  private constructor(failover: Failover, link: ReceivingLink) {
    const { drainTimeoutMs } = failover.settings;
    const nothing = () => {};
    this.#failover = failover;
    this.#link = link;
    this.#driver = new CreditDriver(
      {
        flow: (credit, drain) => link.flow(credit, drain),
        timeoutError: () =>
          new TimeoutError(`The broker did not answer for ${link.spec.label} within ${drainTimeoutMs} ms.`),
        returnBuffer: nothing,
        attach: nothing,
        detach: nothing,
        changed: nothing,
      },
      { buffered: 0, busy: 0, unsettled: 0 },
      { answerTimeoutMs: drainTimeoutMs, warm: false },
    );
    this.#driver.configure({ ...failover.dialect.traits, returnsUnseen: false, detachable: false });
    this.#driver.attached();
    link.sink = {
      delivered: (delivery) => {
        this.#arrived.push(delivery);
        this.#driver.transferred();
      },
      flowed: (spent, answered) => this.#driver.flowed(spent, answered),
    };
    link.watch(() => this.#driver.dispose());
  }

  /** Resolves to at most `count` messages, or to none at the end of the queue. */
  async take(count: number, expected: boolean): Promise<Delivery[]> {
    const doubts = expected ? PATIENT_PAUSES_MS : DOUBTFUL_PAUSES_MS;
    for (const pauseMs of [0, ...(this.#driver.machine.policy.answersEveryDrain ? [] : doubts)]) {
      if (pauseMs > 0) await sleep(pauseMs);
      if (this.#arrived.length === 0) await this.#driver.poll(count);
      this.checkOpen();
      if (this.#arrived.length > 0) break;
    }
    return this.#arrived.splice(0, count);
  }

  /** Leaves the message unsettled until the close, so that it is not delivered again. Only its id is kept. */
  hold({ id, unsettled }: Delivery): void {
    if (unsettled) this.#held.push(id);
  }

  get holds(): boolean {
    return this.#held.length > 0;
  }

  checkOpen(): void {
    if (this.#link.end) throw this.#link.end.error;
  }

  async close(): Promise<void> {
    const link = this.#link;
    const { session } = link;
    const { dialect, settings } = this.#failover;
    this.#driver.dispose();
    // Other brokers requeue the messages at the detach, at no cost. Artemis would apply its redelivery delay to a
    // release.
    if (link.open && dialect.traits.family === 'rabbitmq')
      for (const id of this.#held) session.writer.disposition(session.channel, id, released);
    const deadline = new Deadline(settings.closeTimeoutMs);
    await deadline.allow(link.detach());
    await deadline.allow(session.close());
  }
}
