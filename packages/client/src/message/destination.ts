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
  /** Its name, or an `exchange()`, which is declared first if it asks to be. */
  readonly exchange: string | Exchange;
  /** The binding key, as RabbitMQ reads it. Default: empty. */
  readonly key?: string | undefined;
  /** For a headers exchange: `x-match`, and the properties to match. */
  readonly arguments?: Readonly<Record<string, string | number | boolean>> | undefined;
}

/** How RabbitMQ is to create a missing exchange. It is durable. */
export interface ExchangeDeclaration {
  /** A plugin's type begins with `x-`. */
  readonly type: 'direct' | 'topic' | 'fanout' | 'headers' | `x-${string}`;
  /** Exchange arguments, such as `alternate-exchange`. */
  readonly arguments?: Readonly<Record<string, string | number | boolean>> | undefined;
}

/** How RabbitMQ is to create a missing queue. */
export interface QueueDeclaration {
  /** Default: the virtual host's default type. */
  readonly type?: 'classic' | 'quorum' | undefined;
  /** Queue arguments, such as `x-max-length`. */
  readonly arguments?: Readonly<Record<string, string | number | boolean>> | undefined;
  /** The name of a queue, declared too, that gets rejected and expired messages. */
  readonly deadLetterQueue?: string | undefined;
  /** Added to those that the queue has. None is ever removed. */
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
  /** Present if bodies are sent as plain data, and read so whatever their labels say. */
  readonly format?: BodyFormat | undefined;
}

/** Each message goes to one consumer. */
export interface Queue<Body = unknown, Input = Body> extends DestinationBase<Body, Input> {
  /** Tells it from the other destinations. */
  readonly kind: 'queue';
  /** Present if the queue is to be created when it is missing. */
  readonly declare?: QueueDeclaration | undefined;
  /** Present if its groups stay in order across the replicas of a pool. */
  readonly partitions?: number | undefined;
}

/** Each message goes to every subscription. */
export interface Topic<Body = unknown, Input = Body> extends DestinationBase<Body, Input> {
  /** Tells it from the other destinations. */
  readonly kind: 'topic';
  /** Whether `*` and `#` in the name match other topics. */
  readonly wildcard?: boolean | undefined;
  /** The RabbitMQ exchange that it is a routing key of, if that is not `amq.topic`. */
  readonly exchange?: string | Exchange | undefined;
}

/** A RabbitMQ exchange with a routing key. It can only be sent to. */
export interface Exchange<Body = unknown, Input = Body> extends DestinationBase<Body, Input> {
  /** Tells it from the other destinations. */
  readonly kind: 'exchange';
  /** What the exchange routes by. */
  readonly routingKey: string;
  /** Present if the exchange is to be created when it is missing. */
  readonly declare?: ExchangeDeclaration | undefined;
}

/** A RabbitMQ stream. */
export interface Stream<Body = unknown, Input = Body> extends DestinationBase<Body, Input> {
  /** Tells it from the other destinations. */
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
