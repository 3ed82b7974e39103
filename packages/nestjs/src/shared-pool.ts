/** Which methods share a pool, with what options, and which of them gets a message. */
import { isDeepStrictEqual } from 'node:util';
import {
  type BatchPoolOptions,
  ConfigurationError,
  type Connection,
  type Destination,
  type ListenerContext,
  type ListenerPool,
  type Message,
  type Queue,
} from 'rhea-jms';
import { refuse } from './failures';
import type { JmsListenerOptions } from './listener-types';
import type { Handler } from './nest-internals/handler';
import { reply } from './replies';

/** One `@JmsListener`, with its factory's answer. */
export interface Listener {
  /** As in `Kitchen.cook`. */
  readonly label: string;
  readonly prototype: object;
  readonly method: string;
  readonly destination: Destination;
  readonly when: JmsListenerOptions['when'];
  readonly replies: boolean;
  readonly options: Omit<JmsListenerOptions, 'when' | 'connection' | 'reply'>;
  readonly handler: Handler;
}

type Settings = Readonly<Record<string, unknown>>;

/** These change what a method is given, so it must not get them from another. */
const NOT_INHERITED = ['selector', 'noLocal', 'batch', 'schema', 'format', 'wildcard'];

/** The same for listeners that would take each other's messages. Nothing for one that gets all of them anyway. */
export function poolKeyOf({ destination, options, when }: Listener, all: readonly Listener[]): string | undefined {
  const { kind, name } = destination;
  const { subscription, selector } = options;
  if (subscription) return JSON.stringify(['subscription', subscription.name, Boolean(subscription.durable)]);
  if (kind === 'queue') {
    // With no `when` on the queue, it is the broker that chooses among the selectors.
    const chooses = all.some(
      (other) => other.when && other.destination.kind === kind && other.destination.name === name,
    );
    return JSON.stringify([kind, name, (!chooses && selector) || null]);
  }
  const exchange = kind === 'topic' ? destination.exchange : undefined;
  return when && JSON.stringify([kind, name, typeof exchange === 'object' ? exchange.name : exchange]);
}

export function openPool(connection: Connection, declared: readonly Listener[]): Promise<ListenerPool> {
  const listeners = inOrderOfChoice(declared);
  const destination = sharedDestination(listeners);
  const options = agreed(listeners.map((each) => each.options)) as Listener['options'];
  const choose = async (message: Message) => {
    for (const listener of listeners)
      if (listener.when === undefined || (await listener.when(message))) return listener;
    const type = message.type === undefined ? '' : ` of the type ${JSON.stringify(message.type.slice(0, 100))}`;
    throw refuse(`No listener wants this message${type}: "when" is false for ${labelsOf(listeners)}.`);
  };
  const [first] = listeners as [Listener];
  const takesAll = listeners.length === 1 && first.when === undefined;

  const onMessage = async (message: Message, context: ListenerContext) => {
    const { handler, label, replies } = takesAll ? first : await choose(message);
    const result = await handler(message, context);
    if (replies && message.replyTo !== undefined) await reply(context.session, message, result, label);
  };
  // Only neighbours go to a method together, which keeps the order.
  const onBatch = async (messages: Message[], context: ListenerContext) => {
    if (takesAll) return first.handler(messages, context);
    const runs: { listener: Listener; messages: Message[] }[] = [];
    for (const message of messages) {
      const [listener, last] = [await choose(message), runs.at(-1)];
      if (last?.listener === listener) last.messages.push(message);
      else runs.push({ listener, messages: [message] });
    }
    for (const run of runs) await run.listener.handler(run.messages, context);
    return undefined;
  };
  return connection.createListenerPool(
    destination,
    options.batch === undefined ? { ...options, onMessage } : ({ ...options, onBatch } as BatchPoolOptions),
  );
}

export function labelsOf(listeners: readonly Listener[]): string {
  return [...new Set(listeners.map(({ label }) => label))].join(' and ');
}

/** A method that takes any message comes last, since the order of providers is seldom chosen. */
function inOrderOfChoice(listeners: readonly Listener[]): Listener[] {
  const rest = listeners.filter(({ when }) => when === undefined);
  // One method may be declared twice, as with two bindings, or be provided by two modules.
  if (rest.some(({ prototype, method }) => prototype !== rest[0]?.prototype || method !== rest[0].method)) {
    const { kind, name } = (rest[0] as Listener).destination;
    throw new ConfigurationError(
      `They share the ${kind} ${JSON.stringify(name)}, so only one can do without "when". ${labelsOf(rest)} have none.`,
    );
  }
  const ignoringMessage = listeners.filter(({ when }) => when?.length === 0);
  return [...listeners.filter(({ when }) => when?.length), ...ignoringMessage, ...rest];
}

/** A queue gets the bindings of all. */
function sharedDestination(listeners: readonly Listener[]): Destination {
  const destinations = listeners.map(({ destination }) => destination as Queue);
  if (destinations.length === 1) return destinations[0] as Queue;
  const shared = agreed(destinations.map(({ declare, ...rest }) => rest));
  const declarations = destinations.flatMap(({ declare }) => declare ?? []);
  if (declarations.length === 0) return shared as unknown as Queue;
  const bindings = declarations.flatMap((each) => each.bindings ?? []);
  const declare = agreed(declarations.map(({ bindings, ...rest }) => rest));
  return { ...shared, declare: bindings.length > 0 ? { ...declare, bindings } : declare } as unknown as Queue;
}

/** What only some of them set holds for all. */
function agreed(all: readonly Settings[]): Settings {
  const keys = new Set(all.flatMap((each) => Object.keys(each)));
  const entries = [...keys].map((key) => {
    const values = all.map((each) => each[key]).filter((value) => value !== undefined || NOT_INHERITED.includes(key));
    if (values.every((value) => isDeepStrictEqual(value, values[0]))) return [key, values[0]];
    throw new ConfigurationError(`They share one pool, and disagree about "${key}". Give each the same.`);
  });
  return Object.fromEntries(entries);
}
