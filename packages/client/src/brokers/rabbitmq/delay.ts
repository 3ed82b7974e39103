import { HeaderField, MessageParts } from '../../codec/message-parts';
import { SecurityError, UnsupportedFeatureError } from '../../message/errors';
import { long } from '../../message/typed';
import { DelayOrder } from '../delay-order';
import type { Delay, DelayLadder, Exit, Route } from '../dialect';
import {
  type Band,
  bandOf,
  DISCARD,
  DUE,
  ENTRANCE,
  FIRST_LEVEL_MARK,
  levelExchange,
  levelMark,
  levelMarks,
  levelQueue,
  MAX_DELAY_MS,
  OPTIONAL_MARK,
  SKIP,
  TICK_MS,
  topLevelOf,
  UNDELIVERABLE,
} from './delay-format';
import { LadderExits } from './ladder-exits';
import { type Binding, LadderParts, passingOn } from './ladder-parts';
import { mapOf, type RabbitMqManagement } from './management';
import { nodeAt } from './names';

/**
 * Delays messages with no plugin. RabbitMQ expires only the head of a queue, so each queue here has one lifetime for all
 * its messages. A message passes through those whose lifetimes add up to its delay, each dead-lettering it onwards.
 */
export class RabbitMqDelayLadder implements DelayLadder {
  readonly #parts: LadderParts;
  readonly #exits: LadderExits;
  readonly #broker: string;
  readonly #order = new DelayOrder();

  constructor(management: RabbitMqManagement, broker: string) {
    this.#parts = new LadderParts(management);
    this.#exits = new LadderExits(this.#parts, broker, () => this.#declareEnds());
    this.#broker = broker;
  }

  check(delayMs: number, expires: boolean): void {
    if (delayMs > MAX_DELAY_MS) {
      const wayOut = 'Keep the message in a database until it is nearer its time.';
      throw new UnsupportedFeatureError('a delay of more than 366 days', this.#broker, wayOut);
    }
    if (!expires) return;
    throw new UnsupportedFeatureError(
      'timeToLiveMs together with deliveryDelayMs',
      this.#broker,
      "A delay makes it forget the message's lifetime. Set timeToLiveMs to 0, and give the queue an x-message-ttl.",
    );
  }

  entranceFor({ address }: Route): string {
    const { routingKey } = nodeAt(address);
    return `/exchanges/${ENTRANCE}${routingKey === '' ? '' : `/${encodeURIComponent(routingKey)}`}`;
  }

  async prepare({ route, delayMs, priority }: Delay): Promise<Exit> {
    try {
      await this.#parts.once(ENTRANCE, () => this.#declareEnds());
      const exit = await this.#exits.check(route);
      await this.#levelsUpTo(topLevelOf(delayMs), bandOf(priority));
      return exit;
    } catch (cause) {
      if (!(cause instanceof SecurityError)) throw cause;
      const { kind, name } = nodeAt(route.address);
      const need = `On RabbitMQ a delay needs the configure, write and read permissions for "^rhea-jms\\.delay", and the write permission for the ${kind} ${JSON.stringify(name)}.`;
      throw new SecurityError(`${need} ${cause.message}`, { cause, condition: cause.condition });
    }
  }

  mark(message: Buffer, { route, delayMs, priority }: Delay, exit: Exit, elapsedMs: number): Buffer {
    const parts = new MessageParts(message, true);
    // It would let the message out of its first level early.
    parts.header.delete(HeaderField.TimeToLive);
    const band = bandOf(priority);
    const overMs = this.#order.overMs(`${delayMs} ${band} ${route.address}`, elapsedMs);
    const marks = { ...levelMarks(delayMs, overMs, band), ...exit };
    for (const [key, value] of Object.entries(marks)) parts.annotations.write(key, value);
    return parts.encode();
  }

  forget(): void {
    this.#parts.forget();
  }

  takeOver(previous: DelayLadder): void {
    if (previous instanceof RabbitMqDelayLadder) for (const queue of previous.#parts.kept) this.#parts.keep(queue);
  }

  #declareEnds(): Promise<void> {
    const bindings: Binding[] = [
      { source: UNDELIVERABLE, kind: 'queue', name: UNDELIVERABLE },
      { source: DUE, kind: 'queue', name: DISCARD, match: [OPTIONAL_MARK, 'true'] },
      // No message has this mark. The binding shows that the entrance exists, which nothing else can ask.
      { source: ENTRANCE, kind: 'exchange', name: DUE, match: [FIRST_LEVEL_MARK, DUE] },
    ];
    return this.#parts.unlessBound(bindings, async () => {
      await this.#parts.putExchange(ENTRANCE, { type: 'headers' });
      await this.#parts.putExchange(UNDELIVERABLE, { type: 'fanout', internal: true });
      const fallback = mapOf({ 'alternate-exchange': UNDELIVERABLE });
      await this.#parts.putExchange(DUE, { type: 'headers', internal: true, arguments: fallback });
      await this.#parts.putQueue(UNDELIVERABLE, { 'x-delivery-limit': -1 });
      // No exchange has this name. Naming one keeps a policy from making dead letters of these.
      await this.#parts.putQueue(DISCARD, { 'x-message-ttl': long(0), 'x-dead-letter-exchange': DISCARD });
    });
  }

  #levelsUpTo(level: number, band: Band): Promise<void> {
    const [source, name, below] = [levelExchange(level), levelQueue(level, band), levelExchange(level - 1)];
    return this.#parts.once(name, async () => {
      if (level > 0) await this.#levelsUpTo(level - 1, band);
      // With an alternate exchange for skipping, a deleted queue would be skipped too, and its messages be early.
      const bindings: Binding[] = [
        { source, kind: 'exchange', name: below, match: [levelMark(level), SKIP] },
        { source, kind: 'queue', name, match: [levelMark(level), band] },
        { source: ENTRANCE, kind: 'queue', name, match: [FIRST_LEVEL_MARK, name] },
      ];
      await this.#parts.unlessBound(bindings, async () => {
        await this.#parts.putExchange(source, { type: 'headers', internal: true });
        await this.#parts.putQueue(name, passingOn(TICK_MS * 2 ** level, below));
      });
    });
  }
}
