import { setTimeout as sleep } from 'node:timers/promises';
import { BoundedMap, Mutex } from '@rhea-jms/flow';
import { HeaderField, MessageParts } from '../../codec/message-parts';
import { InvalidDestinationError, SecurityError, UnsupportedFeatureError } from '../../message/errors';
import { type AmqpValue, long } from '../../message/typed';
import type { Delay, DelayLadder, Route } from '../dialect';
import {
  type Band,
  bandOf,
  DISCARD,
  DUE,
  ENTRANCE,
  EXCHANGE_MARK,
  FIRST_LEVEL_MARK,
  levelExchange,
  levelMark,
  levelMarks,
  levelQueue,
  MAX_DELAY_MS,
  OPTIONAL_MARK,
  overflowQueue,
  QUEUE_MARK,
  SKIP,
  TICK_MS,
  topLevelOf,
  UNDELIVERABLE,
} from './delay-format';
import { mapOf, type RabbitMqManagement } from './management';
import { nodeAt, queuePath } from './names';

type Arguments = Readonly<Record<string, AmqpValue>>;

interface Binding {
  readonly source: string;
  readonly kind: 'queue' | 'exchange';
  readonly name: string;
  /** The annotation that a message must have, and its value. */
  readonly match?: readonly [string, string];
}

const MAX_REMEMBERED = 1000;
/** RabbitMQ saves its list of quorum queues up to a second late. Killed before that, it loses a new one's messages. */
const UNSAVED_QUEUE_MS = 1500;

/**
 * Delays messages with no plugin. RabbitMQ expires only the head of a queue, so each queue here has one lifetime for all
 * its messages. A message passes through those whose lifetimes add up to its delay, each dead-lettering it onwards.
 */
export class RabbitMqDelayLadder implements DelayLadder {
  readonly #management: RabbitMqManagement;
  readonly #broker: string;
  readonly #savesQueues: boolean;
  /** The parts of the ladder that this connection has seen or is making. */
  readonly #parts = new Map<string, Promise<void>>();
  /** The destinations that the user has proved to have the permission for. */
  readonly #permitted = new BoundedMap<string, true>(MAX_REMEMBERED);
  /** By destination, the checks that have not begun. */
  readonly #dueChecks = new Map<string, Promise<void>>();
  /** By destination, band and delay: when the last message set out, and how much of its delay counted as over. */
  readonly #lastSent = new BoundedMap<string, { at: number; overMs: number }>(MAX_REMEMBERED);
  readonly #checks = new Mutex();
  /** When the newest queue that this connection has made is sure to outlast a crash. */
  #savedAt = 0;

