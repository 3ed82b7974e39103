import { checkArguments } from '../message/check-arguments';
import type {
  Binding,
  BodyFormat,
  Destination,
  Exchange,
  ExchangeDeclaration,
  Queue,
  QueueDeclaration,
  StandardSchema,
  Stream,
  StreamOffset,
  Topic,
} from '../message/destination';
import { exchangeName } from '../message/destination';
import { ConfigurationError, InvalidDestinationError } from '../message/errors';
import {
  type Advice,
  checkOptions,
  describeType,
  either,
  flag,
  integer,
  oneOf,
  type Rule,
  type Rules,
  record,
  text,
} from './check';

/** What every kind of destination takes. */
export interface DestinationOptions<Body = unknown, Input = Body> {
  /** Any Standard Schema. It types the body, and checks it on send and on receipt. Default: none. */
  readonly schema?: StandardSchema<Input, Body> | undefined;
  /**
   * Sends each body as plain data in this format, and reads it so whatever its content type says. By default the body's
   * type decides how it is sent, and the content type how it is read.
   */
  readonly format?: BodyFormat | undefined;
}

/** The options of {@link queue}. */
export interface QueueOptions<Body = unknown, Input = Body> extends DestinationOptions<Body, Input> {
  /** Creates the queue if it is missing. Default: false. */
  readonly declare?: boolean | QueueDeclaration | undefined;
  /**
   * Splits the queue into this many partitions, which keeps each group in order across the replicas of a pool. At most
   * this many replicas get work. Default: none.
   */
  readonly partitions?: number | undefined;
}

/** The options of {@link topic}. */
export interface TopicOptions<Body = unknown, Input = Body> extends DestinationOptions<Body, Input> {
  /** Lets `*` and `#` in the name match other topics. Default: false. */
  readonly wildcard?: boolean | undefined;
  /**
   * On RabbitMQ, the exchange to use, by name or as an `exchange()`. The topic's name is the routing key. Default:
   * 'amq.topic'.
   */
  readonly exchange?: string | Exchange | undefined;
}

/** The options of {@link exchange}. */
export interface ExchangeOptions<Body = unknown, Input = Body> extends DestinationOptions<Body, Input> {
  /** Creates the exchange if it is missing. Default: it must exist. */
  readonly declare?: ExchangeDeclaration | undefined;
}

/** The options of {@link stream}. */
export interface StreamOptions<Body = unknown, Input = Body> extends DestinationOptions<Body, Input> {
  /** Where a consumer begins. Default: 'next'. */
  readonly offset?: StreamOffset | undefined;
  /** Creates the stream if it is missing. Default: false. */
  readonly declare?: boolean | Pick<QueueDeclaration, 'arguments' | 'bindings'> | undefined;
}

const maxNameLength = 1024;
const PLAIN_DECLARATION = Object.freeze({});

/** A pool has one link for each partition, all on one session, and RabbitMQ allows 256 links on a session. */
export const partitionsRule = integer(1, 128);

const schema: Rule = {
  expected: 'a Standard Schema, such as one from Zod, Valibot or ArkType',
  accepts: (value) => typeof (value as Partial<StandardSchema> | null)?.['~standard']?.validate === 'function',
};
const commonRules: Rules<DestinationOptions> = { schema, format: oneOf('json', 'text', 'bytes') };
const declare = either(flag, record);
const position = either(oneOf('first', 'last', 'next'), integer(0));
const offset: Rule = {
  expected: `${position.expected}, or a valid Date`,
  accepts: (value) =>
    position.accepts(value) ||
    (typeof value === 'bigint' && value >= 0n && value < 2n ** 64n) ||
    (value instanceof Date && !Number.isNaN(value.getTime())),
};
const queueArguments: Rule = {
  expected: 'an object of strings, finite numbers and booleans',
  accepts: (value) =>
    record.accepts(value) &&
    Object.values(value as object).every((item) => text.accepts(item) || flag.accepts(item) || Number.isFinite(item)),
};

