import { Deadline, withDeadline } from '../async/deadline';
import type { Subscription } from '../brokers/dialect';
import type { LinkSpec } from '../brokers/link-spec';
import { replacementAdvice } from '../brokers/redefinition';
import type { Epoch } from '../failover/dialer';
import type { Failover } from '../failover/failover';
import { SessionKeeper } from '../failover/session-keeper';
import { ConfigurationError, IllegalStateError, InvalidDestinationError } from '../message/errors';
import type { AbandonedAttaches } from './abandoned-attaches';

const MAX_NAME_LENGTH = 1024;

export type SubscriptionChoice = Omit<Subscription, 'ordinal'>;

interface OpenSubscription {
  readonly shared: boolean;
  /** Its topic, selector and noLocal. */
  readonly definition: string;
  consumers: number;
  lastOrdinal: number;
}

/** The named subscriptions that one connection has open, and JMS's rules for them. */
export class Subscriptions {
  readonly #failover: Failover;
  readonly #abandoned: AbandonedAttaches;
  readonly #open = new Map<string, OpenSubscription>();
  /** Consumers that have left, and whose links are still detaching. */
  readonly #detaching = new Map<Subscription, Promise<void>>();

  constructor(failover: Failover, abandoned: AbandonedAttaches) {
    this.#failover = failover;
    this.#abandoned = abandoned;
  }

  join(choice: SubscriptionChoice, definition: string): Subscription {
    const label = `The subscription ${JSON.stringify(checkSubscriptionName(choice.name))}`;
    if (!choice.shared && this.#failover.settings.clientId === undefined) {
      throw new IllegalStateError(
        `${label} is not shared, so it needs the factory option clientId. Set that, or use createSharedDurableConsumer.`,
      );
    }
    const open = this.#open.get(keyOf(choice)) ?? { shared: choice.shared, definition, consumers: 0, lastOrdinal: 0 };
    if (open.consumers > 0 && !(open.shared && choice.shared)) {
      throw new IllegalStateError(`${label} already has a consumer, and only shared consumers can share one.`);
    }
    if (open.definition !== definition)
      throw new IllegalStateError(
        `${label} is in use with another topic or selector.${choice.durable && choice.shared ? ` ${replacementAdvice(choice.name)}` : ''}`,
      );
    open.consumers++;
    this.#open.set(keyOf(choice), open);
    return { ...choice, ordinal: ++open.lastOrdinal };
  }

  /** Frees the name now, while the link is still detaching. The caller must call `leave` later. */
  beginLeaving(subscription: Subscription, linkGone: Promise<void>): void {
    this.leave(subscription);
    this.#detaching.set(subscription, linkGone);
  }

  leave(subscription: Subscription): void {
    if (this.#detaching.delete(subscription)) return;
    const open = this.#open.get(keyOf(subscription));
    if (open !== undefined && --open.consumers === 0) this.#open.delete(keyOf(subscription));
  }

  /** Waits until the links of closed consumers and aborted calls on this subscription have detached. */
  vacated(name: string): Promise<unknown> {
    const gone = this.#abandoned.gone(({ subscription }) => subscription === name);
    const detached = [...this.#detaching].flatMap(([leaver, linkGone]) => (leaver.name === name ? linkGone : []));
    return new Deadline(this.#failover.settings.connectTimeoutMs).allow(Promise.all([gone, ...detached]));
  }

  async unsubscribe(name: string, signal: AbortSignal | undefined): Promise<void> {
    if (this.#open.has(keyOf({ name: checkSubscriptionName(name), durable: true }))) {
      throw new IllegalStateError(
        `The subscription ${JSON.stringify(name)} still has a consumer, or messages that are not acknowledged.`,
      );
    }
    await this.#failover.run(async (epoch) => {
      await this.vacated(name);
      const lookup = await epoch.dialect.unsubscribe(name);
      if (lookup === undefined) return;
      await this.#closeLink(epoch, lookup, true);
      // Check that it is gone only if there is no client id, since only then can another connection be using it. On
      // Broker-J the check would create it again.
      const mayRemain = epoch.dialect.mayIgnoreUnsubscribe && this.#failover.settings.clientId === undefined;
      if (mayRemain && (await this.#exists(epoch, lookup)))
        throw new IllegalStateError(`The subscription ${JSON.stringify(name)} still has a consumer.`);
    }, signal);
  }

  async #exists(epoch: Epoch, lookup: LinkSpec): Promise<boolean> {
    try {
      await this.#closeLink(epoch, lookup, false);
      return true;
    } catch (error) {
      if (error instanceof InvalidDestinationError) return false;
      throw error;
    }
  }

  /** Attaches to a subscription by its name alone, and detaches. */
  async #closeLink(epoch: Epoch, lookup: LinkSpec, deleting: boolean): Promise<void> {
    const sessionKeeper = new SessionKeeper();
    try {
      const link = await (await sessionKeeper.in(epoch)).attachReceiver(lookup);
      const unfinished = () => `The broker did not let go of ${lookup.label}`;
      const error = await withDeadline(link.detach(deleting), this.#failover.settings.connectTimeoutMs, unfinished);
      if (error) throw error;
    } finally {
      void sessionKeeper.close();
    }
  }
}

function keyOf({ name, durable }: Pick<Subscription, 'name' | 'durable'>): string {
  return `${durable}|${name}`;
}

/** In a link name, a vertical bar ends the subscription's name. */
export function checkSubscriptionName(name: unknown): string {
  if (typeof name === 'string' && name.length <= MAX_NAME_LENGTH && /^[^|\0\p{Surrogate}]+$/u.test(name)) return name;
  throw new ConfigurationError(
    `A subscription name must be text of 1 to ${MAX_NAME_LENGTH} characters, with no vertical bar or NUL.`,
  );
}
