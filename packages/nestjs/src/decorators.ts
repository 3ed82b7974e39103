import { Body, createParamDecorator, Inject, type PipeTransform, type Type } from '@nestjs/common';
import { type BatchOptions, ConfigurationError, type Destination, type ListenerPoolOptions } from 'rhea-jms';
import { checkArguments } from './options';

/** The token under which the `Connection` is provided. */
export const JMS_CONNECTION: symbol = Symbol.for('rhea-jms.nestjs.connection');

const LISTENERS = Symbol.for('rhea-jms.nestjs.listeners');

/** The options of a listener pool. The decorated method is its listener. */
export type JmsListenerOptions<Body = unknown> = Omit<ListenerPoolOptions<Body>, 'onMessage'> & {
  /** Has the method called with an array of messages, as `onBatch` is. `@JmsBody()` is then the array of their bodies. */
  readonly batch?: BatchOptions | undefined;
};

export interface ListenerDeclaration {
  readonly destination: Destination;
  readonly options: JmsListenerOptions;
}

/**
 * Makes a method of a provider or controller the listener of a pool. It is called with `(message, context)` unless its
 * parameters have decorators. A throw is a failure. What it returns is the reply, if the message asks for one.
 */
export function JmsListener<Body>(
  destination: Destination<Body, unknown>,
  options: JmsListenerOptions<Body> = {},
): MethodDecorator {
  checkArguments('@JmsListener()', arguments, 2);
  return (target, method, descriptor) => {
    if (typeof descriptor?.value !== 'function' || typeof target === 'function' || typeof method !== 'string')
      throw new ConfigurationError('@JmsListener() belongs on a named method that is not static.');
    if (typeof options === 'object' && options !== null && ('onMessage' in options || 'onBatch' in options))
      throw new ConfigurationError('@JmsListener() takes no "onMessage" or "onBatch": the method is the listener.');
    // On the class and not the function, which a later decorator may replace.
    const others = Reflect.getOwnMetadata(LISTENERS, target, method) ?? [];
    Reflect.defineMetadata(LISTENERS, [...others, { destination, options }], target, method);
  };
}

export function declarationsOn(instance: object, method: string): readonly ListenerDeclaration[] {
  return Reflect.getMetadata(LISTENERS, instance, method) ?? [];
}

/** Gives a listener's parameter the message's body, through these pipes and those of its scope, like `@Body()`. */
export function JmsBody(...pipes: (PipeTransform | Type<PipeTransform>)[]): ParameterDecorator {
  if (pipes.some((pipe) => typeof pipe !== 'function' && typeof pipe?.transform !== 'function'))
    throw new ConfigurationError('@JmsBody() takes only pipes, or their classes.');
  return Body(...pipes);
}

const argument = createParamDecorator((index: number, context) => context.getArgByIndex(index));

/** Gives a listener's parameter the `Message`. */
export function JmsMessage(): ParameterDecorator {
  checkArguments('@JmsMessage()', arguments, 0);
  return argument(0);
}

/** Gives a listener's parameter the `ListenerContext`, with its `session` and `signal`. */
export function JmsContext(): ParameterDecorator {
  checkArguments('@JmsContext()', arguments, 0);
  return argument(1);
}

/** Injects the `Connection`. The module starts and closes it. */
export function InjectJmsConnection(): PropertyDecorator & ParameterDecorator {
  checkArguments('@InjectJmsConnection()', arguments, 0);
  return Inject(JMS_CONNECTION);
}
