/** The kinds of broker that we tell apart. A broker whose `product` has none of these names is `generic`. */
export const brokerFamilies = ['rabbitmq', 'artemis', 'activemq', 'generic'] as const;

/** A kind of broker. */
export type BrokerFamily = (typeof brokerFamilies)[number];

/** How a broker drains a link and counts returned messages. */
export interface BrokerTraits {
  readonly family: BrokerFamily;
  readonly answersEveryDrain: boolean;
  /**
   * If a drain closely follows another, the broker may not answer it, or the first one's answer may arrive in its
   * place.
   */
  readonly drainsRace: boolean;
  /** Just after credit is granted, the broker may deliver newer messages ahead of those that were returned to it. */
  readonly overtakesReturns: boolean;
  /** The broker keeps a released message for the same link, out of order. Only a detach returns it to the queue. */
  readonly returnsByDetach: boolean;
  /**
   * Messages are returned as `modified`, because a quorum queue with no delivery limit moves `released` ones to its
   * tail.
   */
  readonly returnsAsModified: boolean;
  /** By default the broker drops a message after a number of deliveries. A delivery that ends in a crash counts too. */
  readonly hasDeliveryLimit: boolean;
  /**
   * The message annotation in which the broker counts returns toward its delivery limit, even returns of unseen
   * messages.
   */
  readonly returnCountAnnotation: string | undefined;
  /** The message annotation whose presence shows that this queue does not count returns toward its delivery limit. */
  readonly freeReturnsAnnotation: string | undefined;
  /** A message annotation that marks a delivery from a stream, which never redelivers. */
  readonly streamOffsetAnnotation: string | undefined;
  readonly detachAfterMs: number;
}

const generic: BrokerTraits = {
  family: 'generic',
  answersEveryDrain: false,
  drainsRace: false,
  overtakesReturns: false,
  returnsByDetach: false,
  returnsAsModified: false,
  hasDeliveryLimit: false,
  returnCountAnnotation: undefined,
  freeReturnsAnnotation: undefined,
  streamOffsetAnnotation: undefined,
  detachAfterMs: Number.POSITIVE_INFINITY,
};

/** The traits of a broker family. A RabbitMQ whose version is unknown is taken to count returns. */
export function traitsOf(family: BrokerFamily, version: unknown): BrokerTraits {
  if (family === 'rabbitmq') {
    const [major = 0, minor = 0] = String(version).split('.').map(Number);
    // RabbitMQ 4.3 does not count returns, but its queues count as in 4.2 until the whole cluster is upgraded.
    const returnsMayBeFree = major > 4 || (major === 4 && minor >= 3);
    return {
      ...generic,
      family,
      answersEveryDrain: true,
      returnsAsModified: true,
      hasDeliveryLimit: true,
      returnCountAnnotation: 'x-delivery-count',
      freeReturnsAnnotation: returnsMayBeFree ? 'x-acquired-count' : undefined,
      streamOffsetAnnotation: 'x-stream-offset',
    };
  }
  // An Artemis cluster moves a backlog to another node only when the last local consumer has detached.
  if (family === 'artemis')
    return {
      ...generic,
      family,
      drainsRace: true,
      overtakesReturns: true,
      hasDeliveryLimit: true,
      detachAfterMs: 5000,
    };
  return family === 'activemq' ? { ...generic, family, returnsByDetach: true, detachAfterMs: 0 } : generic;
}

/** The family named by the `product` property of a broker's open frame. */
export function familyOf(product: unknown): BrokerFamily {
  const name = String(product).toLowerCase();
  return brokerFamilies.find((family) => name.includes(family)) ?? 'generic';
}

/** Whether giving a message back once more could get it dropped. */
export function returnCouldDrop(
  traits: BrokerTraits,
  maxReturns: number,
  annotation: (key: string) => unknown,
): boolean {
  const returns = returnsTowardLimit(traits, annotation);
  return returns !== undefined && returns >= maxReturns;
}

/** How many of the message's returns count toward its queue's delivery limit. */
export function countedReturns(traits: BrokerTraits, annotation: (key: string) => unknown): number {
  return returnsTowardLimit(traits, annotation) || 0;
}

/** Returns `undefined` if the queue does not count returns. */
function returnsTowardLimit(traits: BrokerTraits, annotation: (key: string) => unknown): number | undefined {
  const { returnCountAnnotation, freeReturnsAnnotation } = traits;
  if (returnCountAnnotation === undefined) return undefined;
  const returns = annotation(returnCountAnnotation);
  const free = freeReturnsAnnotation && (returns === undefined || annotation(freeReturnsAnnotation) !== undefined);
  return free ? undefined : Number(returns ?? 0);
}
