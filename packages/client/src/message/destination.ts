/** The part of Standard Schema (standardschema.dev) that is used here. Zod, Valibot and ArkType schemas fit. */
export interface StandardSchema<Input = unknown, Output = Input> {
  /** What a schema library exposes for others to call. */
  readonly '~standard': {
    readonly version: 1;
    readonly validate: (value: unknown) => SchemaResult<Output> | Promise<SchemaResult<Output>>;
    readonly types?: { readonly input: Input; readonly output: Output } | undefined;
  };
}

/** What a Standard Schema says of a value. */
export type SchemaResult<Output> =
  | { readonly value: Output; readonly issues?: undefined }
  | {
      readonly issues: ReadonlyArray<{
        readonly message: string;
        readonly path?: ReadonlyArray<PropertyKey | { readonly key: PropertyKey }> | undefined;
      }>;
    };

/** How the bodies of a destination are written, for applications that label theirs differently or not at all. */
export type BodyFormat = 'json' | 'text' | 'bytes';

/** Which messages of a RabbitMQ exchange a queue gets. */
export interface Binding {
  /** The exchange's name, or an `exchange()`. One that has `declare` is declared first. */
  readonly exchange: string | Exchange;
  /** The binding key, as RabbitMQ reads it. Default: empty. */
  readonly key?: string | undefined;
  /** For a headers exchange: `x-match`, and the properties to match. */
  readonly arguments?: Readonly<Record<string, string | number | boolean>> | undefined;
}

/** How RabbitMQ is to create a missing exchange. It is durable. */
export interface ExchangeDeclaration {
  /** The exchange type. The types that plugins add begin with `x-`. */
  readonly type: 'direct' | 'topic' | 'fanout' | 'headers' | `x-${string}`;
  /** Exchange arguments, such as `alternate-exchange`. */
  readonly arguments?: Readonly<Record<string, string | number | boolean>> | undefined;
}

/** How RabbitMQ is to create a missing queue. */
export interface QueueDeclaration {
  /** The queue type. Default: that of the virtual host. */
  readonly type?: 'classic' | 'quorum' | undefined;
  /** Queue arguments, such as `x-max-length`. */
  readonly arguments?: Readonly<Record<string, string | number | boolean>> | undefined;
  /** The name of a queue that gets rejected and expired messages. It is declared too. */
  readonly deadLetterQueue?: string | undefined;
  /** Bindings to add to the queue. Existing bindings are never removed. */
  readonly bindings?: readonly Binding[] | undefined;
}

/** Where a stream consumer begins. */
export type StreamOffset = 'first' | 'last' | 'next' | number | bigint | Date;

/** What every destination has. `Body` is what a consumer reads and `Input` what a producer sends. */
export interface DestinationBase<Body, Input> {
  /** The name that it was made with. */
  readonly name: string;
  /** Whether it ends with the connection that made it. */
  readonly temporary: boolean;
  /** Checks each body that is sent or received. */
  readonly schema?: StandardSchema<Input, Body> | undefined;
  /** Present if bodies are sent as plain data, and read in this format whatever their content type says. */
  readonly format?: BodyFormat | undefined;
}

/** A queue, in which each message goes to one consumer. */
export interface Queue<Body = unknown, Input = Body> extends DestinationBase<Body, Input> {
  /** Distinguishes it from the other kinds of destination. */
  readonly kind: 'queue';
  /** Present if the queue is to be created when it is missing. */
  readonly declare?: QueueDeclaration | undefined;
  /** The number of partitions. Present if groups are to stay in order across the replicas of a pool. */
  readonly partitions?: number | undefined;
}

/** A topic, in which each message goes to every subscription. */
export interface Topic<Body = unknown, Input = Body> extends DestinationBase<Body, Input> {
  /** Distinguishes it from the other kinds of destination. */
  readonly kind: 'topic';
  /** Whether `*` and `#` in the name match other topics. */
  readonly wildcard?: boolean | undefined;
  /** On RabbitMQ, the exchange to use instead of `amq.topic`. The topic's name is the routing key. */
  readonly exchange?: string | Exchange | undefined;
}

/** A RabbitMQ exchange with a routing key. It can only be sent to. */
export interface Exchange<Body = unknown, Input = Body> extends DestinationBase<Body, Input> {
  /** Distinguishes it from the other kinds of destination. */
  readonly kind: 'exchange';
  /** What the exchange routes by. */
  readonly routingKey: string;
  /** Present if the exchange is to be created when it is missing. */
  readonly declare?: ExchangeDeclaration | undefined;
}

/** A RabbitMQ stream. */
export interface Stream<Body = unknown, Input = Body> extends DestinationBase<Body, Input> {
  /** Distinguishes it from the other kinds of destination. */
  readonly kind: 'stream';
  /** Where a consumer begins. */
  readonly offset: StreamOffset;
  /** Present if the stream is to be created when it is missing. */
  readonly declare?: Pick<QueueDeclaration, 'arguments' | 'bindings'> | undefined;
}

/** Where messages are sent, or received from. */
export type Destination<Body = unknown, Input = Body> =
  Queue<Body, Input> | Topic<Body, Input> | Exchange<Body, Input> | Stream<Body, Input>;

/** Names a destination in an error or a log line. Quoting keeps a line break in the name from starting a new line. */
export function describeDestination({ kind, name }: Destination): string {
  return `${kind} ${JSON.stringify(name)}`;
}

export function exchangeName(exchange: Binding['exchange']): string {
  return typeof exchange === 'string' ? exchange : exchange.name;
}

/** The exchanges that must be declared before a destination is used: itself, or those that it names. */
export function exchangesToDeclare(destination: Destination): Exchange[] {
  if (destination.kind === 'exchange') return destination.declare ? [destination] : [];
  const named = destination.kind === 'topic' ? [destination] : (destination.declare?.bindings ?? []);
  return named.flatMap(({ exchange }) => (typeof exchange === 'object' && exchange.declare ? [exchange] : []));
}