const bindings: Rule = { expected: 'an array of { exchange, key, arguments }', accepts: Array.isArray };
const namedExchange: Rule = {
  expected: 'a name or an exchange()',
  accepts: (value) => text.accepts(value) || (record.accepts(value) && (value as Destination).kind === 'exchange'),
};
const standardType = oneOf('direct', 'topic', 'fanout', 'headers');
const exchangeType: Rule = {
  expected: `${standardType.expected}, or a plugin's type, which begins with 'x-'`,
  accepts: (value) => standardType.accepts(value) || (typeof value === 'string' && value.startsWith('x-')),
};
const exchangeDeclaration: Rule = {
  expected: "an object with the exchange's type, such as { type: 'topic' }",
  accepts: (value) => record.accepts(value) && (value as Partial<ExchangeDeclaration>).type !== undefined,
};

const bindingRules: Rules<Binding> = { exchange: namedExchange, key: text, arguments: queueArguments };
const bindingAdvice: Advice = { routingKey: 'Did you mean "key"?', pattern: 'Did you mean "key"?' };
const declarationRules: Rules<QueueDeclaration> = {
  type: oneOf('classic', 'quorum'),
  arguments: queueArguments,
  deadLetterQueue: text,
  bindings,
};
const queueRules: Rules<QueueOptions> = { ...commonRules, declare, partitions: partitionsRule };
const queueAdvice: Advice = Object.fromEntries(
  Object.keys(declarationRules).map((name) => [name, `Did you mean declare: { ${name} }?`]),
);

/**
 * Names a queue: each message goes to one consumer.
 *
 * @example
 * const orders = queue<Order>('orders', { declare: true });
 */
export function queue<Body = unknown, Input = Body>(
  name: string,
  options?: QueueOptions<Body, Input>,
): Queue<Body, Input> {
  checkArguments('queue()', arguments, 2);
  checkName('queue name', name);
  checkNoPrefix(name);
  checkOptions<QueueOptions<Body, Input>>('queue()', options, queueRules, queueAdvice);
  const declaration = declarationOf(options?.declare, declarationRules);
  if (declaration?.declare.deadLetterQueue !== undefined) {
    checkName('deadLetterQueue name', declaration.declare.deadLetterQueue);
  }
  const partitions = options?.partitions;
  // A program may name its queue anew for each send, and spreads are slow.
  const named = Object.assign({ kind: 'queue' as const }, common(name, options), declaration);
  return Object.freeze(partitions ? Object.assign(named, { partitions }) : named);
}

/** Names a topic: each message goes to every subscription. */
export function topic<Body = unknown, Input = Body>(
  name: string,
  options?: TopicOptions<Body, Input>,
): Topic<Body, Input> {
  checkArguments('topic()', arguments, 2);
  checkName('topic name', name);
  checkNoPrefix(name);
  checkOptions<TopicOptions<Body, Input>>(
    'topic()',
    options,
    {
      ...commonRules,
      wildcard: flag,
      exchange: namedExchange,
    },
    { partitions: 'Give it to the pool, as subscription: { name, durable: true, partitions }.' },
  );
  const { wildcard, exchange: given } = options ?? {};
  const exchange = given === undefined ? undefined : checkedExchange(given, "the topic's name is the key");
  return Object.freeze({
    kind: 'topic',
    ...common(name, options),
    ...(wildcard && { wildcard }),
    ...(exchange && { exchange }),
  });
}

/** Names a RabbitMQ exchange to send to, with a routing key that is empty by default. */
export function exchange<Body = unknown, Input = Body>(
  name: string,
  routingKey = '',
  options?: ExchangeOptions<Body, Input>,
): Exchange<Body, Input> {
  checkArguments('exchange()', arguments, 3);
  if (name === '' || name === 'amq.default')
    throw new InvalidDestinationError(
      `The exchange name is ${name ? JSON.stringify(name) : 'empty'}. The default exchange leads to a queue, so use queue(name).`,
    );
  checkName('exchange name', name);
  if (routingKey !== '') checkName('routing key', routingKey);
  checkOptions<ExchangeOptions<Body, Input>>(
    'exchange()',
    options,
    { ...commonRules, declare: exchangeDeclaration },
    { type: 'Did you mean declare: { type }?' },
  );
  const given = options?.declare;
  checkOptions('declare', given, { type: exchangeType, arguments: queueArguments });
  return Object.freeze({
    kind: 'exchange',
    ...common(name, options),
    routingKey,
    ...(given && { declare: frozenCopy(given) }),
  });
}

