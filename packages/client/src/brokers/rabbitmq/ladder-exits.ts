import { BoundedMap } from '@rhea-jms/flow';
import { InvalidDestinationError, SecurityError, UnsupportedFeatureError } from '../../message/errors';
import type { Exit, Route } from '../dialect';
import {
  DISCARD,
  DUE,
  EXCHANGE_MARK,
  KEYED_STEPS,
  keyedStep,
  OPTIONAL_MARK,
  OUT,
  overflowQueue,
  QUEUE_MARK,
  STEP_MARK,
  TO_MARK,
  TOPIC_MARK,
  UNDELIVERABLE,
} from './delay-format';
import { type Binding, DEAD_LETTER_KEY, type LadderParts, passingOn } from './ladder-parts';
import { mapOf } from './management';
import { nodeAt } from './names';

const MAX_REMEMBERED = 1000;

/** Leads due messages from the bottom of the ladder to their destinations. */
export class LadderExits {
  readonly #parts: LadderParts;
  readonly #broker: string;
  readonly #declareEnds: () => Promise<void>;
  /** The bindings that the user has proved to have the permission for. */
  readonly #permitted = new BoundedMap<string, true>(MAX_REMEMBERED);
  /** The routes for which the user may not make a last step. */
  readonly #stepless = new BoundedMap<string, true>(MAX_REMEMBERED);
  /** By route, the latest check. */
  readonly #checks = new Map<string, { begun: boolean; readonly exit: Promise<Exit> }>();

  constructor(parts: LadderParts, broker: string, declareEnds: () => Promise<void>) {
    this.#parts = parts;
    this.#broker = broker;
    this.#declareEnds = declareEnds;
  }

  /**
   * It is the ladder that confirms a send, so the destination is looked for before each one. Sends share a check that has
   * not begun, which makes it one request for a whole burst. Those of different destinations overlap.
   */
  check(route: Route): Promise<Exit> {
    const key = `${route.kind} ${route.address}`;
    const last = this.#checks.get(key);
    if (last?.begun === false) return last.exit;
    const begin = () => {
      check.begun = true;
      return this.#exitFor(route);
    };
    const check = { begun: false, exit: Promise.resolve(last?.exit).then(begin, begin) };
    this.#checks.set(key, check);
    const end = () => this.#checks.get(key) === check && this.#checks.delete(key);
    check.exit.then(end, end);
    return check.exit;
  }

