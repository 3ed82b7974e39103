import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorText } from '@rhea-jms/flow';
import { DELIVERY_DELAY } from '../../codec/jms-annotations';
import { MessageParts } from '../../codec/message-parts';
import { JmsError } from '../../message/errors';
import { long } from '../../message/typed';
import type { Probe, Prober } from '../probe';

const RETRY_AFTER_MS = 1000;
const TRIAL_DELAY_MS = 500;
const SCHEDULER_LAG_MS = 2000;
const DELAYED = 'delayed';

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
    this.#checking ??= new Promise<'on' | 'off'>((found, failed) => {
      this.#prober((probe) => tryDelay(probe, found)).catch(failed);
    })
      .catch(unknownBecause)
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

/**
 * Sends a delayed message and then a plain one, and sees which comes first. The broker's default transformer shows no
 * mark of the scheduler on a message. If the delayed one comes first but late, a slow trial could be the reason.
 */
async function tryDelay(probe: Probe, found: (finding: 'on' | 'off') => void, delayMs = TRIAL_DELAY_MS): Promise<void> {
  const [name, label, capabilities] = [`rhea-jms:scheduler:${randomUUID()}`, 'a temporary queue', ['temporary-queue']];
  const owner = await probe.attach({ name, label, node: { dynamic: true, capabilities } });
  const node = { address: owner.reply.address, capabilities };
  const message = new MessageParts(Buffer.alloc(0));
  const plain = message.encode();
  message.annotations.write(DELIVERY_DELAY, long(delayMs));
  message.properties.write(DELAYED, true);
  const sentAt = performance.now();
  await probe.send({ name: `${name}:delayed`, label, node }, message.encode());
  const reader = { name: `${name}:reader`, label, node, presettled: true };
  const first = await probe.request({ name: `${name}:plain`, label, node }, reader, () => plain);
  if (new MessageParts(first).properties.has(DELAYED))
    return performance.now() - sentAt < delayMs ? found('off') : tryDelay(probe, found, 2 * delayMs);
  found('on');
  // The broker would log an error if the queue were gone when the delay ends.
  await sleep(delayMs + SCHEDULER_LAG_MS, undefined, { ref: false });
}