/** Names a RabbitMQ stream, and where a consumer of it begins. */
export function stream<Body = unknown, Input = Body>(
  name: string,
  options?: StreamOptions<Body, Input>,
): Stream<Body, Input> {
  checkArguments('stream()', arguments, 2);
  checkName('stream name', name);
  checkOptions<StreamOptions<Body, Input>>('stream()', options, { ...commonRules, offset, declare });
  const start = options?.offset ?? 'next';
  return Object.freeze({
    kind: 'stream',
    ...common(name, options),
    offset: start instanceof Date ? new Date(start) : start,
    ...declarationOf(options?.declare, { arguments: queueArguments, bindings }),
  });
}

/** Refuses what is not a destination. It goes by shape, so one from a received message passes too. */
export function checkDestination(value: unknown): asserts value is Destination {
  if (typeof value === 'object' && value !== null && hasShape(value as Destination)) return;
  throw new InvalidDestinationError(
    typeof value === 'string'
      ? 'A name alone does not say what kind of destination it is. Use queue(name) or topic(name).'
      : `A destination must come from queue(), topic(), exchange() or stream(), but this is ${describeType(value)}.`,
  );
}

function hasShape(value: Destination): boolean {
  if (typeof value.name !== 'string' || value.name === '') return false;
  if (value.kind === 'exchange') return typeof value.routingKey === 'string';
  if (value.kind === 'stream') return offset.accepts(value.offset);
  return value.kind === 'queue' || value.kind === 'topic';
}

function common<Body, Input>(name: string, options: DestinationOptions<Body, Input> | undefined) {
  const { schema, format } = options ?? {};
  return Object.assign({ name, temporary: false }, schema && { schema }, format && { format });
}

function declarationOf<T extends QueueDeclaration>(
  given: boolean | T | undefined,
  rules: Rules<T>,
): { declare: QueueDeclaration } | undefined {
  if (!given) return undefined;
  if (given === true) return { declare: PLAIN_DECLARATION };
  checkOptions<T>('declare', given, rules);
  const bound = given.bindings && { bindings: Object.freeze(Array.from(given.bindings, checkedBinding)) };
  return { declare: frozenCopy({ ...given, ...bound }) };
}

function checkedBinding(binding: Binding): Binding {
  checkOptions('a binding', binding, bindingRules, bindingAdvice);
  if (binding?.exchange === undefined) throw new ConfigurationError('A binding needs the option "exchange".');
  const exchange = checkedExchange(binding.exchange, 'give it as the binding\'s "key"');
  if (binding.key) checkName('binding key', binding.key);
  return frozenCopy({ ...binding, exchange });
}

/** Only an exchange's name and declaration count here, not its schema or format. */
function checkedExchange(given: Binding['exchange'], keyAdvice: string): Binding['exchange'] {
  checkName('exchange name', exchangeName(given));
  if (typeof given === 'string') return given;
  if (given.routingKey === '') return exchange(given.name, '', { declare: given.declare });
  throw new ConfigurationError(
    `The routing key of the exchange ${JSON.stringify(given.name)} has no use here: ${keyAdvice}.`,
  );
}

function frozenCopy<T extends Pick<Binding, 'arguments'>>(given: T): T {
  return Object.freeze({ ...given, ...(given.arguments && { arguments: Object.freeze({ ...given.arguments }) }) });
}

/**
 * Refuses a name such as `queue://orders`. The broker would treat the prefix as part of the name, and nobody would read
 * that queue.
 */
function checkNoPrefix(name: string): void {
  const [, kind, rest] = /^(?:temp-)?(queue|topic):\/\/(.*)/s.exec(name) ?? [];
  if (kind === undefined) return;
  throw new InvalidDestinationError(
    `${JSON.stringify(name)} is an address, not a name. Write ${kind}(${JSON.stringify(rest)}): the client adds what the broker needs.`,
  );
}

function checkName(what: string, name: unknown): void {
  const problem = problemWith(name);
  if (problem !== undefined) throw new InvalidDestinationError(`The ${what} ${problem}.`);
}

function problemWith(name: unknown): string | undefined {
  if (typeof name !== 'string') return `must be a string, not ${describeType(name)}`;
  if (name === '') return 'is empty';
  if (name.length > maxNameLength) return `is longer than the limit of ${maxNameLength} characters`;
  if (name.includes('\0')) return `${JSON.stringify(name)} holds a NUL character`;
  if (/\p{Surrogate}/u.test(name)) return `${JSON.stringify(name)} holds a lone surrogate, which UTF-8 cannot carry`;
  return undefined;
}
