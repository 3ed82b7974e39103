/** The kinds of broker that are told apart. A broker's `product` holds one of these names, or it is `generic`. */
export const brokerFamilies = ['rabbitmq', 'artemis', 'activemq', 'generic'] as const;

/** A kind of broker. */
export type BrokerFamily = (typeof brokerFamilies)[number];

/** How a broker drains a link and counts returned messages. */
export interface BrokerTraits {
  readonly family: BrokerFamily;
  readonly answersEveryDrain: boolean;
  /** A drain that closely follows another can get no answer, or the answer of that one. */
  readonly drainsRace: boolean;
  /** Just after a grant, newer messages can come ahead of those that were given back. */
  readonly overtakesReturns: boolean;
  /** A released message waits for the same link, and loses its place. Only a detach returns it to the queue. */
  readonly returnsByDetach: boolean;
  /** A quorum queue with no delivery limit moves a `released` message to its tail, but not a plain `modified` one. */
  readonly returnsAsModified: boolean;
  /** By default its queues drop a message after a number of deliveries, among them those that a crash has ended. */
  readonly hasDeliveryLimit: boolean;
  /** A message annotation that counts every return, also of an unseen message, toward a limit that drops it. */
  readonly returnCountAnnotation: string | undefined;
  /** A message annotation that shows that its queue does not hold returns against a message after all. */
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
    // Until a cluster is upgraded in full, the queues of a 4.3 node count as those of 4.2 do.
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
  const returns = returnsHeldAgainst(traits, annotation);
  return returns !== undefined && returns >= maxReturns;
}

/** How many returns the message's queue holds against it. */
export function countedReturns(traits: BrokerTraits, annotation: (key: string) => unknown): number {
  return returnsHeldAgainst(traits, annotation) || 0;
}

/** Absent where returns are free. */
function returnsHeldAgainst(traits: BrokerTraits, annotation: (key: string) => unknown): number | undefined {
  const { returnCountAnnotation, freeReturnsAnnotation } = traits;
  if (returnCountAnnotation === undefined) return undefined;
  const returns = annotation(returnCountAnnotation);
  const free = freeReturnsAnnotation && (returns === undefined || annotation(freeReturnsAnnotation) !== undefined);
  return free ? undefined : Number(returns ?? 0);
}
