import { errorText } from '@rhea-jms/flow';
import type { Runtime } from '../connection/runtime';
import type { SessionKeeper } from '../failover/session-keeper';
import { JmsError } from '../message/errors';
import type { ConsumerSettings } from '../options/settings';
import type { Attempt } from '../receive/attempt';
import { Receiver } from '../receive/receiver';
import { Screening } from '../receive/screening';
import type { SourceChoice } from '../receive/source-request';
import { sendToPartition } from '../send/copies';

const WINDOW = 200;
const RETRY_MS = 1000;

/**
 * Moves to its partition what was published with no knowledge of them. The broker lets one replica do so at a time. A
 * group has one copy on its way at once, so a refusal cannot reorder it.
 */
export class Forwarder {
  readonly receiver: Receiver;
  /** Why a message cannot be moved, for as long as that lasts. */
  refusal: JmsError | undefined;
  readonly #screening: Screening;
  #due = false;

  constructor(
    runtime: Runtime,
    sessionKeeper: SessionKeeper,
    choice: SourceChoice,
    settings: ConsumerSettings,
    failed: (error: JmsError) => void,
  ) {
    const destination = { ...choice.destination, schema: undefined };
    const redelivery = { ...settings.redelivery, delaysMs: undefined };
    const own = { ...settings, redelivery, prefetch: WINDOW };
    this.receiver = new Receiver(runtime, sessionKeeper, { ...choice, destination }, own, {
      changed: this.#schedule,
      freed: this.#schedule,
      ended: (error) => error && failed(error),
    });
    this.receiver.ledger.concurrent = true;
    this.#screening = new Screening(this.receiver);
  }

  readonly #schedule = (): void => {
    if (this.#due) return;
    this.#due = true;
    queueMicrotask(this.#pump);
  };

  readonly #pump = (): void => {
    const { receiver } = this;
    this.#due = false;
    for (let attempt = this.#screening.take(); attempt; attempt = this.#screening.take())
      void receiver.settler.track(this.#forward(attempt));
    receiver.want(receiver.prefetch.size, Math.floor(receiver.prefetch.size / 4));
  };

  async #forward(attempt: Attempt): Promise<void> {
    const { incoming } = attempt;
    const { settler, ledger, link, runtime } = this.receiver;
    try {
      await sendToPartition(settler.copySession, link, incoming.delivery.bytes as Buffer, incoming);
      settler.acknowledge(incoming);
      this.refusal = undefined;
    } catch (cause) {
      const problem = `${incoming.label} could not be moved to its partition, and stays where it is. ${errorText(cause)}`;
      const error = new JmsError(problem, { ...incoming.identity, code: 'COPY_FAILED', cause });
      if (this.refusal === undefined && !incoming.isStale) runtime.report(error);
      if (!incoming.isStale) this.refusal = error;
      attempt.fail({ cause: 'release', delayMs: RETRY_MS });
    }
    ledger.done(incoming);
  }
}