  constructor(management: RabbitMqManagement, broker: string, savesQueues: boolean) {
    this.#savesQueues = savesQueues;
    this.#management = management;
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

  async prepare({ route, delayMs, priority }: Delay): Promise<void> {
    const dueAt = performance.now() + delayMs;
    try {
      await this.#once(ENTRANCE, () => this.#declareEnds());
      await this.#checkExit(route);
      await this.#levelsUpTo(topLevelOf(delayMs), bandOf(priority));
    } catch (cause) {
      if (!(cause instanceof SecurityError)) throw cause;
      const { kind, name } = nodeAt(route.address);
      const need = `On RabbitMQ a delay needs the configure, write and read permissions for "^rhea-jms\\.delay", and the write permission for the ${kind} ${JSON.stringify(name)}.`;
      throw new SecurityError(`${need} ${cause.message}`, { cause, condition: cause.condition });
    }
    // This wait counts towards the delay, so it makes no message late.
    const waitMs = () => Math.min(this.#savedAt, dueAt) - performance.now();
    while (waitMs() > 0) await sleep(waitMs());
  }

  mark(message: Buffer, { route, delayMs, priority }: Delay, elapsedMs: number): Buffer {
    const parts = new MessageParts(message, true);
    // It would let the message out of its first level early.
    parts.header.delete(HeaderField.TimeToLive);
    const { kind, match } = exitFor(route);
    const band = bandOf(priority);
    const overMs = this.#keepingOrder(`${delayMs} ${band} ${route.address}`, elapsedMs);
    const marks = { ...levelMarks(delayMs, overMs, band), [match[0]]: match[1] };
    // A level keeps what no queue takes, and a few such messages would stop it.
    if (kind === 'exchange' || route.kind === 'temporary-queue') marks[OPTIONAL_MARK] = 'true';
    for (const [key, value] of Object.entries(marks)) parts.annotations.write(key, value);
    return parts.encode();
  }

  forget(): void {
    this.#parts.clear();
  }

  /** The part of `elapsedMs` that can be taken off a delay without the message passing the one before it. */
  #keepingOrder(key: string, elapsedMs: number): number {
    const at = performance.now();
    const last = this.#lastSent.get(key);
    const allowedMs = last ? Math.min(elapsedMs, last.overMs + at - last.at) : elapsedMs;
    const overMs = Math.floor(Math.max(0, allowedMs) / TICK_MS) * TICK_MS;
    this.#lastSent.set(key, { at, overMs });
    return overMs;
  }

  #once(key: string, declare: () => Promise<void>): Promise<void> {
    let done = this.#parts.get(key);
    if (done === undefined) {
      done = declare();
      this.#parts.set(key, done);
      done.catch(() => this.#parts.delete(key));
    }
    return done;
  }

  #declareEnds(): Promise<void> {
    const bindings: Binding[] = [
      { source: UNDELIVERABLE, kind: 'queue', name: UNDELIVERABLE },
      { source: DUE, kind: 'queue', name: DISCARD, match: [OPTIONAL_MARK, 'true'] },
      // No message has this mark. The binding shows that the entrance exists, which nothing else can ask.
      { source: ENTRANCE, kind: 'exchange', name: DUE, match: [FIRST_LEVEL_MARK, DUE] },
    ];
    return this.#unlessBound(bindings, async () => {
      await this.#putExchange(ENTRANCE, { type: 'headers' });
      await this.#putExchange(UNDELIVERABLE, { type: 'fanout', internal: true });
      const fallback = mapOf({ 'alternate-exchange': UNDELIVERABLE });
      await this.#putExchange(DUE, { type: 'headers', internal: true, arguments: fallback });
      await this.#putQueue(UNDELIVERABLE, { 'x-delivery-limit': -1 });
      // No exchange has this name. Naming one keeps a policy from making dead letters of these.
      await this.#putQueue(DISCARD, { 'x-message-ttl': long(0), 'x-dead-letter-exchange': DISCARD });
    });
  }

  #levelsUpTo(level: number, band: Band): Promise<void> {
    const [source, name, below] = [levelExchange(level), levelQueue(level, band), levelExchange(level - 1)];
    return this.#once(name, async () => {
      if (level > 0) await this.#levelsUpTo(level - 1, band);
      // With an alternate exchange for skipping, a deleted queue would be skipped too, and its messages be early.
      const bindings: Binding[] = [
        { source, kind: 'exchange', name: below, match: [levelMark(level), SKIP] },
        { source, kind: 'queue', name, match: [levelMark(level), band] },
        { source: ENTRANCE, kind: 'queue', name, match: [FIRST_LEVEL_MARK, name] },
      ];
      await this.#unlessBound(bindings, async () => {
        await this.#putExchange(source, { type: 'headers', internal: true });
        await this.#putQueue(name, passingOn(TICK_MS * 2 ** level, below));
      });
    });
  }

  /**
   * It is the ladder that confirms a send, so the destination is looked for before each one. Sends share a check that has
   * not begun, which makes it one request for a whole burst.
   */
  #checkExit(route: Route): Promise<void> {
    const exit = exitFor(route);
    const key = `${exit.kind} ${exit.name}`;
    let check = this.#dueChecks.get(key);
    if (check !== undefined) return check;
    check = this.#checks.run(async () => {
      this.#dueChecks.delete(key);
      if (this.#permitted.has(key) && (await this.#isBound(exit))) return;
      // The binding may have gone with the whole ladder.
      if (this.#permitted.delete(key)) await this.#declareEnds();
      if (exit.kind === 'queue' && (await this.#leadsThroughOverflowQueue(exit))) return;
      await this.#bindExit(exit);
      this.#permitted.set(key, true);
    });
    this.#dueChecks.set(key, check);
    return check;
  }

  /**
   * A level keeps what a full queue refuses, and stops for everyone when it has 32 such messages. So a queue that is seen
   * to refuse gets a last step of its own. That stays if the queue is made anew, or each message would come by both ways.
   */
  async #leadsThroughOverflowQueue(exit: Binding): Promise<boolean> {
    const { status, body } = await this.#management.request('GET', queuePath(exit.name), null);
    if (status !== 200 || !(body instanceof Map) || body.get('exclusive')) return false;
    const step = { ...exit, name: overflowQueue(exit.name) };
    if (await this.#isBound(step)) return true;
    const limits: ReadonlyMap<string, unknown> = body.get('arguments') ?? new Map();
    const limited = limits.has('x-max-length') || limits.has('x-max-length-bytes');
    if (!limited || !String(limits.get('x-overflow')).startsWith('reject-publish')) return false;
    await this.#putQueue(step.name, { ...passingOn(0, ''), 'x-dead-letter-routing-key': exit.name });
    await this.#bind(step);
    return true;
  }

  async #bindExit(exit: Binding): Promise<void> {
    try {
      await this.#bind(exit);
    } catch (cause) {
      if (!(cause instanceof InvalidDestinationError)) throw cause;
      if (cause.message.includes('exclusive access')) {
        const feature = "a delay to another connection's temporary or exclusive queue";
        throw new UnsupportedFeatureError(feature, this.#broker, 'Wait before sending.', { cause });
      }
      const problem = `The ${exit.kind} ${JSON.stringify(exit.name)} cannot take a delayed message. ${cause.message}`;
      throw new InvalidDestinationError(problem, { cause, condition: 'amqp:not-found' });
    }
  }

  /** Looks first, which needs no permission and is far quicker than declaring again. */
  async #unlessBound(bindings: readonly Binding[], declareNodes: () => Promise<void>): Promise<void> {
    if ((await Promise.all(bindings.map((binding) => this.#isBound(binding)))).every(Boolean)) return;
    await declareNodes();
    for (const binding of bindings) await this.#bind(binding);
  }

  async #isBound({ source, kind, name }: Binding): Promise<boolean> {
    const path = `/bindings?src=${source}&${kind === 'queue' ? 'dstq' : 'dste'}=${encodeURIComponent(name)}&key=`;
    const found = await this.#management.call('GET', path, null, `look up the bindings of ${JSON.stringify(source)}`);
    return Array.isArray(found) && found.length > 0;
  }

  async #bind({ source, kind, name, match }: Binding): Promise<void> {
    const matching = mapOf(match ? { 'x-match': 'all-with-x', [match[0]]: match[1] } : {});
    const binding = mapOf({ source, [`destination_${kind}`]: name, binding_key: '', arguments: matching });
    await this.#management.call('POST', '/bindings', binding, `bind the ${kind} ${JSON.stringify(name)}`);
  }

  async #putExchange(name: string, settings: Arguments): Promise<void> {
    const body = mapOf({ durable: true, ...settings });
    await this.#management.call('PUT', `/exchanges/${name}`, body, `declare the exchange ${JSON.stringify(name)}`);
  }

  async #putQueue(name: string, queueArguments: Arguments): Promise<void> {
    const body = mapOf({ durable: true, arguments: mapOf({ 'x-queue-type': 'quorum', ...queueArguments }) });
    await this.#management.call('PUT', queuePath(name), body, `declare the queue ${JSON.stringify(name)}`);
    if (this.#savesQueues) this.#savedAt = performance.now() + UNSAVED_QUEUE_MS;
  }
}

/** The arguments of a queue that keeps each message for `waitMs`, and then until `exchange` has confirmed it. */
function passingOn(waitMs: number, exchange: string): Arguments {
  return {
    'x-message-ttl': long(waitMs),
    'x-dead-letter-exchange': exchange,
    'x-dead-letter-strategy': 'at-least-once',
    'x-overflow': 'reject-publish',
  };
}

function exitFor({ address }: Route): Required<Binding> {
  const { kind, name } = nodeAt(address);
  return { source: DUE, kind, name, match: [kind === 'queue' ? QUEUE_MARK : EXCHANGE_MARK, name] };
}
