/** What RabbitMQ 4.2 accepts in a declaration, and when it considers two declarations equivalent. */
import type { AmqpValue } from '@rhea-jms/client/message/typed';

export type Arguments = ReadonlyMap<string, AmqpValue>;
export type QueueType = 'classic' | 'quorum' | 'stream';

export interface QueueDeclaration {
  readonly type: QueueType;
  readonly durable: boolean;
  readonly autoDelete: boolean;
  /** The connection that an exclusive queue belongs to. */
  readonly owner: object | undefined;
  readonly arguments: Arguments;
}

/** A refusal of the management node, with its HTTP status. */
export class ManagementError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

type Check = (value: AmqpValue, all: Arguments) => boolean;

const from =
  (min: number, max = Infinity): Check =>
  (value) =>
    Number.isInteger(value) && Number(value) >= min && Number(value) <= max;
const among =
  (...values: AmqpValue[]): Check =>
  (value) =>
    values.includes(value);
const text: Check = (value) => typeof value === 'string';
const TEN_YEARS_MS = 315_360_000_000;
const queues: QueueType[] = ['classic', 'quorum'];

/** Each argument's check, and the queue types that take it. RabbitMQ stores any other argument and ignores it. */
const known = new Map<string, [Check, QueueType[]]>([
  ['x-queue-type', [among('classic', 'quorum', 'stream'), [...queues, 'stream']]],
  ['x-queue-leader-locator', [among('client-local', 'balanced', 'random', 'least-leaders'), [...queues, 'stream']]],
  ['x-max-length-bytes', [from(0), [...queues, 'stream']]],
  ['x-max-length', [from(0), queues]],
  ['x-expires', [from(1, TEN_YEARS_MS), queues]],
  ['x-message-ttl', [from(0, TEN_YEARS_MS), queues]],
  ['x-dead-letter-exchange', [text, queues]],
  ['x-dead-letter-routing-key', [(value, all) => text(value, all) && all.has('x-dead-letter-exchange'), queues]],
  ['x-overflow', [among('drop-head', 'reject-publish', 'reject-publish-dlx'), queues]],
  ['x-single-active-consumer', [among(true, false), queues]],
  ['x-max-priority', [from(0, 255), ['classic']]],
  ['x-queue-mode', [among('default', 'lazy'), ['classic']]],
  ['x-queue-version', [among(1, 2), ['classic']]],
  ['x-delivery-limit', [() => true, ['quorum']]],
  ['x-dead-letter-strategy', [among('at-most-once', 'at-least-once'), ['quorum']]],
  ['x-quorum-initial-group-size', [from(1), ['quorum']]],
  ['x-max-in-memory-length', [from(0), ['quorum']]],
  ['x-max-in-memory-bytes', [from(0), ['quorum']]],
  ['x-max-age', [(value) => /^\d+[YMDhms]$/.test(String(value)), ['stream']]],
  ['x-stream-max-segment-size-bytes', [from(0), ['stream']]],
  ['x-initial-cluster-size', [from(1), ['stream']]],
]);

export function resource(kind: 'queue' | 'exchange', name: string): string {
  return `${kind} '${name}' in vhost '/'`;
}

export function checkNewName(kind: 'queue' | 'exchange', name: string): void {
  if (/[\r\n]/.test(name))
    throw new ManagementError(400, `Bad name '${name}': line feed and carriage return characters not allowed`);
  if (name.startsWith('amq.'))
    throw new ManagementError(403, `${resource(kind, name)} starts with reserved prefix 'amq.'`);
}

export function checkQueueDeclaration(
  name: string,
  { type, durable, autoDelete, owner, arguments: all }: QueueDeclaration,
): void {
  const queue = resource('queue', name);
  for (const [key, value] of all) {
    const [check, types] = known.get(key) ?? [];
    if (check?.(value, all) === false) throw new ManagementError(409, `invalid arg '${key}' for ${queue}: '${value}'`);
    if (types?.includes(type) === false)
      throw new ManagementError(409, `invalid arg '${key}' for ${queue} of queue type ${type}`);
  }
  if (type !== 'classic' && (!durable || autoDelete || owner))
    throw new ManagementError(
      400,
      `invalid property for ${queue}: a ${type} queue is durable, and neither exclusive nor auto-delete`,
    );
}

/** The settings by which two declarations of a queue of this type are compared. */
export function settingsOf({ durable, autoDelete, arguments: all }: QueueDeclaration, type: QueueType): Arguments {
  const compared = [...known]
    .filter(([, [, types]]) => types.includes(type))
    .map(([key]) => [key, all.get(key) ?? null] as const);
  return new Map([['durable', durable], ['auto_delete', autoDelete], ...compared]);
}

export function checkEquivalent(subject: string, current: Arguments, received: Arguments): void {
  const shown = (value: AmqpValue | undefined) => (value === null ? 'none' : `'${value}'`);
  for (const [key, value] of current) {
    if (received.get(key) === value) continue;
    const sides = `received ${shown(received.get(key))} but current is ${shown(value)}`;
    throw new ManagementError(409, `inequivalent arg '${key}' for ${subject}: ${sides}`);
  }
}
