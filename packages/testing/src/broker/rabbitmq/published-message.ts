import { Field, HeaderField, MessageParts } from '@rhea-jms/client/codec/message-parts';
import { type AmqpValue, symbol, uint, ulong } from '@rhea-jms/client/message/typed';
import { Refusal } from '../../wire/refusal';

export type DeathReason = 'rejected' | 'expired' | 'maxlen' | 'delivery_limit';

interface Death {
  readonly queue: string;
  readonly reason: DeathReason;
  readonly count: number;
  readonly firstTime: number;
  readonly lastTime: number;
  readonly exchange: string;
  readonly routingKeys: readonly string[];
}

/** What a queue adds to one delivery of a message. */
export interface DeliveryMarks {
  readonly redelivered: boolean;
  readonly failures: number;
  readonly annotations?: Readonly<Record<string, AmqpValue | undefined>>;
}

/** A message as it was published, with its routing and its deaths so far. It is immutable. */
export class PublishedMessage {
  readonly parts: MessageParts;
  /** The routing key, and after it those of `x-cc`. */
  readonly routingKeys: readonly string[];

  constructor(
    readonly bytes: Buffer,
    readonly exchange: string,
    routingKey: string | readonly string[],
    /** The latest comes first. */
    readonly deaths: readonly Death[] = [],
  ) {
    this.parts = readParts(bytes);
    const copiesTo = this.parts.annotation('x-cc');
    const others = Array.isArray(copiesTo) ? copiesTo.filter((key) => typeof key === 'string') : [];
    this.routingKeys = typeof routingKey === 'string' ? [routingKey, ...others] : routingKey;
  }

  get priority(): number | undefined {
    return this.parts.header.readNumber(HeaderField.Priority);
  }

  /** RabbitMQ reads only the header's time to live, and ignores it on a dead letter. */
  get timeToLiveMs(): number {
    return (this.deaths.length === 0 ? this.parts.header.readNumber(HeaderField.TimeToLive) : undefined) ?? Infinity;
  }

  get userId(): string | undefined {
    return this.parts.fields.read(Field.UserId)?.toString();
  }

  /** The message as `queue` dead-letters it. Without `routingKey` it keeps its routing keys. */
  died(queue: string, reason: DeathReason, exchange: string, routingKey: string | undefined): PublishedMessage {
    const now = Date.now();
    const earlier = this.deaths.find((death) => death.queue === queue && death.reason === reason);
    const first = { queue, reason, count: 0, firstTime: now, exchange: this.exchange, routingKeys: this.routingKeys };
    const death = { ...(earlier ?? first), count: (earlier?.count ?? 0) + 1, lastTime: now };
    const deaths = [death, ...this.deaths.filter((other) => other !== earlier)];
    return new PublishedMessage(
      this.bytes,
      exchange,
      routingKey === undefined ? this.routingKeys : [routingKey],
      deaths,
    );
  }

  /** Whether dead-lettering it into `queue` would be a cycle with no rejection in it. */
  circlesThrough(queue: string): boolean {
    const at = this.deaths.findIndex((death) => death.queue === queue);
    return at >= 0 && this.deaths.slice(0, at + 1).every(({ reason }) => reason !== 'rejected');
  }

  encode({ redelivered, failures, annotations: marks = {} }: DeliveryMarks): Buffer {
    const parts = readParts(this.bytes);
    const { header, annotations } = parts;
    header.write(HeaderField.FirstAcquirer, !redelivered && this.deaths.length === 0);
    header.write(HeaderField.DeliveryCount, uint(failures));
    annotations.write('x-exchange', this.exchange);
    annotations.write('x-routing-key', this.routingKeys[0]);
    for (const [key, value] of Object.entries(marks)) annotations.write(key, value);
    if (this.deaths.length === 0) return parts.encode();

    header.delete(HeaderField.TimeToLive);
    annotations.write('x-opt-deaths', this.deaths.map(recordOf));
    const oldest = this.deaths.reduce((one, other) => (other.firstTime <= one.firstTime ? other : one));
    for (const [which, death] of Object.entries({ first: oldest, last: this.deaths[0] as Death }))
      for (const item of ['queue', 'reason', 'exchange'] as const)
        annotations.write(`x-${which}-death-${item}`, death[item]);
    return parts.encode();
  }
}

export function readParts(bytes: Buffer): MessageParts {
  const parts = new MessageParts(bytes, true);
  if (parts.wrapped) throw new Refusal('amqp:decode-error', 'A section before the body is malformed.');
  return parts;
}

function recordOf({ queue, reason, count, firstTime, lastTime, exchange, routingKeys }: Death): AmqpValue {
  const times = { 'first-time': new Date(firstTime), 'last-time': new Date(lastTime) };
  const record = {
    queue,
    reason: symbol(reason),
    count: ulong(count),
    ...times,
    exchange,
    'routing-keys': routingKeys,
  };
  return new Map(Object.entries(record).map(([key, value]) => [symbol(key), value]));
}
