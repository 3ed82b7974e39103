/** The names, hash and arguments of partitions. All are stored formats. */
import type { Queue, QueueDeclaration } from '../../message/destination';
import { InvalidDestinationError } from '../../message/errors';

/** The argument in which a queue records how many partitions it has. */
export const PARTITIONS = 'x-rhea-jms-partitions';

export function partitionName(queue: string, index: number): string {
  return `${queue}.partition.${index}`;
}

/** The partitions of a queue with these arguments. */
export function partitionNames(queue: string, queueArguments: ReadonlyMap<unknown, unknown>): string[] {
  return Array.from({ length: partitionCountIn(queueArguments) ?? 0 }, (_, index) => partitionName(queue, index));
}

export function partitionCountIn(queueArguments: ReadonlyMap<unknown, unknown>): number | undefined {
  return Number(queueArguments.get(PARTITIONS)) || undefined;
}

/**
 * By Java's `String.hashCode`, which also spreads numbered ids more evenly than chance would. A message with no group
 * may go to any.
 */
export function partitionFor(groupId: string | undefined, count: number): number {
  if (!groupId) return Math.floor(Math.random() * count);
  let hash = 0;
  for (let index = 0; index < groupId.length; index++) hash = (Math.imul(hash, 31) + groupId.charCodeAt(index)) | 0;
  return ((hash % count) + count) % count;
}

/**
 * Each handover gives messages back, and a message that nears its limit moves to the tail. So the limit is out of
 * reach, and the client counts the attempts.
 */
const DELIVERY_LIMIT = 1_000_000_000;

function orderedBy({ type = 'quorum', arguments: given, ...rest }: QueueDeclaration): QueueDeclaration {
  const isLimited = Number(given?.['x-delivery-limit']) >= 0;
  const limit = type === 'quorum' && !isLimited && { 'x-delivery-limit': DELIVERY_LIMIT };
  return { ...rest, type, arguments: { ...given, ...limit, 'x-single-active-consumer': true } };
}

/** The declaration of the queue that has the destination's own name, from which a pool forwards to the partitions. */
export function entranceDeclaration(declare: QueueDeclaration, count: number): QueueDeclaration {
  const ordered = orderedBy(declare);
  return { ...ordered, arguments: { ...ordered.arguments, [PARTITIONS]: String(count) } };
}

export function partitionQueue(name: string, declare: QueueDeclaration | undefined, index: number): Queue {
  const own = declare && { ...orderedBy(declare), bindings: undefined };
  return { kind: 'queue', name: partitionName(name, index), temporary: false, declare: own };
}

export function checkPartitionCount(
  label: string,
  has: number | undefined,
  asked: number | undefined,
  how = 'start its pool when the old one has emptied',
): void {
  if (has === asked) return;
  const same = has === undefined ? 'Leave out "partitions"' : `Give partitions: ${has}`;
  throw new InvalidDestinationError(
    `The ${label} has ${has ?? 'no'} partitions on the broker, and ${asked ?? 'none'} here. Another number would put a group in two places. ${same}, or use a new name, and ${how}.`,
  );
}
