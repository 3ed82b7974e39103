import { peekDelivery } from '../codec/decode-message';
import { describeDestination } from '../message/destination';
import { ConfigurationError, JmsError } from '../message/errors';
import { describeType } from '../options/check';
import type { Incoming } from '../receive/incoming';
import { isBuffered } from '../receive/ledger';
import type { Message } from '../receive/message';
import { observe } from '../receive/receipt';
import type { Receiver } from '../receive/receiver';
import type { PoolOptions } from './pool-options';

/** So many messages that wait for one lane, with the others idle, are worth a warning. */
const SUSPICIOUS_WAITING = 3;
const MAX_GROUP_CHARS = 200;

/** What runs in place of the listener for a message that has no known group, and so cannot be kept in order. */
export function failingListener({ groupingFailure }: Incoming): (() => Promise<never>) | undefined {
  return groupingFailure && (() => Promise.reject(groupingFailure.error));
}

/** Puts each message that comes to a pool in its group. */
export class Grouping {
  readonly #receiver: Receiver;
  /** The group of the latest messages, and how many in a row have had it. */
  #group: string | undefined;
  #inARow = 0;
  #doubted = false;

  constructor(receiver: Receiver, groupBy: PoolOptions['groupBy']) {
    const byGroupId = receiver.groupOf;
    this.#receiver = receiver;
    if (groupBy !== undefined) receiver.groupOf = (incoming) => (groupBy ? byFunction(incoming, groupBy) : undefined);
    else receiver.groupOf = (incoming) => this.#count(byGroupId(incoming));
  }

  /** A broker may make a group id of something that its publisher never meant as an order. */
  warnOfSingleGroup(lanes: number): void {
    const { ledger, runtime, link } = this.#receiver;
    if (this.#doubted || this.#inARow === 0 || this.#inARow < ledger.size || lanes === 1) return;
    if (ledger.buffer.blocked < Math.min(lanes - 1, SUSPICIOUS_WAITING)) return;
    this.#doubted = true;
    const [sample] = ledger.select(isBuffered);
    const doubt = sample && link.dialect.doubtAboutGroup?.(peekDelivery(sample.delivery.head));
    if (doubt === undefined) return;
    const { destination } = link.request;
    const group = JSON.stringify(this.#group?.slice(0, MAX_GROUP_CHARS));
    const problem = `The pool of ${describeDestination(destination)} runs one listener at a time, since all its messages have the groupId ${group}. ${doubt} Set groupBy: false, or groupBy: (message) => message.groupId if the order is meant.`;
    runtime.report(new JmsError(problem, { code: 'SINGLE_GROUP', destination }));
  }

  #count(group: string | undefined): string | undefined {
    this.#inARow = group === undefined ? 0 : group === this.#group ? this.#inARow + 1 : 1;
    this.#group = group;
    return group;
  }
}

function byFunction(incoming: Incoming, groupBy: (message: Message) => unknown): string | undefined {
  const message = observe(incoming);
  if (incoming.unreadable) return undefined;
  try {
    const group = groupBy(message) ?? '';
    if (group instanceof Promise) group.catch(() => {});
    if (['string', 'number', 'bigint'].includes(typeof group)) return String(group) || undefined;
    throw new ConfigurationError(`groupBy must return a string, a number or undefined, not ${describeType(group)}.`);
  } catch (error) {
    incoming.groupingFailure = { error };
    return undefined;
  }
}
