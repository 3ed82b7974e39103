import type { FactoryProvider } from '@nestjs/common';
import type { BatchOptions, Destination, ListenerContext, ListenerPoolOptions, Message } from 'rhea-jms';

/** The options of a listener pool. The decorated method is its listener. */
export type JmsListenerOptions<Body = unknown> = Omit<ListenerPoolOptions<Body>, 'onMessage'> & {
  /** Has the method called with an array of messages, as `onBatch` is. `@JmsBody()` is then the array of their bodies. */
  readonly batch?: BatchOptions | undefined;
  /**
   * Whether a message is for this method. Methods on one destination share a pool, and the first that wants it has it.
   * A method with no `when`, or with one that has no parameter, comes last.
   */
  readonly when?: ((message: Message<Body>) => boolean | Promise<boolean>) | undefined;
  /** False sends no reply, for a method that has its requests answered after it has returned. Default: true. */
  readonly reply?: boolean | undefined;
  /** The `name` of a `JmsModule.forRoot`. Default: the one with no name. */
  readonly connection?: string | undefined;
};

/** A listener's options, and what it listens to. */
export type JmsListenerDefinition<Body = unknown> = JmsListenerOptions<Body> & {
  readonly destination: Destination<Body, unknown>;
};

/** Gets a listener's destination and options from other providers, once, as the application starts. */
export interface JmsListenerFactory<Body = unknown> {
  /** What `useFactory` is called with. */
  readonly inject?: FactoryProvider['inject'];
  /** Gives the destination and the options. */
  readonly useFactory: FactoryProvider<JmsListenerDefinition<Body>>['useFactory'];
}

/** Whether a `Wanted` can hold the body. Where `when` chooses, it may be one kind of them. */
type Holds<Wanted, Body, Chooses> = [Body] extends [Wanted]
  ? true
  : Chooses extends true
    ? [Wanted] extends [Body]
      ? true
      : true extends (Body extends Wanted ? true : never)
        ? true
        : false
    : false;

type MessageIn<Parameter> = Parameter extends readonly (infer Item)[] ? Item : Parameter;

/** A type cannot see a parameter's decorator, so one that is `other` may be a wrong body or something else altogether. */
type Role<Parameter, Body, Chooses> = 0 extends 1 & Parameter
  ? 'body'
  : [MessageIn<Parameter>] extends [Message<infer Wanted>]
    ? Holds<Wanted, Body, Chooses> extends true
      ? unknown extends Wanted
        ? 'message'
        : 'body'
      : 'wrong'
    : [Parameter] extends [ListenerContext]
      ? never
      : true extends Holds<Parameter | MessageIn<Parameter>, Body, Chooses>
        ? 'body'
        : 'other';

type Roles<Given extends readonly unknown[], Body, Chooses> = {
  [At in keyof Given]-?: Role<Given[At], Body, Chooses>;
};

type Accepts<Found extends readonly unknown[]> = 'wrong' extends Found[number]
  ? false
  : 'body' extends Found[number]
    ? true
    : Found extends readonly ['message', ...unknown[]]
      ? true
      : 'other' extends Found[number]
        ? false
        : true;

/** Decorates a method that takes this body, in a `Message` or by itself. A destination with no type fits any. */
export type JmsListenerDecorator<Body, Chooses extends boolean = false> = unknown extends Body
  ? MethodDecorator
  : <Given extends readonly unknown[]>(
      target: object,
      method: string | symbol,
      descriptor?: { value?: (...parameters: Given) => unknown } & (Accepts<Roles<Given, Body, Chooses>> extends true
        ? unknown
        : { "the method must take its destination's body": Body }),
    ) => void;
