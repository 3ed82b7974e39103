import { randomUUID } from 'node:crypto';
import { errorText } from '@rhea-jms/flow';
import { DELIVERY_DELAY } from '../../codec/jms-annotations';
import { MessageParts } from '../../codec/message-parts';
import { JmsError } from '../../message/errors';
import { long } from '../../message/typed';
import type { Probe, Prober } from '../probe';

const RETRY_AFTER_MS = 1000;

/** The broker offers delivery delay also with its scheduler off, and then delivers at once. Only a trial can tell. */
export class ActiveMqScheduler {
  /** An error says why the trial could not be made. */
  finding: 'on' | 'off' | JmsError | undefined;
  readonly #prober: Prober;
  #checking: Promise<unknown> | undefined;
  #dueAt = 0;

  constructor(prober: Prober) {
    this.#prober = prober;
  }

  /** What to wait for before `finding` is read, if anything. It never rejects. */
  check(): Promise<unknown> | undefined {
    if (typeof this.finding === 'string' || performance.now() < this.#dueAt) return undefined;
    this.#checking ??= this.#prober(delaysOne)
      .then((delayed) => (delayed ? 'on' : 'off'), unknownBecause)
      .then((finding) => {
        this.finding = finding;
        this.#checking = undefined;
        this.#dueAt = performance.now() + RETRY_AFTER_MS;
      });
    return this.#checking;
  }
}

function unknownBecause(cause: JmsError): JmsError {
  const problem = `The client could not try a delay on a temporary queue, to learn whether the broker's scheduler is on. ${errorText(cause)}`;
  return new JmsError(problem, { code: cause.code, retryable: cause.retryable, cause });
}

/** The scheduler writes the id of its job into each message that it has held. */
async function delaysOne(probe: Probe): Promise<boolean> {
  const [name, label, capabilities] = [`rhea-jms:scheduler:${randomUUID()}`, 'a temporary queue', ['temporary-queue']];
  const owner = await probe.attach({ name, label, node: { dynamic: true, capabilities } });
  const node = { address: owner.reply.address, capabilities };
  const message = new MessageParts(Buffer.alloc(0));
  message.annotations.write(DELIVERY_DELAY, long(1));
  const reader = { name: `${name}:reader`, label, node, presettled: true };
  const arrived = await probe.request({ name: `${name}:sender`, label, node }, reader, () => message.encode());
  return new MessageParts(arrived).properties.read('scheduledJobId') !== undefined;
}
