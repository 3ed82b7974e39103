import { createHash } from 'node:crypto';
import { inspect } from 'node:util';
import { BoundedMap } from '@rhea-jms/flow';
import type { MessageContext } from './rhea-shapes';

const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 30_000;
const FORGET_AFTER_MS = 4 * LONGEST_DELAY_MS;
const MOST_REMEMBERED = 5000;

/** How long a message waits after failing for this time. Artemis's ten attempts then span two minutes. */
export const delayAfter = (failures: number) => Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), LONGEST_DELAY_MS);

/** Counts the failures of each message, which a RabbitMQ classic queue does not. A wrong match only lengthens a wait. */
export class FailureHistory {
  readonly #recent = new BoundedMap<string, { failures: number; time: number }>(MOST_REMEMBERED);

  /** Notes a failure, and says how many the message has had. */
  record(message: MessageContext['message']): number {
    const identity = inspect(message.message_id ?? message.body ?? message, { depth: 4, customInspect: false });
    const key = createHash('sha256').update(identity).digest('base64');
    const time = performance.now();
    for (const [oldest, entry] of this.#recent) {
      if (time - entry.time < FORGET_AFTER_MS) break;
      this.#recent.delete(oldest);
    }
    const failures = Math.max(this.#recent.get(key)?.failures ?? 0, Number(message.delivery_count) || 0) + 1;
    this.#recent.set(key, { failures, time });
    return failures;
  }
}
