import { peekGroupId } from '../codec/decode-message';
import { MESSAGE_TYPE } from '../codec/jms-annotations';
import { describeDestination } from '../message/destination';
import { ConfigurationError, JmsError } from '../message/errors';
import { Message } from '../message/message';
import { describeType } from '../options/check';
import { NoAcknowledger } from '../receive/acknowledge/automatic';
import type { Incoming } from '../receive/ledger';
import type { Source } from '../receive/receiver';
import { annotationOf } from '../receive/receiver-link';
import type { PoolOptions } from './pool-options';

/** So many messages that wait for one lane, with the others idle, are worth a warning. */
const SUSPICIOUS_WAITING = 3;
const MAX_GROUP_CHARS = 200;
const observer = { acknowledger: new NoAcknowledger(), closed: false };

/** Puts each message that comes to a pool in its group. */
export class Grouping {
  readonly #source: Source;
  /** The group of the latest messages, while that may be an AMQP 0-9-1 app id, and how many in a row have had it. */
  #appId: string | undefined;
  #inARow = 0;
  #warned = false;

  /** What runs in place of the listener for a message that has no known group, and so cannot be kept in order. */
  static failingListener({ groupingFailure }: Incoming): (() => Promise<never>) | undefined {
    return groupingFailure && (() => Promise.reject(groupingFailure.error));
  }

  constructor(source: Source, groupBy: PoolOptions['groupBy']) {
    this.#source = source;
    if (groupBy === undefined) source.deliveries.assignGroup = (incoming) => this.#byGroupId(incoming);
    else if (groupBy)
      source.deliveries.assignGroup = (incoming) => byFunction(source.deliveries.decoder.read(incoming), groupBy);
  }

  /** RabbitMQ turns an app id into a group id, which its publisher never meant as an order. */
  warnOfSingleGroup(lanes: number): void {
    if (this.#warned || this.#inARow === 0 || lanes === 1) return;
    const { deliveries, runtime, link } = this.#source;
    const { blocked, ledger } = deliveries;
    if (blocked < Math.min(lanes - 1, SUSPICIOUS_WAITING) || this.#inARow < ledger.open.size) return;
    this.#warned = true;
    const { destination } = link.request;
    const group = JSON.stringify(this.#appId?.slice(0, MAX_GROUP_CHARS));
    const problem = `The pool of ${describeDestination(destination)} runs one listener at a time, since all its messages have the groupId ${group}. RabbitMQ makes that of an AMQP 0-9-1 appId. Set groupBy: false, or groupBy: (message) => message.groupId if the order is meant.`;
    runtime.report(new JmsError(problem, { code: 'SINGLE_GROUP', destination }));
  }

  #byGroupId(incoming: Incoming): void {
    const { delivery, origin } = incoming;
    const group = (delivery.bytes && peekGroupId(delivery.bytes)) || undefined;
    incoming.group = group;
    if (this.#warned || origin.dialect.traits.family !== 'rabbitmq') return;
    const appId = group !== undefined && annotationOf(delivery, MESSAGE_TYPE) === undefined ? group : undefined;
    this.#inARow = appId === undefined ? 0 : appId === this.#appId ? this.#inARow + 1 : 1;
    this.#appId = appId;
  }
}

function byFunction(incoming: Incoming, groupBy: (message: Message) => unknown): void {
  if (incoming.unreadable) return;
  try {
    const group = groupBy(new Message(incoming, observer)) ?? '';
    if (group instanceof Promise) group.catch(() => {});
    if (!['string', 'number', 'bigint'].includes(typeof group))
      throw new ConfigurationError(`groupBy must return a string, a number or undefined, not ${describeType(group)}.`);
    incoming.group = String(group) || undefined;
  } catch (error) {
    incoming.groupingFailure = { error };
  }
}