  async #exitFor(route: Route): Promise<Exit> {
    const { kind, name } = nodeAt(route.address);
    const stepped = kind === 'exchange' ? await this.#throughStep(route) : undefined;
    if (stepped) return stepped;
    const mark = kind === 'queue' ? QUEUE_MARK : EXCHANGE_MARK;
    await this.#ensureBound({ source: DUE, kind, name, match: [mark, name] }, this.#declareEnds);
    // A level keeps what no queue takes, and a few such messages would stop it.
    const isOptional = kind === 'exchange' || route.kind === 'temporary-queue';
    return isOptional ? { [mark]: name, [OPTIONAL_MARK]: 'true' } : { [mark]: name };
  }

  /**
   * A last step gives a message its routing key again, which a policy may have replaced on the way. It also keeps what
   * no queue takes, and holds up nothing but that key. RabbitMQ has no way to move such a message elsewhere.
   */
  async #throughStep({ address, kind }: Route): Promise<Exit | undefined> {
    if (kind === 'temporary-topic' || this.#stepless.has(address)) return undefined;
    const { name, routingKey } = nodeAt(address);
    try {
      await this.#parts.once(OUT, this.#declareOut);
      await this.#ensureBound({ source: OUT, kind: 'exchange', name, match: [TO_MARK, name] }, this.#declareOut);
      const step = await this.#stepFor(name, routingKey, kind === 'topic');
      if (step === undefined) return undefined;
      return { [STEP_MARK]: step, [TO_MARK]: name, ...(kind === 'topic' && { [TOPIC_MARK]: 'true' }) };
    } catch (error) {
      // A user with no configure permission can still use a ladder that others have made.
      if (!(error instanceof SecurityError)) throw error;
      this.#stepless.set(address, true);
      return undefined;
    }
  }

  /** Gives the value of the mark that leads to the step. Where all keyed steps are taken, a topic goes without. */
  async #stepFor(exchange: string, key: string, isTopic: boolean, mayBeStale = true): Promise<string | undefined> {
    const keyed = await this.#keyedStepFor(exchange, key);
    if (keyed === undefined && isTopic) return undefined;
    const name = keyed ?? keyedStep(exchange, undefined);
    const mark = keyed === undefined ? name : `${name} ${key}`;
    const binding: Binding = { source: DUE, kind: 'queue', name, match: [STEP_MARK, mark] };
    if (!(await this.#parts.isBound(binding))) {
      const owner = keyed && (await this.#parts.argumentsOf(name))?.get(DEAD_LETTER_KEY);
      if (keyed === undefined) await this.#parts.putQueue(name, passingOn(0, OUT));
      else if (owner !== key) {
        // It has been deleted since this connection saw it.
        this.#parts.forget();
        return mayBeStale ? this.#stepFor(exchange, key, isTopic, false) : undefined;
      }
      await this.#parts.bind(binding);
    }
    this.#parts.keep(name);
    return mark;
  }

  /** Keys can be as many as orders, so an exchange has a fixed number of steps, each for the key that first claims it. */
  async #keyedStepFor(exchange: string, key: string): Promise<string | undefined> {
    const first = Buffer.from(key).reduce((hash, byte) => (hash * 31 + byte) % KEYED_STEPS, 0);
    for (let offset = 0; offset < KEYED_STEPS; offset++) {
      const name = keyedStep(exchange, (first + offset) % KEYED_STEPS);
      if ((await this.#parts.once(name, () => this.#claim(name, key))) === key) return name;
    }
    return undefined;
  }

  /** Gives the key that the step is for. */
  async #claim(step: string, key: string): Promise<unknown> {
    const owner = async () => (await this.#parts.argumentsOf(step))?.get(DEAD_LETTER_KEY);
    const put = () => this.#parts.putQueue(step, passingOn(0, OUT, key)).then(() => key);
    // RabbitMQ refuses the declaration if another client has been quicker.
    return (await owner()) ?? put().catch(async (error) => (await owner()) ?? Promise.reject(error));
  }

  readonly #declareOut = (): Promise<void> =>
    this.#parts.unlessBound([{ source: OUT, kind: 'queue', name: DISCARD, match: [TOPIC_MARK, 'true'] }], async () => {
      await this.#declareEnds();
      const fallback = mapOf({ 'alternate-exchange': UNDELIVERABLE });
      await this.#parts.putExchange(OUT, { type: 'headers', internal: true, arguments: fallback });
    });

  async #ensureBound(exit: Binding, declareSource: () => Promise<void>): Promise<void> {
    const key = `${exit.source} ${exit.kind} ${exit.name}`;
    if (this.#permitted.has(key) && (await this.#parts.isBound(exit))) return;
    // The binding may have gone with the whole ladder.
    if (this.#permitted.delete(key)) await declareSource();
    if (exit.kind === 'queue' && (await this.#leadsThroughOverflowQueue(exit))) return;
    await this.#bindExit(exit);
    this.#permitted.set(key, true);
  }

  /**
   * A level keeps what a full queue refuses, and stops for everyone when it has 32 such messages. So a queue that is seen
   * to refuse gets a last step of its own. That stays if the queue is made anew, or each message would come by both ways.
   */
  async #leadsThroughOverflowQueue(exit: Binding): Promise<boolean> {
    const step = { ...exit, name: overflowQueue(exit.name) };
    const [limits, hasStep] = await Promise.all([this.#parts.argumentsOf(exit.name), this.#parts.isBound(step)]);
    if (limits === undefined) return false;
    if (!hasStep) {
      const limited = limits.has('x-max-length') || limits.has('x-max-length-bytes');
      if (!limited || !String(limits.get('x-overflow')).startsWith('reject-publish')) return false;
      await this.#parts.putQueue(step.name, passingOn(0, '', exit.name));
      await this.#parts.bind(step);
    }
    this.#parts.keep(step.name);
    return true;
  }

  async #bindExit(exit: Binding): Promise<void> {
    try {
      await this.#parts.bind(exit);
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
}
